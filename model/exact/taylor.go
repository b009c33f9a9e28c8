package exact

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// A series solves x′ = Lx to rounding, as a Taylor series on each piece of time.
// It needs only products with L, its cost does not depend on α, and within a
// piece any linear function of x is a short polynomial in t.
type series struct {
	apply  func(dst, x []float64)
	blocks []int // the ends of the parts of x; each keeps its own relative precision
	// On [start, end], x(t) = Σⱼ terms[j]·((t − start)/unit)ʲ.
	terms            [][]float64
	start, end, unit float64
	overflowed       bool
	value            []float64 // scratch
}

// newSeries starts at x, at time 0. Rate is a guess at ‖L‖.
func newSeries(apply func(dst, x []float64), x []float64, blocks []int, rate float64) *series {
	s := &series{apply: apply, blocks: blocks, terms: table(taylorTerms, len(x)), unit: model.PowerOfTwoBelow(1 / rate)}
	copy(s.terms[0], x)
	s.expand()
	return s
}

// covers reports whether the current piece reaches the time t.
func (s *series) covers(t float64) bool { return t <= s.end || s.overflowed }

// advance moves on to the next piece.
func (s *series) advance() {
	x := s.terms[taylorTerms-1]
	s.sum(x, s.end)
	flush(x, negligible)
	copy(s.terms[0], x)
	s.start, s.unit = s.end, s.end-s.start
	s.expand()
}

// sum sets dst, which may be the last term, to x(t) for a t in the current piece.
func (s *series) sum(dst []float64, t float64) {
	copy(dst, s.terms[taylorTerms-1])
	for _, term := range slices.Backward(s.terms[:taylorTerms-1]) {
		floats.AddScaledTo(dst, term, (t-s.start)/s.unit, dst)
	}
}

// at returns x(t) for a t in the current piece, or NaN past an overflow. It holds until the next call.
func (s *series) at(t float64) []float64 {
	if s.overflowed {
		return unknowns(len(s.terms[0]))
	}
	s.value = append(s.value[:0], s.terms[0]...)
	s.sum(s.value, t)
	return s.value
}

// expand finds the terms and how far they reach. If they overflow, the unit was
// far too long or x itself is about to.
func (s *series) expand() {
	for range 4 {
		for j := 1; j < taylorTerms; j++ {
			s.apply(s.terms[j], s.terms[j-1])
			floats.Scale(s.unit/float64(j), s.terms[j])
		}
		if finite(largest(s.terms[taylorTerms-1])) {
			if s.settled() {
				s.end = math.Inf(1)
				for _, term := range s.terms[1:] {
					clear(term)
				}
				return
			}
			s.end = s.start + s.reach()*s.unit
			s.overflowed = s.end == s.start
			return
		}
		s.unit /= 0x1p20
	}
	s.overflowed = true
}

// settled reports whether x has stopped changing, so that a long horizon is free.
func (s *series) settled() bool {
	first := 0
	for _, end := range s.blocks {
		if largest(s.terms[1][first:end]) > 2*epsilon*largest(s.terms[0][first:end]) {
			return false
		}
		first = end
	}
	return true
}

// reach returns the most units, a power of two, over which the last terms of
// every block are rounding beside the first ones.
func (s *series) reach() float64 {
	reach, first := 4.0, 0
	var norms [taylorTerms]float64
	for _, end := range s.blocks {
		for j, term := range s.terms {
			norms[j] = largest(term[first:end])
		}
		for reach > 0 && !converged(&norms, reach) {
			reach /= 2
		}
		first = end
	}
	return reach
}

func converged(norms *[taylorTerms]float64, reach float64) bool {
	head, tail, power := 0.0, 0.0, 1.0
	for j, norm := range norms {
		switch {
		case j < taylorTerms-6:
			head = max(head, norm*power)
		case j >= taylorTerms-2:
			tail += norm * power
		}
		power *= reach
	}
	return tail <= epsilon*head+negligible && finite(head)
}

// project returns the polynomial that gives v·x on the current piece.
func (s *series) project(v linalg.Sparse) (p [taylorTerms]float64) {
	for j, term := range s.terms {
		p[j] = v.Dot(term)
	}
	return p
}

// evaluate sets dst to the values of some projections at a time t in the current piece.
func (s *series) evaluate(dst []float64, polynomials [][taylorTerms]float64, t float64) {
	x := (t - s.start) / s.unit
	if s.overflowed {
		x = math.NaN()
	}
	x2 := x * x
	x4 := x2 * x2
	for i := range polynomials { // Horner's rule in x⁴, as four independent chains
		p := &polynomials[i]
		var a, b, c, d float64
		for j := taylorTerms - 4; j >= 0; j -= 4 {
			a, b, c, d = a*x4+p[j], b*x4+p[j+1], c*x4+p[j+2], d*x4+p[j+3]
		}
		dst[i] = a + (x*b + x2*(c+x*d))
	}
}
