// Package report turns the tables of a run, and nothing else, into a summary
// for the terminal and a page with figures.
package report

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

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
	if err := tables.WriteFiles(append(files, signed(pagePath, html))); err != nil {
		return err
	}
	return removeFigures(figuresDir, files)
}

// Remove deletes what Write made in dir.
func Remove(dir string) error {
	if path := filepath.Join(dir, PageName); ours(path) {
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	return removeFigures(filepath.Join(dir, FiguresDir), nil)
}

func removeFigures(dir string, keep []tables.File) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if !slices.ContainsFunc(keep, func(f tables.File) bool { return f.Path == path }) && ours(path) {
			err = errors.Join(err, os.Remove(path))
		}
	}
	err = errors.Join(err, tables.RemoveLeftovers(dir))
	if info, err := os.Lstat(dir); err == nil && info.IsDir() {
		_ = os.Remove(dir) // succeeds only if nothing is left
	}
	return err
}

// signature marks a file as the report's. It holds the file's name, so a copy
// under another name is the user's.
func signature(path string) []byte {
	return []byte("tdsde report wrote " + filepath.Base(path) + ", and will replace it")
}

// signed adds the signature as a comment near the end of the file.
func signed(path string, data []byte) tables.File {
	if filepath.Ext(path) == ".pdf" {
		at := bytes.LastIndex(data, []byte("startxref"))
		return tables.File{Path: path, Content: bytes.NewReader(slices.Concat(data[:at], []byte("% "), signature(path), []byte("\n"), data[at:]))}
	}
	return tables.File{Path: path, Content: bytes.NewReader(fmt.Appendf(slices.Clip(data), "<!-- %s -->\n", signature(path)))}
}

func ours(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = f.Close() }()
	tail := make([]byte, min(info.Size(), 512))
	_, err = f.ReadAt(tail, info.Size()-int64(len(tail)))
	return err == nil && bytes.Contains(tail, signature(path))
}

func foreign(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() > 0 && !ours(path)
}
