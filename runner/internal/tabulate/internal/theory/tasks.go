package theory

import (
	"context"
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/internal/pool"
	"github.com/tdsde/tdsde/runner/internal/sim"
)

// Tasks returns the exact work. The tasks may run in any order, and at the same time.
func (v *Variant) Tasks() (tasks []pool.Task) {
	add := func(price float64, run func(context.Context) error) {
		tasks = append(tasks, pool.Task{Run: run, Cost: price})
	}
	precisionLacksMoments := v.Precision > 0 && v.Exact == experiment.Off && v.Radius == 0
	for _, c := range v.Cells {
		add(c.Covariance.Cost(), c.predict)
		for _, work := range c.Moments {
			add(work.Cost(), func(ctx context.Context) error { return c.solveMoments(ctx, work) })
		}
		if precisionLacksMoments {
			add(0, c.solveForPrecision)
		}
		for _, work := range c.Biases {
			add(work.Cost(), func(ctx context.Context) error { return c.solveSchemeBias(ctx, work) })
		}
		for _, process := range v.Processes {
			if work, wanted := c.StationaryOf(process); wanted {
				add(work.Cost(), func(ctx context.Context) error { return c.solveStationary(ctx, process, work) })
			}
		}
	}
	return tasks
}

// solveMoments solves the tests of one degree, for all the processes.
func (c *Cell) solveMoments(ctx context.Context, work *plan.Calculation) error {
	solution, err := exact.Solve(ctx, c.ExactRequest(work.Degree, work.Allowance))
	if err != nil {
		return err
	}
	for i, test := range exact.OfDegree(c.Tests, work.Degree) {
		c.solutions[test] = solution.Of(i)
	}
	return nil
}

func (c *Cell) solveForPrecision(ctx context.Context) (err error) {
	c.ForPrecision, err = exact.Solve(ctx, c.ExactRequest(0, c.StoppingBudget()))
	return err
}

func (c *Cell) solveSchemeBias(ctx context.Context, work *plan.Calculation) error {
	mesh := c.Job(work.Process, false).Spec.Mesh
	bias, err := exact.SchemeBias(ctx, c.ExactRequest(work.Degree, work.Allowance), work.Process, mesh)
	if err != nil {
		return err
	}
	for i, test := range exact.OfDegree(c.Tests, work.Degree) {
		c.processes[work.Process].schemeBias[test] = bias[i]
	}
	return nil
}

// predict finds the terms of first order.
func (c *Cell) predict(ctx context.Context) (err error) {
	if c.cannotPredict().Given() {
		return nil
	}
	request := c.ExactRequest(0, c.Covariance.Allowance)
	if slices.Contains(c.Models, model.SDE) {
		c.gaps, err = exact.PredictGaps(ctx, request)
		if err != nil {
			return err
		}
	}
	var pairs [][2]int
	for i, j := range sim.CovariancePairs(c.System.Base.D) {
		pairs = append(pairs, [2]int{i, j})
	}
	c.covariances, err = exact.PredictCovariance(ctx, request, pairs)
	c.predicted = err == nil
	return err
}

func (c *Cell) solveStationary(ctx context.Context, process model.Process, work plan.Purchase) error {
	// The floor, which comes after the tests, is the last iterate's, whatever they are applied to.
	values, err := exact.Stationary(ctx, c.System.Base, process, c.Alpha, c.FloorTests, work.Allowance)
	if err == nil && c.System.Iterate != model.Last {
		var ofIterate []exact.StationaryValue
		ofIterate, err = exact.Stationary(ctx, c.System, process, c.Alpha, c.Tests, work.Allowance)
		copy(values, ofIterate)
	}
	if err == nil {
		c.processes[process].stationary = values
	}
	return err
}
