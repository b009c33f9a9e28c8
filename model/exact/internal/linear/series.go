package linear

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/internal/numeric"
	"github.com/tdsde/tdsde/model/vec"
)

// TaylorTerms lets one piece of a series last about 2/‖L‖ at full precision, since 2²⁴/24! is under the machine
// epsilon. It is a multiple of 4, for project.
const TaylorTerms = 24

// A polynomial is given by its coefficients, lowest first.
type polynomial = [TaylorTerms]float64

// series is the method that sums Taylor's series on each piece of time. On the current one, from start to end,
//
//	x(t) = Σⱼ terms[j]·((t − start)/unit)ʲ,  terms[j] = (unit·L)ʲx(start)/j!.
//
// So within a piece any linear function of x is a short polynomial in t, however long x is.
type series struct {
	*ODE
	ctx    context.Context
	alpha  float64
	origin int // the step at which t is 0

	terms            [][]float64
	start, end, unit float64
	overflowed       bool
	projections      []polynomial // of x onto the vectors of project, on the current piece; empty until needed
	x                []float64    // the last result
}

func (s *series) Restart(step int, x []float64) {
	*s = series{
		ODE: s.ODE, ctx: s.ctx, alpha: s.alpha, origin: step,
		terms: linalg.Table(TaylorTerms, len(x)), unit: model.PowerOfTwoBelow(1 / s.Rate), x: make([]float64, len(x)),
	}
	copy(s.terms[0], x)
	s.expand()
}

// seek moves to the piece that holds a step, and returns (t − start)/unit there. Past an overflow that is NaN.
func (s *series) seek(step int) float64 {
	t := float64(step-s.origin) * s.alpha
	for t > s.end && !s.overflowed && s.ctx.Err() == nil {
		length := s.end - s.start
		s.sum(length / s.unit)
		linalg.Flush(s.x, linalg.Negligible)
		copy(s.terms[0], s.x)
		s.start, s.unit = s.end, length
		s.projections = s.projections[:0]
		s.expand()
	}
	if s.overflowed {
		return math.NaN()
	}
	return (t - s.start) / s.unit
}

func (s *series) At(step int) []float64 {
	s.sum(s.seek(step))
	return s.x
}

// sum sets x to Σⱼ terms[j]·uʲ, by Horner's rule.
func (s *series) sum(u float64) {
	copy(s.x, s.terms[TaylorTerms-1])
	for _, term := range slices.Backward(s.terms[:TaylorTerms-1]) {
		floats.AddScaledTo(s.x, term, u, s.x)
	}
}

// project is [Solution.Project]. It finds the polynomial of each vector once for each piece.
func (s *series) project(dst []float64, vectors []linalg.Sparse, step int) {
	u := s.seek(step)
	for _, v := range vectors[len(s.projections):] {
		var p polynomial
		for j, term := range s.terms {
			p[j] = v.Dot(term)
		}
		s.projections = append(s.projections, p)
	}
	u2 := u * u
	u4 := u2 * u2
	for i := range s.projections { // Horner's rule in u⁴, as four chains that a processor can overlap
		p := &s.projections[i]
		var a, b, c, d float64
		for j := TaylorTerms - 4; j >= 0; j -= 4 {
			a = a*u4 + p[j]
			b = b*u4 + p[j+1]
			c = c*u4 + p[j+2]
			d = d*u4 + p[j+3]
		}
		dst[i] = a + (u*b + u2*(c+u*d))
	}
}

// expand finds the terms from the first, and the end of the piece. If they overflow, either the unit was far too long,
// and it tries a shorter one, or x itself is about to overflow.
func (s *series) expand() {
	const attempts, shortening = 4, 1 << 20
	for range attempts {
		for j := 1; j < TaylorTerms; j++ {
			s.Apply(s.terms[j], s.terms[j-1])
			floats.Scale(s.unit/float64(j), s.terms[j])
		}
		switch {
		case !numeric.Finite(vec.Largest(s.terms[TaylorTerms-1])):
			s.unit /= shortening
			continue
		case s.isSteady(): // so a long horizon is free
			s.end = math.Inf(1)
			for _, term := range s.terms[1:] {
				clear(term)
			}
		default:
			s.end = s.start + s.radius()*s.unit
			s.overflowed = s.end == s.start
		}
		return
	}
	s.overflowed = true
}

// isSteady reports whether x has stopped changing.
func (s *series) isSteady() bool {
	first := 0
	for _, end := range s.Blocks {
		if vec.Largest(s.terms[1][first:end]) > 2*numeric.Epsilon*vec.Largest(s.terms[0][first:end]) {
			return false
		}
		first = end
	}
	return true
}

// radius returns how many units the piece can last: the largest power of two at which the terms are enough for every
// block. It is at most 4, so that the pieces lengthen gradually.
func (s *series) radius() float64 {
	radius, first := 4.0, 0
	var norms polynomial
	for _, end := range s.Blocks {
		for j, term := range s.terms {
			norms[j] = vec.Largest(term[first:end])
		}
		for radius > 0 && !converges(&norms, radius) {
			radius /= 2
		}
		first = end
	}
	return radius
}

// converges reports whether, at u, the last two terms are below the rounding error of the largest. The last six are not
// candidates for the largest, so that the terms must have been falling for a while.
func converges(norms *polynomial, u float64) bool {
	var head, tail float64
	power := 1.0
	for j, norm := range norms {
		switch {
		case j < TaylorTerms-6:
			head = max(head, norm*power)
		case j >= TaylorTerms-2:
			tail += norm * power
		}
		power *= u
	}
	return tail <= numeric.Epsilon*head+linalg.Negligible && numeric.Finite(head)
}
