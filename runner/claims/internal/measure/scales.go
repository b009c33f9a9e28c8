package measure

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/diffusion"
)

// OneStep is the model whose noise is the one-step covariance C₀ of eq. (7). It is 0 only where TD has no noise at all.
const OneStep = diffusion.IID

// totalNoise returns the trace of a model's covariance at θ* + e.
func totalNoise(system *model.System, process model.Process, e []float64) float64 {
	return mat.Trace(system.Noise(process).Covariance(e))
}

// NoNoiseAt reports whether a model's noise at θ* + e is no more than rounding.
func NoNoiseAt(system *model.System, process model.Process, e []float64) bool {
	update := system.NormA * (floats.Norm(system.ThetaStar, 2) + floats.Norm(e, 2))
	roundingOfUpdates := 1e-24 * update * update
	roundingOfLags := 1e-12 * totalNoise(system, OneStep, e) // where the lags cancel C₀
	return totalNoise(system, process, e) <= roundingOfUpdates+roundingOfLags
}

// NoNoise reports whether a model has none at θ₀ or at θ*, the ends of the mean path.
func NoNoise(system *model.System, process model.Process) bool {
	return NoNoiseAt(system, process, system.Initial) && NoNoiseAt(system, process, make([]float64, system.D))
}

// NaturalSize returns the ‖e‖ at which the mean update is as large as the noise at θ*, or 1 if there is none.
func NaturalSize(system *model.System) float64 {
	origin := make([]float64, system.D)
	if NoNoiseAt(system, OneStep, origin) {
		return 1
	}
	return math.Sqrt(totalNoise(system, OneStep, origin)) / system.NormA
}

// Reach returns the largest ‖θ̄ₜ‖ up to the horizon, where θ̄ is the mean path from θ* + e.
func (s *Study) Reach(e []float64) (largest float64) {
	for _, mean := range Trajectory(model.Flow(s.A, -s.Interval()), e) {
		largest = max(largest, floats.Norm(s.theta(mean), 2))
	}
	return largest
}

// MovesOutward reports whether the mean path from θ* + e gets a tenth farther from 0 than it starts.
func (s *Study) MovesOutward(e []float64) bool {
	rounding := 1e-9 * NaturalSize(s.System)
	return s.Reach(e) > 1.1*floats.Norm(s.theta(e), 2)+rounding
}

// intervals is how finely a solution is followed up to the horizon.
const intervals = 256

// Interval returns the time between two states of a Trajectory.
func (s *Study) Interval() float64 { return s.Horizon / intervals }

// Trajectory returns the states of a linear ODE from time 0 to the horizon, given its propagator over one Interval.
func Trajectory(propagator *mat.Dense, first []float64) [][]float64 {
	states := [][]float64{first}
	for range intervals {
		states = append(states, Apply(propagator, last(states)))
	}
	return states
}
