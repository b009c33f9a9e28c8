package sheet

import (
	"regexp"

	"github.com/tdsde/tdsde/model/load/internal/cell"
)

// A Table is the block of numbers in a sheet.
type Table struct {
	Rows, Cols           int
	RowLabels, ColLabels []string // nil when there are none; "" where one is missing
	Lines                []int    // of the rows
	HeaderLine           int      // 0 without a header
	Entries              int      // about how many cells are not zero

	sheet  *Sheet
	layout layout
}

// Table finds the table.
func (s *Sheet) Table() (*Table, error) {
	if err := s.checkDisplay(); err != nil {
		return nil, err
	}
	s.chooseDelimiter()
	s.orderColumns()
	o, err := s.outline()
	if err != nil {
		return nil, err
	}
	l := s.chooseLayout(o)
	if err := s.checkDoubts(o, l); err != nil {
		return nil, err
	}
	t := &Table{Rows: len(l.body), Cols: l.cols, Entries: o.entries + len(l.body), sheet: s, layout: l}
	if l.header != nil {
		t.HeaderLine, t.ColLabels = l.header.line, labelsOf(l.names)
	}
	if l.labelled {
		t.RowLabels = firstCells(l.body)
	}
	for i, r := range l.body {
		t.Lines = append(t.Lines, r.line)
		if l.labelled && r.lead != l.left-1 {
			t.RowLabels[i] = ""
		}
	}
	return t, nil
}

// matlabDisplay matches the lines that MATLAB and Octave add to a matrix on the screen, which would pass for titles.
var matlabDisplay = regexp.MustCompile(`^\s*(\d[\d.]*(?:[eE][-+]?\d+)?\s*\*|Columns \d+ (?:through|and) \d+):?[\s,;]*$`)

func (s *Sheet) checkDisplay() error {
	for i, line := range s.head {
		if match := matlabDisplay.FindStringSubmatch(line); match != nil {
			return faultf(i+1, "%s belongs to MATLAB's display, which scales, splits and rounds a matrix; save it with writematrix",
				cell.Excerpt(match[1]))
		}
	}
	return nil
}

// checkDoubts refuses a layout where another is as likely and means something else.
func (s *Sheet) checkDoubts(o *outline, l layout) error {
	const listColumns = 4 // from, to, probability and reward
	top := l.body[0]
	longAndNarrow := l.cols <= listColumns && len(l.body) > l.cols+1
	statesRepeat := !distinct(firstCells(l.body)) && (l.labelled || cell.IsInteger(top.first))
	if s.want.Square && longAndNarrow && statesRepeat {
		return faultf(top.line, "%d rows of %d numbers are no square matrix; "+
			"if this is a list of transitions, head its columns from, to and probability", len(l.body), l.cols)
	}
	if s.want.Square {
		return nil
	}
	if s.delimiter == ',' && l.left+l.cols == 2 && (l.header == nil || l.header.width == 1) {
		if err := s.checkDecimalCommas(l, o.header != nil); err != nil {
			return err
		}
	}
	if l.doubtful && !s.want.Vector {
		return faultf(l.header.line, "the first column counts up from %s, so it may number the states or hold values; "+
			`head it "state" if it numbers them, or else remove the header`, top.first)
	}
	if l.header != nil && !l.labelled && cell.IsValue(l.header.first) {
		s.Warnings = append(s.Warnings,
			faultf(l.header.line, "there is one line more than expected, and this one was taken for a header, as pandas writes it"))
	}
	return nil
}

// Cells visits the table's values, row by row. A missing one is NaN.
func (t *Table) Cells(visit func(row, col int, value float64)) error {
	s, l := t.sheet, t.layout
	mark, right, next := s.DecimalMark(), l.left+l.cols, 0
	return s.each(func(line int, cells []string) error {
		if next == len(l.body) || line != l.body[next].line {
			return nil
		}
		isLabelAlone := s.want.Square && l.labelled && len(cells) == l.left // a state that is never left
		if len(cells) < right && !isLabelAlone || extent(cells) > right {
			return faultf(line, "this row has %d cells where %d are expected; give every column a cell, and quote one that holds the delimiter",
				len(cells), right)
		}
		for j, text := range cells[l.left:min(right, len(cells))] {
			value, err := cell.ValueOrBlank(text, mark, s.want.BlankIsZero)
			if err != nil {
				return faultf(line, "in cell %d, %v", l.left+j+1, err)
			}
			visit(next, j, value)
		}
		next++
		return nil
	})
}
