package tabulate

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/internal/pool"
)

// quickTheory is how much exact work comes before the simulation. It is not saved,
// so the rest waits until the paths are safe.
const quickTheory = 1e9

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

// Tasks returns the exact work that comes before the first stage of paths, and that
// which comes after it. The tasks may run in any order, and at the same time.
func (r *Results) Tasks() (early, late []pool.Task) {
	spent := 0.0
	for _, c := range r.cells {
		cost := c.plan.ExactCost()
		tasks := []pool.Task{{Run: c.solve, Cost: cost}, {Run: c.predict}, {Run: c.solveStationary}}
		spent += cost
		if spent <= quickTheory && c.System.D <= 16 {
			early = append(early, tasks...)
		} else {
			late = append(late, tasks...)
		}
	}
	slices.Reverse(late) // the smallest stepsize takes longest, so it goes first
	return early, late
}

// Conclude does the exact work that depends on what the Tasks found. It comes before Rows.
func (r *Results) Conclude(context.Context, *pool.Pool) error { return nil }

func (c *cell) solve(ctx context.Context) (err error) {
	if c.SolvesExactly() {
		c.theory.solution, err = exact.Solve(ctx, c.plan.ExactRequest(c.plan.ExactBudget()))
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
	c.theory.covariances, err = exact.PredictedCovariance(ctx, c.System, times, max(plan.SmallBudget, c.plan.ExactBudget()/8))
	c.theory.predicted = err == nil
	return err
}

func (c *cell) solveStationary(ctx context.Context) error {
	if c.Exact == experiment.Off {
		return nil
	}
	values := map[model.Process][]exact.StationaryValue{}
	for _, process := range c.Processes {
		var err error
		if values[process], err = exact.Stationary(ctx, c.System, process, c.alpha, c.FloorTests, c.plan.ExactBudget()/float64(len(c.Processes))); err != nil {
			return err
		}
	}
	c.theory.stationary = values
	return nil
}
