package sheet

import (
	"slices"

	"github.com/tdsde/tdsde/model/load/internal/cell"
	"github.com/tdsde/tdsde/model/load/internal/each"
	"github.com/tdsde/tdsde/model/load/internal/fault"
	"github.com/tdsde/tdsde/model/load/internal/limit"
	"github.com/tdsde/tdsde/model/load/internal/table"
)

// A Header names the columns of a list of records.
type Header struct {
	Names []string
	Line  int
	// Filled says which columns have a name or a cell, and Booleans which hold only true and false, as far as the
	// head shows.
	Filled, Booleans []bool
}

// FindHeader returns the header that accepts takes, or nil. It may stand in a remark, as numpy.savetxt writes it.
func (s *Sheet) FindHeader(accepts func(names []string) bool) *Header {
	candidates := slices.Concat(s.head, s.remarks)
	if s.table.Declared {
		candidates = nil
		if header := s.declaredHeader(); header != nil {
			candidates = []row{*header}
		}
	}
	for _, r := range candidates {
		h := &Header{Names: labelsOf(r.cells), Line: r.line}
		if !accepts(h.Names) {
			continue
		}
		below := each.Where(s.head, func(other row) bool { return s.isBelow(h, other) })
		for j, name := range h.Names {
			cells := column(below, j)
			booleans := each.Count(cells, func(c cell.Cell) bool { return c.Kind == cell.Boolean })
			h.Filled = append(h.Filled, name != "" || slices.ContainsFunc(cells, cell.Cell.IsFilled))
			h.Booleans = append(h.Booleans, booleans > 0 && booleans == each.Count(cells, cell.Cell.IsValue))
		}
		return h
	}
	return nil
}

func (s *Sheet) isBelow(h *Header, r row) bool { return s.table.Declared || r.line > h.Line }

// Records visits the rows below a header. Each is given a cell for every column, and must have those up to needed.
func (s *Sheet) Records(h *Header, needed int, visit table.Visit) error {
	if s.isTallerThan(s.want.MaxRecords) {
		return limit.TooManyEntries(s.want.MaxRecords)
	}
	width, records := len(h.Names), 0
	return s.visitRows(width, func(r row) error {
		switch {
		case !s.isBelow(h, r):
			if r.line < h.Line && r.filled == width && r.values > 0 {
				s.Notef(r.line, "this line stands above the header, and was left out")
			}
			return nil
		case r.filled == 0:
			return nil
		case r.values == 0 && slices.Equal(labelsOf(r.cells[:r.extent]), h.Names): // as where files were joined
			return nil
		case r.width < needed && r.values == 0:
			s.Notef(r.line, "this line is short and holds no numbers, and was left out")
			return nil
		case r.width < needed && !s.table.Ragged, r.extent > width:
			return fault.At(r.line, "this line has %d cells and the header has %d; "+
				"give each column one, and quote a cell that holds the delimiter", r.width, width)
		}
		records++
		if records > s.want.MaxRecords {
			return limit.TooManyEntries(s.want.MaxRecords)
		}
		missing := max(0, width-r.width)
		return visit(r.line, append(r.cells, make([]cell.Cell, missing)...))
	})
}
