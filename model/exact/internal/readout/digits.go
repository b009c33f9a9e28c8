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

// Sizes are the magnitudes of the moments at one step, in the coordinates other than an average's sum. A spread is a
// root mean square about the law's centre.
//
// A variance or a skewness can be far smaller than the moments that it is found from: in a coordinate that the noise
// has hardly reached, or where the noises of an extrapolation's copies cancel. Its rounding error is then that of those
// moments.
type Sizes struct {
	// Shared is the fraction of the largest spread whose rounding error reaches every coordinate. A single step passes
	// on only the fraction by which it moves e, but doubling or a linear solver mixes all the moments.
	Shared float64

	update       *rankone.Update
	relativeStep float64   // α‖A‖₂, up to 1
	mean         float64   // the largest |mean|
	spreads      []float64 // by coordinate
	// noiseTerms is the variance that the terms of a model's covariance would have added, if none of them cancelled.
	noiseTerms float64
}

// SizesOf returns the sizes of a law, with Shared = 1.
func SizesOf(u *rankone.Update, law *poly.Law, alpha float64) Sizes {
	s := Sizes{Shared: 1, update: u, relativeStep: u.RelativeStep(alpha)}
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

// OfModel returns the sizes for a model with noise that has run for a time. Its Γ is a quadratic whose terms, which may
// cancel, are of size Growth·mean². The variance gathers α times those, for that time or for 1/‖A‖₂ if that is shorter.
func (s Sizes) OfModel(process model.Process, time float64) Sizes {
	alpha := s.relativeStep / s.update.Rate()
	memory := min(time, 1/s.update.DriftNorm())
	s.noiseTerms = alpha * memory * s.update.System.Base.Noise(process).Growth() * s.mean * s.mean
	s.Shared = 1
	return s
}

// ofTest takes a test of L·e. It returns Σ|Lᵢ| over all copies of the recursion, and the spread Σ|Lᵢ|·spreads[i] that
// L·e would have if nothing cancelled. In the coordinates of a basis that spread is not known, and is given as 0.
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

// addRounding adds two errors: that of the moments themselves, and that of a random perturbation of the iterate by the
// rounding of its updates.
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
	// Each update is off by ε·mean·α‖A‖, and the errors of the last 1/(α‖A‖) steps add up like a random walk.
	ofUpdates := epsilon * mean * math.Sqrt(s.relativeStep)
	v.Rounding = ofMoments + VarianceChange(math.Sqrt(variance), ofUpdates)
	if test.Kind == observable.Skewness && !v.NoSpread {
		// The skewness is κ₃/κ₂^(3/2). To first order its error is δκ₃/κ₂^(3/2) + (3/2)·|skewness|·δκ₂/κ₂.
		ofThird := lastPlaces*epsilon*(spread*spread*spread+noiseTerms*mean) + 3*variance*epsilon*mean
		v.Rounding = (ofThird/math.Sqrt(variance) + 1.5*math.Abs(v.Value)*v.Rounding) / variance
	}
}

// VarianceChange bounds how far a variance moves when its standard deviation moves from spread by up to change.
func VarianceChange(spread, change float64) float64 { return change * (2*spread + change) }

// IsLost reports whether a value's relative error is over CoarsestCumulant. That of a skewness is relative to 1 at
// least.
func (v Value) IsLost(kind observable.Kind) bool {
	size := math.Abs(v.Value)
	if kind == observable.Skewness {
		size = max(size, 1)
	}
	return v.variance < 0 || v.Rounding > CoarsestCumulant*size
}
