package load

import (
	"bytes"
	"slices"

	"github.com/xuri/excelize/v2"

	"github.com/tdsde/tdsde/model/load/internal/cell"
)

const workbookEntry = "xl/workbook.xml"

// openWorkbook spells a sheet of an .xlsx file as text, so that its table is found like any other.
func (f *File) openWorkbook(data []byte, member string) error {
	f.format = ".xlsx"
	// Raw values have all their digits, whatever the cell shows. Equal limits keep the library from writing temporary files.
	options := excelize.Options{RawCellValue: true, UnzipSizeLimit: MaxFileBytes, UnzipXMLSizeLimit: MaxFileBytes}
	book, err := excelize.OpenReader(bytes.NewReader(data), options)
	if err != nil {
		return f.damaged(err)
	}
	defer func() { _ = book.Close() }()
	names := book.GetSheetList()
	if member == "" && len(names) > 1 {
		names = slices.DeleteFunc(names, func(name string) bool { return !holdsNumbers(book, name) })
	}
	member, err = f.choose(names, member, "sheet")
	if err != nil {
		return err
	}
	rows, err := book.GetRows(member, options)
	if err != nil {
		return f.damaged(err)
	}
	width := 1
	for _, cells := range rows {
		width = max(width, len(cells))
	}
	if len(rows)*width > maxArrayCells {
		return f.tooLong()
	}
	var text []byte
	for _, cells := range rows {
		text = appendLine(text, slices.Concat(cells, make([]string, width-len(cells))))
	}
	f.format, f.read = "text", func(m *Matrix, expect Expect) error { return m.readDelimited(text, expect) }
	return nil
}

// holdsNumbers tells a sheet with a table from an empty one, or one of notes.
func holdsNumbers(book *excelize.File, name string) bool {
	rows, err := book.Rows(name)
	if err != nil {
		return false
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		// A row that cannot be read counts, so that its fault is reported.
		if cells, err := rows.Columns(excelize.Options{RawCellValue: true}); err != nil || slices.ContainsFunc(cells, cell.IsNumber) {
			return true
		}
	}
	return false
}
