package settle

import (
	"cmp"
	"slices"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/weakerror"
	"github.com/tdsde/tdsde/runner/internal/verdict"
)

// A proposal names the verdict that its paths are for.
type proposal struct {
	plan.Proposal
	key  weakerror.Key
	cost float64 // of the paths that are not yet done
}

func forPlan(proposals []proposal) (plain []plan.Proposal) {
	for _, p := range proposals {
		plain = append(plain, p.Proposal)
	}
	return plain
}

// NextStage returns the stage to run after a complete one, which is the same if no more paths are wanted. It settles
// the open simulated verdicts, cheapest first, and leaves those alone that the budget is not likely to settle.
// onLimits is what the searches for the stability limits have cost.
func (s *Settler) NextStage(all []weakerror.Series, done plan.Stage, onLimits float64) plan.Stage {
	proposals := s.proposals(all, done, s.Remainder.ForPaths(done, onLimits))
	return s.Remainder.Grant(forPlan(proposals), done, onLimits)
}

// proposals returns those that cost no more than a limit, in the order in which they are granted:
// by cost, with the minor ones last.
func (s *Settler) proposals(all []weakerror.Series, done plan.Stage, limit float64) []proposal {
	ruledOut := ruledOutModels(all)
	var major, minor []proposal
	for _, series := range all {
		if !series.Simulated().Open() {
			continue
		}
		paths := s.cheapestToSettle(series, done, limit)
		if paths == nil {
			continue
		}
		mayRuleOut := verdict.CanRuleOut(series.Model, series.Order) && !ruledOut[series.Model]
		isMinor := series.Model != model.SDE && !mayRuleOut
		p := proposal{plan.Proposal{Paths: paths, Minor: isMinor}, series.Key, s.AddedCost(paths, done)}
		if isMinor {
			minor = append(minor, p)
		} else {
			major = append(major, p)
		}
	}
	byCost := func(a, b proposal) int { return cmp.Compare(a.cost, b.cost) }
	slices.SortStableFunc(major, byCost)
	slices.SortStableFunc(minor, byCost)
	return append(major, minor...)
}

func ruledOutModels(all []weakerror.Series) map[model.Process]bool {
	verdicts := map[weakerror.Key]estimators.Verdict{}
	for _, series := range all {
		verdicts[series.Key] = series.Verdict()
	}
	ruledOut := map[model.Process]bool{}
	for key, own := range verdicts {
		if verdict.RulesOut(own, verdicts[weakerror.Key{Model: model.SDE, Test: key.Test}]) {
			ruledOut[key.Model] = true
		}
	}
	return ruledOut
}
