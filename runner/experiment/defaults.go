package experiment

import (
	"math"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/model/observable"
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

// fillGrids chooses the horizons and stepsizes that the user left out, from each problem's own scales. No default
// depends on the budget, so that a larger one extends a run. The paths are left to the plan, which spends that.
func fillGrids(variants []*Variant) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, v := range variants {
		group.Go(func() error { v.fillGrid(); return nil })
	}
	_ = group.Wait() // none fails
}

func (v *Variant) fillGrid() {
	if v.Steps == 0 && v.Horizon == 0 {
		v.Horizon = v.System.NaturalHorizon()
		if v.Stepsizes != nil {
			v.Horizon = max(v.Horizon, 4*powerOfTwoBelow(v.Stepsizes[0]))
		}
	}
	if v.Stepsizes == nil && v.Steps > 0 {
		v.Stepsizes = v.tuningGrid()
	} else if v.Stepsizes == nil {
		v.Stepsizes = v.orderGrid()
	}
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
	processes := []model.Process{model.TD}
	if v.System.NoModels() == nil {
		processes = append(processes, model.SDE)
	}
	top := stableFrom(v.System, v.largestForOrders()*stabilityMargin, processes) / stabilityMargin
	// With a trace no exact values go on below the grid, where the slopes settle, so the grid itself goes further.
	longer := halving(top, gridLength+1)
	if v.System.TraceLifetime() > 0 && v.Horizon/longer[gridLength] <= mostGridSteps {
		return longer
	}
	return longer[:gridLength]
}

// largestForOrders returns where the grid begins, unless that is unstable.
func (v *Variant) largestForOrders() float64 {
	smallest := max(v.RefutableFrom(nil), v.Horizon/mostGridSteps)
	return powerOfTwoBelow(min(smallest*(1<<(gridLength-1)), v.Horizon/2))
}

// tuningGrid returns halving stepsizes from the edge of stability down to where
// the steps hardly move θ, so that the best one lies between.
func (v *Variant) tuningGrid() []float64 {
	s, steps := v.System, v.Steps
	if s.ByEpisode {
		steps = int(min(float64(steps)*s.EpisodeLength(), MaxSteps))
	}
	top, count := stableFrom(v.System, powerOfTwoBelow(1/s.Rate()), v.Processes()), gridLength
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

// stableFrom halves a stepsize until the second moments of the processes stay bounded.
func stableFrom(s *model.System, alpha float64, processes []model.Process) float64 {
	halvings := 0
	for _, process := range processes {
		for ; halvings < mostHalvings && !isStable(s, process, s.Iterate.Fastest()*alpha); halvings++ {
			alpha /= 2
		}
	}
	return alpha
}

// isStable goes by the exact answer. Where that is too costly, or no stepsize is
// stable, it holds the recursion to steps that do not overshoot their target.
func isStable(s *model.System, process model.Process, alpha float64) bool {
	var stable, known bool
	if s.Stable && s.NoNoise == nil {
		stable, known = exact.Stable(s, process, alpha, 2)
	}
	if !known {
		stable = !process.Discrete() || alpha*s.Base.StepNorm() <= 1
	}
	return stable
}
