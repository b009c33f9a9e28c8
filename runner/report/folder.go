package report

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/tdsde/tdsde/runner/internal/atomicfile"
	"github.com/tdsde/tdsde/runner/report/internal/document"
	"github.com/tdsde/tdsde/runner/report/internal/signature"
	"github.com/tdsde/tdsde/runner/tables"
)

// asideDir takes the files that have to make way, but may hold the user's work.
const asideDir = "earlier-report"

// A Folder is where a report goes. Its methods replace and remove only
// files that are just as a report wrote them.
type Folder struct {
	Dir string
	// Warn, if set, is told once of each file that is kept or moved.
	Warn func(string)
	// MayWrite, if set, is asked after the drawing, which is slow, and before the first write.
	MayWrite func() error
	// Inches is the width of every figure, or 0 for one that suits its panels.
	Inches float64
	// Choice is that which gave the rows, if they are not all. The page says so.
	Choice Choice

	warned []string
}

// Write makes report.html. It saves each of its figures under figures/ as SVG, PDF and CSV, and its tables under
// latex/. It removes those of an earlier report that this one lacks. The same tables give the same bytes.
func (f *Folder) Write(set *tables.Set) error {
	if signature.OriginOf(f.page()) == signature.Foreign {
		return fmt.Errorf("%s was not written by tdsde; move it, then run tdsde report on that folder", f.page())
	}
	page := newPage(set, f.Choice)
	if err := page.DrawFigures(f.Inches); err != nil {
		return fmt.Errorf("cannot draw a figure: %w", err)
	}
	var out output
	for _, figure := range page.Figures {
		f.attach(&out, f.figures(), &figure.Attachment)
	}
	for _, table := range page.Tables {
		f.attach(&out, f.latex(), table)
	}
	html, err := page.HTML()
	if err != nil {
		return err
	}
	if err := f.makeWay(); err != nil {
		return err
	}
	for _, dir := range []string{f.figures(), f.latex()} {
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return err
		}
	}
	// For now the ledger signs the old files too, so that a kill leaves none that seems edited.
	if err := f.writeLedger(append(signature.ReadLedger(f.figures()), out.ledger...)); err != nil {
		return err
	}
	if err := atomicfile.WriteAll(append(out.files, signed(f.page(), html))); err != nil {
		return err
	}
	return f.removeAllBut(out)
}

// An output is the files beside a page, and the ledger that signs some of them.
type output struct {
	files  []atomicfile.File
	ledger []byte
}

// attach adds those of an attachment's files that may be written, and tells it which they are.
func (f *Folder) attach(out *output, dir string, a *document.Attachment) {
	for _, file := range a.Files {
		path := filepath.Join(dir, a.Name+"."+file.Format)
		if f.isTaken(path) {
			a.Taken = append(a.Taken, file.Format)
			continue
		}
		a.Saved = append(a.Saved, file.Format)
		out.files = append(out.files, signed(path, file.Data))
		out.ledger = append(out.ledger, signature.LedgerLine(path, file.Data)...)
	}
}

// writeLedger removes it if it is empty.
func (f *Folder) writeLedger(ledger []byte) error {
	path := filepath.Join(f.figures(), signature.LedgerName)
	switch {
	case bytes.Equal(ledger, signature.ReadLedger(f.figures())):
		return nil
	case len(ledger) == 0:
		return atomicfile.Remove(path)
	}
	return atomicfile.WriteAll([]atomicfile.File{{Path: path, Content: bytes.NewReader(ledger)}})
}

func signed(path string, data []byte) atomicfile.File {
	return atomicfile.File{Path: path, Content: bytes.NewReader(signature.Sign(path, data))}
}

// Remove takes the report away, as when its tables are about to change.
func (f *Folder) Remove() error {
	if err := f.makeWay(); err != nil {
		return err
	}
	switch signature.OriginOf(f.page()) {
	case signature.Untouched:
		if err := atomicfile.Remove(f.page()); err != nil {
			return err
		}
	case signature.Foreign:
		f.warnOfKept(f.page())
	}
	return f.removeAllBut(output{})
}

func (f *Folder) page() string    { return filepath.Join(f.Dir, PageName) }
func (f *Folder) figures() string { return filepath.Join(f.Dir, FiguresDir) }

func (f *Folder) latex() string { return filepath.Join(f.Dir, LaTeXDir) }

// listAttachments returns all that lies in the folders of the figures and the tables.
func (f *Folder) listAttachments() (paths []string, err error) {
	for _, dir := range []string{f.figures(), f.latex()} {
		entries, err := os.ReadDir(dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, entry := range entries {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths, nil
}

// isTaken reports whether a name must be left to the user's file. An edited
// figure or table stays where it is, since a paper may include it from there.
func (f *Folder) isTaken(path string) bool {
	origin := signature.OriginOf(path)
	if origin == signature.Edited || origin == signature.Foreign {
		f.warnOfKept(path)
		return true
	}
	return false
}

// makeWay moves aside an edited page, which would pass for that of later tables,
// and the files whose edits cannot be seen, which would otherwise never be drawn again.
func (f *Folder) makeWay() error {
	if f.MayWrite != nil {
		if err := f.MayWrite(); err != nil {
			return err
		}
	}
	paths, err := f.listAttachments()
	if err != nil {
		return err
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return signature.OriginOf(path) != signature.Unverified })
	what := "an earlier release's report, which you may have edited,"
	switch signature.OriginOf(f.page()) {
	case signature.Edited:
		paths = append(paths, f.page())
		what = "the " + PageName + " that you edited"
	case signature.Unverified:
		paths = append(paths, f.page())
	}
	if len(paths) == 0 {
		return nil
	}
	aside, err := makeNewDir(filepath.Join(f.Dir, asideDir))
	if err != nil {
		return err
	}
	for _, path := range paths {
		name, _ := filepath.Rel(f.Dir, path) // it was joined to Dir
		to := filepath.Join(aside, name)
		if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
			return err
		}
		if err := atomicfile.Rename(path, to); err != nil {
			return err
		}
	}
	f.warn(what + " is now in " + aside)
	return nil
}

// makeNewDir adds a number to the name if it is in use.
func makeNewDir(name string) (string, error) {
	dir := name
	for n := 2; ; n++ {
		if err := os.Mkdir(dir, 0o777); !errors.Is(err, fs.ErrExist) {
			return dir, err
		}
		dir = fmt.Sprintf("%s-%d", name, n)
	}
}

func (f *Folder) removeAllBut(keep output) error {
	paths, err := f.listAttachments()
	for _, path := range paths {
		if slices.ContainsFunc(keep.files, func(file atomicfile.File) bool { return file.Path == path }) {
			continue
		}
		switch signature.OriginOf(path) {
		case signature.Untouched:
			err = errors.Join(err, atomicfile.Remove(path))
		case signature.Edited:
			f.warnOfKept(path)
		}
	}
	if err == nil { // or some of the files that it signs may be left
		err = f.writeLedger(keep.ledger)
	}
	for _, dir := range []string{f.figures(), f.latex()} {
		err = errors.Join(err, atomicfile.RemoveLeftovers(dir))
		if info, err := os.Lstat(dir); err == nil && info.IsDir() {
			_ = os.Remove(dir) // succeeds only if nothing is left
		}
	}
	return err
}

func (f *Folder) warnOfKept(path string) {
	f.warn(path + " is not as tdsde wrote it, so it is kept, and may not show these tables; " +
		"to have it drawn again, move it and run tdsde report")
}

func (f *Folder) warn(text string) {
	if f.Warn != nil && !slices.Contains(f.warned, text) {
		f.warned = append(f.warned, text)
		f.Warn(text)
	}
}
