package model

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
func (s Schedule) Elapsed(alpha float64, k int) float64 { return s.Between(alpha, 0, k) }

// Between returns the time from one step to a later one, to rounding, at a cost that does not grow with the steps.
func (s Schedule) Between(alpha float64, from, to int) float64 {
	if s.Constant() {
		return alpha * float64(to-from)
	}
	// Once k₀ + k passes this, the Euler–Maclaurin series below is exact to rounding.
	const smooth = 256
	total, k0, p := 0.0, s.Offset(alpha), s.Power
	for ; from < to && (k0+float64(from) < smooth || to-from < 4); from++ {
		total += s.Stepsize(alpha, from)
	}
	if from == to {
		return total
	}
	// The integral of αₖ, and a correction at each end.
	growth := math.Log1p(float64(to-from) / (k0 + float64(from)))
	if p != 1 {
		growth = math.Expm1((1-p)*growth) / (1 - p)
	}
	end := func(k int) float64 {
		x := 1 / (k0 + float64(k))
		return s.Stepsize(alpha, k) * (0.5 + p*x/12*(1-(p+1)*(p+2)*x*x/60*(1-(p+3)*(p+4)*x*x/42)))
	}
	return total + s.Stepsize(alpha, from)*(k0+float64(from))*growth + (end(from) - end(to))
}
