package table

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/tdsde/tdsde/model/load/internal/cell"
	"github.com/tdsde/tdsde/model/load/internal/fault"
	"github.com/tdsde/tdsde/model/load/internal/limit"
	"github.com/tdsde/tdsde/model/load/internal/stream"
)

const mostSheetColumns = 16_384 // in any spreadsheet

type sheetRow struct {
	line  int
	cells []sheetCell
}

// A sheetCell is the XML of a cell. Its kind is n or "" for a number, b for a boolean, d for a date, s for a text
// that the workbook shares, and str for one that a formula gave.
type sheetCell struct {
	address, kind  string
	style          int
	hasFormula     bool
	formula, value string
}

// Sheet returns the table of one sheet.
func (w *Workbook) Sheet(name string) *Table {
	// The first rows are padded to one width, as they would be in text, so that titles are told from rows alike.
	width := 0
	_ = w.padded(name, 0).Until(func(line int, cells []cell.Cell) bool { // a fault is reported where the rows are read
		width = max(width, len(cells))
		return line > HeadRows && width > 0
	})
	return w.padded(name, width)
}

// Holds reports whether a sheet holds anything, and whether it holds a value. One that cannot be read counts as
// holding both, so that its fault is reported.
func (w *Workbook) Holds(name string) (anything, value bool) {
	err := w.padded(name, 0).Until(func(_ int, cells []cell.Cell) bool {
		anything = anything || len(cells) > 0
		value = slices.ContainsFunc(cells, cell.Cell.IsValue)
		return value
	})
	return anything || err != nil, value || err != nil
}

// padded returns a sheet whose rows end at their last cell that is not blank, but have at least this width.
func (w *Workbook) padded(name string, width int) *Table {
	rows := func(mark cell.Mark, visit Visit) error { return w.rows(name, width, mark, visit) }
	return &Table{Ragged: true, Rows: withDecimalMark(rows)}
}

func (w *Workbook) rows(name string, width int, mark cell.Mark, visit Visit) error {
	part, err := w.archive.Open(w.paths[name])
	if err != nil {
		return fault.Damaged(".xlsx", err)
	}
	defer func() { _ = part.Close() }()
	source := &stream.Limited{Reader: part, Err: errLongLine}
	decoder := xml.NewDecoder(source)
	var row sheetRow
	var cells []cell.Cell
	for line := 0; ; {
		source.Left = limit.LineBytes
		err := row.next(decoder)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, errLongLine):
			return fault.At(line+1, "this row takes more than the limit of %d MiB; save a large matrix as .npy",
				limit.LineBytes>>20)
		case err != nil:
			return fault.Damaged(".xlsx", err)
		}
		// The file leaves out empty rows, of which a few may belong to the table.
		for line = max(line+1, row.line-HeadRows); line < row.line; line++ {
			if err := visit(line, make([]cell.Cell, width)); err != nil {
				return err
			}
		}
		cells = append(cells[:0], make([]cell.Cell, width)...)
		column := 0
		for _, given := range row.cells {
			column = max(column+1, columnOf(given.address))
			if c := w.cellOf(given, mark); c.IsFilled() {
				cells = append(cells, make([]cell.Cell, max(0, column-len(cells)))...)
				cells[column-1] = c
			}
		}
		if err := visit(line, cells); err != nil {
			return err
		}
	}
}

// next reads the next row.
func (row *sheetRow) next(decoder *xml.Decoder) error {
	row.cells = row.cells[:0]
	var c *sheetCell
	var text *string // where the characters of the open element go
	for {
		token, err := decoder.RawToken()
		if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.StartElement:
			switch name := token.Name.Local; {
			case name == "row":
				row.line, _ = strconv.Atoi(attribute(token, "r"))
			case name == "c":
				row.cells = append(row.cells, sheetCell{address: attribute(token, "r"), kind: attribute(token, "t")})
				c = &row.cells[len(row.cells)-1]
				c.style, _ = strconv.Atoi(attribute(token, "s"))
			case c == nil:
			case name == "f":
				c.hasFormula = true
				text = &c.formula
			case name == "v" || name == "t":
				text = &c.value
			}
		case xml.CharData:
			if text != nil {
				*text += string(token)
			}
		case xml.EndElement:
			text = nil
			if token.Name.Local == "row" {
				return nil
			}
		}
	}
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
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

func (w *Workbook) cellOf(c sheetCell, mark cell.Mark) cell.Cell {
	hasResult := c.value != "" || c.kind == "str"
	if c.hasFormula && (w.stale || !hasResult) {
		return cell.Unusable(fmt.Errorf("%s holds the formula %s, which was never calculated; "+
			"open the workbook in a spreadsheet, recalculate and save it", c.address, cell.Excerpt("="+c.formula)))
	}
	number, err := strconv.ParseFloat(c.value, 64)
	isNumber := err == nil && (c.kind == "" || c.kind == "n")
	isSharedText := err == nil && c.kind == "s" // the number is then its place among the workbook's strings
	switch {
	case c.kind == "d", isNumber && w.dateStyles[c.style]:
		return cell.Unusable(fmt.Errorf("%s holds a date or a time, which is what a spreadsheet makes of a typed 1/2; "+
			"format the cell as a number, and type it again", c.address))
	case isNumber:
		return cell.Of(number)
	case c.kind == "b":
		return cell.Truth(number == 1)
	case isSharedText && 0 <= number && number < float64(len(w.strings)):
		return cell.Parse(w.strings[int(number)].String(), mark)
	}
	return cell.Parse(c.value, mark)
}
