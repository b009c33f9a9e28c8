package claims

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/runner"
	"github.com/tdsde/tdsde/runner/claims/internal/finding"
	"github.com/tdsde/tdsde/runner/claims/internal/measure"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/internal/plan/claimbudget"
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
	if err := plan.FillDefaults(e); err != nil {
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
		variants := distinct(e.Variants)
		meter := progress.New(o.Progress, o.OnProgress)
		defer meter.Stop(false)
		for _, v := range variants {
			meter.Expect(cost.Of(v.Budget))
		}
		ctx := pool.New(o.Workers, meter.Begin).Share(ctx)
		set := &tables.Set{ClaimPoints: []tables.ClaimPoint{}}
		for _, v := range variants {
			findings, err := testAll(ctx, v, o, meter)
			if err != nil {
				return nil, err
			}
			for claim, f := range findings {
				addRows(set, v.Name, claim, f)
			}
		}
		return set, nil
	})
}

// testAll tests every claim on one variant, within its budget. It announces each outcome once it is final.
func testAll(
	ctx context.Context, v *experiment.Variant, o runner.Options, meter *progress.Meter,
) ([]finding.Finding, error) {
	study, err := measure.NewStudy(v, o)
	if err != nil {
		return nil, err
	}
	findings := make([]finding.Finding, len(all))
	var announced atomic.Int32
	announce := func(a *claimbudget.Attempt) {
		name := strings.TrimSpace(v.Name + " " + all[a.Claim].id)
		meter.Note("%2d/%d  %s: %s", announced.Add(1), len(all), name, findings[a.Claim].Outcome)
	}
	testRound := func(round []*claimbudget.Attempt) error {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(o.Workers)
		for _, a := range round {
			group.Go(func() (err error) {
				own := *study
				own.Budget = &a.Allowance
				findings[a.Claim], err = all[a.Claim].decide(ctx, &own)
				a.Unresolved = findings[a.Claim].Outcome == finding.Unresolved
				if err == nil && a.Final() {
					announce(a)
				}
				return err
			})
		}
		return group.Wait()
	}

	attempts, spent, err := claimbudget.Divide(cost.Of(v.Budget), len(all), testRound)
	if err != nil {
		return nil, err
	}
	for _, a := range claimbudget.Waiting(attempts) {
		adviseBudget(&findings[a.Claim], a)
		announce(a)
	}
	meter.Expect(spent - cost.Of(v.Budget)) // takes back what was not needed
	return findings, nil
}

// adviseBudget says in the finding of a claim that still waits what it would take to settle it.
func adviseBudget(f *finding.Finding, a *claimbudget.Attempt) {
	if advised, ok := plan.RoundBudget(a.Advised); ok {
		f.BudgetNeeded = new(advised.Seconds())
		f.Note("To decide it, set budget: %s. It may use far less.", experiment.BudgetText(advised))
	} else if !math.IsInf(a.Advised, 1) {
		f.Note("To decide it would take about %s on one core.", cost.Roughly(a.Needs()))
	}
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
	seen := map[any]bool{}
	for _, v := range variants {
		key := [...]any{v.System, v.Horizon, v.Seed, v.Budget}
		if !seen[key] {
			seen[key] = true
			kept = append(kept, v)
		}
	}
	return kept
}

// inputs returns the keys of the resolved experiment that the claims read.
func inputs(e *experiment.Experiment) string {
	keysRead := []string{"problem", "initial", "start", "horizon", "budget", "seed", "sweep"}
	var text strings.Builder
	text.WriteString("# tdsde reproduce\n")
	var key string // to which the line belongs
	for line := range strings.Lines(e.Resolved()) {
		if !strings.HasPrefix(line, " ") {
			key, _, _ = strings.Cut(line, ":")
		}
		if slices.Contains(keysRead, key) {
			text.WriteString(line)
		}
	}
	return text.String()
}
