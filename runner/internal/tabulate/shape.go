package tabulate

import (
	"math"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/tables"
)

// The sums hold no third moment of a test, so its skewness is judged by what they do hold: the kurtosis of
// the coordinates that it reads, and how widely its own values spread.

// unevenSample says so if the paths are too few for the way in which a test's values lie among them.
// It is given the test's plain estimate, and what kurtosisOf found.
func (o observation) unevenSample(test *observable.Test, plain estimators.Estimate, kurtosis float64, differ bool) reason {
	if !o.process.Random() || o.paths() < 2 {
		return reason{}
	}
	if !differ && o.process.Discrete() && o.jumps()[test].hasNoise() {
		return noErrorBar(tables.ReasonRareOutcome, "all the paths have one value here, which says nothing of the others")
	}
	skewness := powerSkewness(test)
	if test.Kind == observable.Mean { // away from its zero a power is nearly linear; a gamma law has twice the spread over the mean
		skewness = min(skewness, 2*plain.Stderr*math.Sqrt(float64(o.paths()))/math.Abs(plain.Mean+test.Offset))
	}
	return o.tooFewPaths(withKurtosis(skewness, kurtosis))
}

// tooFewForControl reports whether an estimate must keep the plain one's error bar. What a control variate
// leaves is of second order in the noise. So it is small, but too skewed for the error bar of a few paths.
func (o observation) tooFewForControl(kurtosis float64) bool {
	needed := estimators.PathsToBeNormal(withKurtosis(absolutePowerSkewness(2), kurtosis))
	return o.process.Random() && float64(o.paths()) < controlMargin*needed
}

// unevenCovariance is unevenSample for the covariance of two coordinates.
func (o observation) unevenCovariance(step, i, j int) reason {
	if step == 0 || !o.process.Random() || o.paths() < 2 {
		return reason{}
	}
	_, _, first := o.sums.Coordinate(step, i)
	_, _, second := o.sums.Coordinate(step, j)
	return o.tooFewPaths(withKurtosis(absolutePowerSkewness(2), max(first, second)))
}

func (s sample) tooFewPaths(skewness float64) reason {
	needed := estimators.PathsToBeNormal(skewness)
	if !(float64(s.paths()) < needed) {
		return reason{}
	}
	return s.tooFewCarriers(needed)
}

// tooFewCarriers is given how many paths would do, which may be more than any run can have.
func (s sample) tooFewCarriers(needed float64) reason {
	if needed > experiment.MaxPaths {
		return noErrorBar(tables.ReasonNoErrorBar, "rare paths of %s, on which the error is far larger, carry this mean", s.process)
	}
	return noErrorBar(tables.ReasonRareOutcome, "too few of the paths carry this value; it would take some %s paths", pathsText(needed))
}

// powerSkewness returns the skewness of one path's part in a test's estimate, were the error normal with mean 0.
func powerSkewness(test *observable.Test) float64 {
	if test.Polynomial && test.Degree <= 1 {
		return 0
	}
	return absolutePowerSkewness(float64(max(test.Degree, 1)))
}

// absolutePowerSkewness returns the skewness of |z|ᵖ for a normal z.
func absolutePowerSkewness(p float64) float64 {
	moment := func(q float64) float64 { return math.Pow(2, q/2) * math.Gamma((q+1)/2) / math.SqrtPi }
	mean, square, cube := moment(p), moment(2*p), moment(3*p)
	return (cube - 3*mean*square + 2*mean*mean*mean) / math.Pow(square-mean*mean, 1.5)
}

// withKurtosis takes a skewness from a normal law to one of another kurtosis. A value that a
// share 1/κ of the paths carry has a kurtosis of about κ, and a skewness of √κ.
func withKurtosis(skewness, kurtosis float64) float64 {
	return math.Sqrt(max(kurtosis-2, skewness*skewness*max(kurtosis-1, 2)/2))
}

// kurtosisOf returns that of the test's linear part, as if the coordinates were independent, and whether the paths differ
// in it by more than rounding. The slope is taken a standard deviation out from the mean, where that of a power is not 0.
func (o observation) kurtosisOf(test *observable.Test, step int) (kurtosis float64, differ bool) {
	const normalKurtosis = 3
	d := o.System.Base.D
	point, variances, kurtoses := make([]float64, d), make([]float64, d), make([]float64, d)
	for i := range d {
		point[i], variances[i], kurtoses[i] = o.sums.Coordinate(step, i)
		point[i] += math.Copysign(math.Sqrt(variances[i]), point[i])
	}
	gradient := test.Gradient(point)
	variance, cumulant := 0.0, 0.0
	for i, slope := range gradient {
		part := slope * slope * variances[i]
		variance += part
		cumulant += part * part * (kurtoses[i] - normalKurtosis)
	}
	// The twins of an extrapolation each move by a jump, even where their blend stays put.
	size := max(largest(point), o.alpha*o.jumps()[test].unit)
	rounding := o.roundingShare(step) * largest(gradient) * size
	if !(math.Sqrt(variance) > rounding) {
		return normalKurtosis, false
	}
	return normalKurtosis + cumulant/variance/variance, true
}
