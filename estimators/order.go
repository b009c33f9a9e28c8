package estimators

import (
	"cmp"
	"math"
	"slices"
)

// A fit uses the smallest resolved stepsizes: at most MaxPoints, at least MinPoints.
const (
	MinPoints = 3
	MaxPoints = 5
)

// Slack is how far under the expected order a measured one may be.
const Slack = 0.25

// A Point is a resolved error at one stepsize. Points are independent.
type Point struct {
	Alpha, Error, Stderr float64
}

// A Fit is the least-squares slope of log error on log α.
type Fit struct {
	Order, Low, High float64 // with a 95% interval
	// Points are those used, by rising α.
	Points []Point
}

// FitOrder fits the smallest stepsizes, and reports false if there are too few.
// The interval is by the delta method: log error has the standard error stderr/error.
func FitOrder(resolved []Point) (Fit, bool) {
	if len(resolved) < MinPoints {
		return Fit{}, false
	}
	points := slices.SortedFunc(slices.Values(resolved), func(a, b Point) int { return cmp.Compare(a.Alpha, b.Alpha) })
	fit := Fit{Points: points[:min(len(points), MaxPoints)]}
	centre := 0.0
	for _, p := range fit.Points {
		centre += math.Log(p.Alpha) / float64(len(fit.Points))
	}
	var spread, slope, variance float64
	for _, p := range fit.Points {
		x, relative := math.Log(p.Alpha)-centre, p.Stderr/p.Error
		spread += x * x
		slope += x * math.Log(p.Error)
		variance += x * x * relative * relative
	}
	margin := Critical(missRate, 1, math.MaxInt) * math.Sqrt(variance) / spread
	fit.Order = slope / spread
	fit.Low, fit.High = fit.Order-margin, fit.Order+margin
	return fit, true
}

// Constant returns error/α^order at the smallest stepsize. The fit's intercept
// would extrapolate to α = 1, and can be far off.
func (f Fit) Constant(order int) float64 {
	constant := f.Points[0].Error
	for range order {
		constant /= f.Points[0].Alpha
	}
	return constant
}

// LastSlope returns the slope between the two smallest stepsizes.
func (f Fit) LastSlope() float64 {
	a, b := f.Points[0], f.Points[1]
	return math.Log(b.Error/a.Error) / math.Log(b.Alpha/a.Alpha)
}

// A Verdict says whether a measured order agrees with an expected one.
type Verdict string

// The verdicts.
const (
	Consistent   Verdict = "consistent"
	Inconsistent Verdict = "inconsistent"
	Unresolved   Verdict = "unresolved"
	Vanishing    Verdict = "vanishing" // the error is 0, so it has no order
)

// Verdict judges the fit against an upper bound on the error, with which a higher
// order agrees. To refute the bound, the fit must reach down to the asymptotic
// stepsize and still be too flat there; a coarse grid would refute true bounds.
func (f Fit) Verdict(expected int, asymptotic float64) Verdict {
	least := float64(expected) - Slack
	switch {
	case f.Low >= least:
		return Consistent
	case f.High < least && f.LastSlope() < least && f.Points[0].Alpha <= asymptotic:
		return Inconsistent
	default:
		return Unresolved
	}
}
