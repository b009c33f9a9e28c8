package settle

import (
	"slices"

	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/reason"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/weakerror"
	"github.com/tdsde/tdsde/runner/tables"
)

// budgetForSimulated returns a budget that is likely to settle a simulated verdict that is open for a reason with
// this code, or 0 if none is. Under it the same run would first grant the proposals that come before this one's.
func (a *Adviser) budgetForSimulated(key weakerror.Key, code string) float64 {
	switch {
	case code == tables.ReasonRounding:
		return 0
	case code != tables.ReasonPaths:
		return a.BudgetForAllPaths
	case !a.AddsPaths():
		return 0
	}
	proposals := a.unlimited()
	place := slices.IndexFunc(proposals, func(p proposal) bool { return p.key == key })
	if place < 0 {
		return 0
	}
	return a.Remainder.BudgetToGrant(forPlan(proposals[:place+1]), a.done, reason.BadLuck)
}

// budgetForExact does the same for an exact verdict, which may need stepsizes down to alpha.
func (s *Settler) budgetForExact(series weakerror.Series, alpha *float64) float64 {
	for _, c := range series.Stable {
		if !c.BelowGrid && c.Exact.Reason.Kind == exact.TooCostly {
			return s.BudgetForMoments(max(1, s.Tests[series.Test].Degree))
		}
	}
	if len(series.Stable) == 0 || alpha == nil {
		return 0
	}
	if !s.deepens() || !s.needsSmallerStepsize(series.Key) {
		return 0
	}
	keys, total := s.keysToDeepen(), 0.0
	reached := series.Stable[len(series.Stable)-1].Alpha
	for next := reached / 2; next >= *alpha/2; next /= 2 {
		if s.Horizon/next > mostExactSteps {
			return 0
		}
		total += s.price(keys, next)
	}
	return s.Remainder.BudgetForStepsizes(total)
}
