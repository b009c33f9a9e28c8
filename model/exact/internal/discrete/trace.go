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

// Finer returns the next truncation to try, with two more degrees of the trace.
func (t Truncation) Finer() Truncation { return Truncation{t.Degree, t.TraceDegree + 2} }

// FirstTruncation guesses at the lowest truncation that is within TraceTolerance. The guess is empirical: on small
// problems each degree of the trace multiplies the error by about degree·α·StepNorm/40.
func (q *Equations) FirstTruncation(degree int, alpha float64) Truncation {
	trunc := Truncation{Degree: degree}
	if q.TraceDim == 0 {
		return trunc
	}
	ratio := float64(degree) * alpha * q.StepNorm() / 40
	trunc = trunc.Finer()
	for trunc.TraceDegree < HighestTraceDegree/2 && math.Pow(ratio, float64(trunc.TraceDegree-1)) > TraceTolerance {
		trunc = trunc.Finer()
	}
	return trunc
}

// traceMoments works on the factor b in E[a(e)·b(y)]. A state's moments are ordered by a, then by b, then by column.
type traceMoments struct {
	*poly.Monomials
	columns int
	// steps has each monomial of y after a group's step, as a polynomial in y before it.
	steps map[*rankone.Group][]linalg.Sparse
	// Where it is quicker, the moments are gathered into a table with a row for each b, and a step is one product
	// with a sparse matrix. Otherwise table is nil.
	compressed map[*rankone.Group]*linalg.Compressed // the steps, as such matrices
	table      *mat.Dense
	places     []int32 // the index among the moments of each entry of the table
}

// newTraceMoments is given the highest degree of y, and the numbers of monomials of e and of columns.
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

// multiply sets dst to E[a(e)·b(y)·y[l]], given the moments E[a(e)·b(y)].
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

// TraceSetupCost is the cost of finding that step, for every group.
func (q *Equations) TraceSetupCost(traceDegree int) float64 {
	const entryCost = 150
	if q.TraceDim == 0 {
		return 0
	}
	return q.Counts.Groups * entryCost * (q.traceStepEntries(traceDegree) + q.sitesPerState(traceDegree))
}

// traceStepCosts returns the costs of the two forms of advance, on so many vectors of moments of y: one vector at a
// time, and as a table.
func (q *Equations) traceStepCosts(traceDegree int, vectors float64) (byVector, byTable float64) {
	const callCost = 100
	entries, sites := q.traceStepEntries(traceDegree), q.sitesPerState(traceDegree)
	byVector = vectors * (cost.Gather*entries + cost.Loop*sites)
	byTable = callCost + linalg.StepCost(sites, entries, vectors) + 3*cost.Gather*sites*vectors
	return byVector, byTable
}
