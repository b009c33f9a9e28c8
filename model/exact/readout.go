package exact

import (
	"math"
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/observable"
)

// A readout gives the value of a polynomial test from the moments.
type readout struct {
	kind observable.Kind
	// parts[j] weighs the monomials of degree j + 1. For a mean they are the test's terms of that
	// degree, and for a variance or a skewness of L·e they are those of (L·e)ʲ⁺¹.
	parts []linalg.Sparse
}

// degreeOf returns the degree of the moments that a test needs.
func degreeOf(t *observable.Test) int { return max(1, t.Degree) }

// Degrees returns the distinct degrees of the polynomial tests, in order.
func Degrees(tests []*observable.Test) []int {
	var found []int
	for _, t := range tests {
		if t.Polynomial {
			found = append(found, degreeOf(t))
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// OfDegree returns the places of the polynomial tests of a degree.
func OfDegree(tests []*observable.Test, degree int) (places []int) {
	for i, t := range tests {
		if t.Polynomial && degreeOf(t) == degree {
			places = append(places, i)
		}
	}
	return places
}

// newReadout returns that of a test of the iterate which has these weights on the copies in x.
func newReadout(f *frame, m *monomials, t *observable.Test, copies model.Readout) readout {
	dense := make([]float64, m.size[degreeOf(t)])
	for _, term := range t.Terms() {
		product := linalg.Sparse{{Index: 0, Value: term.Coefficient}}
		for _, i := range term.Factors {
			product = m.multiply(product, f.coordinate(i, copies))
		}
		product.AddTo(dense, 1)
	}
	r := readout{kind: t.Kind}
	for degree := 1; degree <= degreeOf(t); degree++ {
		part := slices.DeleteFunc(linalg.SparseOf(dense[:m.size[degree]]), func(e linalg.Entry) bool { return e.Index < m.first(degree) })
		if degree > 1 && t.Kind != observable.Mean {
			part = m.multiply(r.parts[degree-2], r.parts[0])
		}
		r.parts = append(r.parts, part)
	}
	return r
}

// coordinate returns one of the iterate's, as weights on the monomials of degree 1.
func (f *frame) coordinate(i int, copies model.Readout) (form linalg.Sparse) {
	if f.basis != nil {
		return linalg.SparseOf(slices.Concat([]float64{0}, f.basis.RawRowView(i)))
	}
	for c, weight := range copies {
		if weight != 0 {
			form = append(form, linalg.Entry{Index: 1 + c*f.system.Base.D + i, Value: weight})
		}
	}
	return form
}

// multiply returns the product of two polynomials.
func (m *monomials) multiply(a, b linalg.Sparse) linalg.Sparse {
	var terms, product linalg.Sparse
	for _, x := range a {
		for _, y := range b {
			terms = append(terms, linalg.Entry{Index: m.times(x.Index, y.Index), Value: x.Value * y.Value})
		}
	}
	slices.SortStableFunc(terms, func(x, y linalg.Entry) int { return x.Index - y.Index })
	for _, term := range terms {
		if n := len(product); n > 0 && product[n-1].Index == term.Index {
			product[n-1].Value += term.Value
		} else {
			product = append(product, term)
		}
	}
	return product
}

// A reading is a test's value at one step.
type reading struct {
	value    float64
	noSpread bool // it is NaN, as a skewness without a variance
	// For a variance or a skewness: the variance, which rounding can make negative, and the rounding error of the value.
	variance, rounding float64
	// aboutCentre is the recursion's second moment, from which the variance is found. With a trace the centre lags the mean.
	aboutCentre float64
}

// of reads a test of scale times the iterate.
func (r readout) of(law *snapshot, scale float64) reading {
	if r.kind == observable.Mean {
		total := 0.0
		for _, part := range slices.Backward(r.parts) {
			total = (total + part.Dot(law.raw)) * scale
		}
		return reading{value: total}
	}
	first, second := r.parts[0].Dot(law.central), r.parts[1].Dot(law.central)
	third := 0.0
	if r.kind == observable.Skewness {
		third = r.parts[2].Dot(law.central) - first*(3*second-2*first*first)
	}
	read := r.cumulant(second-first*first, third, scale)
	read.aboutCentre = math.Abs(second) * scale * scale
	return read
}

// cumulant reads a variance or a skewness from the second and third cumulants. The skewness of a variance of 0 is NaN.
func (r readout) cumulant(second, third, scale float64) reading {
	variance := second * scale * scale
	switch {
	case r.kind == observable.Variance:
		return reading{value: variance, variance: variance}
	case second == 0:
		return reading{value: math.NaN(), noSpread: true}
	}
	return reading{value: third / second / math.Sqrt(math.Abs(second)), variance: variance}
}

// splitParts returns the parts as weights on a model's split state, whose halves have a length.
func (r readout) splitParts(half int) []linalg.Sparse {
	parts := make([]linalg.Sparse, len(r.parts))
	for j, part := range r.parts {
		if r.kind == observable.Mean || j == 0 {
			parts[j] = slices.Clone(part)
		}
		for _, e := range part {
			parts[j] = append(parts[j], linalg.Entry{Index: half + e.Index, Value: e.Value})
		}
	}
	return parts
}

// ofSplit is of for the values of the splitParts.
func (r readout) ofSplit(parts []float64, scale float64) reading {
	switch r.kind {
	case observable.Variance:
		return r.cumulant(parts[1], 0, scale)
	case observable.Skewness:
		return r.cumulant(parts[1], parts[2]-3*parts[0]*parts[1], scale)
	default:
		total := 0.0
		for _, part := range slices.Backward(parts) {
			total = (total + part) * scale
		}
		return reading{value: total}
	}
}

// A stretch is a range of steps in which the iterate is one function of x, up to a scale.
// A run has one, and with an average a second, which starts with the sums cleared.
type stretch struct {
	from, to int
	copies   model.Readout
	averaged bool
}

func (r Request) stretches() []stretch {
	s, last := r.System, r.last()
	first := stretch{to: last, copies: s.Readout(r.Alpha, 0, last)}
	if s.Iterate == model.Last || s.AverageStart(last) >= last {
		return []stretch{first}
	}
	first.to = s.AverageStart(last)
	sums := make(model.Readout, len(first.copies))
	sums[len(sums)-1] = 1
	return []stretch{first, {first.to, last, sums, true}}
}

// scale returns the factor from the stretch's copies to the iterate at a step.
func (s stretch) scale(alpha float64, step int) float64 {
	if s.averaged {
		return 1 / (alpha * float64(step-s.from))
	}
	return 1
}

// A splitReader reads some tests from a model's split state.
type splitReader struct {
	readouts []readout
	vectors  []linalg.Sparse
	parts    []float64 // to be set to the products of the state with the vectors
}

func newSplitReader(f *frame, m *monomials, tests []*observable.Test, copies model.Readout) *splitReader {
	r := &splitReader{}
	for _, test := range tests {
		readout := newReadout(f, m, test, copies)
		r.readouts, r.vectors = append(r.readouts, readout), append(r.vectors, readout.splitParts(m.count())...)
	}
	r.parts = make([]float64, len(r.vectors))
	return r
}

// reading returns that of test i, from the parts. All the tests have one degree.
func (r *splitReader) reading(i int, scale float64) reading {
	degree := len(r.readouts[i].parts)
	return r.readouts[i].ofSplit(r.parts[i*degree:][:degree], scale)
}
