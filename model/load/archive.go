package load

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/model/load/internal/cell"
	"github.com/tdsde/tdsde/model/load/internal/table"
)

// An archive is the entries of a zip file, by their names less any .npy.
type archive map[string]content

func (a archive) has(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return a[name] == nil })
}

// openZip opens a workbook, a .npz, or a table that was zipped.
func (f *File) openZip(c content, member string) error {
	f.format = "zip"
	data, err := f.whole(c)
	if err != nil {
		return err
	}
	zipped, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return table.Damaged("zip", err)
	}
	var names []string
	entries, size := archive{}, 0.0
	for _, entry := range zipped.File {
		if hidden := strings.HasPrefix(path.Base(entry.Name), "."); !hidden && !entry.FileInfo().IsDir() {
			name := strings.TrimSuffix(entry.Name, ".npy")
			names, size = append(names, name), size+float64(entry.UncompressedSize64)
			entries[name] = unpacked("zip", func() (io.Reader, error) { return entry.Open() })
		}
	}
	hasEntry := func(ending string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.HasSuffix(name, ending) })
	}
	if err := refuse(unreadByEntry, hasEntry); err != nil {
		return err
	}
	switch {
	case entries.has(table.WorkbookEntry) && size > float64(f.mostHeld()):
		return table.Faultf(0, "this workbook unpacks to over %d times its size, which is the limit; "+
			"save the table as CSV", table.MaxPacking)
	case entries.has(table.WorkbookEntry):
		return f.openWorkbook(zipped, member)
	case entries.has(storedEntry):
		f.read = entries.readStored
		return nil
	case member == "" && entries.has("format", "shape", "data"):
		f.format, f.read = "sparse .npz", entries.readSparse
		return nil
	}
	member, err = f.choose(names, strings.TrimSuffix(member, ".npy"), "array")
	if err != nil {
		return err
	}
	return f.recognise(entries[member])
}

// openWorkbook opens the sheet that is named, or else the only one that holds numbers, or anything.
func (f *File) openWorkbook(zipped *zip.Reader, member string) error {
	f.format = ".xlsx"
	book, err := table.OpenWorkbook(zipped)
	if err != nil {
		return err
	}
	holding := func(is func(cell.Cell) bool) []string {
		return slices.DeleteFunc(slices.Clone(book.Sheets), func(name string) bool {
			found := false
			err := book.Sheet(name).Until(func(_ int, cells []cell.Cell) bool {
				found = slices.ContainsFunc(cells, is)
				return found
			})
			return err == nil && !found // a sheet that cannot be read counts, so that its fault is reported
		})
	}
	names := book.Sheets
	if member == "" && len(names) > 1 {
		filled := holding(cell.Cell.IsFilled)
		if names = holding(cell.Cell.IsValue); len(names) == 0 {
			names = filled
		}
		isChosen := func(name string) bool { return slices.Contains(names, name) }
		if others := slices.DeleteFunc(slices.Clone(filled), isChosen); len(others) > 0 {
			f.note = fmt.Sprintf("the sheet %s was read, and not %s, for want of numbers",
				someOf(names), someOf(others))
		}
	}
	if member, err = f.choose(names, member, "sheet"); err != nil {
		return err
	}
	f.table = book.Sheet(member)
	return nil
}

// choose returns the part that the user named, or the only one, and adds its name to the file's.
func (f *File) choose(names []string, member, part string) (string, error) {
	switch {
	case len(names) == 0:
		return "", table.Faultf(0, "it holds no numbers; save it again with the table in it")
	case member == "" && len(names) == 1:
		return names[0], nil
	case member == "":
		return "", table.Faultf(0, "it holds %s; name the %s to read, as in %s:%s",
			someOf(names), part, f.Name, names[0])
	case !slices.Contains(names, member):
		return "", table.Faultf(0, "there is no %s %s; choose one of %s", part, Excerpt(member), someOf(names))
	}
	f.Name, f.place.path = f.Name+":"+member, f.place.path+":"+member
	return member, nil
}
