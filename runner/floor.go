package runner

import (
	"fmt"
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/sim"
)

// With `floor: auto`, a row is simulated if it costs at most this much.
const (
	affordableFloor      = 3e9
	affordableRivalFloor = 5e8
	impossiblePathCost   = 1e14
)

const noStationaryValue = "there is no stationary value"

// A floorPlan says which stationary values of a process can be estimated.
type floorPlan struct {
	skipped   string   // why nothing is simulated
	estimable []bool   // by floor test
	notes     []string // by floor test
}

func (c *cell) planFloor(process model.Process) error {
	spec := sim.Spec{System: c.System, Process: process, Alpha: c.alpha, Seed: c.Seed, Tests: c.floorTests, Floor: true}
	if c.Floor == experiment.Off {
		c.floors[process] = floorPlan{skipped: "not simulated (floor: false)"}
		return nil
	}
	limit, pathCost := affordableRivalFloor, sim.Cost(spec)
	if process == model.TD || process == model.SDE {
		limit = affordableFloor
	}
	if cost := pathCost * float64(c.FloorPaths); c.Floor == experiment.Auto && cost > limit {
		skipped := fmt.Sprintf("not simulated: it would take about %s on one core", roughly(cost))
		if cost < impossiblePathCost {
			skipped += "; set floor: true"
		}
		c.floors[process] = floorPlan{skipped: skipped}
		return nil
	}
	if pathCost > impossiblePathCost {
		return badInput("%sfloor: one path at α = %g would take about %s, since θ relaxes at the rate λ = %.3g; set floor: auto",
			c.prefix(), c.alpha, roughly(pathCost), c.System.DecayRate)
	}

	var plan floorPlan
	stable := c.stability(process)
	for _, test := range c.floorTests {
		estimable, note := estimability(stable, test.Degree)
		plan.estimable, plan.notes = append(plan.estimable, estimable), append(plan.notes, note)
	}
	c.floors[process] = plan
	if slices.Contains(plan.estimable, true) {
		c.addJob(spec, c.FloorPaths)
	}
	return nil
}

// stability returns exact.Stable for one process, remembering its answers.
func (c *cell) stability(process model.Process) func(degree int) (stable, known bool) {
	answers := map[int][2]bool{}
	return func(degree int) (bool, bool) {
		if _, ok := answers[degree]; !ok {
			stable, known := exact.Stable(c.System, process, c.alpha, degree)
			answers[degree] = [2]bool{stable, known}
		}
		return answers[degree][0], answers[degree][1]
	}
}

// estimability decides whether a time average can estimate a stationary
// value. One of degree p exists if the moments of degree p are stable, and its
// estimate has an error bar if those of degree 2p are.
func estimability(stability func(int) (bool, bool), degree int) (estimable bool, note string) {
	if degree == 0 {
		return true, ""
	}
	stable, known := stability(2 * degree)
	if stable && known {
		return true, ""
	}
	if exists, decided := stability(degree); decided && !exists {
		return false, fmt.Sprintf("%s: moments of degree %d are unstable at this stepsize", noStationaryValue, degree)
	}
	if known {
		return false, fmt.Sprintf("not estimated: moments of degree %d are unstable at this stepsize, so an average has no variance", 2*degree)
	}
	return true, fmt.Sprintf("the error bar needs stable moments of degree %d, which were too costly to check", 2*degree)
}
