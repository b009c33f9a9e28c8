package tabulate

import (
	"context"
	"math"
	"slices"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/runner/internal/pool"
)

func (r *Results) deepens() bool {
	return r.fitsOrders() && r.SolvesExactly() && len(r.cells) >= estimators.MinPoints
}

// Conclude takes the exact verdicts that the grid leaves open on to smaller stepsizes, until they are settled or
// their budget is spent. It tells expect the cost of each before it begins. It comes after the Tasks and before Rows.
func (r *Results) Conclude(ctx context.Context, workers *pool.Pool, expect func(cost float64)) error {
	alpha, skippedLast := r.cells[len(r.cells)-1].alpha, false
	for i := 0; i < mostHalvings && r.deepens(); i++ {
		open := r.openExactVerdicts()
		alpha /= 2
		if len(open) == 0 || r.Horizon/alpha > mostExactSteps {
			break
		}
		left := r.DeepeningBudget() - r.deepeningSpent
		price, nextPrice := r.priceOf(open, alpha), r.priceOf(open, alpha/2)
		// A smaller stepsize can cost less, once the moments can leap over many steps.
		costlyAndFlat := price > costlyHalving*r.DeepeningBudget() && nextPrice < 1.5*price
		skippedLast = price > left || costlyAndFlat && !skippedLast
		if skippedLast {
			continue
		}
		expect(price)
		halving := pool.Task{Cost: price, Run: func(ctx context.Context) error { return r.deepen(ctx, open, alpha, left) }}
		if err := workers.Run(ctx, slices.Values([]pool.Task{halving})); err != nil {
			return err
		}
	}
	return nil
}

// deepen adds the exact weak errors of some series at a stepsize below the grid.
func (r *Results) deepen(ctx context.Context, open []seriesKey, alpha, budget float64) error {
	request, places := r.requestFor(open, alpha, budget)
	solution, err := exact.Solve(ctx, request)
	if err != nil {
		return err
	}
	r.deepeningSpent += solution.Spent
	smallest := r.cells[len(r.cells)-1]
	for _, key := range open {
		p := smallest.exactComparison(key.model, key.test)
		p.alpha, p.cell, p.unstable = alpha, nil, r.unstable(key.model, alpha)
		p.exact, p.predicted = solution.Errors[key.model][places[key.test]], p.predicted*alpha/smallest.alpha
		p.noExact, p.noPeak = fromExact(p.exact.Reason), notComputed("below the experiment's stepsizes, to settle the exact verdict")
		r.deeper[key] = append(r.deeper[key], p)
	}
	return nil
}

// openExactVerdicts returns the series that are worth deepening, and with them those that were and gain a truer order at little cost.
func (r *Results) openExactVerdicts() []seriesKey {
	open := slices.DeleteFunc(r.seriesKeys(), func(key seriesKey) bool { return !r.worthDeepening(key) })
	if len(open) == 0 {
		return nil
	}
	for _, key := range r.seriesKeys() {
		if r.deeper[key] != nil && !slices.Contains(open, key) && r.Tests[key.test].Degree <= r.highestDegree(open) {
			open = append(open, key)
		}
	}
	return open
}

// worthDeepening reports whether an exact verdict is open, and a smaller stepsize can add to it.
func (r *Results) worthDeepening(key seriesKey) bool {
	var all []comparison
	for _, c := range r.cells {
		all = append(all, c.exactComparison(key.model, key.test))
	}
	all = append(all, r.deeper[key]...)
	last := all[len(all)-1].exact
	helps := last.Max > 0 || slices.Contains([]exact.Kind{exact.Overflow, exact.NotTruncated, exact.TooCostly}, last.Reason.Kind)
	j := r.newSeries(key, all).judgeExact()
	return helps && !j.settled() && j.moot.none()
}

func (r *Results) highestDegree(keys []seriesKey) (degree int) {
	for _, key := range keys {
		degree = max(degree, r.Tests[key.test].Degree)
	}
	return degree
}

func (r *Results) priceOf(open []seriesKey, alpha float64) float64 {
	request, _ := r.requestFor(open, alpha, math.Inf(1))
	return exact.SolveCost(request)
}

// requestFor asks for no more than the open series need, and returns the place of each test in the request.
func (r *Results) requestFor(open []seriesKey, alpha, budget float64) (exact.Request, map[int]int) {
	request, places := r.ExactCell(alpha).ExactRequest(0, budget), map[int]int{}
	request.Tests, request.Models = nil, []model.Process{}
	for _, key := range open {
		if !slices.Contains(request.Models, key.model) {
			request.Models = append(request.Models, key.model)
		}
		if _, listed := places[key.test]; !listed {
			places[key.test], request.Tests = len(request.Tests), append(request.Tests, r.Tests[key.test])
		}
	}
	return request, places
}
