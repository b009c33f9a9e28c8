package load

import (
	"bytes"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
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
	var names []string
	var rows [][]string
	for _, name := range book.GetSheetList() {
		if member != "" && name != member {
			names = append(names, name)
			continue
		}
		cells, err := book.GetRows(name, options)
		if err != nil {
			return f.damaged(err)
		}
		if len(cells) > 0 || name == member {
			names, rows = append(names, name), cells
		}
	}
	if _, err := f.choose(names, member, "sheet"); err != nil {
		return err
	}
	return f.recogniseRows(rows)
}

var cellEscapes = strings.NewReplacer(`"`, `""`, "\n", " ", "\r", " ")

// recogniseRows takes rows of cells for lines of text, with the same numbers.
func (f *File) recogniseRows(rows [][]string) error {
	width := 1
	for _, cells := range rows {
		width = max(width, len(cells))
	}
	if len(rows)*width > maxArrayCells {
		return f.tooLong()
	}
	var text bytes.Buffer
	for _, cells := range rows {
		for j, content := range slices.Concat(cells, make([]string, width-len(cells))) {
			if j > 0 {
				text.WriteByte('\t')
			}
			if width == 1 || strings.ContainsAny(content, "\"\t\r\n") {
				content = `"` + cellEscapes.Replace(content) + `"`
			}
			text.WriteString(content)
		}
		text.WriteByte('\n')
	}
	f.format, f.read = "text", func(m *Matrix, expect Expect) error { return m.readDelimited(text.Bytes(), expect) }
	return nil
}
