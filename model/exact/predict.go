package exact

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/observable"
)

// StationaryBias returns A⁻¹Cx*. To first order the last iterate's stationary mean is θ* plus α times
// this, a bias that the SDE lacks. It is NaN if A is not stable or there is no C.
func StationaryBias(s *model.System) []float64 {
	s = s.Base
	if !s.Stable || s.NoNoise != nil {
		return unknowns(s.D)
	}
	push := mat.NewDense(s.D, 1, mat.Col(nil, 0, s.Correction())[1:])
	a := mat.Matrix(s.A)
	if s.Rank < s.D {
		a, push = linalg.Product(s.Basis.T(), linalg.Product(s.A, s.Basis)), linalg.Product(s.Basis.T(), push)
	}
	inverse(mat.DenseCopyOf(a))(push)
	if s.Rank < s.D {
		push = linalg.Product(s.Basis, push)
	}
	return push.RawMatrix().Data
}

// PredictedShift returns δₜ by time and coordinate, for the last iterate at a constant stepsize.
// To first order the recursion's mean at time t is that of the mean path θ̄ₜ plus αδₜ, where
//
//	δ′ = Fδ + (C − F²/2)x̄,  δ₀ = E[W(S₀)]x₀.
//
// It is NaN if there is no C.
func PredictedShift(s *model.System, times []float64) [][]float64 {
	s = s.Base
	shifts := make([][]float64, len(times))
	if s.NoNoise != nil {
		for k := range shifts {
			shifts[k] = unknowns(s.D)
		}
		return shifts
	}
	const ticks = 1 << 24 // the times are rounded to these parts of the last
	end := min(largest(times), settlingTime(s))
	course := shiftMotion(s, 1).follow(context.Background(), run{alpha: end / ticks, last: ticks, visits: float64(8 * len(times))})
	for _, k := range inOrder(times) {
		step := 0
		if times[k] > 0 {
			step = int(math.Round(min(1, times[k]/end) * ticks))
		}
		shifts[k] = slices.Clone(course.at(step)[1+s.D:])
	}
	return shifts
}

// settlingTime returns the time after which the predictions for the last iterate no longer change.
func settlingTime(s *model.System) float64 {
	if !s.Base.Stable {
		return math.Inf(1)
	}
	return 100 / s.Base.DecayRate
}

// inOrder returns the places of the times, earliest first.
func inOrder(times []float64) []int {
	order := make([]int, len(times))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(times[a], times[b]) })
	return order
}

// shiftMotion returns the equation of (1, ē, δ). Under a schedule the source of δ falls with αₖ/α.
func shiftMotion(s *model.System, alpha float64) *motion {
	d, drift, correction := s.D, s.Drift(), s.Correction()
	source, sumRate := 1.0, 1.0
	return &motion{
		motionSize: motionSize{length: float64(1 + 2*d), rate: speedOf(s), applyCost: 4 * float64(d) * (cost.Loop + cost.Stream*float64(d))},
		start:      slices.Concat([]float64{1}, s.Initial, s.StartShift()),
		blocks:     []int{1, 1 + d, 1 + 2*d},
		apply: func(dst, x []float64) {
			dst[0] = 0
			for i := 1; i <= d; i++ {
				dst[i] = floats.Dot(drift.RawRowView(i), x[:1+d])
			}
			for i := 1; i <= d; i++ {
				row := drift.RawRowView(i)
				dst[d+i] = floats.Dot(row[1:], x[1+d:]) + source*(floats.Dot(correction.RawRowView(i), x[:1+d])-floats.Dot(row, dst[:1+d])/2)
			}
			floats.Scale(sumRate, dst[1+s.Moving():1+d])
			floats.Scale(sumRate, dst[1+d+s.Moving():])
		},
		adapt: func(span model.Span) { source, sumRate = span.Squares/span.Time/alpha, alpha*span.Steps/span.Time },
		clearSums: func(x []float64) {
			clear(x[1+s.Moving() : 1+d])
			clear(x[1+d+s.Moving():])
		},
	}
}

// predictionRun returns the steps over which a prediction changes.
func (r Request) predictionRun() run {
	steps := r.run(float64(len(r.Steps)))
	if r.System.Iterate == model.Last && r.System.Schedule.Constant() {
		steps.last = int(min(float64(steps.last), math.Ceil(settlingTime(r.System)/r.Alpha)))
	}
	steps.rough = true
	return steps
}

// predict follows a motion, and calls visit at each recorded step with its place, x and the iterate's weights.
func (r Request) predict(ctx context.Context, m *motion, visit func(i int, x []float64, iterate model.Readout)) error {
	steps, i := r.predictionRun(), 0
	course := m.follow(ctx, steps)
	for _, s := range r.stretches() {
		if s.averaged {
			m.beginAverage(course, s.from)
		}
		for ; i < len(r.Steps) && r.Steps[i] <= s.to && ctx.Err() == nil; i++ {
			visit(i, course.at(min(r.Steps[i], steps.last)), r.System.Readout(r.Alpha, r.Steps[i], r.last()))
		}
	}
	return ctx.Err()
}

// PredictGaps returns ∇φ(θ̄)·δ by test and recorded step, with the δ of [PredictedShift]: the limit of the gap
// between the recursion and the SDE, divided by α. It is 0 for a variance, and NaN for a test that is neither
// that nor a polynomial's mean, and where there are no models. It fails only if ctx ends.
func PredictGaps(ctx context.Context, r Request) ([][]float64, error) {
	s, gaps := r.System, make([][]float64, len(r.Tests))
	for t := range gaps {
		gaps[t] = unknowns(len(r.Steps))
	}
	if s.NoNoise != nil || s.ByEpisode {
		return gaps, nil
	}
	return gaps, r.predict(ctx, shiftMotion(s, r.Alpha), func(i int, x []float64, iterate model.Readout) {
		path, shift := iterate.Apply(x[1:1+s.D]), iterate.Apply(x[1+s.D:])
		for t, test := range r.Tests {
			if test.Kind == observable.Variance {
				gaps[t][i] = 0
			} else if test.Kind == observable.Mean && test.Polynomial {
				gaps[t][i] = floats.Dot(test.Gradient(path), shift)
			}
		}
	})
}

// PredictCovariance returns some entries of Σ, by recorded step and pair of coordinates. For the last
// iterate at a constant stepsize,
//
//	Σ′ = −AΣ − ΣAᵀ + Γ(θ̄ₜ),  Σ₀ = 0.
//
// To first order the covariance of the iterate is αΣ. It returns nil if that would take longer
// than the budget, or if there are no models, and fails only if ctx ends.
func PredictCovariance(ctx context.Context, r Request, pairs [][2]int) ([][]float64, error) {
	f := wholeFrame(r.System)
	if r.System.NoModels() != nil || overBudget(2, f.covarianceCost(r), r.Budget).Kind != Known {
		return nil, nil
	}
	g, alongPath := f.covarianceMotion(r, model.SDE)
	entries := table(len(r.Steps), len(pairs))
	err := r.predict(ctx, alongPath, func(k int, x []float64, iterate model.Readout) {
		_, excess := halves(x)
		for i, pair := range pairs {
			entries[k][i] = g.multiply(f.coordinate(pair[0], iterate), f.coordinate(pair[1], iterate)).Dot(excess)
		}
	})
	if err != nil {
		return nil, err
	}
	return entries, nil
}

// covarianceMotion returns the equation of the mean path and of a model's Σ, as a split state.
func (f *frame) covarianceMotion(r Request, process model.Process) (*generator, *motion) {
	g := newGenerator(f, newMonomials(f.dim, 2), r.System.Diffusion(process, 1))
	size, _ := f.modelSize(process, 2, r.Alpha)
	adapt := g.adapter(r.System, process, r.Alpha)
	return g, &motion{
		motionSize: size, start: g.split(g.initial), blocks: g.blocks(), clearSums: g.clearSums,
		apply: func(dst, x []float64) { g.applyDriven(dst, x, x[:g.count()]) },
		adapt: func(span model.Span) {
			adapt(span)
			g.strength /= r.Alpha
		},
	}
}

// PredictVariances returns ∇φᵀΣ∇φ by test and recorded step, with the Σ of [PredictCovariance] for the noise of
// the SDE or of a rival. To first order that model gives the test α times this variance. It returns nil if that
// would take longer than the budget, or if there are no models, and fails only if ctx ends.
func PredictVariances(ctx context.Context, r Request, process model.Process) ([][]float64, error) {
	f, d := wholeFrame(r.System), r.System.D
	if r.System.NoModels() != nil || overBudget(2, f.covarianceCost(r), r.Budget).Kind != Known {
		return nil, nil
	}
	variances := table(len(r.Tests), len(r.Steps))
	if !process.Random() {
		return variances, nil
	}
	g, alongPath := f.covarianceMotion(r, process)
	return variances, r.predict(ctx, alongPath, func(k int, x []float64, iterate model.Readout) {
		_, excess := halves(x)
		for t, test := range r.Tests {
			form := linalg.SparseOf(slices.Concat([]float64{0}, iterate.Pullback(test.Gradient(iterate.Apply(x[1:1+d])))))
			variances[t][k] = g.multiply(form, form).Dot(excess)
		}
	})
}

// PredictCovarianceCost estimates the time of PredictCovariance.
func PredictCovarianceCost(r Request) float64 { return wholeFrame(r.System).covarianceCost(r) }

func (f *frame) covarianceCost(r Request) float64 {
	return f.modelCost(model.SDE, 2, r.predictionRun()) + 2*taylorTerms*cost.Stream*float64(len(r.Steps))*f.moments(2)
}
