package model

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/linalg"
)

// findRates finds ‖A‖₂ and λ, and whether A is stable.
func (s *System) findRates(a *inverse) error {
	var svd mat.SVD
	if !svd.Factorize(s.reducedA, mat.SVDNone) {
		return errSingular
	}
	s.NormA = svd.Values(nil)[0]
	rate, lost, err := leastRealPart(s.reducedA, func(v complex128) complex128 { return v })
	if err != nil {
		return err
	}
	switch {
	case a.singular():
		rate = min(rate, 0)
	case lost: // the eigenvalues that rounding hides in A are the largest of its inverse
		inverted := linalg.Identity(s.Rank)
		a.solve(inverted)
		slow, _, err := leastRealPart(inverted, func(v complex128) complex128 { return 1 / v })
		if err != nil {
			return err
		}
		rate = min(rate, slow)
	}
	s.DecayRate, s.Stable = rate, rate > 0
	return nil
}

// leastRealPart returns the least real part of f(v) over the eigenvalues v of m that stand
// clear of its rounding, and whether any do not. A real part that is only rounding is 0.
func leastRealPart(m *mat.Dense, f func(complex128) complex128) (least float64, lost bool, err error) {
	var eigen mat.Eigen
	if !eigen.Factorize(m, mat.EigenNone) {
		return 0, false, errSingular
	}
	least = math.Inf(1)
	rounding := roundingUnits * epsilon * mat.Norm(m, 1)
	for _, v := range eigen.Values(nil) {
		switch {
		case cmplx.Abs(v) <= 1024*rounding:
			lost = true
		case math.Abs(real(v)) <= rounding:
			least = min(least, 0)
		default:
			least = min(least, real(f(v)))
		}
	}
	return least, lost, nil
}

// StepNorm returns the largest ‖Âₑ‖₂ of a transition: how fast one step can move x, where ‖A‖₂
// says how fast the mean step does. It is exact for one term, and otherwise right to a small
// factor. A trace counts with its mean in each state.
func (s *System) StepNorm() float64 { return s.stepNorm() }

func (s *System) findStepNorm() float64 {
	u, largest := s.mean.update, 0.0
	sum := make([]float64, s.D)
	square := func(parts []Part, e int) float64 {
		clear(sum)
		u.AddParts(sum, 1, parts, e, nil)
		return floats.Dot(sum, sum)
	}
	for e := range u.Transitions {
		total := 0.0
		for _, t := range u.Terms {
			total += square(t.Write, e) * square(t.Read, e)
		}
		largest = max(largest, total)
	}
	if common := s.given.Common; common != nil {
		return math.Sqrt(largest) + mat.Norm(common, 2)
	}
	return math.Sqrt(largest)
}
