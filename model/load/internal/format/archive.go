package format

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/model/load/internal/array"
	"github.com/tdsde/tdsde/model/load/internal/cell"
	"github.com/tdsde/tdsde/model/load/internal/fault"
	"github.com/tdsde/tdsde/model/load/internal/limit"
	"github.com/tdsde/tdsde/model/load/internal/stream"
	"github.com/tdsde/tdsde/model/load/internal/table"
)

// StoredEntry marks a .npz that holds a matrix as a results folder keeps it. The version in its name changes with
// any change in the meaning of the entries.
const StoredEntry = "tdsde-table-1.json"

// openZip opens a workbook, a .npz, or a table that was zipped.
func (f *File) openZip(content stream.Opener, member string) error {
	f.Format = "zip"
	data, err := f.whole(content)
	if err != nil {
		return err
	}
	zipped, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return fault.Damaged("zip", err)
	}
	var names []string
	var size float64 // which no entry's claim can overflow
	entries := stream.Archive{}
	for _, entry := range zipped.File {
		isHidden := strings.HasPrefix(path.Base(entry.Name), ".")
		if isHidden || entry.FileInfo().IsDir() {
			continue
		}
		name := strings.TrimSuffix(entry.Name, ".npy")
		names = append(names, name)
		size += float64(entry.UncompressedSize64)
		entries[name] = stream.Unpacked("zip", func() (io.Reader, error) { return entry.Open() })
	}
	hasEntry := func(ending string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.HasSuffix(name, ending) })
	}
	if err := refuse(unreadByEntry, hasEntry); err != nil {
		return err
	}
	switch {
	case entries.Has(table.WorkbookEntry) && size > float64(f.mostHeld()):
		return fault.At(0, "this workbook unpacks to over %d times its size, which is the limit; "+
			"save the table as CSV", limit.Packing)
	case entries.Has(table.WorkbookEntry):
		return f.openWorkbook(zipped, member)
	case entries.Has(StoredEntry):
		f.Stored = entries
		return nil
	case member == "" && entries.Has("format", "shape", "data"):
		f.Format = "sparse .npz"
		f.ReadArray = func(a *array.Array) error { return a.ReadSparse(entries) }
		return nil
	}
	member, err = f.choose(names, strings.TrimSuffix(member, ".npy"), "array")
	if err != nil {
		return err
	}
	return f.openContent(entries[member])
}

// openWorkbook opens the sheet that is named, or else the only one that holds numbers, or anything.
func (f *File) openWorkbook(zipped *zip.Reader, member string) error {
	f.Format = ".xlsx"
	book, err := table.OpenWorkbook(zipped)
	if err != nil {
		return err
	}
	names := book.Sheets
	if member == "" && len(names) > 1 {
		names = f.likelySheets(book)
	}
	member, err = f.choose(names, member, "sheet")
	if err == nil {
		f.Table = book.Sheet(member)
	}
	return err
}

// likelySheets returns the sheets that hold numbers or, if none does, those that hold words.
func (f *File) likelySheets(book *table.Workbook) []string {
	var ofNumbers, ofWords []string
	for _, name := range book.Sheets {
		if anything, value := book.Holds(name); value {
			ofNumbers = append(ofNumbers, name)
		} else if anything {
			ofWords = append(ofWords, name)
		}
	}
	if ofNumbers == nil {
		return ofWords
	}
	if ofWords != nil {
		f.Note = fmt.Sprintf("the sheet %s was read, and not %s, for want of numbers",
			cell.SomeOf(ofNumbers), cell.SomeOf(ofWords))
	}
	return ofNumbers
}

// choose returns the part that the user named, or the only one, and adds its name to the file's.
func (f *File) choose(names []string, member, part string) (string, error) {
	switch {
	case len(names) == 0:
		return "", fault.At(0, "it holds no numbers; save it again with the table in it")
	case member == "" && len(names) == 1:
		return names[0], nil
	case member == "":
		return "", fault.At(0, "it holds %s; name the %s to read, as in %s:%s",
			cell.SomeOf(names), part, f.Name, names[0])
	case !slices.Contains(names, member):
		return "", fault.At(0, "there is no %s %s; choose one of %s", part, cell.Excerpt(member), cell.SomeOf(names))
	}
	f.Name += ":" + member
	f.Path += ":" + member
	return member, nil
}
