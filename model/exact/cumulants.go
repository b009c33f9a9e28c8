package exact

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
)

// A variance or a skewness can be far smaller than the moments that it is found from: in a coordinate that
// the noise has hardly reached, or where an extrapolation's noises cancel. It then has only the digits that those leave.

// momentSizes are those of the coordinates that move, at one step.
type momentSizes struct {
	mean    float64   // the largest |mean|
	spreads []float64 // by coordinate, the root mean square about the mean
	// shared is the share of the widest spread whose rounding reaches every coordinate. A step passes on
	// only what it moves, but a leap or a solver mixes all the moments.
	shared float64
	// noiseTerms is the variance that the terms of a model's covariance would have added, if none of them cancelled.
	noiseTerms float64
	pace       float64 // α‖A‖, or 1 if that is less
	inBasis    bool    // the coordinates are not the system's
}

func (f *frame) momentSizes(law *snapshot, alpha float64) momentSizes {
	sizes := momentSizes{shared: 1, pace: min(1, alpha*f.speed()), inBasis: f.basis != nil}
	for i := range min(f.dim, f.firstSum()) {
		sizes.mean = max(sizes.mean, math.Abs(law.raw[1+i]))
		sizes.spreads = append(sizes.spreads, math.Sqrt(math.Abs(law.central[law.up[i][1+i]])))
	}
	return sizes
}

// include raises the sizes to those of an earlier step.
func (s *momentSizes) include(earlier momentSizes) {
	s.mean = max(s.mean, earlier.mean)
	for i, spread := range earlier.spreads {
		s.spreads[i] = max(s.spreads[i], spread)
	}
}

// ofModel returns the sizes for a model with noise that has run for a time. Its covariance is a quadratic form in the mean.
func (s momentSizes) ofModel(f *frame, process model.Process, time float64) momentSizes {
	s.shared = 1
	s.noiseTerms = s.pace / f.speed() * min(time, 1/f.speed()) * f.system.Base.Noise(process).Growth() * s.mean * s.mean
	return s
}

// ofTest returns the sum of the sizes of a linear test's weights on the copies of the recursion, and the
// spread that it would have if none of them cancelled. In the coordinates of a basis that is not known, and is 0.
func (s momentSizes) ofTest(test *observable.Test, iterate model.Iterate) (weight, spread float64) {
	blend := iterate.Blend()
	for _, term := range test.Terms() {
		for c, share := range blend {
			size := math.Abs(term.Coefficient * share)
			weight += size
			if !s.inBasis && len(term.Factors) == 1 {
				spread += size * s.spreads[c*len(s.spreads)/len(blend)+term.Factors[0]]
			}
		}
	}
	return weight, spread
}

// withRounding returns the reading of a variance or a skewness with its rounding error.
func (r reading) withRounding(test *observable.Test, iterate model.Iterate, s momentSizes) reading {
	weight, spread := s.ofTest(test, iterate)
	if spread += math.Sqrt(r.aboutCentre); spread == 0 && r.variance == 0 { // no noise has come this far
		return r
	}
	spread += s.shared * weight * floats.Max(s.spreads)
	variance, terms, mean := math.Abs(r.variance), weight*weight*s.noiseTerms, weight*s.mean
	blur := epsilon * mean * math.Sqrt(s.pace) // each update is known only beside the mean
	r.rounding = cumulantPlaces*epsilon*(spread*spread+terms) + blur*(2*math.Sqrt(variance)+blur)
	if test.Kind == observable.Skewness && !r.noSpread {
		third := cumulantPlaces*epsilon*(spread*spread*spread+terms*mean) + 3*variance*epsilon*mean
		r.rounding = (third/math.Sqrt(variance) + 1.5*math.Abs(r.value)*r.rounding) / variance
	}
	return r
}

// isLost reports whether a reading has fewer digits than an exact value must. Those of a skewness count from its units' place.
func (r reading) isLost(kind observable.Kind) bool {
	size := math.Abs(r.value)
	if kind == observable.Skewness {
		size = max(size, 1)
	}
	return r.variance < 0 || r.rounding > coarsestCumulant*size
}
