package claims

import (
	"cmp"
	"context"
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/runner/internal/pool"
)

// request asks for a trial's exact moments at one stepsize.
func (t trial) request(alpha float64, models []model.Process) exact.Request {
	return exact.Request{System: t.system, Alpha: alpha, Steps: t.steps(alpha), Tests: t.tests, Models: models}
}

// priceOf returns the cost of a trial's exact moments.
func priceOf(t trial, models ...model.Process) (total float64) {
	for _, alpha := range t.stepsizes {
		total += exact.SolveCost(t.request(alpha, models))
	}
	return total
}

// solve returns the exact moments of TD and some models, by stepsize. It buys the cheapest first, and a test
// that is too costly is NaN. No outcome turns on a degree above 2, so those, like a trial aside, get only a small part of the budget.
func (s *study) solve(ctx context.Context, t trial, models ...model.Process) ([]*exact.Solution, error) {
	const mostExactSteps = 1 << 60
	if !(t.horizon/last(t.stepsizes) < mostExactSteps) {
		return nil, tooManyOps
	}
	var parts []*calculation
	for cell, alpha := range t.stepsizes {
		whole := t.request(alpha, models)
		for _, degree := range exact.Degrees(t.tests) {
			c := &calculation{Request: whole.OfDegree(degree), cell: cell, degree: degree}
			c.price, parts = exact.SolveCost(c.Request), append(parts, c)
		}
	}
	slices.SortStableFunc(parts, func(a, b *calculation) int {
		return cmp.Or(cmp.Compare(max(a.degree, 2), max(b.degree, 2)), cmp.Compare(a.price, b.price))
	})
	tasks := make([]pool.Task, len(parts))
	for i, c := range parts {
		task := &tasks[len(parts)-1-i] // the longest first
		if (c.degree <= 2 && !t.aside || c.price <= s.spareForAside()) && s.buy(c.price) {
			c.Budget, task.Cost = overrun*c.price, c.price
		}
		task.Run = func(ctx context.Context) (err error) {
			c.solution, err = exact.Solve(ctx, c.Request)
			return err
		}
	}
	if err := s.workers.Run(ctx, slices.Values(tasks)); err != nil {
		return nil, err
	}
	solutions := make([]*exact.Solution, len(t.stepsizes))
	for i := range solutions {
		solutions[i] = &exact.Solution{Means: map[model.Process][]exact.Curve{}, Errors: map[model.Process][]exact.WeakError{}}
	}
	for _, c := range parts {
		if c.Budget > 0 {
			s.spent += c.solution.Spent - c.price
		}
		places := exact.OfDegree(t.tests, c.degree)
		scatter(solutions[c.cell].Means, c.solution.Means, places, len(t.tests))
		scatter(solutions[c.cell].Errors, c.solution.Errors, places, len(t.tests))
	}
	return solutions, nil
}

// A calculation is the exact moments of one degree at one stepsize.
type calculation struct {
	exact.Request
	cell, degree int
	price        float64
	solution     *exact.Solution
}

// overrun is how many times its price a calculation may cost.
const overrun = 4

// scatter puts each process's results for some tests at their places among all the tests.
func scatter[T any](all, some map[model.Process][]T, places []int, tests int) {
	for process, results := range some {
		if all[process] == nil {
			all[process] = make([]T, tests)
		}
		for i, place := range places {
			all[process][place] = results[i]
		}
	}
}
