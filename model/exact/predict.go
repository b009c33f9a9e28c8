package exact

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/exact/internal/continuous"
	"github.com/tdsde/tdsde/model/exact/internal/linear"
	"github.com/tdsde/tdsde/model/exact/internal/poly"
	"github.com/tdsde/tdsde/model/exact/internal/rankone"
	"github.com/tdsde/tdsde/model/exact/internal/readout"
	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/observable"
)

// PredictGaps returns ∇φ(θ̄)·δ by test and recorded step, with the δ of [PredictedShift]: the limit of the gap between
// the recursion and the SDE, divided by α. It is 0 for a variance. It is NaN for a test that is neither that nor a
// polynomial's mean, for a run by episode, and where Γ does not exist. It fails only if ctx ends.
func PredictGaps(ctx context.Context, r Request) ([][]float64, error) {
	s, gaps := r.System, r.unknowns()
	if s.NoNoise != nil || s.ByEpisode {
		return gaps, nil
	}
	err := r.predict(ctx, continuous.Shift(s, r.Alpha), func(k int, x []float64, iterate model.Readout) {
		path, shift := iterate.Apply(x[1:1+s.D]), iterate.Apply(x[1+s.D:])
		for t, test := range r.Tests {
			if test.Kind == observable.Variance {
				gaps[t][k] = 0
			} else if test.Kind == observable.Mean && test.Polynomial {
				gaps[t][k] = floats.Dot(test.Gradient(path), shift)
			}
		}
	})
	for t, test := range r.Tests {
		test.FinishCurve(r.Steps, gaps[t])
	}
	return gaps, err
}

// PredictCovariance returns some entries of Σ, by recorded step and pair of coordinates. For the last
// iterate at a constant stepsize,
//
//	Σ′ = −AΣ − ΣAᵀ + Γ(θ̄ₜ),  Σ₀ = 0.
//
// To first order the covariance of the iterate is αΣ. It returns nil if that would take longer
// than the budget, or if there are no models, and fails only if ctx ends.
func PredictCovariance(ctx context.Context, r Request, pairs [][2]int) ([][]float64, error) {
	if !r.predictsCovariance() {
		return nil, nil
	}
	u, m := rankone.Whole(r.System), poly.New(r.System.D, 2)
	ode := continuous.New(u).Covariance(model.SDE, m, r.Alpha)
	entries := linalg.Table(len(r.Steps), len(pairs))
	err := r.predict(ctx, ode, func(k int, x []float64, iterate model.Readout) {
		_, sigma := continuous.Halves(x)
		for i, pair := range pairs {
			entries[k][i] = m.Multiply(u.Coordinate(pair[0], iterate), u.Coordinate(pair[1], iterate)).Dot(sigma)
		}
	})
	if err != nil {
		return nil, err
	}
	return entries, nil
}

// PredictVariances returns ∇φᵀΣ∇φ by test and recorded step, with the Σ of [PredictCovariance] for the noise of any
// model. To first order, α times this is the variance of φ under that model. It returns nil if that would take longer
// than the budget, or if there are no models, and fails only if ctx ends.
func PredictVariances(ctx context.Context, r Request, process model.Process) ([][]float64, error) {
	if !r.predictsCovariance() {
		return nil, nil
	}
	variances := linalg.Table(len(r.Tests), len(r.Steps))
	if !process.Random() {
		return variances, nil
	}
	m := poly.New(r.System.D, 2)
	ode := continuous.New(rankone.Whole(r.System)).Covariance(process, m, r.Alpha)
	return variances, r.predict(ctx, ode, func(k int, x []float64, iterate model.Readout) {
		path, sigma := continuous.Halves(x)
		mean := iterate.Apply(m.Part(path, 1))
		for t, test := range r.Tests {
			linearised := linalg.SparseOf(iterate.Pullback(test.Gradient(mean))).Shifted(1)
			variances[t][k] = m.Multiply(linearised, linearised).Dot(sigma)
		}
	})
}

// PredictCovarianceCost estimates the time of PredictCovariance.
func PredictCovarianceCost(r Request) float64 {
	q := continuous.New(rankone.Whole(r.System))
	// Each recorded step sums a Taylor series, on both halves of the ODE's state.
	sums := 2 * linear.TaylorTerms * cost.Stream * float64(len(r.Steps)) * q.Moments(2)
	return q.Cost(model.SDE, 2, r.predictionHorizon()) + sums
}

func (r Request) predictsCovariance() bool {
	return r.System.NoModels() == nil && r.affords(PredictCovarianceCost(r))
}

// predictionHorizon returns the steps over which a prediction changes.
func (r Request) predictionHorizon() linear.Horizon {
	h := r.recording().Horizon(float64(len(r.Steps)))
	h.Rough = true
	if r.System.Iterate == model.Last && r.System.Schedule.Constant() {
		h.Last = int(min(float64(h.Last), math.Ceil(settlingTime(r.System)/r.Alpha)))
	}
	return h
}

// predict solves an ODE, and calls visit for each recorded step with its index in Steps, the ODE's state there, and the
// weights that give the iterate.
func (r Request) predict(ctx context.Context, ode *linear.ODE, visit func(int, []float64, model.Readout)) error {
	recording := r.recording()
	recording.Follow(ode.Solve(ctx, r.predictionHorizon()), func(k int, _ readout.Stretch, x []float64) {
		if ctx.Err() == nil {
			visit(k, x, r.System.Readout(r.Alpha, r.Steps[k], recording.Last()))
		}
	})
	return ctx.Err()
}
