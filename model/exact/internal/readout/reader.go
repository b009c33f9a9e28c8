package readout

import (
	"math"
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact/internal/poly"
	"github.com/tdsde/tdsde/model/exact/internal/rankone"
	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/observable"
)

// A Value is the value of a test at one step.
type Value struct {
	Value    float64
	NoSpread bool // it is a skewness whose variance is 0, and so NaN
	// Rounding is the error of a variance or a skewness, once [Sizes.AddRounding] has found it.
	Rounding float64

	variance float64 // for a variance or a skewness. A rounding error can make it negative
	// aboutCentre is the second moment about a law's centre, from which the variance was found. It is the larger of the
	// two where the centre is not the mean.
	aboutCentre float64
}

// A Reader reads some tests of one degree. It takes the recursion's moments as a [poly.Law], and a model's as a split
// state: the monomials of the mean path, and then the excess of the moments over those.
type Reader struct {
	tests []*observable.Test
	// parts[t][j] is a polynomial of degree exactly j + 1, as weights on the monomials. If test t is a mean, it is the
	// test's terms of that degree. If it is the variance or the skewness of L·e, it is (L·e)ʲ⁺¹.
	parts [][]linalg.Sparse

	// SplitParts has all the parts, as weights on a split state.
	SplitParts []linalg.Sparse
	// Products is to be set to their products with that state, before ReadSplit.
	Products []float64
}

// NewReader is given the tests, and the weights of the iterate on the parts of e.
func NewReader(u *rankone.Update, m *poly.Monomials, tests []*observable.Test, weights model.Readout) *Reader {
	r := &Reader{tests: tests, Products: make([]float64, len(tests)*m.Degree)}
	for _, test := range tests {
		parts := partsOf(test, u, m, weights)
		r.parts = append(r.parts, parts)
		for j, part := range parts {
			ofSplit := part.Shifted(m.Len())
			if test.Kind == observable.Mean || j == 0 { // a higher cumulant is in the excess alone
				ofSplit = slices.Concat(part, ofSplit)
			}
			r.SplitParts = append(r.SplitParts, ofSplit)
		}
	}
	return r
}

func partsOf(test *observable.Test, u *rankone.Update, m *poly.Monomials, weights model.Readout) []linalg.Sparse {
	polynomial := make([]float64, m.Len())
	for _, term := range test.Terms() {
		product := linalg.Sparse{{Index: 0, Value: term.Coefficient}}
		for _, i := range term.Factors {
			product = m.Multiply(product, u.Coordinate(i, weights))
		}
		product.AddTo(polynomial, 1)
	}
	parts := make([]linalg.Sparse, m.Degree)
	for j := range parts {
		if test.Kind == observable.Mean || j == 0 {
			parts[j] = linalg.SparseOf(m.Part(polynomial, j+1)).Shifted(m.First(j + 1))
		} else {
			parts[j] = m.Multiply(parts[j-1], parts[0])
		}
	}
	return parts
}

// ReadLaw sets dst to the tests of scale times the iterate.
func (r *Reader) ReadLaw(dst []Value, law *poly.Law, scale float64) {
	means := r.Products[:law.Degree] // as scratch
	for t, test := range r.tests {
		if test.Kind == observable.Mean {
			linalg.Multiply(means, r.parts[t], law.Raw)
			dst[t] = mean(means, scale)
			continue
		}
		linalg.Multiply(means, r.parts[t], law.Central)
		first, second := means[0], means[1]
		thirdCumulant := 0.0
		if test.Kind == observable.Skewness {
			thirdCumulant = means[2] - first*(3*second-2*first*first)
		}
		dst[t] = cumulant(test.Kind, second-first*first, thirdCumulant, scale)
		dst[t].aboutCentre = math.Abs(second) * scale * scale
	}
}

// ReadSplit is ReadLaw for a split state, which the caller has reduced to the Products.
func (r *Reader) ReadSplit(dst []Value, scale float64) {
	for t, test := range r.tests {
		degree := len(r.parts[t])
		products := r.Products[t*degree:][:degree]
		switch test.Kind {
		case observable.Variance:
			dst[t] = cumulant(test.Kind, products[1], 0, scale)
		case observable.Skewness: // the excess of a cube is the third cumulant and 3·mean·variance
			dst[t] = cumulant(test.Kind, products[1], products[2]-3*products[0]*products[1], scale)
		default:
			dst[t] = mean(products, scale)
		}
	}
}

// mean returns Σⱼ scaleʲ⁺¹·parts[j].
func mean(parts []float64, scale float64) Value {
	total := 0.0
	for _, part := range slices.Backward(parts) {
		total = (total + part) * scale
	}
	return Value{Value: total}
}

// cumulant returns a variance or a skewness, from the second and third cumulants.
func cumulant(kind observable.Kind, second, third, scale float64) Value {
	variance := second * scale * scale
	switch {
	case kind == observable.Variance:
		return Value{Value: variance, variance: variance}
	case second == 0:
		return Value{Value: math.NaN(), NoSpread: true}
	}
	return Value{Value: third / second / math.Sqrt(math.Abs(second)), variance: variance}
}
