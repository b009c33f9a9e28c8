package plan

import (
	"context"
	"fmt"
	"math"
	"sync"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/job"
	"github.com/tdsde/tdsde/runner/internal/plan/method"
	"github.com/tdsde/tdsde/runner/internal/sim"
)

// fillTests gives the default tests to the variants that name none. So that they line up in a sweep,
// the first variant of each dimension decides for all. A run of so many steps asks how well the values are learned.
func fillTests(variants []*experiment.Variant) error {
	byDimension := map[int][]string{}
	for _, v := range variants {
		if v.Tests != nil {
			continue
		}
		dimension := v.System.Width
		if byDimension[dimension] == nil {
			byDimension[dimension] = defaultTests(v)
		}
		tests := byDimension[dimension]
		if v.Steps > 0 {
			if _, err := observable.New("msve", v.System); err == nil {
				tests = append([]string{"msve"}, tests...)
			}
		}
		if err := v.SetTests(tests); err != nil {
			return err
		}
	}
	return nil
}

// defaultTests names a coordinate's mean, the squared error, and a coordinate's variance.
func defaultTests(v *experiment.Variant) []string {
	mean, variance := 0, 0
	if v.System.Width > 1 {
		mean = leadingCoordinate(v)
		variance = clearestVariance(v, mean)
	}
	return []string{fmt.Sprintf("theta%d", mean+1), "sqerr", varianceOf(variance)}
}

func varianceOf(coordinate int) string { return fmt.Sprintf("var(theta%d)", coordinate+1) }

// leadingCoordinate returns the coordinate of θ, from 0, whose predicted weak error is largest within the
// horizon. Another's may vanish, and show no order.
func leadingCoordinate(v *experiment.Variant) int {
	const samples = 16
	base, horizon := v.System.Base, v.Horizon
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
	return leader
}

// The pilot that chooses the default variance.
const (
	// Its paths must be none of the run's, or the choice would favour the run's own noise.
	pilotSeed = 0x9e3779b97f4a7c15
	pilotCost = 0.75 * cost.Second
	// Its paths come in pilotParts, for the cores to share.
	fewestPilotPaths, mostPilotPaths, pilotParts = 1 << 10, 1 << 15, 8
	// The usual coordinate stays unless another's signal for its noise is clearerBy times its own.
	clearerBy = 1.25
)

// clearestVariance returns the coordinate whose variance shows the SDE's weak error with the fewest paths, or the usual
// one if that cannot be told. The error is of second order, so no formula gives it, and its noise differs tenfold from
// one coordinate to another. So a pilot measures them all, at the largest stepsize of the default grid.
func clearestVariance(v *experiment.Variant, usual int) int {
	if v.Steps > 0 || v.System.NoModels() != nil {
		return usual
	}
	variances := make([]string, v.System.Width)
	for j := range variances {
		variances[j] = varianceOf(j)
	}
	pilot := *v
	err := pilot.SetTests(variances)
	tests := pilot.Tests
	if _, paths := planPilot(v, tests, largestForOrders(v)); err != nil || paths == 0 { // before asking what is stable
		return usual
	}
	jobs, paths := planPilot(v, tests, orderGrid(v)[0])
	if paths == 0 {
		return usual
	}
	sums, err := runPilot(jobs, paths)
	if err != nil {
		return usual
	}
	signals := make([]float64, len(tests))
	for j := range signals {
		gaps := make([]estimators.Estimate, len(jobs[0].Spec.Mesh.Steps))
		for step := range gaps {
			gaps[step] = estimators.Difference(sums[0].Test(step, j), sums[1].Test(step, j))
		}
		if peak := estimators.FindPeak(gaps, paths, 0); peak.Low > 0 {
			signals[j] = (peak.Low + peak.High) / 2 / peak.HalfWidth() // the weak error over its uncertainty
		}
	}
	if clearest := floats.MaxIdx(signals); signals[clearest] > clearerBy*signals[usual] {
		return clearest
	}
	return usual
}

// planPilot returns what to simulate of the recursion and the SDE, and on how many paths: 0 if too few are affordable.
func planPilot(v *experiment.Variant, tests []*observable.Test, alpha float64) (jobs [2]job.Job, paths int) {
	if v.Horizon/alpha > mostGridSteps {
		return jobs, 0
	}
	left, pathCost := pilotCost, 0.0
	for i, process := range []model.Process{model.TD, model.SDE} {
		spec := method.Discretize(job.Spec{
			System:            v.System,
			Process:           process,
			Alpha:             alpha,
			Seed:              pilotSeed,
			Tests:             tests,
			VarianceReduction: true,
		}, v.System.RecordedSteps(v.StepsAt(alpha)))
		chosen, quote := method.Choose(spec)
		jobs[i] = job.Job{Spec: spec, Method: chosen}
		left -= quote.SetUpCost
		pathCost += quote.PathCost
	}
	if !(left/pathCost >= fewestPilotPaths) {
		return jobs, 0
	}
	return jobs, int(min(left/pathCost, mostPilotPaths)) / pilotParts * pilotParts
}

func runPilot(jobs [2]job.Job, paths int) (sums [2]*sim.Sums, err error) {
	var parts [2][pilotParts]*sim.Sums
	group, ctx := errgroup.WithContext(context.Background())
	for i, j := range jobs {
		simulator := sync.OnceValues(func() (*sim.Simulator, error) { return sim.New(ctx, j, nil, vec.Available()[0]) })
		for part := range pilotParts {
			group.Go(func() error {
				s, err := simulator()
				if err == nil {
					parts[i][part], err = s.Run(ctx, part*paths/pilotParts, paths/pilotParts)
				}
				return err
			})
		}
	}
	if err := group.Wait(); err != nil {
		return sums, err
	}
	for i := range sums {
		sums[i] = parts[i][0]
		for _, part := range parts[i][1:] {
			sums[i] = sim.Merge(sums[i], part)
		}
	}
	return sums, nil
}
