package main

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/tdsde/tdsde/model/diffusion"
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
	names, _ := fs.Glob(realSizeFiles, "real-sizes/*.yaml") // it fails only on a bad pattern
	name := names[i%len(names)]
	text, err := realSizeFiles.ReadFile(name)
	if err != nil {
		return err
	}
	return t.countFullAnswer(ctx, name, text)
}

// otherSizes does the same on experiments that are drawn at random from the same range.
func otherSizes(ctx context.Context, seed uint64, i int, t *tally) error {
	r := newRandom(seed, i)
	states := int(logUniform(r, 20, 200))
	features := int(logUniform(r, 4, min(30, float64(states)/2)))
	garnet := fmt.Sprintf("{preset: garnet, states: %d, dimension: %d, branching: %d, seed: %d, discount: %g}",
		states, features, 2+r.IntN(7), 100+i, pick(r, 0.8, 0.9, 0.95))
	walk := fmt.Sprintf("{preset: random-walk, states: %d, features: {kind: aggregate, groups: %d}}", states, features)
	algorithm := pick(r, "td", "td", "tdc", "{lambda: 0.5}", "{lambda: 0.7}", "{lambda: 0.9}")
	text := fmt.Sprintf("{problem: %s, algorithm: %s, seed: %d}", pick(r, garnet, garnet, walk), algorithm, i+1)
	return t.countFullAnswer(ctx, text, []byte(text))
}

// countFullAnswer runs an experiment on default settings, and counts how much of its answer they give.
func (t *tally) countFullAnswer(ctx context.Context, name string, text []byte) error {
	began := time.Now()
	r, err := trial{name: name, family: "real sizes", text: text}.run(ctx)
	if err != nil {
		return err
	}
	t.measure("seconds of the longest run, on one worker", time.Since(began).Seconds())
	t.count(everyModelRuns, !slices.ContainsFunc(r.Moments, func(m tables.Moment) bool { return m.Paths == 0 }), name)
	t.count(rivalsRuledOut, r.rulesOut(diffusion.IID) && r.rulesOut(diffusion.OU), name)
	for _, rate := range r.Rates {
		if rate.Reason == tables.ReasonPaths {
			t.count(namesBudget, rate.BudgetNeeded != nil, name, rate.Model, rate.Test, rate.Note)
		}
	}
	t.findRefutations(r)
	t.countSettled(sdeIsResolved, r, tables.Simulated)
	t.countCoverage(r)
	return nil
}
