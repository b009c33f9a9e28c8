package observe

import (
	"math"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/reason"
	"github.com/tdsde/tdsde/runner/tables"
)

// The sums hold no third moment of a test, so its skewness is judged by what they do hold: the kurtosis of
// the coordinates that it reads, and how widely its own values spread.

// shapeDoubt says so if the paths are too few for the way in which a test's values lie among them.
func (s Sample) shapeDoubt(test *observable.Test, plain estimators.Estimate, of shape) reason.Reason {
	shouldDiffer := s.Process.Discrete() && s.increments()[test].hasNoise()
	if shouldDiffer && !of.pathsDiffer {
		return noErrorBar(tables.ReasonRareOutcome,
			"all the paths have one value here, which says nothing of the others")
	}
	skewness := powerSkewness(test)
	if test.Kind == observable.Mean {
		// Away from its zero a power is nearly linear. A gamma law's skewness is twice its spread over its mean.
		spread := plain.Stderr * math.Sqrt(float64(s.Paths()))
		skewness = min(skewness, 2*spread/math.Abs(plain.Mean+test.Offset))
	}
	return s.tooFewPaths(withKurtosis(skewness, of.kurtosis))
}

// covarianceShapeDoubt is shapeDoubt for the covariance of two coordinates.
func (s Sample) covarianceShapeDoubt(step, i, j int) reason.Reason {
	_, _, kurtosisI := s.Sums.Coordinate(step, i)
	_, _, kurtosisJ := s.Sums.Coordinate(step, j)
	return s.tooFewPaths(withKurtosis(squareSkewness, max(kurtosisI, kurtosisJ)))
}

// tooFewForControl reports whether an estimate must keep the plain one's error bar. What a control variate
// leaves is of second order in the noise. So it is small, but too skewed for the error bar of a few paths.
func (s Sample) tooFewForControl(kurtosis float64) bool {
	const margin = 4 // it is more skewed than a square, and needs this many times the paths
	needed := margin * estimators.PathsToBeNormal(withKurtosis(squareSkewness, kurtosis))
	return s.Process.Random() && float64(s.Paths()) < needed
}

func (s Sample) tooFewPaths(skewness float64) reason.Reason {
	if needed := estimators.PathsToBeNormal(skewness); float64(s.Paths()) < needed {
		return s.needsMorePaths(needed)
	}
	return reason.None
}

// EffectivePaths discounts the paths for a test whose values are more skewed than an estimators.Agreement allows for.
func (s Sample) EffectivePaths(test *observable.Test) int {
	excess := max(1, powerSkewness(test)/estimators.Skewness)
	return max(2, int(float64(s.Paths())/(excess*excess)))
}

// powerSkewness returns the skewness of one path's part in a test's estimate, were the error normal with mean 0.
func powerSkewness(test *observable.Test) float64 {
	if test.IsLinear() {
		return 0
	}
	return absolutePowerSkewness(float64(max(test.Degree, 1)))
}

var squareSkewness = absolutePowerSkewness(2)

// absolutePowerSkewness returns the skewness of |z|ᵖ for a normal z.
func absolutePowerSkewness(p float64) float64 {
	moment := func(q float64) float64 { return math.Pow(2, q/2) * math.Gamma((q+1)/2) / math.SqrtPi } // E|z|^q
	mean, square := moment(p), moment(2*p)
	variance := square - mean*mean
	thirdCentral := moment(3*p) - 3*mean*square + 2*mean*mean*mean
	return thirdCentral / math.Pow(variance, 1.5)
}

// withKurtosis takes a skewness from a normal law to one of another kurtosis κ. Its square grows as the variance of z²,
// which is κ − 1, and 2 for a normal z. A value that a share 1/κ of the paths carry has a kurtosis of about κ, and a
// squared skewness of κ − 2 by itself.
func withKurtosis(skewness, kurtosis float64) float64 {
	ofPower := skewness * skewness * max(kurtosis-1, 2) / 2
	ofRareValue := kurtosis - 2
	return math.Sqrt(max(ofRareValue, ofPower))
}

// A shape describes the linear part of a test at one step.
type shape struct {
	kurtosis    float64 // as if the coordinates were independent
	pathsDiffer bool    // by more than rounding
}

// shapes returns a test's by recorded step, as far as the steps are usable.
func (s Sample) shapes(test *observable.Test) (all []shape) {
	for step := 0; step < len(s.Steps) && !s.unusable(step).Given(); step++ {
		all = append(all, s.shapeAt(test, step))
	}
	return all
}

func (s Sample) shapeAt(test *observable.Test, step int) shape {
	const normalKurtosis = 3

	// The slope is taken a standard deviation out from the mean, where that of a power is not 0.
	d := s.System.Base.D
	point := make([]float64, d)
	variances, kurtoses := make([]float64, d), make([]float64, d)
	for i := range d {
		point[i], variances[i], kurtoses[i] = s.Sums.Coordinate(step, i)
		point[i] += math.Copysign(math.Sqrt(variances[i]), point[i])
	}
	gradient := test.Gradient(point)

	var variance, fourthCumulant float64
	for i, slope := range gradient {
		part := slope * slope * variances[i]
		variance += part
		fourthCumulant += part * part * (kurtoses[i] - normalKurtosis)
	}

	// The two copies of an extrapolation each move by an increment, even where their blend stays put.
	size := max(vec.Largest(point), s.Alpha*s.increments()[test].largest)
	rounding := s.roundingShare(step) * vec.Largest(gradient) * size
	if math.Sqrt(variance) > rounding {
		return shape{normalKurtosis + fourthCumulant/variance/variance, true}
	}
	return shape{normalKurtosis, false}
}
