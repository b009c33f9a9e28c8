package exact

import (
	"context"
	"math"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact/internal/longrun"
	"github.com/tdsde/tdsde/model/exact/internal/quota"
	"github.com/tdsde/tdsde/model/exact/internal/stability"
	"github.com/tdsde/tdsde/model/exact/internal/stationary"
)

// Stable reports whether the moments of a process's last iterate, up to a degree, stay bounded at
// a constant stepsize. Known is false if that could not be settled in a second or two.
func Stable(s *model.System, process model.Process, alpha float64, degree int) (isStable, known bool) {
	found := StableWithin(s, process, alpha, degree, longrun.StabilityBudget)
	return found.Stable, found.Known
}

// A Stability says whether some moments stay bounded, and what it cost to find that out.
type Stability struct {
	Stable, Known bool
	Spent         float64
}

// StableWithin is Stable on a budget.
func StableWithin(s *model.System, process model.Process, alpha float64, degree int, budget float64) Stability {
	type key struct { // the variants of a sweep often share a system, and ask the same
		process       model.Process
		alpha, budget float64
		degree        int
	}
	return model.Derived(s.Base, key{process, alpha, budget, degree}, func() Stability {
		work := quota.New(context.Background(), budget)
		status := stability.Of(stationary.New(s, process, alpha), degree, work)
		return Stability{Stable: status == stability.Stable, Known: status != stability.Undecided, Spent: work.Spent}
	})
}

// StabilityLimit returns the first stepsize at which the moments of a process's last iterate, up to
// a degree, stop being bounded: +Inf if there is none, and 0 if A is not stable. Known is false
// if it could not be found in a few seconds.
func StabilityLimit(s *model.System, process model.Process, degree int) (limit float64, known bool) {
	const fewSeconds = 2.5e9
	limit, _ = StabilityLimitWithin(context.Background(), s, process, degree, fewSeconds)
	return limit, !math.IsNaN(limit)
}

// StabilityLimitWithin is StabilityLimit on a budget, of which it says how much it spent. The limit is NaN
// if it is not known. It gives up when ctx ends.
func StabilityLimitWithin(
	ctx context.Context, s *model.System, process model.Process, degree int, budget float64,
) (limit, spent float64) {
	work := quota.New(ctx, budget)
	limit = stability.Limit(s, process, degree, work)
	return limit, work.Spent
}

// StabilityLimitCost estimates the time of StabilityLimitWithin.
func StabilityLimitCost(s *model.System, process model.Process, degree int, budget float64) float64 {
	return stability.LimitCost(s, process, degree, budget)
}
