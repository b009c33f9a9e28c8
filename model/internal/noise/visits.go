package noise

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/numeric"
)

// Visits follows the law of the state and the trace from the first step on. Until that is
// stationary, a step's noise has a covariance Γₖ other than Γ.
type Visits struct {
	f        *Fluctuations
	now, sum *mat.Dense // E[yyᵀ; S = s] at the next step, and summed over the last Advance
	mixed    bool       // now is stationary
	wasMixed bool       // so was every step of the last Advance
}

// NewVisits returns the visits before the first step, when the state has the law start and any trace is 0.
func NewVisits(f *Fluctuations, start []float64, stationary bool) *Visits {
	_, width := f.stationaryMoments().Dims()
	v := &Visits{f: f, now: mat.NewDense(f.n, width, nil), sum: mat.NewDense(f.n, width, nil), mixed: stationary}
	v.now.SetCol(0, start)
	return v
}

// Advance moves on by some steps, over which Covariance then sums.
func (v *Visits) Advance(steps int) {
	v.sum.Zero()
	v.wasMixed = v.mixed
	for ; steps > 0 && !v.mixed; steps-- {
		v.sum.Add(v.sum, v.now)
		v.now = v.f.trace.StepMoments(v.f.chain, v.now)
		v.mixed = v.isStationary()
	}
	floats.AddScaled(v.sum.RawMatrix().Data, float64(steps), v.f.stationaryMoments().RawMatrix().Data)
}

// isStationary compares the moments E[yᵢ²; S = s] with their limits, each on its own scale.
func (v *Visits) isStationary() bool {
	stationary, size := v.f.stationaryMoments(), v.f.trace.Len()
	for i := range size {
		diagonal := i*size + i
		var distance, total float64
		for state := range v.f.n {
			distance += math.Abs(v.now.At(state, diagonal) - stationary.At(state, diagonal))
			total += stationary.At(state, diagonal)
		}
		if total > 0 && distance > numeric.SameTolerance*total {
			return false
		}
	}
	return true
}

// Stationary reports whether Γₖ was Γ on every step of the last Advance.
func (v *Visits) Stationary() bool { return v.wasMixed }

// Covariance returns ΣₖΓₖ at x* + e, over the steps of the last Advance.
func (v *Visits) Covariance(e []float64) *mat.SymDense {
	return v.f.sums.secondMoment(onePoint(e), v.sum, true)
}
