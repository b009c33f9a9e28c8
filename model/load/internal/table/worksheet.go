package table

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/tdsde/tdsde/model/load/internal/cell"
)

const mostSheetColumns = 16_384 // in any spreadsheet

type sheetRow struct {
	Line  int         `xml:"r,attr"`
	Cells []sheetCell `xml:"c"`
}

type sheetCell struct {
	Address string   `xml:"r,attr"`
	Style   int      `xml:"s,attr"`
	Type    string   `xml:"t,attr"`
	Formula *string  `xml:"f"`
	Value   string   `xml:"v"`
	Inline  richText `xml:"is"`
}

// Sheet returns the table of one sheet.
func (w *Workbook) Sheet(name string) *Table {
	t := &Table{Ragged: true, Rows: func(visit Visit) error { return w.eachRow(name, 0, visit) }}
	// The first rows are padded to one width, as they would be in text, so that titles are told from rows alike.
	width := 0
	_ = t.Until(func(line int, cells []cell.Cell) bool { // a fault is reported where the rows are read
		width = max(width, len(cells))
		return line > 2*HeadRows && width > 0
	})
	t.Rows = func(visit Visit) error { return w.eachRow(name, width, visit) }
	return t
}

func (w *Workbook) eachRow(name string, width int, visit Visit) error {
	part, err := w.archive.Open(w.paths[name])
	if err != nil {
		return Damaged(".xlsx", err)
	}
	defer func() { _ = part.Close() }()
	source := &Rationed{Reader: part, Spent: errLongLine}
	decoder, line := xml.NewDecoder(source), 0
	var cells []cell.Cell
	for {
		source.Left = MaxLineBytes
		row, err := nextRow(decoder)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, errLongLine):
			return Faultf(line+1, "this row takes more than the limit of %d MiB; save a large matrix as .npy", MaxLineBytes>>20)
		case err != nil:
			return Damaged(".xlsx", err)
		}
		// The file leaves out empty rows, of which a few may belong to the table.
		for line = max(line+1, row.Line-HeadRows); line < row.Line; line++ {
			if err := visit(line, make([]cell.Cell, width)); err != nil {
				return err
			}
		}
		if err := visit(line, w.place(row, width, &cells)); err != nil {
			return err
		}
	}
}

func nextRow(decoder *xml.Decoder) (row sheetRow, err error) {
	for {
		token, err := decoder.Token()
		if err != nil {
			return row, err
		}
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "row" {
			return row, decoder.DecodeElement(&row, &start)
		}
	}
}

// place puts a row's cells in their columns. It reuses the buffer.
func (w *Workbook) place(row sheetRow, width int, buffer *[]cell.Cell) []cell.Cell {
	cells, column := append((*buffer)[:0], make([]cell.Cell, width)...), 0
	for _, given := range row.Cells {
		column = max(column+1, columnOf(given.Address))
		if c := w.cellOf(given); c.Kind != cell.Blank {
			cells = append(cells, make([]cell.Cell, max(0, column-len(cells)))...)
			cells[column-1] = c
		}
	}
	*buffer = cells
	return cells
}

// columnOf returns the column, from 1, of an address like C3.
func columnOf(address string) (column int) {
	for _, letter := range address {
		if 'A' <= letter && letter <= 'Z' {
			column = min(mostSheetColumns, 26*column+int(letter-'A')+1)
		}
	}
	return column
}

func (w *Workbook) cellOf(c sheetCell) cell.Cell {
	if c.Formula != nil && (w.stale || c.Value == "" && c.Type != "str") {
		return cell.Unusable(fmt.Errorf("%s holds the formula %s, which was never calculated; "+
			"open the workbook in a spreadsheet, recalculate and save it", c.Address, cell.Excerpt("="+*c.Formula)))
	}
	number, err := strconv.ParseFloat(c.Value, 64)
	isNumber := err == nil && (c.Type == "" || c.Type == "n")
	switch {
	case c.Type == "d" || isNumber && w.dateStyles[c.Style]:
		return cell.Unusable(fmt.Errorf("%s holds a date or a time, which is what a spreadsheet makes of a typed 1/2; "+
			"format the cell as a number, and type it again", c.Address))
	case isNumber:
		return cell.Of(number)
	case c.Type == "b":
		return cell.Truth(number == 1)
	case c.Type == "s" && err == nil && 0 <= number && number < float64(len(w.strings)):
		return cell.Parse(w.strings[int(number)].String(), cell.Unknown)
	}
	return cell.Parse(c.Value+c.Inline.String(), cell.Unknown)
}
