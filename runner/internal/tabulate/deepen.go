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

// Conclude takes the exact verdicts that the grid leaves open on to smaller stepsizes, until they are
// settled or their budget is spent. It comes after the Tasks and before Rows.
func (r *Results) Conclude(ctx context.Context, workers *pool.Pool) error {
	if !r.fitsOrders() || !r.SolvesExactly() || len(r.cells) < estimators.MinPoints {
		return nil
	}
	return workers.Run(ctx, slices.Values([]pool.Task{{Run: r.deepen}}))
}

func (r *Results) deepen(ctx context.Context) error {
	smallest := r.cells[len(r.cells)-1]
	alpha, budget := smallest.alpha, deepeningBudgets*smallest.plan.ExactBudget()
	skipped := false // the last stepsize
	for range mostHalvings {
		open := slices.DeleteFunc(r.seriesKeys(), func(key seriesKey) bool { return !r.worthDeepening(key) })
		alpha /= 2
		if len(open) == 0 || r.Horizon/alpha > mostExactSteps {
			break
		}
		for _, key := range r.seriesKeys() { // these were open, and gain a truer order at little cost
			if r.deeper[key] != nil && !slices.Contains(open, key) && r.Tests[key.test].Degree <= r.highestDegree(open) {
				open = append(open, key)
			}
		}
		request, places := r.requestFor(open, alpha)
		next, _ := r.requestFor(open, alpha/2)
		cost := exact.SolveCost(request)
		flat := exact.SolveCost(next) < 1.5*cost
		// A smaller stepsize can cost less, once the moments can leap over many steps.
		skipped = cost > budget || cost > costlyHalving && !skipped && flat
		if skipped {
			continue
		}
		budget -= cost
		solution, err := exact.Solve(ctx, request)
		if err != nil {
			return err
		}
		for _, key := range open {
			p := smallest.exactComparison(key.model, key.test)
			p.alpha, p.cell, p.unstable = alpha, nil, r.unstable(key.model, alpha)
			p.exact, p.predicted = solution.Errors[key.model][places[key.test]], p.predicted*alpha/smallest.alpha
			p.noExact, p.noPeak = fromExact(p.exact.Reason), notComputed("below the experiment's stepsizes, to settle the exact verdict")
			r.deeper[key] = append(r.deeper[key], p)
		}
	}
	return nil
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

// requestFor asks for no more than the open series need, and returns the place of each test in the request.
func (r *Results) requestFor(open []seriesKey, alpha float64) (exact.Request, map[int]int) {
	request, places := r.ExactCell(alpha).ExactRequest(math.MaxFloat64), map[int]int{}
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
