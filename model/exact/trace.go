package exact

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// A truncation is the highest degree kept of e, and that of the trace y.
type truncation struct{ degree, traceDegree int }

func (t truncation) finer() truncation { return truncation{t.degree, t.traceDegree + 2} }

// firstTruncation guesses at the lowest that is within traceTolerance. On small problems each degree
// of the trace was seen to cut the error by about degree·α·maxₑ‖Âₑ‖/40.
func (f *frame) firstTruncation(degree int, alpha float64) truncation {
	cut := truncation{degree: degree}
	if f.traceDim == 0 {
		return cut
	}
	fall := float64(degree) * alpha * stepNormOf(f.system) / 40
	cut = cut.finer()
	for cut.traceDegree < highestTraceDegree/2 && math.Pow(fall, float64(cut.traceDegree-1)) > traceTolerance {
		cut = cut.finer()
	}
	return cut
}

// traceMoments extends the moments of e to E[a·b], for each monomial b of the trace y up to a degree.
// The moments do not close, since E[e·yᵏ] needs E[e·yᵏ⁺¹], and those past the degree are taken as 0.
//
// The monomials of y lie in lanes, each as wide as the columns that are worked on together.
type traceMoments struct {
	*monomials
	columns int
	steps   map[*group][]linalg.Sparse // each monomial of y after a step, in those before it
	// If it is quicker, the steps are also compressed, and act on a table with a row for each monomial of y.
	compressed map[*group]*linalg.Compressed
	table      *mat.Dense
	places     []int32 // of the table's entries, among the moments
}

// newTraceMoments is given how many monomials of e there are, and the columns.
func newTraceMoments(f *frame, degree, moments, columns int) *traceMoments {
	t := &traceMoments{monomials: newMonomials(f.traceDim, degree), columns: columns, steps: map[*group][]linalg.Sparse{}}
	if single, together := f.traceStepCosts(degree, float64(moments*columns)); together < single || columns > 1 {
		t.compressed, t.table = map[*group]*linalg.Compressed{}, mat.NewDense(t.count(), moments*columns, nil)
		for b := range t.count() {
			for i := range moments * columns {
				t.places = append(t.places, int32((i/columns*t.count()+b)*columns+i%columns))
			}
		}
	}
	for _, g := range f.allGroups {
		t.steps[g] = t.substitution(g.nextTrace)
		if t.table != nil {
			t.compressed[g] = linalg.Compress(t.steps[g])
		}
	}
	return t
}

// traceStepEntries estimates how many entries a group's step of the trace has.
func (f *frame) traceStepEntries(degree int) float64 {
	return countMonomials(int(math.Ceil(f.tally.traceEntries)), degree)
}

// substitutionCost is that of finding the step of the trace, for every group.
func (f *frame) substitutionCost(degree int) float64 {
	const entryCost = 150
	if f.traceDim == 0 {
		return 0
	}
	return f.tally.groups * entryCost * (f.traceStepEntries(degree) + f.traceSites(degree))
}

// traceStepCosts returns those of that step on some vectors, one by one and together.
func (f *frame) traceStepCosts(degree int, vectors float64) (single, together float64) {
	const callCost = 100
	entries, sites := f.traceStepEntries(degree), f.traceSites(degree)
	return vectors * (cost.Gather*entries + cost.Loop*sites), callCost + linalg.StepCost(sites, entries, vectors) + 3*cost.Gather*sites*vectors
}

// substitution expands each monomial of the given affine functions.
func (t *traceMoments) substitution(rows []affineRow) []linalg.Sparse {
	expanded, dense := []linalg.Sparse{unitVector(0)}, make([]float64, t.count())
	var touched []int
	add := func(monomial int, value float64) {
		touched = append(touched, monomial)
		dense[monomial] += value
	}
	for b := 1; b < t.count(); b++ {
		factor := rows[t.last[b]]
		for _, term := range expanded[t.parent[b]] {
			add(term.Index, term.Value*factor.constant)
			for _, e := range factor.slope {
				add(int(t.up[e.Index][term.Index]), term.Value*e.Value)
			}
		}
		var product linalg.Sparse
		slices.Sort(touched)
		for _, monomial := range slices.Compact(touched) {
			if dense[monomial] != 0 {
				product = append(product, linalg.Entry{Index: monomial, Value: dense[monomial]})
			}
			dense[monomial] = 0
		}
		expanded, touched = append(expanded, product), touched[:0]
	}
	return expanded
}

// multiply sets dst to the moments weighted by coordinate l of y.
func (t *traceMoments) multiply(dst, moments []float64, l int) {
	width, lanes := t.columns, t.count()*t.columns
	for at := 0; at < len(dst); at += lanes {
		to, from := dst[at:at+lanes], moments[at:at+lanes]
		clear(to[len(t.up[l])*width:])
		for b, higher := range t.up[l] {
			if width == 1 {
				to[b] = from[higher]
			} else {
				copy(to[b*width:][:width], from[int(higher)*width:])
			}
		}
	}
}

// advance sets dst to the moments once the trace has taken a group's step.
func (t *traceMoments) advance(dst, moments []float64, g *group) {
	if t.table == nil {
		for at := 0; at < len(dst); at += t.count() {
			for b, terms := range t.steps[g] {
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
