package main

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/runner"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/tables"
)

// A trial is one experiment of a study.
type trial struct {
	name, family string
	text         []byte         // the experiment file
	problem      *model.Problem // nil if the file has it
	settings     []string       // as for --set
	progress     io.Writer      // may be nil
}

// A result is what a run of a trial gave. Every verdict that a study counts is a row of its rates.
type result struct {
	trial
	*tables.Set
	variant *experiment.Variant // with its defaults filled in
}

// with returns the trial with more settings.
func (t trial) with(settings ...string) trial {
	t.settings = slices.Concat(t.settings, settings)
	return t
}

// run runs the trial on one worker, with some settings before its own.
func (t trial) run(ctx context.Context, settings ...string) (r result, err error) {
	var e *experiment.Experiment
	settings = append(settings, t.settings...)
	if t.problem == nil {
		e, err = experiment.Parse(t.text, settings...)
	} else {
		e, err = experiment.FromProblem(t.problem, t.text, settings...)
	}
	if err == nil {
		r = result{trial: t, variant: e.Variants[0]}
		r.Set, err = runner.Run(ctx, e, runner.Options{Workers: 1, Progress: t.progress})
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", t.name, err)
	}
	return r, err
}

// rulesOut reports whether a verdict refutes a model.
func (r result) rulesOut(process model.Process) bool {
	return slices.ContainsFunc(r.Rates, func(rate tables.Rate) bool {
		return rate.Model == process.String() && rate.Verdict == string(estimators.Inconsistent)
	})
}

// countSettled counts how many of the verdicts on the SDE from one source are settled.
func (t *tally) countSettled(statement string, r result, source string) {
	for _, rate := range r.Rates {
		if rate.Model == model.SDE.String() && rate.Source == source {
			t.count(statement, rate.Verdict != string(estimators.Unresolved), r.name, rate.Test, rate.Note)
		}
	}
}

// findRefutations makes a fault of each verdict against a model that is not a rival, since those models are true.
func (t *tally) findRefutations(r result) {
	for _, rate := range r.Rates {
		process, _ := diffusion.Named(rate.Model)
		if !process.Model().Rival && rate.Verdict == string(estimators.Inconsistent) {
			t.fault("%s refutes %s on %s, %s: order %.2f down to α = %g",
				r.name, rate.Model, rate.Test, rate.Source, *rate.Order, *rate.AlphaMin)
		}
	}
}

const checkAgrees = "the self-check agrees"

// countSelfCheck counts whether the simulated values agree with the exact ones, if any were compared.
func (t *tally) countSelfCheck(statement string, r result) {
	if p := r.Problems[0]; p.CheckCount > 0 {
		t.count(statement, p.CheckWorst != nil && *p.CheckWorst <= *p.CheckLimit, r.name, p.CheckWhere)
	}
}
