package experiment

import (
	"fmt"
	"math"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/model/observable"
)

// fillDefaults chooses what the user left out, from the problem's own scales.
func (v *Variant) fillDefaults() error {
	if v.Steps == 0 && v.Horizon == 0 {
		v.Horizon = naturalHorizon(v.System)
		if v.Stepsizes != nil {
			v.Horizon = max(v.Horizon, 4*powerOfTwoBelow(v.Stepsizes[0]))
		}
	}
	if v.Stepsizes == nil && v.Steps > 0 {
		v.Stepsizes = v.budgetGrid()
	} else if v.Stepsizes == nil {
		v.Stepsizes = v.orderGrid()
	}
	if len(v.Paths) < len(v.processes()) {
		v.fillPaths()
	}
	if v.Tests != nil {
		return nil
	}
	j := v.solved.leadingCoordinate(v.Horizon)
	for _, text := range []string{fmt.Sprintf("theta%d", j), "sqerr", fmt.Sprintf("var(theta%d)", j)} {
		test, err := observable.New(text, v.System)
		if err != nil {
			return err
		}
		v.Tests = append(v.Tests, test)
	}
	return nil
}

// rate returns ‖A‖₂, how fast the mean of θ can move, or 1 if it cannot move at all.
func rate(s *model.System) float64 {
	if s.NormA > 0 {
		return s.NormA
	}
	return 1
}

// powerOfTwoBelow allows for a scale that is a power of two but for rounding, or is 0 or infinite.
func powerOfTwoBelow(x float64) float64 {
	return model.PowerOfTwoBelow(min(max(x*(1+1e-12), 1e-300), 1e300))
}

func nearestPowerOfTwo(x float64) float64 { return powerOfTwoBelow(x * math.Sqrt2) }

// naturalHorizon is where the weak error peaks. The time that θ takes to
// converge, 1/λ, can be thousands of times longer.
func naturalHorizon(s *model.System) float64 { return nearestPowerOfTwo(4 / rate(s)) }

// orderGrid returns five halving stepsizes that reach the range where the order shows.
// They keep a margin from where TD or the SDE is unstable, near which the error's second
// order can cancel its first and flatten the slope, however fast the chain mixes.
func (v *Variant) orderGrid() []float64 {
	const count, margin = 5, 4
	top := min(v.System.AsymptoticStepsize()*(1<<(count-1)), v.Horizon/2)
	return halving(v.stableFrom(powerOfTwoBelow(top), margin), count)
}

// budgetGrid returns halving stepsizes from the edge of stability down to where
// the steps hardly move θ, so that the best one lies between.
func (v *Variant) budgetGrid() []float64 {
	top := v.stableFrom(powerOfTwoBelow(1/rate(v.System)), 1)
	_, halvings := math.Frexp(top * 2 * float64(v.Steps) * rate(v.System))
	return halving(top, max(5, halvings+1))
}

func halving(top float64, count int) []float64 {
	grid := make([]float64, count)
	for i := range grid {
		grid[i] = math.Ldexp(top, -i)
	}
	return grid
}

type stability struct {
	process model.Process
	alpha   float64
}

// stableFrom halves a stepsize until the second moments of every process stay
// bounded, and those of TD and the SDE would at margin times that stepsize.
func (v *Variant) stableFrom(alpha, margin float64) float64 {
	const mostHalvings = 40
	halvings := 0
	for _, process := range v.processes() {
		factor := 1.0
		if process == model.TD || process == model.SDE {
			factor = margin
		}
		for ; halvings < mostHalvings && !v.solved.isStable(process, factor*alpha); halvings++ {
			alpha /= 2
		}
	}
	return alpha
}

// isStable holds TD, where the exact answer is too costly, to α‖φ‖² ≤ 1, under
// which no update overshoots its target.
func (s *solved) isStable(process model.Process, alpha float64) bool {
	key := stability{process, alpha}
	if stable, ok := s.stable[key]; ok {
		return stable
	}
	stable, known := exact.Stable(s.system, process, alpha, 2)
	if !known {
		stable = process != model.TD || alpha*s.system.MaxFeatureSquare <= 1
	}
	s.stable[key] = stable
	return stable
}

// leadingCoordinate returns the coordinate, from 1, whose predicted weak error
// is largest within the horizon. Another's may vanish, and show no order.
func (s *solved) leadingCoordinate(horizon float64) int {
	if horizon == 0 {
		horizon = naturalHorizon(s.system)
	}
	if j, ok := s.coordinates[horizon]; ok || s.system.D == 1 {
		return max(1, j)
	}
	const samples = 16
	times := make([]float64, samples+1)
	for i := range times {
		times[i] = horizon * float64(i) / samples
	}
	peaks := make([]float64, s.system.D)
	for _, shift := range exact.PredictedShift(s.system, times) {
		for i, x := range shift {
			peaks[i] = max(peaks[i], math.Abs(x))
		}
	}
	leader := 0
	for i, peak := range peaks {
		if peak > peaks[leader]*(1+1e-6) { // of coordinates that are alike by symmetry, the first
			leader = i
		}
	}
	s.coordinates[horizon] = leader + 1
	return leader + 1
}

// fillPaths gives fewer paths where an SDE's step is costly, and none to its rivals.
func (v *Variant) fillPaths() {
	paths, cost := 20_000, stepCost(v.System)
	if cost > 100_000 {
		paths = 5000
	}
	if v.Steps > 0 {
		paths = min(paths, max(1000, 200_000_000/v.Steps))
	}
	if v.Precision > 0 {
		paths *= 50 // a cap, which few stepsizes reach
	}
	for _, process := range v.processes() {
		if _, given := v.Paths[process]; given {
			continue
		}
		if v.Paths[process] = 0; process == model.TD || process == model.SDE || cost <= 2000 {
			v.Paths[process] = paths
		}
	}
}

// stepCost returns q·d·(d + 1), the operations in a step of the SDE with q noise modes.
func stepCost(s *model.System) int {
	size, noise := s.D*(s.D+1), s.Noise(model.SDE)
	if size <= 2000 {
		if modes, ok := noise.Modes(); ok {
			return len(modes) * size
		}
	}
	return min(size, 2*len(s.Outcomes)) * size
}
