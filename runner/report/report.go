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

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/tdsde/tdsde/runner/internal/atomicfile"
	"github.com/tdsde/tdsde/runner/tables"
)

// What Write makes in a folder.
const (
	PageName   = "report.html"
	FiguresDir = "figures"
)

// Write makes report.html in dir, and saves each of its figures under figures/
// as SVG and PDF. It removes the figures of an earlier report that this one
// lacks, and never replaces or removes a file that it did not make. The same
// tables give the same bytes.
func Write(dir string, set *tables.Set) error {
	pagePath, figuresDir := filepath.Join(dir, PageName), filepath.Join(dir, FiguresDir)
	if foreign(pagePath) {
		return fmt.Errorf("%s was not written by tdsde; move it, then run tdsde report on that folder", pagePath)
	}
	p := newPage(set)
	files, err := p.drawFigures(figuresDir)
	if err != nil {
		return err
	}
	html, err := p.html()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(figuresDir, 0o777); err != nil {
		return err
	}
	if err := atomicfile.WriteAll(append(files, signed(pagePath, html))); err != nil {
		return err
	}
	return removeFigures(figuresDir, files)
}

// Remove deletes what Write made in dir.
func Remove(dir string) error {
	if path := filepath.Join(dir, PageName); ours(path) {
		if err := atomicfile.Remove(path); err != nil {
			return err
		}
	}
	return removeFigures(filepath.Join(dir, FiguresDir), nil)
}

func removeFigures(dir string, keep []atomicfile.File) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if !slices.ContainsFunc(keep, func(f atomicfile.File) bool { return f.Path == path }) && ours(path) {
			err = errors.Join(err, atomicfile.Remove(path))
		}
	}
	err = errors.Join(err, atomicfile.RemoveLeftovers(dir))
	if info, err := os.Lstat(dir); err == nil && info.IsDir() {
		_ = os.Remove(dir) // succeeds only if nothing is left
	}
	return err
}
