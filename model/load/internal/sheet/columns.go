package sheet

import (
	"errors"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/model/load/internal/cell"
)

var (
	stateHeadings      = []string{"state", "states", "state_id"}
	frameIndexHeadings = []string{"", "index", "unnamed:_0"}
)

// A column is the head of one column of the sheet.
type column struct {
	heading string
	cells   []string
}

func (c column) isBlank() bool { return countFilled(c.cells) == 0 }

// words counts the cells that are words, if none is a value.
func (c column) words() (count int) {
	for i, text := range c.cells {
		switch {
		case cell.IsValue(text) && i > 0: // the first row may be a header of numbers
			return 0
		case text != "" && !cell.IsValue(text) && !strings.ContainsAny(text[:1], "+-.0123456789"):
			count++
		}
	}
	return count
}

func (c column) isWordy() bool { return c.words() > 1 && 2*c.words() > len(c.cells) }

func (c column) isFrameIndex() bool {
	return slices.Contains(frameIndexHeadings, c.heading) && all(c.cells, cell.IsInteger)
}

// headColumns returns the columns of the head's rows of numbers, and whether a line of words heads them.
func (s *Sheet) headColumns() (columns []column, headed bool) {
	var rows []row
	_ = s.each(func(_ int, cells []string) error { // a fault is reported by scan
		if len(rows) == headLines {
			return errors.New("enough was read")
		}
		rows = append(rows, row{width: len(cells), cells: slices.Clone(cells)})
		return nil
	})
	columns = make([]column, usualWidth(rows))
	inBody := false
	for _, r := range rows {
		hasValue := slices.ContainsFunc(r.cells, cell.IsValue)
		inBody = inBody || hasValue
		if r.width != len(columns) {
			continue
		}
		for j, text := range r.cells {
			if hasValue {
				columns[j].cells = append(columns[j].cells, text)
			} else if !inBody && countFilled(r.cells) > 0 {
				columns[j].heading, headed = cell.Heading(text), true
			}
		}
	}
	return columns, headed
}

// orderColumns arranges for the labels to be read first wherever they stand, and for
// remarks and a data frame's index to be left out.
func (s *Sheet) orderColumns() {
	columns, headed := s.headColumns()
	lead := slices.IndexFunc(columns, func(c column) bool { return !c.isBlank() })
	if lead < 0 {
		return
	}
	labels := s.findLabels(columns, lead)
	moved := labels > lead
	var order []int
	if moved {
		order = append(order, labels)
	}
	for j, c := range columns {
		isLastNote := headed && j == len(columns)-1 && j > lead && c.words() > 0
		isMargin := j < lead && c.heading == ""
		isIndex := j == lead && c.isFrameIndex() || !s.want.Square && slices.Contains(stateHeadings, c.heading)
		switch {
		case j != labels && (c.isWordy() || isLastNote):
			s.Warnings = append(s.Warnings, faultf(0, "column %d holds words, and was left out", j+1))
		case moved && (j == labels || headed && (isMargin || isIndex)):
		default:
			order = append(order, j)
		}
	}
	if moved || len(order) < len(columns) {
		s.order, s.width = order, len(columns)
	}
}

// findLabels returns the column that plainly holds the rows' labels, or −1. Lead is the first that is not blank.
func (s *Sheet) findLabels(columns []column, lead int) int {
	for _, isLabels := range []func(j int, c column) bool{
		func(_ int, c column) bool { return c.isWordy() && slices.ContainsFunc(c.cells, s.want.IsState) },
		// Among a square's columns, one of numbers may be a state that is called "state".
		func(j int, c column) bool {
			return slices.Contains(stateHeadings, c.heading) && (j == lead || !s.want.Square || c.isWordy())
		},
		func(j int, c column) bool { return c.isWordy() && (j == lead || distinct(c.cells)) },
	} {
		for j, c := range columns {
			if isLabels(j, c) {
				return j
			}
		}
	}
	return -1
}
