package tails

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"
)

// common is the probability from which a point counts as typical of its law.
const common = 1e-4

// Values returns each point's probability, and its value of a function that grows as a power of some degree.
func (l Law) Values(f func(e []float64) float64, degree int) (probabilities, values []float64) {
	unit := l.typicalSize()
	for _, p := range l.Points {
		probability, e := p.inRange(unit, max(degree, 1))
		probabilities = append(probabilities, probability)
		values = append(values, f(e))
	}
	return probabilities, values
}

// inRange returns a point's probability and error. One that is too far out for a power of some
// degree is brought in, and made likelier so that it adds as much to that moment, or else still far too much.
func (p Point) inRange(unit float64, degree int) (probability float64, e []float64) {
	const logLargestPower, logMostProbability = 120, -40
	logSize := math.Log(floats.Norm(p.Error, math.Inf(1))/unit) + p.LogScale
	excess := logSize - logLargestPower/float64(degree)
	if excess <= 0 {
		return math.Exp(p.LogProbability), p.Error
	}
	e = floats.ScaleTo(make([]float64, len(p.Error)), math.Exp(p.LogScale-excess), p.Error)
	return math.Exp(min(p.LogProbability+float64(degree)*excess, logMostProbability)), e
}

// typicalSize returns that of the largest coordinate of any common point, or 1 if they are all 0.
func (l Law) typicalSize() (size float64) {
	for _, p := range l.Points {
		if p.LogProbability > math.Log(common) {
			size = max(size, floats.Norm(p.Error, math.Inf(1)))
		}
	}
	return cmp.Or(size, 1)
}

// ShareBeyond returns what the points that are rarer than some probability add to
// E‖e − e′‖^power, as a share of what the common ones do. e′ is the likeliest point.
func (l Law) ShareBeyond(probability, power float64) float64 {
	// A spread that is lost in the rounding of the error itself is no measure of anything.
	const leastSpread = 1e-8
	rare := []float64{math.Inf(-1)} // the logarithms of what each point adds
	typical := []float64{power * math.Log(leastSpread*l.typicalSize())}
	for _, p := range l.Points {
		logDistance := math.Log(floats.Distance(p.Error, l.Points[0].Error, 2)) + p.LogScale
		added := p.LogProbability + power*logDistance
		switch {
		case p.LogProbability < math.Log(probability):
			rare = append(rare, added)
		case p.LogProbability > math.Log(common):
			typical = append(typical, added)
		}
	}
	return math.Exp(floats.LogSumExp(rare) - floats.LogSumExp(typical))
}
