// Package report turns the tables of a run, and nothing else, into a summary
// for the terminal and a page with figures.
//
// The rows are split into variants, and described as a document: a headline and
// sections of text, tables and figures. Summary lays that out for a terminal, and
// Write for a browser. The files named figure_*.go make the figures.
//
// A judgement is the verdict on one model and one test, from both simulation and
// exact values. A rival is a model with the SDE's drift and some other noise. A
// run has a fixed length if all its stepsizes take one number of steps or episodes;
// it then ranks the stepsizes and fits no order. A setting is the variants of a
// sweep that one series draws, and a reading is one simulated and one exact value.
package report

import "github.com/tdsde/tdsde/runner/tables"

// What Write makes in a folder.
const (
	PageName   = "report.html"
	FiguresDir = "figures"
)

// Write is Folder.Write, with nobody to warn.
func Write(dir string, set *tables.Set) error { return (&Folder{Dir: dir}).Write(set) }

// Remove is Folder.Remove, with nobody to warn.
func Remove(dir string) error { return (&Folder{Dir: dir}).Remove() }
