package poly

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model/internal/linalg"
)

// A Law holds the moments of e at one step. Whoever sets Centre and Central calls Complete.
type Law struct {
	*Monomials
	Centre  []float64
	Central []float64 // the moments of e − Centre
	Raw     []float64 // the moments of e

	shift   linalg.Sparse
	scratch [][]float64
}

// HasCumulants reports whether the tests of a degree may include a variance or a skewness. Their moments are then kept
// about a centre near the mean, so that the cumulant is not a difference of large numbers.
func HasCumulants(degree int) bool { return degree == 2 || degree == 3 }

// NewLaw returns a law whose centre and moments are all 0.
func NewLaw(m *Monomials) *Law {
	return &Law{
		Monomials: m,
		Centre:    make([]float64, m.Dim),
		Central:   make([]float64, m.Len()),
		Raw:       make([]float64, m.Len()),
		shift:     make(linalg.Sparse, m.Dim),
		scratch:   m.Scratch(m.Degree),
	}
}

// Complete finds the raw moments. It first rescales the total probability to 1, since rounding errors build up in it.
func (l *Law) Complete() {
	floats.Scale(1/l.Central[0], l.Central)
	copy(l.Raw, l.Central)
	l.translate(l.Raw, 1, l.Centre)
}

// AboutMean returns the moments of e less its mean.
func (l *Law) AboutMean() []float64 {
	moments := slices.Clone(l.Central)
	l.translate(moments, -1, l.Part(l.Central, 1))
	return moments
}

func (l *Law) translate(moments []float64, sign float64, by []float64) {
	for i, x := range by {
		l.shift[i] = linalg.Entry{Index: i, Value: sign * x}
	}
	l.Translate(moments, l.shift, l.scratch)
}
