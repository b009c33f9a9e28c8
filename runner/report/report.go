// Package report turns the tables of a run, and nothing else, into a summary for the terminal and a page with figures.
//
// [Summary] prints the answer, and [Folder.Write] draws the page. [Read], [ReadBrief] and [Brief] pick the few rows
// that those need of a large sweep, and a [Choice] leaves out some tests, models or settings.
//
// The work is done by the packages under internal, in this order:
//
//   - view looks at the tables by variant and by sweep;
//   - sections words the results, and figures says what each figure shows;
//   - document lays that out for a terminal or a browser, chart draws the figures, and latex writes the tables;
//   - signature marks the files, so that a later report replaces only its own.
//
// They share words (numbers and phrases) and notation (tests as mathematics). Begin with sections.Describe.
package report

import (
	"io"

	"github.com/tdsde/tdsde/runner/report/internal/document"
	"github.com/tdsde/tdsde/runner/report/internal/sections"
	"github.com/tdsde/tdsde/runner/tables"
)

// What Write makes in a folder.
const (
	PageName   = "report.html"
	FiguresDir = "figures"
	LaTeXDir   = "latex"
)

// Summary writes the answer in about a screen of plain text: the claims' if set
// has claims, and otherwise the run's.
func Summary(w io.Writer, set *tables.Set) error { return Choice{}.Summary(w, set) }

// Summary is the function of that name, for the rows of a choice. It says what was chosen.
func (c Choice) Summary(w io.Writer, set *tables.Set) error {
	_, err := io.WriteString(w, c.describe(set)[0].Text())
	return err
}

func (c Choice) describe(set *tables.Set) []document.Document {
	documents := sections.Describe(set)
	documents[0].Alerts = append(documents[0].Alerts, c.alerts()...)
	return documents
}

// ClaimsMarkdown writes the outcomes of the claims as a Markdown table.
func ClaimsMarkdown(w io.Writer, set *tables.Set) error {
	_, err := io.WriteString(w, sections.ClaimsMarkdown(set))
	return err
}

// Write is Folder.Write, with nobody to warn.
func Write(dir string, set *tables.Set) error { return (&Folder{Dir: dir}).Write(set) }

// Remove is Folder.Remove, with nobody to warn.
func Remove(dir string) error { return (&Folder{Dir: dir}).Remove() }

func newPage(set *tables.Set, c Choice) *document.Page {
	return document.NewPage(c.describe(set), set.Metadata.Program, set.Metadata.Experiment)
}
