package discrete

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/exact/internal/poly"
	"github.com/tdsde/tdsde/model/exact/internal/rankone"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

const (
	// HighestTraceDegree bounds every truncation.
	HighestTraceDegree = 24
	// TraceTolerance is how closely two truncations must agree. The finer is kept, whose error is far smaller.
	TraceTolerance = 1e-10
)

// A Truncation is the highest degree kept of e, and that of the trace y. The moments with a trace do not
// close, since E[e·yᵏ] needs E[e·yᵏ⁺¹], and those past TraceDegree are taken as 0.
type Truncation struct{ Degree, TraceDegree int }

// Finer returns the next truncation to try.
func (t Truncation) Finer() Truncation { return Truncation{t.Degree, t.TraceDegree + 2} }

// FirstTruncation guesses at the lowest that is within TraceTolerance. On small problems each degree
// of the trace was seen to cut the error by about degree·α·maxₑ‖Âₑ‖/40.
func (q *Equations) FirstTruncation(degree int, alpha float64) Truncation {
	cut := Truncation{Degree: degree}
	if q.TraceDim == 0 {
		return cut
	}
	fall := float64(degree) * alpha * q.StepNorm() / 40
	cut = cut.Finer()
	for cut.TraceDegree < HighestTraceDegree/2 && math.Pow(fall, float64(cut.TraceDegree-1)) > TraceTolerance {
		cut = cut.Finer()
	}
	return cut
}

// traceMoments works on the factor b in E[a(e)·b(y)]. Its monomials lie in the lanes of those
// of e, each as wide as the columns that are worked on together.
type traceMoments struct {
	*poly.Monomials
	columns int
	steps   map[*rankone.Group][]linalg.Sparse // each monomial of y after a step, in those before it
	// Where it is quicker, the steps are also compressed, and act on a table with a row for each monomial of y.
	compressed map[*rankone.Group]*linalg.Compressed
	table      *mat.Dense
	places     []int32 // of the table's entries, among the moments
}

// newTraceMoments is given how many monomials of e there are, and the columns.
func (q *Equations) newTraceMoments(degree, monomials, columns int) *traceMoments {
	t := &traceMoments{
		Monomials:  poly.New(q.TraceDim, degree),
		columns:    columns,
		steps:      map[*rankone.Group][]linalg.Sparse{},
		compressed: map[*rankone.Group]*linalg.Compressed{},
	}
	if byVector, byTable := q.traceStepCosts(degree, float64(monomials*columns)); byTable < byVector || columns > 1 {
		t.table = mat.NewDense(t.Len(), monomials*columns, nil)
		for b := range t.Len() {
			for a := range monomials {
				for column := range columns {
					t.places = append(t.places, int32((a*t.Len()+b)*columns+column))
				}
			}
		}
	}
	for _, g := range q.AllGroups {
		t.steps[g] = t.Expand(g.NextTrace)
		if t.table != nil {
			t.compressed[g] = linalg.Compress(t.steps[g])
		}
	}
	return t
}

// multiply sets dst to the moments weighted by coordinate l of y.
func (t *traceMoments) multiply(dst, moments []float64, l int) {
	width, multiples := t.columns, t.Multiples(l)
	lanes := t.Len() * width
	for at := 0; at < len(dst); at += lanes {
		to, from := dst[at:at+lanes], moments[at:at+lanes]
		clear(to[len(multiples)*width:]) // here the trace is truncated
		for b, higher := range multiples {
			if width == 1 {
				to[b] = from[higher]
			} else {
				copy(to[b*width:][:width], from[int(higher)*width:])
			}
		}
	}
}

// advance sets dst to the moments once the trace has taken a group's step.
func (t *traceMoments) advance(dst, moments []float64, g *rankone.Group) {
	if t.table == nil {
		step := t.steps[g]
		for at := 0; at < len(dst); at += len(step) {
			for b, terms := range step {
				dst[at+b] = terms.Dot(moments[at:])
			}
		}
		return
	}
	table := t.table.RawMatrix().Data
	for i, place := range t.places {
		table[i] = moments[place]
	}
	t.compressed[g].Iterate(t.table, nil, 1)
	for i, place := range t.places {
		dst[place] = table[i]
	}
}

// traceStepEntries estimates how many entries a group's step of the trace has.
func (q *Equations) traceStepEntries(traceDegree int) float64 {
	return poly.Count(int(math.Ceil(q.Counts.TraceEntries)), traceDegree)
}

// TraceSetupCost is that of finding that step, for every group.
func (q *Equations) TraceSetupCost(traceDegree int) float64 {
	const entryCost = 150
	if q.TraceDim == 0 {
		return 0
	}
	return q.Counts.Groups * entryCost * (q.traceStepEntries(traceDegree) + q.sitesPerState(traceDegree))
}

// traceStepCosts returns those of taking it on some vectors, one by one and as a table.
func (q *Equations) traceStepCosts(traceDegree int, vectors float64) (byVector, byTable float64) {
	const callCost = 100
	entries, sites := q.traceStepEntries(traceDegree), q.sitesPerState(traceDegree)
	byVector = vectors * (cost.Gather*entries + cost.Loop*sites)
	byTable = callCost + linalg.StepCost(sites, entries, vectors) + 3*cost.Gather*sites*vectors
	return byVector, byTable
}
