package noise

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/trace"
	"github.com/tdsde/tdsde/model/internal/update"
)

// correctionWithTrace sums, over the coordinates i, E[column i of W(s′, Tₑy) times row i of Hₑ[y]].
// An entry of that row is a multiple of 1 or of one coordinate of z. Both are linear in y, and so is W,
// so each mean comes from m₂(s).
func (f *Fluctuations) correctionWithTrace() *mat.Dense {
	u, units := f.update, f.unitPoints()
	sum := traceCorrection{
		Fluctuations: f,
		second:       f.stationaryMoments(),
		transposed:   mat.NewDense(f.d+1, f.d, nil),
		y:            make([]float64, f.trace.Len()),
		form:         make([]float64, f.d+1),
		value:        make([]float64, f.d),
	}
	for i := range f.d {
		sum.column = f.solvePoisson(units.RawRowView(1 + i))
		for e := range u.Transitions {
			for _, term := range u.Terms {
				sum.addTerm(term, e, i)
			}
		}
	}
	return mat.DenseCopyOf(sum.transposed.T())
}

// A traceCorrection is the sum for C in progress.
type traceCorrection struct {
	*Fluctuations
	second     *mat.Dense    // m₂
	column     *TracePoisson // column i of W
	transposed *mat.Dense    // Cᵀ so far

	y, form, value []float64 // scratch
}

// addTerm adds what comes from row i of one term u·(c, v)ᵀ on transition e. That row has three parts:
// the trace in uᵢ times the rows in (c, v), the rows in uᵢ times the same, and the rows in uᵢ times the trace in v.
func (c *traceCorrection) addTerm(term update.Term, e, i int) {
	u := c.update
	width := u.Width()
	update.StoreForm(c.form, u, term, e)
	for _, p := range term.Write {
		if p.Row == nil && p.Block == i/width {
			addOuter(c.transposed, p.Weight(e), c.form, c.meanTimesTrace(e, i%width))
		}
	}
	fromRows := update.Coordinate(u, term.Write, e, i)
	if fromRows == 0 {
		return
	}
	addOuter(c.transposed, fromRows, c.form, c.meanTimesOne(e))
	for _, p := range term.Read {
		if p.Row != nil {
			continue
		}
		for j := range width {
			floats.AddScaled(c.transposed.RawRowView(1+p.Block*width+j), fromRows*p.Weight(e), c.meanTimesTrace(e, j))
		}
	}
}

// moment returns E[y·y[place]; S = s], in the state that transition e leaves.
func (c *traceCorrection) moment(e, place int) []float64 {
	from := c.update.Transitions[e].From
	return c.second.RawRowView(from)[place*len(c.y):][:len(c.y)]
}

// meanTimesOne returns E[column i of W(s′, Tₑy); the transition is e].
func (c *traceCorrection) meanTimesOne(e int) []float64 {
	copy(c.y, c.moment(e, trace.ConstantAt))
	return c.columnAfter(e)
}

// meanTimesTrace returns E[zⱼ·column i of W(s′, Tₑy); the transition is e], where
// zⱼ = Ratio·((1 + Emphasis·g)·rowⱼ + cⱼ).
func (c *traceCorrection) meanTimesTrace(e, j int) []float64 {
	u, law := c.update, c.trace
	floats.AddScaledTo(c.y, c.moment(e, trace.ConstantAt), law.Emphasis, c.moment(e, trace.FollowOnAt))
	floats.Scale(u.Rows.At(int(law.Row[e]), j), c.y)
	if law.Decay != nil {
		floats.Add(c.y, c.moment(e, trace.CarriedAt+j))
	}
	floats.Scale(law.Ratio[e], c.y)
	return c.columnAfter(e)
}

// columnAfter returns pₑ times column i of W(s′, Tₑy), at the y in the scratch space.
func (c *traceCorrection) columnAfter(e int) []float64 {
	t := c.update.Transitions[e]
	c.trace.Advance(c.y, e)
	clear(c.value)
	c.column.addValue(c.value, t.Probability, t.To, c.y)
	return c.value
}
