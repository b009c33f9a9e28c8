package plan

import (
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/sim"
)

// What a run spends without being told to.
const (
	// PathBudget is for the recursion's and the SDE's paths in a variant that leaves their number open.
	PathBudget = 20 * cost.Second
	// SmallBudget is always affordable for one exact computation.
	SmallBudget = 3 * cost.Second
	// exactOnlyBudget is for one exact computation when nothing is simulated.
	exactOnlyBudget = 30 * cost.Second
	// unlimitedBudget stands for exact: true.
	unlimitedBudget = 1e9 * cost.Second

	// floorBudget is for one floor of the recursion, whose cost doubles as α halves, and modelFloorBudget for
	// one of a model, which costs about the same at every α. So each process takes a few seconds at most.
	floorBudget, modelFloorBudget = 2 * cost.Second, 0.5 * cost.Second
	// sweptFloorBudget is always affordable for one floor in a sweep.
	sweptFloorBudget = 0.1 * cost.Second
	// unwantedFloorBudget is for one exact floor in a simulation that has turned the floors off, or goes by episode.
	unwantedFloorBudget = 0.25 * cost.Second
	// impossiblePath is the cost past which a floor is refused even when it is asked for.
	impossiblePath = 1e5 * cost.Second
)

// SolvesExactly reports whether the variant has exact moments.
func (v *Variant) SolvesExactly() bool { return v.Exact != experiment.Off && v.Radius == 0 }

// ExactBudget returns what one exact computation of the cell may cost: by default, as much as its simulation.
func (c *Cell) ExactBudget() float64 {
	if c.Variant.Exact == experiment.On {
		return unlimitedBudget
	}
	if len(c.Jobs) == 0 {
		return exactOnlyBudget
	}
	simulation := 0.0
	for _, j := range c.Jobs {
		simulation += j.Cost()
	}
	return max(SmallBudget, simulation)
}

// ExactRequest asks for the cell's exact moments.
func (c *Cell) ExactRequest(budget float64) exact.Request {
	v := c.Variant
	return exact.Request{System: v.System, Alpha: c.Alpha, Steps: c.Steps, Tests: v.Tests, Models: v.Models, Budget: budget}
}

// ExactCost is that of the exact moments that fit the cell's budget.
func (c *Cell) ExactCost() float64 {
	if !c.Variant.SolvesExactly() {
		return 0
	}
	return exact.SolveCost(c.ExactRequest(c.ExactBudget()))
}

// floorBudget returns what a floor that nobody asked for may cost. A sweep has many, so there none may cost much more
// than the paths beside it. That does not depend on the sweep's size, so that adding a value takes no floor away.
func (c *Cell) floorBudget(process model.Process) float64 {
	budget := modelFloorBudget
	if process.Discrete() {
		budget = floorBudget
	}
	if c.Variant.Name == "" {
		return budget
	}
	return min(budget, max(sweptFloorBudget, c.Job(process, false).Cost()))
}

// StationaryBudget returns what the exact stationary values of one process may cost.
func (c *Cell) StationaryBudget() float64 {
	v := c.Variant
	budget := c.ExactBudget() / float64(len(v.Processes))
	why := v.NoFloor().Reason
	if (why == FloorIsOff || why == NotByEpisode) && v.Exact == experiment.Auto && len(c.Jobs) > 0 {
		return min(budget, unwantedFloorBudget)
	}
	return budget
}

// StationaryCost is that of the exact stationary values that fit that budget.
func (c *Cell) StationaryCost() float64 {
	v, total := c.Variant, 0.0
	if v.Exact == experiment.Off || v.NoFloor().Absent() {
		return 0
	}
	for _, process := range v.Processes {
		total += exact.StationaryCost(v.System, process, c.Alpha, v.FloorTests, c.StationaryBudget())
	}
	return total
}

// ExactCost is that of all the cells' exact values.
func (v *Variant) ExactCost() float64 {
	total := 0.0
	for _, c := range v.Cells {
		total += c.ExactCost() + c.StationaryCost()
	}
	return total
}

// rowCost is that of making, compressing and writing one row of a long table.
const rowCost = 2000

// WritingCost is that of the variant's tables.
func (v *Variant) WritingCost() float64 {
	rows := 0
	for _, c := range v.Cells {
		perStep := len(v.Tests) * (len(v.Processes) + len(v.Models))
		for _, process := range v.Processes {
			perStep += sim.CovarianceEntries(v.System.Base.D) + v.System.Base.D*min(v.KeepPaths, v.Paths[process])
		}
		rows += len(c.Steps) * perStep
	}
	return float64(rows) * rowCost
}
