package plan

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/job"
	"github.com/tdsde/tdsde/runner/internal/plan/method"
)

// The paths of a process whose number the experiment leaves open.
const (
	usualPaths = 1 << 14
	// fewestPaths is for a run that has no stages. Those begin with leastStage.
	fewestPaths = 1 << 7
	// precisionCap is how many times the first paths a precision may take, which few stepsizes reach.
	precisionCap = 64
)

// FirstPaths returns the paths that each process of a variant starts with at each stepsize, if the budget covers them.
func FirstPaths(v *experiment.Variant) (map[model.Process]int, error) {
	planned, err := outline(v, Options{})
	if err != nil {
		return nil, err
	}
	return planned.firstPaths(), nil
}

func (v *Variant) firstPaths() map[model.Process]int {
	if len(v.Paths) == len(v.Processes) {
		return v.Paths
	}
	paths := v.affordablePaths()
	maps.Copy(paths, v.Paths)
	return paths
}

// affordablePaths returns the paths of each process at each stepsize, as the budget would choose them. Those of the
// recursion and the SDE do not depend on the other models, so that one can be added to a finished run.
func (v *Variant) affordablePaths() map[model.Process]int {
	least, share := float64(leastStage), firstPathsShare
	if !v.AutoPaths() {
		share *= 2
	}
	if !v.AutoPaths() && v.Precision == 0 {
		least = fewestPaths
	}
	if v.onlyRanks() {
		share, least = rankedPathsShare, 2*fewestPaths
	}
	affordable := func(share, most float64, processes ...model.Process) int {
		pathCost := 0.0 // of one path of each, at every stepsize
		for _, process := range processes {
			for _, c := range v.Cells {
				pathCost += c.newJob(c.spec(process), 0).PathCost
			}
		}
		paths := min(most, max(1, v.share(share)/pathCost))
		return int(max(least, model.PowerOfTwoBelow(paths)))
	}
	judged := []model.Process{model.TD}
	if v.System.NoModels() == nil && (v.Steps == 0 || slices.Contains(v.Models, model.SDE)) {
		judged = append(judged, model.SDE)
	}
	main, paths := affordable(share, usualPaths, judged...), map[model.Process]int{}
	for _, process := range v.Processes {
		paths[process] = main
		if process.Random() && !slices.Contains(judged, process) {
			paths[process] = affordable(otherPathsShare, float64(main), process)
		}
		if v.Precision > 0 {
			paths[process] *= precisionCap
		}
	}
	return paths
}

// onlyRanks reports whether the run has steps or episodes and no models, and is planned for that. The plans
// of checkpoints that do not say so gave it more paths, which they keep.
func (v *Variant) onlyRanks() bool {
	return v.Steps > 0 && len(v.Models) == 0 && recall(v, "ranked", func() bool { return !v.record.wasStored })
}

// spec describes a process's paths over the horizon, but for their mesh.
func (c *Cell) spec(process model.Process) job.Spec {
	v := c.Variant
	return job.Spec{
		System:            v.System,
		Process:           process,
		Alpha:             c.Alpha,
		Seed:              v.Seed,
		Tests:             v.Tests,
		Radius:            v.Radius,
		VarianceReduction: v.VarianceReduction,
		Covariance:        true,
		KeepPaths:         v.keepPaths,
	}
}

// PathCost returns the cost of one path of a process at a stepsize: over the variant's horizon, or for its floor.
func PathCost(v *experiment.Variant, process model.Process, alpha float64, floor bool) float64 {
	cell := (&Variant{Variant: v, FloorTests: v.Tests, stepRule: (*model.System).RecordedSteps}).ExactCell(alpha)
	spec := cell.spec(process)
	if floor {
		spec = cell.floorSpec(process)
	}
	_, quote := method.Choose(method.Discretize(spec, cell.Steps))
	return quote.PathCost
}

// addPaths adds the jobs over the horizon. Those that the experiment names are all run, as is a precision.
// The others are bought, the recursion's and the SDE's first, and from the largest stepsize down.
func (v *Variant) addPaths() {
	paths := v.firstPaths()
	judged, others := make([][]*Job, len(v.Cells)), make([][]*Job, len(v.Cells))
	for i, c := range v.Cells {
		for _, process := range v.Processes {
			if paths[process] == 0 {
				continue
			}
			_, named := v.Paths[process]
			switch j := c.newJob(c.spec(process), paths[process]); {
			case named || v.Precision > 0:
				c.Jobs = append(c.Jobs, j)
			case process == model.TD || process == model.SDE:
				judged[i] = append(judged[i], j)
			default:
				others[i] = append(others[i], j)
			}
		}
	}
	v.buyPaths(judged, others)
	for _, c := range v.Cells {
		slices.SortFunc(c.Jobs, func(a, b *Job) int { return int(a.Spec.Process - b.Spec.Process) })
	}
}

// buyPaths is given the jobs by cell. It buys none if they would cover too few stepsizes to answer the experiment.
func (v *Variant) buyPaths(judged, others [][]*Job) {
	enough := len(v.Cells)
	if v.Horizon > 0 {
		enough = min(enough, estimators.MinPoints)
	}
	limit, covered := v.share(fewestPathsShare), 0
	for covered < len(v.Cells) && costOf(judged[:covered+1]...) <= limit {
		covered++
	}
	if covered < enough && v.Steps > 0 && len(judged[0]) > 1 { // the recursion can be ranked without the SDE
		for i := range judged {
			judged[i], others[i] = judged[i][:1], slices.Concat(judged[i][1:], others[i])
		}
		v.buyPaths(judged, others)
		return
	}
	if covered < enough {
		covered = 0
	}
	spent := costOf(judged[:covered]...)
	for i, c := range v.Cells[:covered] {
		c.Jobs = append(c.Jobs, judged[i]...)
		for _, j := range others[i] {
			if spent+j.costWithSetUp() <= limit {
				c.Jobs, spent = append(c.Jobs, j), spent+j.costWithSetUp()
			}
		}
	}
	v.left -= spent
	if all := costOf(slices.Concat(judged, others)...); all > limit {
		v.BudgetForAllPaths = all / fewestPathsShare
	}
}

func costOf(groups ...[]*Job) (total float64) {
	for _, j := range slices.Concat(groups...) {
		total += j.costWithSetUp()
	}
	return total
}

// LeftOut says which paths the budget does not cover, and what would. It is empty if it covers all.
func (v *Variant) LeftOut() string {
	if v.BudgetForAllPaths == 0 {
		return ""
	}
	what := "nothing is simulated"
	if len(v.Jobs()) > 0 {
		smallest := math.Inf(1)
		for _, c := range v.Cells {
			if !slices.ContainsFunc(v.Processes, c.LacksPaths) {
				smallest = c.Alpha
			}
		}
		what = "not every process is simulated"
		if !math.IsInf(smallest, 1) {
			what += fmt.Sprintf(" below α = %.4g", smallest)
		}
	}
	wayOut := "set paths to run them all the same"
	if budget, ok := RoundBudget(v.BudgetForAllPaths); ok {
		wayOut = fmt.Sprintf("set budget: %s, or a number of paths", experiment.BudgetText(budget))
	}
	return fmt.Sprintf("%s, since even the fewest paths would take about %s on one core; %s",
		what, cost.Roughly(v.BudgetForAllPaths*fewestPathsShare), wayOut)
}

// LacksPaths reports whether the budget has left out a process's paths.
func (c *Cell) LacksPaths(process model.Process) bool {
	_, named := c.Variant.Paths[process]
	return !named && c.Job(process, false) == nil
}
