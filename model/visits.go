package model

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Visits follows the law of the state and the trace from the first step on. Until that is
// stationary, a step's noise has a covariance Γₖ other than Γ.
type Visits struct {
	system   *System
	now, sum *mat.Dense // E[yyᵀ; S = s] at the next step, and summed over the last Advance
	mixed    bool
	// wasMixed says that every step of the last Advance was stationary.
	wasMixed bool
}

// NewVisits returns the visits before the first step.
func (s *System) NewVisits() *Visits {
	_, width := s.stationaryMoments().Dims()
	v := &Visits{system: s, now: mat.NewDense(s.N, width, nil), sum: mat.NewDense(s.N, width, nil), mixed: s.StationaryStart}
	v.now.SetCol(0, s.Start)
	return v
}

// UnmixedSteps returns about how many steps the visits take to become stationary, and how many operations each of those costs.
func (s *System) UnmixedSteps() (steps, work float64) {
	const lifetimes, mixings = 24, 4 // to come within sameTolerance
	if !floats.Equal(s.Start, s.Stationary) {
		steps = mixings * s.Mixing().Scale
	}
	y := float64(s.trace.length())
	return max(steps, lifetimes*s.TraceLifetime()), float64(len(s.transitions)) * (8*y*y + 400)
}

// Advance moves on by some steps, over which Covariance then sums.
func (v *Visits) Advance(steps int) {
	s, stationary := v.system, v.system.stationaryMoments()
	v.sum.Zero()
	v.wasMixed = v.mixed
	for ; steps > 0 && !v.mixed; steps-- {
		v.sum.Add(v.sum, v.now)
		v.now = s.trace.stepMoments(s.Chain, v.now)
		v.mixed = v.isStationary()
	}
	floats.AddScaled(v.sum.RawMatrix().Data, float64(steps), stationary.RawMatrix().Data)
}

// isStationary compares the moments E[yᵢ²; S = s] with their limits, each on its own scale.
func (v *Visits) isStationary() bool {
	stationary, size := v.system.stationaryMoments(), v.system.trace.length()
	for i := 0; i < size*size; i += size + 1 {
		distance, total := 0.0, 0.0
		for state := range v.system.N {
			distance += math.Abs(v.now.At(state, i) - stationary.At(state, i))
			total += stationary.At(state, i)
		}
		if distance > sameTolerance*total && total > 0 {
			return false
		}
	}
	return true
}

// Stationary reports whether Γₖ was Γ on every step of the last Advance.
func (v *Visits) Stationary() bool { return v.wasMixed }

// Covariance returns ΣₖΓₖ at x* + e, over the steps of the last Advance.
func (v *Visits) Covariance(e []float64) *mat.SymDense {
	return v.system.sums.secondMoment(onePoint(e), v.sum, true)
}
