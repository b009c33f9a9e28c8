// Package claims puts each claim of the paper to the test. A claim is one file: its
// statement, its measurement, and the rule that turns the measurement into an outcome.
// docs/claims.md describes them.
//
// A study is the problem under test. A trial is an experiment that a claim sets up on it, a
// decay is an error that should fall with the stepsize, and a finding is what became of the claim.
package claims

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/runner"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/tables"
)

type claim struct {
	id, source                   string
	statement, measurement, rule string
	x, y                         axis
	// assumes lists what a counterexample must meet. It is empty where the
	// claim is tested on a built-in family, which meets everything.
	assumes []assumption
	test    func(context.Context, *study) (finding, error)
}

type axis struct {
	label string
	log   bool
}

var stepsizeAxis = axis{"stepsize α", true}

var all = []claim{
	longRunCovariance, mixingBound, mixingTime, affineFactor, weakOrder, weakOrderStopped, weakOrderContinuous, law,
	stabilityBound, stepsizeRange, localization, localGaussian, covarianceFlow, errorFloor, robbinsMonro, averaging,
}

// Reproduce tests every claim on the problem, θ₀, horizon and seed of each variant of an
// experiment. It returns the tables, and writes them with their report if o.Dir is set.
// If ctx ends first it writes nothing and returns the context's cause.
func Reproduce(ctx context.Context, e *experiment.Experiment, o runner.Options) (*tables.Set, error) {
	return reproduce(ctx, e, o, 1)
}

func reproduce(ctx context.Context, e *experiment.Experiment, o runner.Options, effort float64) (*tables.Set, error) {
	o, err := o.Resolve()
	if err != nil {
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
		set := &tables.Set{ClaimPoints: []tables.ClaimPoint{}}
		for _, v := range distinct(e.Variants) {
			s, err := newStudy(v, o, effort)
			if err != nil {
				return nil, err
			}
			for position, c := range all {
				f, err := c.decide(ctx, s)
				if err != nil {
					return nil, err
				}
				c.addRows(set, v.Name, position, f)
				fmt.Fprintf(o.Progress, "%2d/%d  %s: %s\n", position+1, len(all), strings.TrimSpace(v.Name+" "+c.id), f.outcome)
			}
		}
		return set, nil
	})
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
			return k.System == v.System && k.Horizon == v.Horizon && k.Seed == v.Seed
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
			read = slices.Contains([]string{"problem", "initial", "start", "horizon", "seed", "sweep"}, key)
		}
		if read {
			text.WriteString(line)
		}
	}
	return text.String()
}

// decide tests the claim. Linear algebra cannot be interrupted, so once ctx ends it does not wait.
func (c claim) decide(ctx context.Context, s *study) (finding, error) {
	var f finding
	done := make(chan error, 1)
	go func() {
		var err error
		f, err = c.test(ctx, s)
		done <- err
	}()
	select {
	case <-ctx.Done():
		return finding{}, context.Cause(ctx)
	case err := <-done:
		var reason undecidable
		switch {
		case ctx.Err() != nil:
			return finding{}, context.Cause(ctx)
		case errors.As(err, &reason):
			f = f.cutShort(reason)
		case err != nil:
			return finding{}, fmt.Errorf("%s: %w", c.id, err)
		}
		return f.given(s.unmet(c.assumes)), nil
	}
}

func (c claim) addRows(set *tables.Set, variant string, position int, f finding) {
	set.Claims = append(set.Claims, tables.Claim{
		Variant: variant, Claim: c.id, Source: c.source, Position: int64(position + 1),
		Statement: c.statement, Measurement: c.measurement, Rule: c.rule,
		Outcome: string(f.outcome), Evidence: f.evidence, Note: strings.Join(f.notes, " "),
		XLabel: c.x.label, XLog: c.x.log, YLabel: c.y.label, YLog: c.y.log,
	})
	for _, p := range f.points {
		p.Variant, p.Claim = variant, c.id
		set.ClaimPoints = append(set.ClaimPoints, p)
	}
}
