// Package sheet decides what a table means, whatever its source: which lines are titles and remarks, which
// row is the header, and which columns are labels. All the guessing about users' files is here, and nothing
// here knows what a Markov chain is.
//
// A table is read as a [Block] of numbers, as a list of records, or as a choice for each row. A block is found
// in three steps. The outline says where the rows of numbers (the body) begin. The columns of words are labels
// or remarks. The layout says whether a first row or column of numbers is labels, and there the shape that the
// caller wants decides. What the source declares is never guessed. Whatever is left out, other than a title, a
// blank or a remark, is named in a note.
package sheet

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/tdsde/tdsde/model/load/internal/cell"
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
	MaxEntries, MaxRows, MaxCols int
	MaxRecords                   int
}

// The errors of a table that is past Want's limits.
var (
	ErrTooManyEntries = errors.New("too many entries")
	ErrTooManyRecords = errors.New("too many records")
	ErrTooWide        = errors.New("too many columns")
	ErrTooTall        = errors.New("too many rows")
)

// A Sheet is a table that is being read.
type Sheet struct {
	Notes []*table.Fault

	table *table.Table
	want  Want
	// The first rows that are not blank, and the first remarks.
	head, remarks []row
	markedLabels  func() map[string]bool
}

// New reads the head of a table.
func New(t *table.Table, want Want) (*Sheet, error) {
	const mostCells = 4_000_000 // that are read to find it
	s, cellsRead, tooWide := &Sheet{table: t, want: want}, 0, false
	s.markedLabels = sync.OnceValue(s.findMarkedLabels)
	err := t.Until(func(line int, cells []cell.Cell) bool {
		r := newRow(line, cells)
		if tooWide = s.isTooWide(r); tooWide {
			return true
		}
		if r.filled > 0 && !s.isRemark(cells) {
			s.head = append(s.head, r.kept())
		} else if r.filled > 0 && len(s.remarks) < table.HeadRows {
			s.remarks = append(s.remarks, r.kept())
		}
		cellsRead += len(cells)
		return len(s.head) == table.HeadRows || cellsRead > mostCells
	})
	if tooWide {
		return nil, ErrTooWide
	}
	return s, err
}

func (s *Sheet) isTooWide(r row) bool {
	return r.extent > s.want.MaxCols+table.HeadRows || r.width > 2*s.want.MaxCols
}

func (s *Sheet) isTallerThan(rows int) bool {
	return s.table.TallerThan != nil && s.table.TallerThan(rows+table.HeadRows)
}

// Notef names something that was left out. A few notes stand for any number.
func (s *Sheet) Notef(line int, format string, args ...any) {
	const most = 8
	if len(s.Notes) == most {
		format, args = "more was left out, from here on", nil
	}
	if len(s.Notes) <= most {
		s.Notes = append(s.Notes, table.Faultf(line, format, args...))
	}
}

// each visits the rows that are not remarks, and names any remark that might have been meant as a row of this width.
func (s *Sheet) each(width int, visit func(r row) error) error {
	return s.table.Rows(func(line int, cells []cell.Cell) error {
		r := newRow(line, cells)
		switch {
		case s.isTooWide(r):
			return ErrTooWide
		case r.filled == 0 || !s.isRemark(cells):
			return visit(r)
		case r.width == width && r.values > 0 && len(strings.Fields(r.first.Text)) == 1 && len(r.first.Text) > 1:
			s.Notef(line, "this line was left out as a remark, since %s names no state", cell.Excerpt(r.first.Text))
		}
		return nil
	})
}

func isMarked(c cell.Cell) bool {
	begins := func(mark string) bool { return strings.HasPrefix(c.Text, mark) }
	return c.Kind == cell.Word && (begins("#") || begins("%") || begins("//") || begins("```"))
}

// isRemark reports whether a row is a rule of dashes, or begins with a remark's mark and not with a label.
func (s *Sheet) isRemark(cells []cell.Cell) bool {
	first := cells[0]
	switch {
	case s.table.Declared:
		return false
	case !isMarked(first):
		isDashes := func(c cell.Cell) bool { return !c.IsValue() && strings.Trim(c.Text, ":-") == "" }
		return first.Text != "-" && all(cells, isDashes)
	case len(cells) == 1:
		return true
	case first.Text == "#":
		return cells[1].Kind == cell.Blank // or else it is the corner of a header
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
		return len(labels) > s.want.MaxCols
	})
	return labels
}

func all[T any](items []T, is func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !is(item) })
}
