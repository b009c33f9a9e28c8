package sheet

import (
	"slices"
	"strings"

	"github.com/tdsde/tdsde/model/load/internal/cell"
	"github.com/tdsde/tdsde/model/load/internal/each"
	"github.com/tdsde/tdsde/model/load/internal/fault"
	"github.com/tdsde/tdsde/model/load/internal/limit"
	"github.com/tdsde/tdsde/model/load/internal/table"
)

// A row sums up one line of a table. For the line ",a,1,2,," its lead is 1, its extent 4 and its width 6.
type row struct {
	line   int
	width  int         // cells, blank or not
	lead   int         // blank cells before the first that is not
	extent int         // cells up to the last that is not blank
	filled int         // cells that are not blank
	values int         // cells that stand for a number
	first  cell.Cell   // that is not blank
	cells  []cell.Cell // kept only in the head

	// A row of the body has its cell in the key column, which may hold labels, and its numbers in the others.
	key     cell.Cell
	numbers []cell.Entry
	fault   error // of the first cell that is no number
}

func newRow(line int, cells []cell.Cell) row {
	r := row{line: line, width: len(cells), cells: cells}
	for j := range cells {
		if cells[j].Kind == cell.Blank {
			continue
		}
		if r.filled == 0 {
			r.lead, r.first = j, cells[j]
		}
		if cells[j].IsValue() {
			r.values++
		}
		r.filled++
		r.extent = j + 1
	}
	return r
}

// kept returns the row with a copy of its cells that outlasts the visit.
func (r row) kept() row {
	r.first, r.cells = kept(r.first), each.Map(r.cells[:r.extent], kept)
	return r
}

// kept returns a cell that does not hold its whole line in memory.
func kept(c cell.Cell) cell.Cell {
	c.Text = strings.Clone(c.Text)
	return c
}

// isTooWide leaves room for columns of labels and remarks, and more for blank ones.
func (r *row) isTooWide() bool {
	return r.extent > limit.States+table.HeadRows || r.width > 2*limit.States
}

// at returns a cell, which is blank outside the row. It may be called on nil.
func (r *row) at(j int) cell.Cell {
	if r == nil || j < 0 || j >= len(r.cells) {
		return cell.Cell{}
	}
	return r.cells[j]
}

// heading returns a cell as the name of its column.
func (r *row) heading(j int) string { return cell.Heading(r.at(j).Label()) }

func (r *row) faultAt(j int, err error) error { return fault.At(r.line, "in cell %d, %v", j+1, err) }

func hasValues(r row) bool { return r.values > 0 }

// bounds returns the columns, from lead up to extent, outside which all rows are blank.
func bounds(rows []row) (lead, extent int) {
	if len(rows) > 0 {
		lead = rows[0].width
	}
	for _, r := range rows {
		if r.filled > 0 {
			lead, extent = min(lead, r.lead), max(extent, r.extent)
		}
	}
	return lead, extent
}

// column returns the cells that some rows of the head have in one column.
func column(rows []row, j int) []cell.Cell {
	return each.Map(rows, func(r row) cell.Cell { return r.at(j) })
}

// keysOf returns the labels in the key column.
func keysOf(body []row) []string { return each.Map(body, func(r row) string { return r.key.Label() }) }

func labelsOf(cells []cell.Cell) []string { return each.Map(cells, cell.Cell.Label) }

// distinct reports whether labels tell their places apart.
func distinct(labels []string) bool {
	different := slices.Compact(slices.Sorted(slices.Values(labels)))
	return len(different) == len(labels) && !slices.Contains(labels, "")
}

// isPlainWord tells a word from a number with a mistake in it.
func isPlainWord(c cell.Cell) bool { return c.IsWord() && !cell.BeginsLikeNumber(c.Text) }
