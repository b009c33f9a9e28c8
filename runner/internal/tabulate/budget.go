package tabulate

import (
	"time"

	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/tables"
)

// budgetForSimulated returns a budget that is likely to settle an open simulated verdict, as a cost, or 0 if none is.
// Under it the same run would first grant the wishes that come before this one's.
func (t *tabulation) budgetForSimulated(s series, why reason) float64 {
	if why.code != tables.ReasonPaths || !t.AddsPaths() {
		if why.code == tables.ReasonPaths || why.code == tables.ReasonRounding {
			return 0
		}
		return t.BudgetForAllPaths
	}
	hoped, minorHoped := t.stage, t.stage
	for _, w := range t.unlimitedWishes() {
		if w.minor {
			minorHoped = joined(minorHoped, w.paths)
		} else {
			hoped = joined(hoped, w.paths)
		}
		switch {
		case w.key != s.key:
		case w.minor:
			return (t.minorSpent + badLuck*t.AddedCost(minorHoped, t.stage)) / plan.MinorVerdictShare
		default:
			return (t.AddedCost(t.stage, t.FirstStage()) + badLuck*t.AddedCost(hoped, t.stage)) / plan.UsualLeftShare
		}
	}
	return 0
}

// budgetForExact does the same for an exact verdict, which may need stepsizes down to alpha.
func (s series) budgetForExact(alpha *float64) float64 {
	if len(s.points) == 0 {
		return 0
	}
	for _, p := range s.points {
		if p.cell != nil && p.exact.Reason.Kind == exact.TooCostly {
			return s.BudgetForMoments(max(1, s.Tests[s.key.test].Degree))
		}
	}
	if alpha == nil || !s.deepens() || !s.worthDeepening(s.key) {
		return 0
	}
	price := s.deepeningSpent
	for next := s.points[len(s.points)-1].alpha / 2; next >= *alpha/2; next /= 2 {
		if s.Horizon/next > mostExactSteps {
			return 0
		}
		price += s.priceOf(s.openExactVerdicts(), next)
	}
	return s.BudgetToDeepen(price)
}

// roundBudget returns a round budget that is at least a cost and twice the present one, or 0 if there is none.
func (r *Results) roundBudget(needed float64) time.Duration {
	if needed == 0 || r.Unfinished {
		return 0
	}
	budget, _ := experiment.BudgetFor(max(needed, 2*cost.Of(r.Budget)))
	return budget
}
