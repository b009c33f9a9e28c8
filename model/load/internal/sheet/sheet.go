// Package sheet decides what a table means, whatever its source: which lines are titles and remarks, which
// row is the header, and which columns are labels. All the guessing about users' files is here, and nothing
// here knows what a Markov chain is.
//
// A table is read as a [Block] of numbers, as a list of records (records.go), or as a choice for each row
// (choices.go). Begin with [Sheet.Block], which takes these steps:
//
//  1. outline.go finds, in the first rows (the head), where the rows of numbers (the body) begin.
//  2. columns.go finds the key column, which holds the rows' labels if there are any, and the columns of remarks.
//  3. body.go reads the whole body.
//  4. layout.go says whether a first row or column of numbers is labels. There the shape that is wanted decides.
//  5. block.go fills the block, checks.go refuses what may be misread, and totals.go leaves out sums.
//
// What the source declares is never guessed. Whatever is left out, other than a title, a blank or a remark, is
// named in a note.
package sheet

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tdsde/tdsde/model/load/internal/cell"
	"github.com/tdsde/tdsde/model/load/internal/each"
	"github.com/tdsde/tdsde/model/load/internal/fault"
	"github.com/tdsde/tdsde/model/load/internal/limit"
	"github.com/tdsde/tdsde/model/load/internal/table"
)

// Want describes the table that the caller needs.
type Want struct {
	Fits        func(rows, cols int) bool
	Square      bool // rows and columns name the same states
	Vector      bool // a single row or column will do
	BlankIsZero bool // and not a missing value
	// IsState reports whether a label names a state that is known already. Labelled says that those go by label.
	IsState  func(label string) bool
	Labelled bool

	// The limits of a block, and that of a list.
	MaxEntries, MaxRows int
	MaxRecords          int
}

// A Sheet is a table that is being read.
type Sheet struct {
	Notes []*fault.Fault

	table *table.Table
	want  Want
	// The first rows that are not blank, and the first remarks.
	head, remarks []row
	markedLabels  func() map[string]bool
}

// New reads the head of a table.
func New(t *table.Table, want Want) (*Sheet, error) {
	const mostCells = 4_000_000 // that are read to find it
	s := &Sheet{table: t, want: want}
	s.markedLabels = sync.OnceValue(s.findMarkedLabels)
	cellsRead, tooWide := 0, false
	err := t.Until(func(line int, cells []cell.Cell) bool {
		r := newRow(line, cells)
		tooWide = r.isTooWide()
		switch {
		case tooWide, r.filled == 0:
		case !s.isRemark(cells):
			s.head = append(s.head, r.kept())
		case len(s.remarks) < table.HeadRows:
			s.remarks = append(s.remarks, r.kept())
		}
		cellsRead += len(cells)
		return tooWide || len(s.head) == table.HeadRows || cellsRead > mostCells
	})
	if tooWide {
		return nil, limit.TooLarge
	}
	return s, err
}

func (s *Sheet) isTallerThan(rows int) bool {
	return s.table.TallerThan != nil && s.table.TallerThan(rows+table.HeadRows)
}

func (s *Sheet) tooTall() error {
	if s.want.MaxRows == limit.States {
		return limit.TooLarge
	}
	return limit.Error(fmt.Sprintf("it has over %d rows, which is more than there are states or features; "+
		"give a row for each", s.want.MaxRows))
}

// Notef names something that was left out. A few notes stand for any number.
func (s *Sheet) Notef(line int, format string, args ...any) {
	const few = 8
	if len(s.Notes) < few {
		s.Notes = append(s.Notes, fault.At(line, format, args...))
	} else if len(s.Notes) == few {
		s.Notes = append(s.Notes, fault.At(line, "more was left out, from here on"))
	}
}

// visitRows visits the rows that are not remarks, and names any remark that may be a row of this width.
func (s *Sheet) visitRows(width int, visit func(r row) error) error {
	return s.table.Rows(func(line int, cells []cell.Cell) error {
		r := newRow(line, cells)
		if r.isTooWide() {
			return limit.TooLarge
		}
		if r.filled == 0 || !s.isRemark(cells) {
			return visit(r)
		}
		mayBeLabel := len(r.first.Text) > 1 && len(strings.Fields(r.first.Text)) == 1
		if mayBeLabel && r.width == width && r.values > 0 {
			s.Notef(line, "this line was left out as a remark, since %s names no state", cell.Excerpt(r.first.Text))
		}
		return nil
	})
}

// isMarked reports whether a cell begins as a remark does.
func isMarked(c cell.Cell) bool {
	begins := func(mark string) bool { return strings.HasPrefix(c.Text, mark) }
	return c.IsWord() && slices.ContainsFunc([]string{"#", "%", "//", "```"}, begins)
}

// isRemark reports whether a row is a rule of dashes, or begins with a remark's mark and not with a label.
func (s *Sheet) isRemark(cells []cell.Cell) bool {
	first := cells[0]
	switch {
	case s.table.Declared:
		return false
	case !isMarked(first):
		isDashes := func(c cell.Cell) bool { return !c.IsValue() && strings.Trim(c.Text, ":-") == "" }
		return first.Text != "-" && each.All(cells, isDashes)
	case len(cells) == 1:
		return true
	case first.Text == "#":
		return !cells[1].IsFilled() // or else it is the corner of a header
	}
	return !s.want.IsState(first.Text) && !s.markedLabels()[first.Text]
}

// findMarkedLabels returns the cells like #b that stand where no remark begins, and so are labels.
func (s *Sheet) findMarkedLabels() map[string]bool {
	labels := map[string]bool{}
	if s.isTallerThan(s.want.MaxRecords) {
		return labels
	}
	_ = s.table.Until(func(_ int, cells []cell.Cell) bool { // a fault is reported where the rows are read
		for i, c := range cells {
			if i > 0 && isMarked(c) && len(c.Text) > 1 {
				labels[strings.Clone(c.Text)] = true
			}
		}
		return len(labels) > limit.States
	})
	return labels
}
