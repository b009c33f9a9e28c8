package measure

import (
	"cmp"
	"context"
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/internal/plan/claimbudget"
	"github.com/tdsde/tdsde/runner/internal/pool"
)

// DecisiveDegree is the highest degree of a test on which a claim's confirmation turns.
const DecisiveDegree = 2

func (t *Trial) request(alpha float64, models ...model.Process) exact.Request {
	return exact.Request{System: t.System, Alpha: alpha, Steps: t.Steps(alpha), Tests: t.Tests, Models: models}
}

// Affordable reports whether a share of what is left would pay for Solve.
func (t *Trial) Affordable(share float64, models ...model.Process) bool {
	price := 0.0
	for _, alpha := range t.Stepsizes {
		price += exact.SolveCost(t.request(alpha, models...))
	}
	return price <= share*t.study.Budget.Left()
}

// Solve finds the exact moments of TD and some models. Those that are too costly are NaN.
func (t *Trial) Solve(ctx context.Context, models ...model.Process) error {
	return t.solveAt(ctx, t.Stepsizes, models)
}

// A calculation is the exact moments of one degree at one stepsize.
type calculation struct {
	exact.Request
	degree   int
	price    float64
	solution *exact.Solution
}

// solveAt buys the decisive calculations first, from the cheapest up, and then those of each higher degree.
func (t *Trial) solveAt(ctx context.Context, stepsizes []float64, models []model.Process) error {
	const mostSteps = 1 << 60
	if !(t.Horizon/last(stepsizes) < mostSteps) {
		return ErrTooCostly
	}
	var calculations []*calculation
	for _, alpha := range stepsizes {
		for _, degree := range exact.Degrees(t.Tests) {
			request := t.request(alpha, models...).OfDegree(degree)
			calculations = append(calculations,
				&calculation{Request: request, degree: max(degree, DecisiveDegree), price: exact.SolveCost(request)})
		}
	}
	slices.SortStableFunc(calculations, func(a, b *calculation) int {
		return cmp.Or(cmp.Compare(a.degree, b.degree), cmp.Compare(a.price, b.price))
	})

	allowance := t.study.Budget
	var tasks []pool.Task
	for _, c := range calculations {
		buy := allowance.Buy
		if t.Optional || c.degree > DecisiveDegree {
			buy = allowance.BuyOptional
		}
		if !buy(c.price) {
			c.price = 0 // on which it gives NaN at once
		}
		c.Budget = claimbudget.Overrun * c.price
		tasks = append(tasks, pool.Task{Cost: c.price, Run: func(ctx context.Context) (err error) {
			c.solution, err = exact.Solve(ctx, c.Request)
			return err
		}})
	}
	slices.Reverse(tasks) // the longest first
	if err := t.study.Workers.Run(ctx, slices.Values(tasks)); err != nil {
		return err
	}

	for _, c := range calculations {
		allowance.Spent += c.solution.Spent - c.price
		for i, test := range c.Tests {
			t.solutions[subject{test, c.Alpha}] = c.solution.Of(i)
		}
	}
	return nil
}

// Exact returns a test's exact mean by recorded step.
func (t *Trial) Exact(process model.Process, test *observable.Test, alpha float64) []float64 {
	return t.solutions[subject{test, alpha}].Means[process][0].Values
}

// Final returns a test's exact mean at the horizon.
func (t *Trial) Final(process model.Process, test *observable.Test, alpha float64) float64 {
	return last(t.Exact(process, test, alpha))
}

// SolveStationary returns TD's exact stationary values, by stepsize and test. The tests are of degree up to 2.
func (t *Trial) SolveStationary(ctx context.Context) ([][]exact.StationaryValue, error) {
	allowance := t.study.Budget
	values := make([][]exact.StationaryValue, len(t.Stepsizes))
	var tasks []pool.Task
	for i, alpha := range t.Stepsizes {
		price := exact.StationaryCost(t.System, model.TD, alpha, 2)
		if !allowance.Buy(price) {
			price = 0
		}
		// The price is only an estimate for an iteration, which may go on to an equal part of the allowance.
		limit := max(claimbudget.Overrun*price, allowance.Limit/float64(len(t.Stepsizes)))
		tasks = append(tasks, pool.Task{Cost: price, Run: func(ctx context.Context) (err error) {
			values[i], err = exact.Stationary(ctx, t.System, model.TD, alpha, t.Tests, limit)
			return err
		}})
	}
	return values, t.study.Workers.Run(ctx, slices.Values(tasks))
}
