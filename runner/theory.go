package runner

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/runner/experiment"
)

// The budgets of one exact computation.
const (
	smallBudget     = 3e9  // always affordable
	exactOnlyBudget = 3e10 // when nothing is simulated
	unlimitedBudget = 1e18
	// quickTheory is how much exact work comes before the simulation. It is not
	// saved, so the rest waits until the paths are safe.
	quickTheory = 1e9
)

// theory holds what is calculated for a cell. It stands beside the estimates and never enters one.
type theory struct {
	solution    *exact.Solution
	stationary  map[model.Process][]exact.StationaryValue // by process, then floor test
	gaps        [][]float64                               // predicted, over α: by test, then step
	covariances []*mat.SymDense                           // predicted, over α: by step
	predicted   bool
	forStopping *exact.Solution
}

const (
	notWithRadius  = "exact and predicted values do not apply with a stopping radius"
	exactIsOff     = "no exact value (exact: false)"
	exactIsPending = "no exact value yet: the run is not finished"
)

// noExact says why a cell has no exact solution.
func (c *cell) noExact() string {
	switch {
	case c.Exact == experiment.Off:
		return exactIsOff
	case c.Radius > 0:
		return notWithRadius
	default:
		return exactIsPending
	}
}

// noPrediction says why a cell lacks a predicted value.
func (c *cell) noPrediction() string {
	switch {
	case c.Radius > 0:
		return notWithRadius
	case c.theory.predicted:
		return "the prediction is too costly"
	default:
		return "no prediction yet: the run is not finished"
	}
}

func (c *cell) exactBudget() float64 {
	if c.Exact == experiment.On {
		return unlimitedBudget
	}
	if len(c.jobs) == 0 {
		return exactOnlyBudget
	}
	simulation := 0.0
	for _, j := range c.jobs {
		simulation += float64(j.paths) * j.pathCost
	}
	return max(smallBudget, simulation)
}

func (c *cell) exactRequest(budget float64) exact.Request {
	return exact.Request{System: c.System, Alpha: c.alpha, Steps: c.steps, Tests: c.Tests, Models: c.Models, Budget: budget}
}

func (c *cell) solvesExactly() bool { return c.Exact != experiment.Off && c.Radius == 0 }

func (c *cell) solveCost() float64 {
	if !c.solvesExactly() {
		return 0
	}
	return exact.SolveCost(c.exactRequest(c.exactBudget()))
}

// theoryTasks returns the tasks that come before the simulation, and those that come after it.
func (p *plan) theoryTasks() (early, late []costedTask) {
	spent := 0.0
	for c := range p.cells() {
		cost := c.solveCost()
		tasks := []costedTask{{c.solve, cost}, {c.predict, 0}, {c.solveStationary, 0}}
		if spent += cost; spent <= quickTheory && c.System.D <= 16 {
			early = append(early, tasks...)
		} else {
			late = append(late, tasks...)
		}
	}
	slices.Reverse(late) // the smallest stepsize takes longest, so it goes first
	return early, late
}

func (c *cell) solve(ctx context.Context) (err error) {
	if c.solvesExactly() {
		c.theory.solution, err = exact.Solve(ctx, c.exactRequest(c.exactBudget()))
	}
	return err
}

func (c *cell) predict(ctx context.Context) (err error) {
	if c.Radius > 0 {
		return nil
	}
	times := make([]float64, len(c.steps))
	for step := range times {
		times[step] = c.time(step)
	}
	if len(c.Models) > 0 {
		c.theory.gaps = exact.PredictedGaps(c.System, c.Tests, times)
	}
	c.theory.covariances, err = exact.PredictedCovariance(ctx, c.System, times, max(smallBudget, c.exactBudget()/8))
	c.theory.predicted = err == nil
	return err
}

func (c *cell) solveStationary(ctx context.Context) error {
	if c.Exact == experiment.Off {
		return nil
	}
	values := map[model.Process][]exact.StationaryValue{}
	for _, process := range c.processes {
		var err error
		if values[process], err = exact.Stationary(ctx, c.System, process, c.alpha, c.floorTests, c.exactBudget()/float64(len(c.processes))); err != nil {
			return err
		}
	}
	c.theory.stationary = values
	return nil
}
