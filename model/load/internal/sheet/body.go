package sheet

import (
	"slices"

	"github.com/tdsde/tdsde/model/load/internal/cell"
	"github.com/tdsde/tdsde/model/load/internal/each"
	"github.com/tdsde/tdsde/model/load/internal/limit"
	"github.com/tdsde/tdsde/model/load/internal/table"
)

// readBody reads the whole body, of which the outline has so far seen only the head.
func (o *outline) readBody() error {
	firstLine := o.body[0].line
	o.body = nil
	held := 0                // numbers and words
	var numbers []cell.Entry // of one row
	err := o.visitRows(o.width, func(r row) error {
		switch {
		case o.table.Declared:
		case r.filled == 0:
			r.cells = nil
			o.blanks = append(o.blanks[:min(len(o.blanks), o.want.MaxRows)], r)
			return nil
		case r.line < firstLine:
			return nil
		}
		numbers = o.readNumbers(&r, numbers[:0])
		r.numbers = slices.Clone(numbers)
		r.key = kept(r.at(o.key))
		if len(o.body) >= table.HeadRows {
			r.first, r.cells = kept(r.first), nil
		} else {
			r = r.kept()
		}
		o.body = append(o.body, r)
		held += len(numbers) + r.filled - r.values
		// A row and a column may yet be labels.
		if held > o.want.MaxEntries+o.want.MaxRows+limit.States {
			return limit.TooManyEntries(o.want.MaxEntries)
		}
		if len(o.body) > o.want.MaxRows+table.HeadRows {
			return o.tooTall()
		}
		return nil
	})
	if !o.table.Declared {
		o.dropClosingNotes()
	}
	for _, r := range o.body {
		for j, c := range r.cells {
			o.used[j] = o.used[j] || c.IsFilled()
		}
	}
	return err
}

// readNumbers appends the row's values that are not zero, and keeps the first fault among them.
func (o *outline) readNumbers(r *row, numbers []cell.Entry) []cell.Entry {
	for j := range r.extent {
		c := &r.cells[j]
		isZero := c.Kind == cell.Numeric && c.Number == 0
		if isZero || j == o.key || o.skipped[j] {
			continue
		}
		value, err := c.Value(o.want.BlankIsZero)
		if err != nil && r.fault == nil {
			r.fault = r.faultAt(j, err)
		}
		if value != 0 {
			numbers = append(numbers, cell.Entry{Col: int32(j), Value: value})
		}
	}
	return numbers
}

// dropClosingNotes leaves out the last rows if they are mostly words, like "Source: survey".
func (o *outline) dropClosingNotes() {
	for last := len(o.body) - 1; last > 0; last-- {
		r := o.body[last]
		if 2*r.values >= r.filled || !isPlainWord(r.first) || o.isLabel(r.first) {
			return
		}
		if r.filled == o.width || r.values > 0 {
			o.Notef(r.line, "this line is mostly words, and was left out")
		}
		o.body = o.body[:last]
		o.blanks = each.Where(o.blanks, func(blank row) bool { return blank.line <= o.body[last-1].line })
	}
}
