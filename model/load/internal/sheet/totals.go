package sheet

import (
	"math"
	"slices"

	"github.com/tdsde/tdsde/model/load/internal/cell"
	"github.com/tdsde/tdsde/model/load/internal/each"
)

// totalSlack is how far rounding may leave a total from the sum of its terms, relative to their size.
const totalSlack = 0.03

// IsTotal reports whether a label is what pivot tables call a row or column that sums the others.
func IsTotal(label string) bool {
	return slices.Contains([]string{"", "all", "total", "totals", "sum", "grand_total"}, cell.Heading(label))
}

// dropTotals removes a last row or column that sums the others. Left in, it would pass for a state.
// Its label shows what it is or, beside probabilities, the fact that it holds only ones.
func (s *Sheet) dropTotals(b *Block) {
	endsInTotal := func(labels []string) bool {
		last := len(labels) - 1
		return last > 0 && IsTotal(labels[last]) && !s.want.IsState(labels[last])
	}
	byRow := func(e cell.Entry) (place, across int32) { return e.Row, e.Col }
	if endsInTotal(b.RowLabels) && b.dropIfSum(b.Rows-1, b.Cols, byRow) {
		s.Notef(b.Line(b.Rows-1), "the last row sums the others, and was left out")
		b.Rows--
		b.RowLabels, b.Lines = b.RowLabels[:b.Rows], b.Lines[:b.Rows]
	}
	isLastOne := func(e cell.Entry) bool { return int(e.Col) == b.Cols-1 && math.Abs(e.Value-1) <= totalSlack }
	endsInOnes := s.want.Square && b.Cols == b.Rows+1 && each.Count(b.Entries, isLastOne) == b.Rows
	byColumn := func(e cell.Entry) (place, across int32) { return e.Col, e.Row }
	if (endsInTotal(b.ColLabels) || endsInOnes) && b.dropIfSum(b.Cols-1, b.Rows, byColumn) {
		s.Notef(0, "the last column sums the others, and was left out")
		b.Cols--
		b.ColLabels = b.ColLabels[:min(len(b.ColLabels), b.Cols)]
	}
}

// dropIfSum removes the entries of the last row or column, if each of its cells is the sum of the others across
// from it. It reports whether it did.
func (b *Block) dropIfSum(last, cells int, locate func(cell.Entry) (place, across int32)) bool {
	miss, size := make([]float64, cells), make([]float64, cells)
	for _, e := range b.Entries {
		switch place, across := locate(e); {
		case int(place) == last:
			miss[across] -= e.Value // a missing total contradicts nothing
		case !math.IsNaN(e.Value):
			miss[across] += e.Value
			size[across] += math.Abs(e.Value)
		}
	}
	for i := range miss {
		if math.Abs(miss[i]) > totalSlack*size[i] {
			return false
		}
	}
	b.Entries = slices.DeleteFunc(b.Entries, func(e cell.Entry) bool {
		place, _ := locate(e)
		return int(place) == last
	})
	return true
}
