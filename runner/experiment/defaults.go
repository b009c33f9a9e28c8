package experiment

import (
	"fmt"
	"math"
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/internal/sim"
)

// The default stepsizes.
const (
	gridLength = 5
	// stabilityMargin keeps the grid from where the recursion or the SDE is unstable. Near there the
	// error's second order can cancel its first and flatten the slope, however fast the chain mixes.
	stabilityMargin = 4
	// mostGridSteps is the longest path that the grid takes for the sake of a verdict. Exact verdicts go on from there.
	mostGridSteps = 1 << 17
	mostHalvings  = 80
)

// The default paths. Each budget is for all the stepsizes, on one core.
const (
	fewestPaths, usualPaths = 1 << 10, 1 << 14
	// precisionCap is how many times the usual paths a precision may take, which few stepsizes reach.
	precisionCap = 64
	pathsBudget  = 10 * cost.Second // of the recursion and the SDE
	rivalBudget  = 1 * cost.Second  // of each other model
	// longestDiffusion is the most that the fewest paths of the SDE may take.
	longestDiffusion = 120 * cost.Second
)

// fillDefaults chooses what the user left out, from the problem's own scales.
func (v *Variant) fillDefaults() error {
	if v.Steps == 0 && v.Horizon == 0 {
		v.Horizon = v.System.NaturalHorizon()
		if v.Stepsizes != nil {
			v.Horizon = max(v.Horizon, 4*powerOfTwoBelow(v.Stepsizes[0]))
		}
	}
	ownGrid := v.Stepsizes == nil
	if ownGrid && v.Steps > 0 {
		v.Stepsizes = v.budgetGrid()
	} else if ownGrid {
		v.Stepsizes = v.orderGrid()
	}
	if v.Tests == nil {
		j := v.solved.leadingCoordinate(v.Horizon)
		for _, text := range []string{fmt.Sprintf("theta%d", j), "sqerr", fmt.Sprintf("var(theta%d)", j)} {
			test, err := observable.New(text, v.System)
			if err != nil {
				return err
			}
			v.Tests = append(v.Tests, test)
		}
	}
	if len(v.Paths) < len(v.processes()) {
		v.fillPaths(ownGrid)
	}
	return nil
}

// RefutableFrom returns the stepsize from which down an order on a test may be refuted. A nil test stands for any polynomial.
func (v *Variant) RefutableFrom(test *observable.Test) float64 {
	q := model.Question{Horizon: v.Horizon, Radius: v.Radius}
	if test != nil && (!test.Polynomial || test.Kind.Distributional()) {
		q.Rough = test.Gradient
	}
	return v.System.RefutableFrom(q)
}

// powerOfTwoBelow allows for a scale that is a power of two but for rounding, or is 0 or infinite.
func powerOfTwoBelow(x float64) float64 {
	return model.PowerOfTwoBelow(min(max(x*(1+1e-12), 1e-300), 1e300))
}

func nearestPowerOfTwo(x float64) float64 { return powerOfTwoBelow(x * math.Sqrt2) }

// orderGrid returns halving stepsizes that end where an order may be refuted, or where paths get too long.
// It does not depend on the models that are listed, so that one can be added to a finished run.
func (v *Variant) orderGrid() []float64 {
	smallest := max(v.RefutableFrom(nil), v.Horizon/mostGridSteps)
	top := powerOfTwoBelow(min(smallest*(1<<(gridLength-1)), v.Horizon/2))
	processes := []model.Process{model.TD}
	if v.System.NoModels() == nil {
		processes = append(processes, model.SDE)
	}
	return halving(v.solved.stableFrom(top*stabilityMargin, processes)/stabilityMargin, gridLength)
}

// budgetGrid returns halving stepsizes from the edge of stability down to where
// the steps hardly move θ, so that the best one lies between.
func (v *Variant) budgetGrid() []float64 {
	s, steps := v.System, v.Steps
	if s.ByEpisode {
		steps = int(min(float64(steps)*s.EpisodeLength(), MaxSteps))
	}
	top, count := v.solved.stableFrom(powerOfTwoBelow(1/s.Rate()), v.processes()), gridLength
	for count < MaxStepsizes && s.Schedule.Elapsed(math.Ldexp(top, 1-count), steps)*s.Rate() >= 0.5 {
		count++
	}
	return halving(top, count)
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

// stableFrom halves a stepsize until the second moments of the processes stay bounded.
func (s *solved) stableFrom(alpha float64, processes []model.Process) float64 {
	twin := 1.0
	if s.system.Iterate == model.Extrapolated {
		twin = 2
	}
	halvings := 0
	for _, process := range processes {
		for ; halvings < mostHalvings && !s.isStable(process, twin*alpha); halvings++ {
			alpha /= 2
		}
	}
	return alpha
}

// isStable goes by the exact answer. Where that is too costly, or no stepsize is
// stable, it holds the recursion to steps that do not overshoot their target.
func (s *solved) isStable(process model.Process, alpha float64) bool {
	key := stability{process, alpha}
	if stable, asked := s.stable[key]; asked {
		return stable
	}
	var stable, known bool
	if s.system.Stable && s.system.NoNoise == nil {
		stable, known = exact.Stable(s.system, process, alpha, 2)
	}
	if !known {
		stable = !process.Discrete() || alpha*s.system.Base.StepNorm() <= 1
	}
	s.stable[key] = stable
	return stable
}

// leadingCoordinate returns the coordinate of θ, from 1, whose predicted weak error is largest within the
// horizon. Another's may vanish, and show no order. In a sweep, the first variant of each dimension decides for all.
func (s *solved) leadingCoordinate(horizon float64) int {
	const samples = 16
	base := s.system.Base
	if j, chosen := s.leaders[base.Width]; chosen || base.Width == 1 {
		return max(1, j)
	}
	if horizon == 0 {
		horizon = base.NaturalHorizon()
	}
	times := make([]float64, samples+1)
	for i := range times {
		times[i] = horizon * float64(i) / samples
	}
	shifts := [][]float64{base.Initial} // with no theory to go by, the coordinate that has farthest to go
	if base.NoNoise == nil {
		shifts = exact.PredictedShift(base, times)
	}
	peaks := make([]float64, base.Width)
	for _, shift := range shifts {
		for i := range peaks {
			peaks[i] = max(peaks[i], math.Abs(shift[i]))
		}
	}
	leader := 0
	for i, peak := range peaks {
		if peak > peaks[leader]*(1+1e-6) { // of coordinates that are alike by symmetry, the first
			leader = i
		}
	}
	s.leaders[base.Width] = leader + 1
	return leader + 1
}

// fillPaths gives fewer paths where they are costly, and none to a costly rival of the SDE. On the
// default grid, the recursion or the SDE gets none if even the fewest would make the run long.
func (v *Variant) fillPaths(ownGrid bool) {
	recursion, diffusion := v.pathCost(model.TD), 0.0
	if v.System.NoModels() == nil && (v.Steps == 0 || slices.Contains(v.Models, model.SDE)) {
		diffusion = v.pathCost(model.SDE)
	}
	affordable := func(pathCost float64) int {
		return int(min(max(powerOfTwoBelow(pathsBudget/pathCost), fewestPaths), usualPaths))
	}
	paths := affordable(recursion + diffusion)
	sdePaths := paths
	switch {
	case !ownGrid || !v.AutoPaths:
	case fewestPaths*recursion > pathsBudget:
		paths, sdePaths = 0, 0
		v.leaveOut("nothing is simulated: the stepsizes at which this problem is stable are so small", recursion)
	case fewestPaths*diffusion > longestDiffusion && slices.Contains(v.Models, model.SDE):
		paths, sdePaths = affordable(recursion), 0
		v.leaveOut("sde is not simulated: its noise is so costly", diffusion)
	}
	for _, process := range v.processes() {
		if _, given := v.Paths[process]; given {
			continue
		}
		switch {
		case process == model.SDE:
			v.Paths[process] = sdePaths
		case process.Discrete() || !process.Random() || float64(paths)*diffusion <= rivalBudget:
			v.Paths[process] = paths
		default:
			v.Paths[process] = 0
		}
		if v.Precision > 0 {
			v.Paths[process] *= precisionCap
		}
	}
}

// leaveOut fixes the paths, so that a rerun leaves the same out, and says why.
func (v *Variant) leaveOut(why string, pathCost float64) {
	v.AutoPaths = false
	v.Warnings = append(v.Warnings, fmt.Sprintf("%s that %d paths would take about %s on one core; set paths to simulate them all the same",
		why, fewestPaths, cost.Roughly(fewestPaths*pathCost)))
}

// pathCost returns about the cost of one path of a process at every stepsize. A model's
// step is yet to be chosen, and is taken to be what it usually is, √(α/‖A‖₂)/4.
func (v *Variant) pathCost(process model.Process) (total float64) {
	for _, alpha := range v.Stepsizes {
		if v.Steps == 0 && stepsIn(v.Horizon, alpha) > MaxSteps {
			return math.Inf(1)
		}
		spec := sim.Spec{
			System: v.System, Process: process, Alpha: alpha,
			Tests: v.Tests, Radius: v.Radius, VarianceReduction: v.VarianceReduction && v.System.NoNoise == nil, Covariance: true,
		}
		spec.Mesh = sim.NewMesh(spec, model.RecordedSteps(v.StepsAt(alpha)))
		total += sim.Cost(spec)
	}
	return total
}
