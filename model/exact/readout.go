package exact

import (
	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/observable"
)

// A readout gives the mean of a polynomial test from a vector of moments.
type readout struct {
	degree   int
	weights  linalg.Sparse // by monomial; for var(L), those of (L·e)²
	variance bool
	linear   linalg.Sparse // for var(L), the weights of L·e
}

// degreeOf returns the degree of the moments that a test needs.
func degreeOf(t *observable.Test) int { return max(1, t.Degree) }

func newReadout(f *frame, m *monomials, t *observable.Test) readout {
	r := readout{degree: degreeOf(t), variance: t.Kind == observable.Variance}
	dense := make([]float64, m.size[r.degree])
	for _, term := range t.Terms() {
		addTerm(dense, f, m, term.Coefficient, term.Factors)
	}
	if t.Kind == observable.Variance {
		r.linear = linalg.SparseOf(dense)
		clear(dense)
		for _, a := range r.linear {
			for _, b := range r.linear {
				dense[m.times(a.Index, b.Index)] += a.Value * b.Value
			}
		}
	}
	r.weights = linalg.SparseOf(dense)
	return r
}

// addTerm adds coefficient·Π e[factors], in the frame's coordinates.
func addTerm(dst []float64, f *frame, m *monomials, coefficient float64, factors []int) {
	if f.basis == nil {
		monomial := 0
		for _, i := range factors {
			monomial = int(m.up[i][monomial])
		}
		dst[monomial] += coefficient
		return
	}
	partial := []float64{coefficient}
	for j, factor := range factors {
		next := make([]float64, m.size[j+1])
		for _, e := range linalg.SparseOf(f.basis.RawRowView(factor)) {
			for b := m.first(j); b < m.size[j]; b++ {
				next[m.up[e.Index][b]] += e.Value * partial[b]
			}
		}
		partial = next
	}
	addScaled(dst, 1, partial)
}

func (r readout) of(moments []float64) float64 {
	mean := r.linear.Dot(moments)
	return r.weights.Dot(moments) - mean*mean
}

// ofSplit is the readout of a diffusion's split state, and is linear in it.
func (r readout) ofSplit(x []float64) float64 {
	path, excess := halves(x)
	if r.variance {
		return r.weights.Dot(excess)
	}
	return r.weights.Dot(path) + r.weights.Dot(excess)
}
