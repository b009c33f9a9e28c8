package integrator

import (
	"fmt"
	"math"
)

// A Schedule lowers the stepsize as αₖ = α(1 + k/k₀)^−Power. Its zero value keeps α constant.
type Schedule struct {
	Power float64
	// One of these gives k₀: as Steps, or as Time/α.
	Steps, Time float64
}

// String names the schedule: constant, or as in power=0.7,steps=100.
func (s Schedule) String() string {
	switch {
	case s.Constant():
		return "constant"
	case s.Time > 0:
		return fmt.Sprintf("power=%g,time=%g", s.Power, s.Time)
	}
	return fmt.Sprintf("power=%g,steps=%g", s.Power, s.Steps)
}

// Constant reports whether every step has the first stepsize.
func (s Schedule) Constant() bool { return s.Power == 0 }

// Offset returns k₀ for the first stepsize alpha.
func (s Schedule) Offset(alpha float64) float64 {
	if s.Time > 0 {
		return s.Time / alpha
	}
	return s.Steps
}

// Stepsize returns αₖ, which leads from step k to step k + 1.
func (s Schedule) Stepsize(alpha float64, k int) float64 {
	if s.Constant() {
		return alpha
	}
	return alpha * math.Pow(1+float64(k)/s.Offset(alpha), -s.Power)
}

// Elapsed returns the time α₀ + … + αₖ₋₁ at step k.
func (s Schedule) Elapsed(alpha float64, k int) float64 { return s.between(alpha, 0, k) }

// between returns the time from one step to a later one, to rounding, at a cost that does not grow with the steps.
// The first few stepsizes are added one by one, and the rest by the formula of Euler and Maclaurin.
func (s Schedule) between(alpha float64, from, to int) float64 {
	if s.Constant() {
		return alpha * float64(to-from)
	}
	const (
		smooth      = 256 // once k₀ + k passes this, the formula is exact to rounding
		fewestSteps = 4   // for which it pays
	)
	k0, p := s.Offset(alpha), s.Power
	head := 0.0
	for ; from < to; from++ {
		if k0+float64(from) >= smooth && to-from >= fewestSteps {
			break
		}
		head += s.Stepsize(alpha, from)
	}
	if from == to {
		return head
	}

	// With r = (k₀ + to)/(k₀ + from), ∫αₖ dk = α_from·(k₀ + from)·growth. The growth is log r, or (r¹⁻ᵖ − 1)/(1 − p).
	growth := math.Log1p(float64(to-from) / (k0 + float64(from)))
	if p != 1 {
		growth = math.Expm1((1-p)*growth) / (1 - p)
	}
	integral := s.Stepsize(alpha, from) * (k0 + float64(from)) * growth
	endCorrection := func(k int) float64 { // α/2 − α′/12 + α‴/720 − α⁽⁵⁾/30240
		x := 1 / (k0 + float64(k))
		return s.Stepsize(alpha, k) * (0.5 + p*x/12*(1-(p+1)*(p+2)*x*x/60*(1-(p+3)*(p+4)*x*x/42)))
	}
	return head + integral + (endCorrection(from) - endCorrection(to))
}
