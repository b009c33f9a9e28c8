package plan

import (
	"math"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/internal/verdict"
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

// FillDefaults gives an experiment the horizons, stepsizes, tests and models that it leaves out. They come from each
// problem's own scales. None depends on the budget, so that a larger one extends a run.
// It does nothing the second time.
func FillDefaults(e *experiment.Experiment) error {
	return FillDefaultsAfter(e, func() error { return nil })
}

// FillDefaultsAfter is FillDefaults, once takeSaved has filled in those that a saved run gives.
func FillDefaultsAfter(e *experiment.Experiment, takeSaved func() error) error {
	return e.Complete(func() error {
		if err := takeSaved(); err != nil {
			return err
		}
		tuned := lists.Filter(e.Variants, func(v *experiment.Variant) bool { return v.Steps > 0 && v.Stepsizes == nil })
		var group errgroup.Group
		group.SetLimit(runtime.GOMAXPROCS(0))
		for _, v := range e.Variants {
			// A sweep of so many steps compares recursions, and the models would take most of its time.
			v.ChooseModels(func(model.Process) bool { return false })
			group.Go(func() error { fillGrid(v); return nil })
		}
		_ = group.Wait() // none fails
		shareGrids(tuned)
		return fillTests(e.Variants)
	})
}

func fillGrid(v *experiment.Variant) {
	if v.Steps == 0 && v.Horizon == 0 {
		v.Horizon = v.System.NaturalHorizon()
		if v.Stepsizes != nil { // over two steps, even at the largest
			v.Horizon = max(v.Horizon, 4*powerOfTwoBelow(v.Stepsizes[0]))
		}
	}
	if v.Stepsizes == nil && v.Steps > 0 {
		v.Stepsizes = tuningGrid(v)
	} else if v.Stepsizes == nil {
		v.Stepsizes = orderGrid(v)
	}
}

// powerOfTwoBelow allows for a scale that is a power of two but for rounding, or is 0 or infinite.
func powerOfTwoBelow(x float64) float64 {
	return model.PowerOfTwoBelow(min(max(x*(1+1e-12), 1e-300), 1e300))
}

// orderGrid returns halving stepsizes that end where an order may be refuted, or where paths get too long.
// It does not depend on the models that are listed, so that one can be added to a finished run.
func orderGrid(v *experiment.Variant) []float64 {
	processes := []model.Process{model.TD}
	if v.System.NoModels() == nil {
		processes = append(processes, model.SDE)
	}
	top := stableFrom(v.System, largestForOrders(v)*stabilityMargin, processes) / stabilityMargin
	// With a trace no exact values go on below the grid, where the slopes settle, so the grid itself goes further.
	longer := halving(top, gridLength+1)
	if v.System.TraceLifetime() > 0 && v.Horizon/longer[gridLength] <= mostGridSteps {
		return longer
	}
	return longer[:gridLength]
}

// largestForOrders returns where the grid begins, unless that is unstable.
func largestForOrders(v *experiment.Variant) float64 {
	smallest := max(Question(v).RefutableFrom(), v.Horizon/mostGridSteps)
	return powerOfTwoBelow(min(smallest*(1<<(gridLength-1)), v.Horizon/2))
}

// Question returns what all of a variant's questions about an order share. It names no model and no test.
func Question(v *experiment.Variant) verdict.Question {
	return verdict.Question{System: v.System, Horizon: v.Horizon, Radius: v.Radius}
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
