package sheet

import (
	"slices"
	"strings"

	"github.com/tdsde/tdsde/model/load/internal/cell"
)

// A row sums up one line of a table.
type row struct {
	line   int
	width  int // cells, blank or not
	lead   int // blank cells before the first that is not
	extent int // cells up to the last that is not blank
	filled int // cells that are not blank
	values int // cells that stand for a number
	first  cell.Cell
	cells  []cell.Cell // kept only in the head

	// A row of the body has its cell in the key column, which may hold labels, and its numbers in the others.
	key     cell.Cell
	numbers []Entry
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
		r.filled, r.extent = r.filled+1, j+1
	}
	return r
}

// kept returns the row with a copy of its cells that outlasts the visit.
func (r row) kept() row {
	r.first, r.cells = kept(r.first), slices.Clone(r.cells[:r.extent])
	for j, c := range r.cells {
		r.cells[j] = kept(c)
	}
	return r
}

// kept returns a cell that does not hold its whole line in memory.
func kept(c cell.Cell) cell.Cell {
	c.Text = strings.Clone(c.Text)
	return c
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

// usualWidth returns the commonest width of the rows that hold a value.
func usualWidth(rows []row) int {
	counts, usual := map[int]int{}, 0
	for _, r := range rows {
		if r.values > 0 {
			counts[r.width]++
			if counts[r.width] >= counts[usual] {
				usual = r.width
			}
		}
	}
	return usual
}

// column returns the cells that some rows of the head have in one column.
func column(rows []row, j int) []cell.Cell {
	cells := make([]cell.Cell, len(rows))
	for i := range rows {
		cells[i] = rows[i].at(j)
	}
	return cells
}

func keysOf(body []row) []cell.Cell {
	keys := make([]cell.Cell, len(body))
	for i, r := range body {
		keys[i] = r.key
	}
	return keys
}

func labelsOf(cells []cell.Cell) []string {
	labels := make([]string, len(cells))
	for i, c := range cells {
		labels[i] = c.Label()
	}
	return labels
}

func count[T any](items []T, is func(T) bool) (n int) {
	for _, item := range items {
		if is(item) {
			n++
		}
	}
	return n
}

func isWord(c cell.Cell) bool { return c.Kind == cell.Word }

func distinct(labels []string) bool {
	return !slices.Contains(labels, "") && len(slices.Compact(slices.Sorted(slices.Values(labels)))) == len(labels)
}

// text returns the first few cells as they were written, with spaces between.
func (r *row) text() string {
	const few = 5
	var texts []string
	for _, c := range r.cells[r.lead:min(r.extent, r.lead+few)] {
		texts = append(texts, c.Text)
	}
	return strings.Join(texts, " ")
}
