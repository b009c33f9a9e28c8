package settle

import (
	"context"
	"math"
	"slices"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/runner/internal/pool"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/weakerror"
)

// An open exact verdict goes on for at most mostHalvings, and to at most mostExactSteps a path.
const mostHalvings, mostExactSteps = 64, 1 << 52

// deepens reports whether exact verdicts go below the grid at all.
func (s *Settler) deepens() bool {
	return s.FitsOrders() && s.SolvesExactly() && len(s.Cells) >= estimators.MinPoints
}

// Deepen halves the stepsize below the grid, and adds the exact weak errors there, until the exact verdicts are settled
// or their budget is spent. It tells expect the cost of each stepsize before it begins.
func (s *Settler) Deepen(ctx context.Context, workers *pool.Pool, expect func(cost float64)) error {
	if !s.deepens() {
		return nil
	}
	alpha := s.Smallest().Alpha
	for range mostHalvings {
		alpha /= 2
		keys := s.keysToDeepen()
		if len(keys) == 0 || s.Horizon/alpha > mostExactSteps {
			break
		}
		price := s.price(keys, alpha)
		if !s.Remainder.BuysStepsize(price, s.price(keys, alpha/2)) {
			continue
		}
		expect(price)
		task := pool.Task{Cost: price, Run: func(ctx context.Context) error { return s.solve(ctx, keys, alpha) }}
		if err := workers.Run(ctx, slices.Values([]pool.Task{task})); err != nil {
			return err
		}
	}
	return nil
}

// keysToDeepen returns the series that need a smaller stepsize. With them come those that once did and have no higher
// degree, since they gain a truer order at little cost.
func (s *Settler) keysToDeepen() (keys []weakerror.Key) {
	var others []weakerror.Key
	highestDegree := 0
	for _, key := range s.Keys() {
		if s.needsSmallerStepsize(key) {
			keys = append(keys, key)
			highestDegree = max(highestDegree, s.Tests[key.Test].Degree)
		} else if s.GoesBelowGrid(key) {
			others = append(others, key)
		}
	}
	if len(keys) == 0 {
		return nil
	}
	for _, key := range others {
		if s.Tests[key.Test].Degree <= highestDegree {
			keys = append(keys, key)
		}
	}
	return keys
}

// needsSmallerStepsize reports whether an exact verdict is open, and a smaller stepsize can add to it.
func (s *Settler) needsSmallerStepsize(key weakerror.Key) bool {
	series := s.ExactSeries(key)
	last := series.All[len(series.All)-1].Exact
	curedBySmaller := []exact.Kind{exact.Overflow, exact.NotTruncated, exact.TooCostly}
	canAdd := last.Max > 0 || slices.Contains(curedBySmaller, last.Reason.Kind)
	return canAdd && series.Exact().Open()
}

// solve adds the exact weak errors of some series at a stepsize.
func (s *Settler) solve(ctx context.Context, keys []weakerror.Key, alpha float64) error {
	request := s.request(keys, alpha, s.Remainder.ForStepsizes())
	solution, err := exact.Solve(ctx, request)
	if err != nil {
		return err
	}
	s.Remainder.SpendOnStepsize(request, solution.Spent)
	for _, key := range keys {
		place := slices.Index(request.Tests, s.Tests[key.Test])
		s.AddBelowGrid(key, alpha, solution.Errors[key.Model][place])
	}
	return nil
}

func (s *Settler) price(keys []weakerror.Key, alpha float64) float64 {
	return s.Remainder.PriceOf(s.request(keys, alpha, math.Inf(1)))
}

// request asks for no more models and tests than some series need.
func (s *Settler) request(keys []weakerror.Key, alpha, budget float64) exact.Request {
	request := s.ExactCell(alpha).ExactRequest(0, budget)
	request.Tests, request.Models = nil, []model.Process{}
	for _, key := range keys {
		if !slices.Contains(request.Models, key.Model) {
			request.Models = append(request.Models, key.Model)
		}
		if test := s.Tests[key.Test]; !slices.Contains(request.Tests, test) {
			request.Tests = append(request.Tests, test)
		}
	}
	return request
}
