package trace

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/internal/markov"
)

// A table of moments has m₁(s) in row s, or m₂(s) row by row. One step of the chain takes them to
//
//	m₁(s′) = Σ pₑ·Tₑm₁(s),  m₂(s′) = Σ pₑ·Tₑm₂(s)Tₑᵀ,  over the transitions e from any s to s′,
//
// and the stationary moments are the fixed point. Tₑ is triangular, so that is solved for one part of y at a time.

// partOf returns the place of the part of y that holds coordinate i.
func partOf(i int) int { return min(i, CarriedAt) }

// findFirst finds Survival and m₁.
func (l *Law) findFirst() error {
	c := l.chain
	l.First = mat.NewDense(c.N, l.size, nil)
	l.First.SetCol(ConstantAt, c.Stationary)
	for _, part := range []int{FollowOnAt, CarriedAt} {
		share := func(e int) float64 { return l.share(part, e) }
		survival, converges := markov.Discounted(c.N, c.Transitions(), share)
		if !converges {
			return errNoMean
		}
		l.Survival[part] = survival
		l.solveColumns(l.First, survival, func(i int) bool { return partOf(i) == part })
	}
	return nil
}

// Second returns the table of m₂, which must exist.
func (l *Law) Second() *mat.Dense { return l.second() }

func (l *Law) findSecond() *mat.Dense {
	second := mat.NewDense(l.chain.N, l.size*l.size, nil)
	for i := range l.size { // y begins with 1, so the first row and column of m₂ are m₁
		first := mat.Col(nil, i, l.First)
		second.SetCol(i, first)
		second.SetCol(i*l.size, first)
	}
	for _, parts := range [][2]int{{FollowOnAt, FollowOnAt}, {FollowOnAt, CarriedAt}, {CarriedAt, CarriedAt}} {
		survival, _ := l.recurrentSurvival(func(e int) float64 { return l.share(parts[0], e) * l.share(parts[1], e) })
		l.solveColumns(second, survival, func(entry int) bool {
			i, j := partOf(entry/l.size), partOf(entry%l.size)
			return parts == [2]int{i, j} || parts == [2]int{j, i}
		})
	}
	return second
}

// recurrentSurvival sets up I − M for other shares, on the recurrent states alone.
func (l *Law) recurrentSurvival(share func(e int) float64) (s *linalg.Solver, converges bool) {
	return markov.Discounted(l.chain.N, l.chain.Transitions(), func(e int) float64 {
		if l.chain.Frequency(e) == 0 {
			return 0
		}
		return share(e)
	})
}

// solveColumns makes the chosen columns m of a table of moments stationary. A step takes them to Mᵀm + inflow, where
// the inflow comes from columns that are done. They are 0 so far, so one step gives the inflow alone.
func (l *Law) solveColumns(moments *mat.Dense, survival *linalg.Solver, chosen func(column int) bool) {
	var columns []int
	for i := range moments.RawMatrix().Cols {
		if chosen(i) {
			columns = append(columns, i)
		}
	}
	if columns == nil {
		return
	}
	stepped := l.StepMoments(l.chain, moments)
	inflow := mat.NewDense(l.chain.N, len(columns), nil)
	for j, i := range columns {
		inflow.SetCol(j, mat.Col(nil, i, stepped))
	}
	survival.SolveTransposed(inflow)
	for j, i := range columns {
		moments.SetCol(i, mat.Col(nil, j, inflow))
	}
}

// StepMoments returns a table of moments one step later. It is given the chain, which a nil Law does not know.
func (l *Law) StepMoments(c *markov.Chain, moments *mat.Dense) *mat.Dense {
	_, width := moments.Dims()
	size := l.Len()
	next := mat.NewDense(c.N, width, nil)
	m := make([]float64, width)
	advanceRows := func(e int) { // m ← mTₑᵀ
		for y := range slices.Chunk(m, size) {
			l.Advance(y, e)
		}
	}
	for e, t := range c.Transitions() {
		copy(m, moments.RawRowView(t.From))
		advanceRows(e)
		if isSecond := width > size; isSecond {
			transpose(m, size)
			advanceRows(e)
		}
		floats.AddScaled(next.RawRowView(t.To), t.Probability, m)
	}
	return next
}

// transpose works in place on an n×n matrix that is stored by rows.
func transpose(m []float64, n int) {
	for i := range n {
		for j := range i {
			m[i*n+j], m[j*n+i] = m[j*n+i], m[i*n+j]
		}
	}
}
