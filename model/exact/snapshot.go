package exact

import (
	"slices"

	"github.com/tdsde/tdsde/model/internal/linalg"
)

// A snapshot holds the moments at one step: those of e − centre, and those of e.
type snapshot struct {
	*monomials
	centre, central, raw []float64
	shift                linalg.Sparse
	scratch              [][]float64
}

func newSnapshot(m *monomials) *snapshot {
	return &snapshot{
		monomials: m, centre: make([]float64, m.dim), central: make([]float64, m.count()), raw: make([]float64, m.count()),
		shift: make(linalg.Sparse, m.dim), scratch: m.ladder(m.degree),
	}
}

// complete finds the raw moments from the others.
func (s *snapshot) complete() {
	scale := 1 / s.central[0] // rounding lets the total probability wander from 1
	for a := range s.central {
		s.central[a] *= scale
	}
	copy(s.raw, s.central)
	for i, x := range s.centre {
		s.shift[i] = linalg.Entry{Index: i, Value: x}
	}
	s.translate(s.raw, s.shift, s.scratch)
}

// aboutMean returns the moments of e less its mean.
func (s *snapshot) aboutMean() []float64 {
	moments := slices.Clone(s.central)
	for i := range s.centre {
		s.shift[i] = linalg.Entry{Index: i, Value: -s.central[1+i]}
	}
	s.translate(moments, s.shift, s.scratch)
	return moments
}
