package sheet

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/tdsde/tdsde/model/load/internal/cell"
	"github.com/tdsde/tdsde/model/load/internal/fault"
)

// A Block is numbers in rows and columns, with their labels. The names of its fields are part of a stored format.
type Block struct {
	Rows, Cols           int
	RowLabels, ColLabels []string // nil when there are none
	// RowLabelsFrom and ColLabelsFrom say where those stand in the source.
	RowLabelsFrom, ColLabelsFrom string
	// RowsName and ColsName are what the source calls the rows and the columns as a whole, spelled as headings.
	RowsName, ColsName string
	Lines              []int        // of the rows, where they have lines
	HeaderLine         int          // 0 without one
	Entries            []cell.Entry `json:"-"` // zeros left out, except in a list
}

// Line returns the line of a row, or 0.
func (b *Block) Line(row int) int {
	if row >= 0 && row < len(b.Lines) {
		return b.Lines[row]
	}
	return 0
}

// Block finds the block of numbers in the table.
func (s *Sheet) Block() (*Block, error) {
	if s.isTallerThan(s.want.MaxRows) {
		return nil, s.tooTall()
	}
	if err := s.checkDisplay(); err != nil {
		return nil, err
	}
	o, err := s.outline()
	if err != nil {
		return nil, err
	}
	o.sortColumns()
	if err := o.checkIsNoList(); err != nil {
		return nil, err
	}
	if err := o.readBody(); err != nil {
		return nil, err
	}
	l := o.chooseLayout()
	b, err := o.label(l)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(o.fill(b, l), o.checkDoubts(b, l)); err != nil {
		return nil, err
	}
	if isArray := s.table.Declared && s.table.Header == nil; !isArray {
		s.dropTotals(b)
	}
	return b, s.checkLabels(b)
}

// label returns a layout's block, without its numbers.
func (o *outline) label(l layout) (*Block, error) {
	b := &Block{Rows: len(l.body), Cols: len(l.columns)}
	if b.Cols == 0 {
		return nil, fault.At(0, "no column of numbers was found; give at least one beside the labels")
	}
	for _, r := range l.body {
		b.Lines = append(b.Lines, r.line)
		if err := r.key.LabelFault(); err != nil && l.labelled {
			return nil, r.faultAt(o.key, err)
		}
	}
	if l.labelled {
		b.RowLabels, b.RowLabelsFrom = keysOf(l.body), o.columnName(nil, o.key)
		if l.shift == 0 {
			b.RowLabelsFrom, b.RowsName = o.columnName(l.header, o.key), l.header.heading(o.key)
		}
	}
	if l.header == nil {
		return b, nil
	}
	b.ColsName = cell.Heading(o.table.ColumnsName)
	if o.rowsName != "" { // pandas then has the name of the columns in the corner
		b.RowsName, b.ColsName = o.rowsName, b.RowsName
	}
	b.HeaderLine, b.ColLabelsFrom = l.header.line, "the header"
	if b.HeaderLine > 0 {
		b.ColLabelsFrom += " on line " + strconv.Itoa(b.HeaderLine)
	}
	for _, j := range l.columns {
		name := l.header.at(j - l.shift)
		if err := name.LabelFault(); err != nil && o.columnsAreMatched(b) {
			return nil, l.header.faultAt(j-l.shift, err)
		}
		b.ColLabels = append(b.ColLabels, name.Label())
	}
	return b, nil
}

// columnsAreMatched tells columns that are states or actions from features, whose names are not used.
func (s *Sheet) columnsAreMatched(b *Block) bool {
	return b.Cols > 1 && (s.want.Square || s.want.Vector)
}

// fill gives the block the numbers of its rows.
func (o *outline) fill(b *Block, l layout) error {
	places := map[int32]int32{} // in the block, of the table's columns
	for place, j := range l.columns {
		places[int32(j)] = int32(place)
	}
	total := 0
	for _, r := range l.body {
		total += len(r.numbers) + 1
	}
	b.Entries = make([]cell.Entry, 0, total)
	for i := range l.body {
		r := &l.body[i]
		if err := cmp.Or(o.checkLength(r, l), r.fault, o.complete(r, l)); err != nil {
			return err
		}
		for _, e := range r.numbers {
			if place, hasPlace := places[e.Col]; hasPlace {
				b.Entries = append(b.Entries, cell.Entry{Row: int32(i), Col: place, Value: e.Value})
			} else if !math.IsNaN(e.Value) {
				return fault.At(r.line, "cell %d is in a column with no heading; give it one", e.Col+1)
			}
		}
		r.numbers = nil // so that a large table is not held twice
	}
	return nil
}

// complete adds to a row's numbers those that depend on the layout: its key, and the missing values at its end.
func (o *outline) complete(r *row, l layout) error {
	if !l.labelled && o.key < r.extent {
		value, err := r.key.Value(o.want.BlankIsZero)
		if err != nil {
			return r.faultAt(o.key, err)
		}
		if value != 0 {
			r.numbers = slices.Insert(r.numbers, 0, cell.Entry{Col: int32(o.key), Value: value})
		}
	}
	for j := r.extent; j < l.right() && !o.want.BlankIsZero; j++ {
		r.numbers = append(r.numbers, cell.Entry{Col: int32(j), Value: math.NaN()})
	}
	return nil
}
