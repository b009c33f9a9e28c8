package tabulate

import (
	"fmt"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/tables"
)

func (t *tabulation) addGaps(td, other observation, test int) {
	c := td.cell
	exactTD, whyTD := c.exactCurve(model.TD, test)
	exactOther, whyOther := c.exactCurve(other.process, test)
	predicted, whyPredicted := c.predictedGaps(other.process, test)
	bias, whyBias := c.schemeBias(other.process, test)
	add := func(step int, gap estimators.Estimate, note, second string) {
		row := tables.Gap{
			Variant: t.Name, Alpha: c.alpha, Model: other.process.String(), Test: t.Tests[test].Name,
			Step: int64(c.steps[step]), Time: c.time(step),
			Exact: known(exactTD[step] - exactOther[step]), Predicted: known(predicted[step]), SchemeBias: known(-bias[step]),
		}
		row.Gap, row.Stderr = columns(gap, 0)
		row.Note = t.notes.join(note, second, whyTD.unless(row.Exact), whyOther.unless(row.Exact), whyPredicted.unless(row.Predicted),
			whyBias.unless(row.SchemeBias))
		t.set.Gaps = append(t.set.Gaps, row)
	}
	if t.Tests[test].Kind == observable.Law {
		for _, step := range c.lawSteps() {
			d, why := distance(td, other, step, test)
			add(step, d.Estimate, why.words, "")
		}
		return
	}
	for step := range c.steps {
		ours, theirs := td.curves[test][step], other.curves[test][step]
		add(step, estimators.Difference(ours.shown().Estimate, theirs.shown().Estimate), ours.doubt.words, theirs.doubt.words)
	}
}

func (t *tabulation) addWeakErrors(key seriesKey, all []comparison) {
	for _, p := range all {
		row := tables.WeakError{
			Variant: t.Name, Alpha: p.alpha, Model: key.model.String(), Test: t.Tests[key.test].Name,
			Exact: known(p.exact.Max), Predicted: known(p.predicted),
		}
		if p.paths > 0 {
			row.Resolved = new(p.peak != nil && p.peak.Resolved() && !p.unstable)
		}
		if p.peak != nil {
			row.Error, row.Stderr, row.Low, row.High = known(p.peak.Value), known(p.peak.Stderr), known(p.peak.Low), known(p.peak.High)
			row.Time = new(p.cell.time(p.peak.Index))
		}
		var unstable, vanishing string
		if p.unstable {
			unstable = "above a stability limit, so left out of the fits"
		}
		if p.exact.Vanishing {
			vanishing = fmt.Sprintf("the exact error of %s is 0, to within a rounding error of %.1g", row.Test, p.exact.Bound)
		}
		row.Note = joinNotes(p.noPeak.words, unstable, p.note, vanishing, p.noExact.unless(row.Exact), p.noneSaid.unless(row.Predicted))
		t.set.WeakErrors = append(t.set.WeakErrors, row)
	}
}

func (t *tabulation) addRates(s series) {
	simulated := t.rate(s, tables.Simulated, s.judgeSimulated(), func(j judgement) (advice, float64) {
		a := s.adviseSimulated(j)
		return a, t.budgetForSimulated(s, a.reason)
	})
	exact := t.rate(s, tables.Exact, s.judgeExact(), func(j judgement) (advice, float64) {
		a := s.adviseExact(j)
		return a, s.budgetForExact(a.alpha)
	})
	t.set.Rates = append(t.set.Rates, simulated, exact)
}

// rate returns the row of a verdict. advise says what would settle an open one, and gives the budget for that as a cost.
func (t *tabulation) rate(s series, source string, j judgement, advise func(judgement) (advice, float64)) tables.Rate {
	row := tables.Rate{
		Variant: s.Name, Model: s.key.model.String(), Test: s.Tests[s.key.test].Name, Source: source,
		Expected: s.expected, Verdict: string(j.verdict),
	}
	if fit := j.fit; fit != nil {
		row.Order, row.Low, row.High, row.Constant = known(fit.Order), known(fit.Low), known(fit.High), known(fit.Constant(s.expected))
		row.AlphaMin, row.AlphaMax = new(fit.Points[0].Alpha), new(fit.Points[len(fit.Points)-1].Alpha)
	}
	switch {
	case j.verdict == estimators.Vanishing:
		row.Note = "the exact error is 0, so it has no order"
	case !j.moot.none():
		row.Reason, row.Note = j.moot.code, j.moot.words
	case j.verdict == estimators.Unresolved:
		a, needed := advise(j)
		row.Reason, row.Note, row.PathsNeeded, row.AlphaNeeded = a.code, a.words, a.paths, a.alpha
		if budget := t.roundBudget(needed); budget > 0 {
			row.BudgetNeeded, row.Note = new(budget.Seconds()), row.Note+"; for that, set budget: "+experiment.BudgetText(budget)
		}
		if source == tables.Simulated {
			row.Note = joinNotes(row.Note, WhatIsKnown(t.set.WeakErrors, s.key.model, row.Test, s.expected))
		}
	case s.scheduleCountsSteps():
		row.Note = "the schedule counts steps, so the run's time shrinks with α, and so does any error; " +
			"give its time instead to tell models apart"
	}
	return row
}
