package main

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/runner"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/tables"
)

// The problems that people publish have 20 to 200 states, 4 to 30 features, and often a trace.
//
//go:embed real-sizes/*.yaml
var realSizeFiles embed.FS

const (
	everyModelRuns = "every model is simulated at every stepsize"
	rivalsRuledOut = "iid and ou are both ruled out"
	namesBudget    = "an unresolved verdict that lacks paths names a budget"
)

// realSizes runs the i-th of twenty fixed experiments on default settings.
func realSizes(ctx context.Context, _ uint64, i int, t *tally) error {
	names, err := fs.Glob(realSizeFiles, "real-sizes/*.yaml")
	if err != nil {
		return err
	}
	text, err := realSizeFiles.ReadFile(names[i%len(names)])
	if err != nil {
		return err
	}
	return t.countFullAnswer(ctx, names[i%len(names)], text)
}

// otherSizes does the same on experiments that are drawn at random from the same range.
func otherSizes(ctx context.Context, seed uint64, i int, t *tally) error {
	r := rand.New(rand.NewPCG(seed, uint64(i)))
	states := int(logUniform(r, 20, 200))
	features := int(logUniform(r, 4, min(30, float64(states)/2)))
	garnet := fmt.Sprintf("{preset: garnet, states: %d, dimension: %d, branching: %d, seed: %d, discount: %g}",
		states, features, 2+r.IntN(7), 100+i, pick(r, 0.8, 0.9, 0.95))
	walk := fmt.Sprintf("{preset: random-walk, states: %d, features: {kind: aggregate, groups: %d}}", states, features)
	algorithm := pick(r, "td", "td", "tdc", "{lambda: 0.5}", "{lambda: 0.7}", "{lambda: 0.9}")
	text := fmt.Sprintf("{problem: %s, algorithm: %s, seed: %d}", pick(r, garnet, garnet, walk), algorithm, i+1)
	return t.countFullAnswer(ctx, text, []byte(text))
}

func (t *tally) countFullAnswer(ctx context.Context, name string, text []byte) error {
	began := time.Now()
	e, err := experiment.Parse(text)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	set, err := runner.Run(ctx, e, runner.Options{Workers: 1})
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	t.measure("seconds of the longest run, on one worker", time.Since(began).Seconds())
	t.count(everyModelRuns, !slices.ContainsFunc(set.Moments, func(m tables.Moment) bool { return m.Paths == 0 }), name)
	ruledOut := map[string]bool{}
	for _, r := range set.Rates {
		open := r.Verdict == string(estimators.Unresolved)
		ruledOut[r.Model] = ruledOut[r.Model] || r.Verdict == string(estimators.Inconsistent)
		if r.Model == model.SDE.String() && r.Source == tables.Simulated {
			t.count(sdeIsResolved, !open, name, r.Test, r.Note)
		}
		if r.Reason == tables.ReasonPaths {
			t.count(namesBudget, r.BudgetNeeded != nil, name, r.Model, r.Test, r.Note)
		}
	}
	t.count(rivalsRuledOut, ruledOut[diffusion.IID.String()] && ruledOut[diffusion.OU.String()], name)
	if ruledOut[model.SDE.String()] {
		t.fault("%s refutes sde", name)
	}
	t.countCoverage(trial{name: name}, family{name: "real sizes"}, set)
	return nil
}
