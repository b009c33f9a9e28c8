package settle

import (
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/runner/internal/plan"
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
	granted := map[bool]plan.Stage{false: a.done, true: a.done} // by whether minor, since each kind has its own share
	for _, p := range a.unlimited() {
		granted[p.minor] = union(granted[p.minor], p.paths)
		if p.key != key {
			continue
		}
		toCome := reason.BadLuck * a.AddedCost(granted[p.minor], a.done)
		if p.minor {
			return (a.minorSpent + toCome) / plan.MinorVerdictShare
		}
		return (a.AddedCost(a.done, a.FirstStage()) + toCome) / plan.UsualLeftShare
	}
	return 0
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
	keys, total := s.keysToDeepen(), s.deepeningSpent
	reached := series.Stable[len(series.Stable)-1].Alpha
	for next := reached / 2; next >= *alpha/2; next /= 2 {
		if s.Horizon/next > mostExactSteps {
			return 0
		}
		total += s.price(keys, next)
	}
	return s.BudgetToDeepen(total)
}
