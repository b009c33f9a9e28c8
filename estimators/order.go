package estimators

import (
	"cmp"
	"math"
	"slices"
)

// A Point is a resolved error at one stepsize. Points are independent.
type Point struct {
	Alpha, Error, Stderr float64
	Bias                 float64 // a bound
}

// A Fit is the least-squares slope of log error on log α.
type Fit struct {
	Order, Low, High float64 // with a 95% interval
	// Points are those used, by rising α.
	Points []Point
}

// FitOrder fits the smallest stepsizes, and reports false if there are too few.
func FitOrder(resolved []Point) (Fit, bool) {
	if len(resolved) < MinPoints {
		return Fit{}, false
	}
	points := slices.SortedFunc(slices.Values(resolved), func(a, b Point) int { return cmp.Compare(a.Alpha, b.Alpha) })
	points = points[:min(len(points), MaxPoints)]
	order, margin := combine(points, slopeWeights(points))
	return Fit{Order: order, Low: order - margin, High: order + margin, Points: points}, true
}

// slopeWeights returns each point's weight in the least-squares slope, which is Σ weight·log error.
func slopeWeights(points []Point) []float64 {
	weights := make([]float64, len(points))
	centre, spread := 0.0, 0.0
	for i, p := range points {
		weights[i] = math.Log(p.Alpha / points[0].Alpha)
		centre += weights[i] / float64(len(points))
	}
	for i := range weights {
		weights[i] -= centre
		spread += weights[i] * weights[i]
	}
	for i := range weights {
		weights[i] /= spread
	}
	return weights
}

// combine returns Σ weight·log error, for weights that sum to 0, and the half-width of its 95% interval.
// By the delta method, log error has the standard error stderr/error. The biases are taken at their worst.
func combine(points []Point, weights []float64) (value, margin float64) {
	var variance, bias float64
	for i, weight := range weights {
		p := points[i]
		value += weight * math.Log(p.Error/points[0].Error)
		noise := weight * p.Stderr / p.Error
		variance += noise * noise
		bias += math.Abs(weight) * p.Bias / p.Error
	}
	return value, math.Hypot(z95*math.Sqrt(variance), bias)
}

// Constant returns error/α^order at the smallest stepsize. The fit's intercept
// would extrapolate to α = 1, and can be far off.
func (f Fit) Constant(order float64) float64 {
	return f.Points[0].Error / math.Pow(f.Points[0].Alpha, order)
}

// lastSlope returns the slope between the two smallest stepsizes, and the half-width of its interval.
func (f Fit) lastSlope() (slope, margin float64) {
	return combine(f.Points, slopeWeights(f.Points[:2]))
}

// bend returns by how much the local slope rises as α halves, over the three points from the i-th on.
// Whatever noise could explain is taken off.
func (f Fit) bend(i int) float64 {
	points := f.Points[i : i+3]
	finer, coarser := slopeWeights(points[:2]), slopeWeights(points[1:])
	rise, margin := combine(points, []float64{finer[0], finer[1] - coarser[0], -coarser[1]})
	halvings := math.Log2(points[2].Alpha/points[0].Alpha) / 2
	return math.Copysign(max(math.Abs(rise)-margin, 0), rise) / halvings
}
