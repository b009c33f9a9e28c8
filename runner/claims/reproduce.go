package claims

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/runner"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/pool"
	"github.com/tdsde/tdsde/runner/internal/progress"
	"github.com/tdsde/tdsde/runner/internal/store"
	"github.com/tdsde/tdsde/runner/tables"
)

// Reproduce tests every claim on the problem, θ₀, horizon and seed of each variant of an experiment,
// within its budget. It returns the tables, and writes them with their report if o.Dir is set.
// If ctx ends first it writes nothing and returns the context's cause.
func Reproduce(ctx context.Context, e *experiment.Experiment, o runner.Options) (*tables.Set, error) {
	o, err := o.Resolve()
	if err != nil {
		return nil, err
	}
	if err := store.CheckMeaning(e); err != nil {
		return nil, err
	}
	for _, v := range e.Variants {
		if other := departure(v.System); other != "" {
			return nil, &experiment.Error{Variant: v.Name, Err: fmt.Errorf(
				"reproduce tests the paper's claims, which are about on-policy TD(0), and this experiment has %s; "+
					"remove that, or use tdsde run", other)}
		}
	}
	return runner.Publish(inputs(e), o, func() (*tables.Set, error) {
		meter, variants := progress.New(o.Progress, o.OnProgress), distinct(e.Variants)
		defer meter.Stop(false)
		for _, v := range variants {
			meter.Expect(cost.Of(v.Budget))
		}
		ctx := pool.New(o.Workers, meter.Begin).Share(ctx)
		set := &tables.Set{ClaimPoints: []tables.ClaimPoint{}}
		for _, v := range variants {
			s, err := newStudy(v, o)
			if err != nil {
				return nil, err
			}
			attempts, err := s.testAll(ctx, meter)
			if err != nil {
				return nil, err
			}
			for _, a := range attempts {
				a.addRows(set, v.Name, a.position, a.finding)
			}
		}
		return set, nil
	})
}

// testAll tests the claims round by round, until the budget can settle no more. It announces each outcome once it is final.
func (s *study) testAll(ctx context.Context, meter *progress.Meter) (attempts []*attempt, _ error) {
	budget, spent := cost.Of(s.variant.Budget), 0.0
	for position, c := range all {
		attempts = append(attempts, &attempt{claim: c, position: position, allowance: allowance{limit: firstShare * budget}})
	}
	var announced atomic.Int32
	announce := func(a *attempt) {
		meter.Note("%2d/%d  %s: %s", announced.Add(1), len(all), strings.TrimSpace(s.variant.Name+" "+a.id), a.finding.outcome)
	}
	for round := attempts; len(round) > 0; round = nextRound(attempts, budget-spent) {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(s.options.Workers)
		for _, a := range round {
			group.Go(func() (err error) {
				own := *s
				own.allowance = &a.allowance
				if a.finding, err = a.decide(ctx, &own); err == nil && a.needs() == 0 {
					announce(a)
				}
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return nil, err
		}
		for _, a := range round {
			spent += a.spent
		}
	}
	advise(attempts, spent, budget)
	for _, a := range waiting(attempts) {
		announce(a)
	}
	meter.Expect(spent - budget)
	return attempts, nil
}

// departure names what makes a system other than the paper's recursion, or returns "".
func departure(s *model.System) string {
	switch {
	case s.Source.Problem.Recursion != nil:
		return "updates of its own"
	case s.Algorithm != algorithm.TD{}:
		return "the algorithm " + s.Algorithm.String()
	case s.Source.Problem.OffPolicy:
		return "a behaviour policy"
	case s.Sampling != model.Sampling{}:
		return "the sampling " + s.Sampling.String()
	case s.Iterate != model.Last:
		return "the iterate " + s.Iterate.String()
	case !s.Schedule.Constant():
		return "a schedule"
	case s.ByEpisode:
		return "episodes"
	}
	return ""
}

// distinct leaves out the variants that differ from an earlier one in nothing that the claims read.
func distinct(variants []*experiment.Variant) (kept []*experiment.Variant) {
	for _, v := range variants {
		if !slices.ContainsFunc(kept, func(k *experiment.Variant) bool {
			return k.System == v.System && k.Horizon == v.Horizon && k.Seed == v.Seed && k.Budget == v.Budget
		}) {
			kept = append(kept, v)
		}
	}
	return kept
}

// inputs returns the keys of the resolved experiment that the claims read.
func inputs(e *experiment.Experiment) string {
	var text strings.Builder
	text.WriteString("# tdsde reproduce\n")
	read := false
	for line := range strings.Lines(e.Resolved()) {
		if key, _, _ := strings.Cut(line, ":"); !strings.HasPrefix(key, " ") {
			read = slices.Contains([]string{"problem", "initial", "start", "horizon", "budget", "seed", "sweep"}, key)
		}
		if read {
			text.WriteString(line)
		}
	}
	return text.String()
}
