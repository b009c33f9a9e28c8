package readout

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact/internal/poly"
	"github.com/tdsde/tdsde/model/exact/internal/rankone"
	"github.com/tdsde/tdsde/model/internal/numeric"
	"github.com/tdsde/tdsde/model/observable"
)

const (
	// The moments may be off by lastPlaces units in the last place of the largest.
	lastPlaces = 8
	// CoarsestCumulant is the largest relative error with which a variance or a skewness is given.
	CoarsestCumulant = 1e-5
)

// Sizes are those of the moments at one step, in the coordinates other than an average's sum.
//
// A variance or a skewness can be far smaller than the moments that it is found from: in a coordinate that the noise
// has hardly reached, or where an extrapolation's noises cancel. It then has only the digits that those leave.
type Sizes struct {
	// Shared is the share of the widest spread whose rounding reaches every coordinate. A step passes on
	// only what it moves, but doubling or a solver mixes all the moments.
	Shared float64

	update  *rankone.Update
	pace    float64
	mean    float64   // the largest |mean|
	spreads []float64 // by coordinate, the root mean square about the centre
	// noiseTerms is the variance that the terms of a model's covariance would have added, if none of them cancelled.
	noiseTerms float64
}

// SizesOf returns those of a law, with all of the widest spread shared.
func SizesOf(u *rankone.Update, law *poly.Law, alpha float64) Sizes {
	s := Sizes{Shared: 1, update: u, pace: u.Pace(alpha)}
	for i := range min(u.Dim, u.System.Moving()) {
		s.mean = max(s.mean, math.Abs(law.Raw[1+i]))
		s.spreads = append(s.spreads, math.Sqrt(math.Abs(law.Central[law.Square(i)])))
	}
	return s
}

// Include raises the sizes to those of an earlier step.
func (s *Sizes) Include(earlier Sizes) {
	s.mean = max(s.mean, earlier.mean)
	for i, spread := range earlier.spreads {
		s.spreads[i] = max(s.spreads[i], spread)
	}
}

// OfModel returns the sizes for a model with noise that has run for a time. Its covariance is quadratic in the mean.
func (s Sizes) OfModel(process model.Process, time float64) Sizes {
	speed := s.update.Speed()
	alpha, memory := s.pace/speed, min(time, 1/speed)
	s.noiseTerms = alpha * memory * s.update.System.Base.Noise(process).Growth() * s.mean * s.mean
	s.Shared = 1
	return s
}

// ofTest returns the sum of the sizes of a linear test's weights on the copies of the recursion, and the
// spread that it would have if none of them cancelled. In the coordinates of a basis that is not known, and is 0.
func (s Sizes) ofTest(test *observable.Test) (weight, spread float64) {
	blend := s.update.System.Iterate.Blend()
	perCopy := len(s.spreads) / len(blend)
	for _, term := range test.Terms() {
		for c, share := range blend {
			size := math.Abs(term.Coefficient * share)
			weight += size
			if !s.update.InBasis() && len(term.Factors) == 1 {
				spread += size * s.spreads[c*perCopy+term.Factors[0]]
			}
		}
	}
	return weight, spread
}

// AddRounding gives each value of a variance or a skewness its rounding error.
func (s Sizes) AddRounding(values []Value, tests []*observable.Test) {
	for t, test := range tests {
		if test.Kind != observable.Mean {
			s.addRounding(&values[t], test)
		}
	}
}

func (s Sizes) addRounding(v *Value, test *observable.Test) {
	const epsilon = numeric.Epsilon
	weight, spread := s.ofTest(test)
	spread += math.Sqrt(v.aboutCentre)
	if spread == 0 && v.variance == 0 { // no noise has come this far
		return
	}
	spread += s.Shared * weight * floats.Max(s.spreads)
	variance := math.Abs(v.variance)
	noiseTerms, mean := weight*weight*s.noiseTerms, weight*s.mean

	ofMoments := lastPlaces * epsilon * (spread*spread + noiseTerms)
	jitter := epsilon * mean * math.Sqrt(s.pace) // each update is known only beside the mean
	v.Rounding = ofMoments + jitter*(2*math.Sqrt(variance)+jitter)
	if test.Kind == observable.Skewness && !v.NoSpread { // which is κ₃/κ₂^(3/2)
		ofThird := lastPlaces*epsilon*(spread*spread*spread+noiseTerms*mean) + 3*variance*epsilon*mean
		v.Rounding = (ofThird/math.Sqrt(variance) + 1.5*math.Abs(v.Value)*v.Rounding) / variance
	}
}

// IsLost reports whether a value has fewer digits than an exact one must. A skewness counts them from the units' place.
func (v Value) IsLost(kind observable.Kind) bool {
	size := math.Abs(v.Value)
	if kind == observable.Skewness {
		size = max(size, 1)
	}
	return v.variance < 0 || v.Rounding > CoarsestCumulant*size
}
