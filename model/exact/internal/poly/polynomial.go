package poly

import (
	"slices"

	"github.com/tdsde/tdsde/model/internal/linalg"
)

// An Affine is the function Constant + Slope·e.
type Affine struct {
	Constant float64
	Slope    linalg.Sparse
}

// AffineOf returns the function with the given coefficients: the constant, and then the slope.
func AffineOf(coefficients []float64) Affine {
	return Affine{coefficients[0], linalg.SparseOf(coefficients[1:])}
}

// At returns the value at e.
func (f Affine) At(e []float64) float64 { return f.Constant + f.Slope.Dot(e) }

// AddTo adds scale times the coefficients, the constant and then the slope, to dst.
func (f Affine) AddTo(dst []float64, scale float64) {
	dst[0] += scale * f.Constant
	f.Slope.AddTo(dst[1:], scale)
}

// Multiply returns the product of two polynomials, each given by its weights on the monomials.
func (m *Monomials) Multiply(a, b linalg.Sparse) linalg.Sparse {
	var terms linalg.Sparse
	for _, x := range a {
		for _, y := range b {
			terms = append(terms, linalg.Entry{Index: m.Times(x.Index, y.Index), Value: x.Value * y.Value})
		}
	}
	return terms.Merged()
}

// AddProduct adds to the dense polynomial dst the product of another with an affine function.
func (m *Monomials) AddProduct(dst, polynomial []float64, factor Affine) {
	linalg.AddScaled(dst, factor.Constant, polynomial)
	for _, e := range factor.Slope {
		for b, product := range m.up[e.Index][:len(polynomial)] {
			dst[product] += e.Value * polynomial[b]
		}
	}
}

// Expand writes each monomial of new coordinates, which are affine functions of the old ones, as a polynomial in those.
func (m *Monomials) Expand(coordinates []Affine) []linalg.Sparse {
	expanded := []linalg.Sparse{linalg.Unit(0)}
	dense := make([]float64, m.Len()) // the product so far, which is 0 but for the touched monomials
	var touched []int
	add := func(monomial int, value float64) {
		touched = append(touched, monomial)
		dense[monomial] += value
	}
	for b := 1; b < m.Len(); b++ {
		factor := coordinates[m.last[b]]
		for _, term := range expanded[m.parent[b]] {
			add(term.Index, term.Value*factor.Constant)
			for _, e := range factor.Slope {
				add(int(m.up[e.Index][term.Index]), term.Value*e.Value)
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
		expanded = append(expanded, product)
		touched = touched[:0]
	}
	return expanded
}
