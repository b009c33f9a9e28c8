package settle

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/weakerror"
	"github.com/tdsde/tdsde/runner/internal/verdict"
)

// A proposal is the paths that are likely to settle one open verdict.
type proposal struct {
	key   weakerror.Key
	paths plan.Stage
	cost  float64 // of those that are not yet done
	// minor says that the verdict is not on the SDE, and that no rival waits to be ruled out by it.
	minor bool
}

// mostGrowth is the most by which paths grow in one round, since a verdict often comes sooner than forecast.
const mostGrowth = 4

// NextStage returns the stage to run after a complete one, which is the same if no more paths are wanted. It settles
// the open simulated verdicts, cheapest first, and leaves those alone that the budget is not likely to settle.
// onLimits is what the searches for the stability limits have cost.
func (s *Settler) NextStage(all []weakerror.Series, done plan.Stage, onLimits float64) plan.Stage {
	left, minorLeft := s.Remainder.ForPaths(done, onLimits)

	// The budget is reserved for all the paths that are forecast, of which the next stage runs only some.
	reserved, next := done, done
	for _, p := range s.proposals(all, done, left) {
		both := union(reserved, p.paths)
		added := s.AddedCost(both, reserved)
		overMinorShare := p.minor && added > minorLeft
		if added > left || overMinorShare {
			continue
		}
		reserved = both
		left -= added

		grown := maps.Clone(next)
		for job, paths := range p.paths {
			grown[job] = max(grown[job], min(paths, mostGrowth*done[job]))
		}
		if p.minor {
			minorLeft -= added
			s.Remainder.SpendOnMinorPaths(s.AddedCost(grown, next))
		}
		next = grown
	}
	return next
}

// union returns the stage that has the paths of both.
func union(stage, other plan.Stage) plan.Stage {
	both := maps.Clone(stage)
	for job, paths := range other {
		both[job] = max(both[job], paths)
	}
	return both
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
		p := proposal{key: series.Key, paths: paths, cost: s.AddedCost(paths, done)}
		mayRuleOut := verdict.CanRuleOut(series.Model, series.Order) && !ruledOut[series.Model]
		p.minor = series.Model != model.SDE && !mayRuleOut
		if p.minor {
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
