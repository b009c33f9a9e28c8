package exact

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/observable"
)

// StationaryBias returns A⁻¹Cx*. To first order TD's stationary mean is θ* plus
// α times this, a bias that the SDE lacks.
func StationaryBias(s *model.System) []float64 {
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

// PredictedShift returns δₜ by time and coordinate. To first order TD's mean at
// time t is that of the mean path θ̄ₜ plus αδₜ, where
//
//	δ′ = Fδ + (C − F²/2)x̄,  δ₀ = E[W(S₀)]x₀.
func PredictedShift(s *model.System, times []float64) [][]float64 {
	_, shifts := firstOrder(s, times)
	return shifts
}

// PredictedGaps returns ∇φ(θ̄ₜ)·δₜ by test and time: the limit of the gap between
// TD and the SDE, divided by α. It is 0 for a variance, and NaN with abs or sqrt.
func PredictedGaps(s *model.System, tests []*observable.Test, times []float64) [][]float64 {
	paths, shifts := firstOrder(s, times)
	gaps := make([][]float64, len(tests))
	for i, test := range tests {
		gaps[i] = make([]float64, len(times))
		switch {
		case !test.Polynomial:
			gaps[i] = unknowns(len(times))
		case test.Kind == observable.Mean:
			for k := range times {
				gaps[i][k] = floats.Dot(test.Gradient(paths[k]), shifts[k])
			}
		}
	}
	return gaps
}

// firstOrder returns ēₜ and δₜ, which solve one linear equation in (1, ē, δ).
func firstOrder(s *model.System, times []float64) (paths, shifts [][]float64) {
	d := s.D
	times = untilSettled(s, times)
	joint := mat.NewDense(2*d+1, 2*d+1, nil)
	joint.Slice(1, d+1, 1, d+1).(*mat.Dense).Scale(-1, s.A)
	joint.Slice(d+1, 2*d+1, d+1, 2*d+1).(*mat.Dense).Scale(-1, s.A)
	square := linalg.Product(s.A, s.A)
	for i := range d {
		row := joint.RawRowView(d + 1 + i)
		copy(row, s.Correction().RawRowView(1+i))
		floats.AddScaled(row[1:d+1], -0.5, square.RawRowView(i))
	}
	paths, shifts = make([][]float64, len(times)), make([][]float64, len(times))
	x, now := slices.Concat([]float64{1}, s.Initial, s.StartShift()), 0.0
	var local *series
	var origin float64
	for _, k := range inOrder(times) {
		// Over a long gap, squaring the flow is cheaper than stepping through it.
		if gap := times[k] - now; gap*s.NormA > float64(4*d+64) {
			x, local = linalg.Product(model.Flow(joint, gap), mat.NewVecDense(len(x), x)).RawMatrix().Data, nil
		} else {
			if local == nil {
				local, origin = newSeries(multiplier(joint), x, []int{1, d + 1, 2*d + 1}, s.NormA), now
			}
			x = local.at(times[k] - origin)
		}
		now, paths[k], shifts[k] = times[k], x[1:d+1], x[d+1:]
	}
	return paths, shifts
}

func multiplier(m *mat.Dense) func(dst, x []float64) {
	return func(dst, x []float64) {
		for i := range dst {
			dst[i] = floats.Dot(m.RawRowView(i), x)
		}
	}
}

// untilSettled replaces the times after which the predictions no longer change.
func untilSettled(s *model.System, times []float64) []float64 {
	kept := make([]float64, len(times))
	for k, t := range times {
		kept[k] = min(t, 100/s.DecayRate)
	}
	return kept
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

// PredictedCovariance returns Σₜ at each time, where
//
//	Σ′ = −AΣ − ΣAᵀ + Γ(θ̄ₜ),  Σ₀ = 0.
//
// To first order the covariance of θ is αΣₜ. It returns nil if that would take
// longer than the budget, and fails only if ctx ends.
func PredictedCovariance(ctx context.Context, s *model.System, times []float64, budget float64) ([]*mat.SymDense, error) {
	f, times := wholeFrame(s), untilSettled(s, times)
	if overBudget(2, f.covarianceCost(times), budget).Kind != Known {
		return nil, nil
	}
	g := newGenerator(f, newMonomials(s.D, 2), s.Diffusion(model.SDE, 1))
	alongPath := func(dst, x []float64) { g.applyDriven(dst, x, x[:g.count()]) }
	solution := newSeries(alongPath, g.split(s.Initial), g.blocks(), 2*s.NormA)
	covariances := make([]*mat.SymDense, len(times))
	for _, k := range inOrder(times) {
		for !solution.covers(times[k]) {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			solution.advance()
		}
		_, excess := halves(solution.at(times[k]))
		covariances[k] = unpack(s.D, excess[g.size[1]:])
	}
	return covariances, nil
}

func (f *frame) covarianceCost(times []float64) float64 {
	numbers := float64(len(times) * f.dim * f.dim)
	return within(numbers, f.seriesCost(model.SDE, 0, 2, largest(times))+taylorTerms*numbers)
}
