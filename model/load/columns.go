package load

import (
	"errors"
	"slices"
	"strings"
)

var errEnough = errors.New("enough was read")

// findWordColumns arranges for a column of labels to be read first wherever it
// stands, and for columns of remarks beside a matrix of states to be left out.
func (t *table) findWordColumns() {
	var rows []row
	_ = t.each(func(_ int, cells []string) error { // a fault is reported by scan
		if rows = append(rows, row{width: len(cells), cells: slices.Clone(cells)}); len(rows) == headLines {
			return errEnough
		}
		return nil
	})
	width := usualWidth(rows)
	var header []string
	for _, r := range rows {
		if slices.ContainsFunc(r.cells, isValue) {
			break
		} else if r.width == width {
			header = r.cells
		}
	}
	rows = slices.DeleteFunc(rows, func(r row) bool { return r.width != width || !slices.ContainsFunc(r.cells, isValue) })
	var wordy, others []int
	for j := range width {
		words, values := 0, 0
		for i, r := range rows {
			if cell := r.cells[j]; isValue(cell) {
				values += min(i, 1) // the first row may be a header of numbers
			} else if cell != "" && !strings.ContainsAny(cell[:1], "+-.0123456789") {
				words++
			}
		}
		if values == 0 && words > 1 && 2*words > len(rows) {
			wordy = append(wordy, j)
		} else {
			others = append(others, j)
		}
	}
	if header != nil && len(wordy) <= 1 && t.findStateColumn(header, append(wordy, -1)[0], rows) {
		return
	}
	isBlank := func(j int) bool { return !slices.ContainsFunc(rows, func(r row) bool { return r.cells[j] != "" }) }
	switch {
	case len(wordy) == 0 || len(wordy) > 1 && !t.expect.square && !t.expect.vector:
	case len(wordy) > 1:
		t.m.warnf(0, "column %d holds words, and was left out", wordy[1]+1)
		fallthrough
	case slices.ContainsFunc(others[:wordy[0]], func(j int) bool { return !isBlank(j) }):
		t.order, t.width = slices.Concat(wordy[:1], others), width
	}
}

// findStateColumn handles labels that are not in the first column. Their place is
// known if they are words, and is otherwise −1 and looked for under "state". A data
// frame's index in front of them is left out.
func (t *table) findStateColumn(header []string, labels int, body []row) bool {
	if labels < 0 {
		labels = slices.IndexFunc(header, func(cell string) bool { return slices.Contains(stateHeadings, columnName(cell)) })
	}
	lead := slices.IndexFunc(body[0].cells, func(cell string) bool { return cell != "" }) // past a blank margin
	if labels <= lead || t.expect.square && isValue(body[0].cells[labels]) {
		return false
	}
	isIndex := slices.Contains(frameIndexHeadings, columnName(header[lead])) &&
		!slices.ContainsFunc(body, func(r row) bool { return !isInteger(r.cells[lead]) })
	if !isIndex && !isValue(body[0].cells[labels]) {
		return false // a column of words needs no heading to be found
	}
	t.order, t.width = []int{labels}, len(header)
	for j := range header {
		if j != labels && (j > lead || j == lead && !isIndex || j < lead && header[j] != "") {
			t.order = append(t.order, j)
		}
	}
	return true
}

var (
	stateHeadings      = []string{"state", "states", "state_id"}
	frameIndexHeadings = []string{"", "index", "unnamed:_0"}
)
