package exact

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact/internal/continuous"
	"github.com/tdsde/tdsde/model/exact/internal/linear"
	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/internal/numeric"
	"github.com/tdsde/tdsde/model/vec"
)

// StationaryBias returns A⁻¹Cx*, with the C of [PredictedShift] and x* = (1, 0). To first order the last iterate's
// stationary mean is θ* plus α times this, a bias that the SDE lacks. It is NaN if A is not stable or Γ does not exist.
func StationaryBias(s *model.System) []float64 {
	s = s.Base
	if !s.Stable || s.NoNoise != nil {
		return numeric.NaNs(s.D)
	}
	a, bias := mat.DenseCopyOf(s.A), linalg.Column(mat.Col(nil, 0, s.Correction())[1:])
	if s.Rank < s.D { // A is invertible only on the span of the updates
		a = linalg.Product(s.Basis.T(), linalg.Product(s.A, s.Basis))
		bias = linalg.Product(s.Basis.T(), bias)
	}
	factors, _ := linalg.Factorise(a)
	factors.Solve(bias)
	if s.Rank < s.D {
		bias = linalg.Product(s.Basis, bias)
	}
	return bias.RawMatrix().Data
}

// PredictedShift returns δₜ by time and coordinate, for the last iterate at a constant stepsize. To first order the
// recursion's mean at time t is θ̄ₜ + αδₜ, where
//
//	δ′ = Fδ + (C − F²/2)x̄,  δ₀ = E[W(S₀)]x₀.
//
// −F²/2 is the error of taking Euler's steps, and C, the system's Correction, is the drift that their correlation adds.
// W solves the Poisson equation of the noise, so δ₀ is 0 if the first state S₀ is stationary.
//
// It is NaN if Γ does not exist.
func PredictedShift(s *model.System, times []float64) [][]float64 {
	s = s.Base
	shifts := make([][]float64, len(times))
	if s.NoNoise != nil {
		for k := range shifts {
			shifts[k] = numeric.NaNs(s.D)
		}
		return shifts
	}
	// The ODE is solved on a grid of this many steps, to which the times are rounded.
	const ticks = 1 << 24
	end := min(vec.Largest(times), settlingTime(s))
	horizon := linear.Horizon{Alpha: end / ticks, Last: ticks, Visits: float64(8 * len(times))}
	solution := continuous.Shift(s, 1).Solve(context.Background(), horizon)
	order := make([]int, len(times))
	floats.Argsort(slices.Clone(times), order)
	for _, k := range order {
		tick := 0
		if times[k] > 0 {
			tick = int(math.Round(min(1, times[k]/end) * ticks))
		}
		shifts[k] = slices.Clone(solution.At(tick)[1+s.D:])
	}
	return shifts
}

// settlingTime returns the time after which the predictions for the last iterate no longer change. The slowest mode has
// then decayed by e⁻¹⁰⁰.
func settlingTime(s *model.System) float64 {
	if !s.Base.Stable {
		return math.Inf(1)
	}
	return 100 / s.Base.DecayRate
}
