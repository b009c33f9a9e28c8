package tabulate

import (
	"fmt"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/observe"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/reason"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/settle"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/theory"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/weakerror"
	"github.com/tdsde/tdsde/runner/internal/verdict"
	"github.com/tdsde/tdsde/runner/tables"
)

func (t *tabulation) addGaps(td, other observe.Observation, calculated *theory.Cell, test int) {
	exactTD, noExactTD := calculated.Means(model.TD, test)
	exactOther, noExactOther := calculated.Means(other.Process, test)
	predicted, noPredicted := calculated.PredictedGaps(other.Process, test)
	bias, noBias := calculated.SchemeBias(other.Process, test) // what it adds to the model, it takes from the gap
	add := func(step int, gap estimators.Estimate, doubt, otherDoubt reason.Reason) {
		row := tables.Gap{
			Variant: t.Name, Alpha: td.Alpha, Model: other.Process.String(), Test: t.Tests[test].Name,
			Step: int64(td.Steps[step]), Time: td.Time(step), Exact: known(exactTD[step] - exactOther[step]),
			Predicted: known(predicted[step]), SchemeBias: known(-bias[step]),
		}
		row.Gap, row.Stderr = columns(gap, 0)
		row.Note = t.note(doubt.Words, otherDoubt.Words, noExactTD.IfNull(row.Exact), noExactOther.IfNull(row.Exact),
			noPredicted.IfNull(row.Predicted), noBias.IfNull(row.SchemeBias))
		t.set.Gaps = append(t.set.Gaps, row)
	}
	if t.Tests[test].Kind == observable.Law {
		for _, step := range td.LawSteps() {
			distance, why := observe.Distance(td.Sample, other.Sample, step, test)
			add(step, distance.Estimate, why, reason.None)
		}
	}
	for step, ofTD := range td.Curves[test] {
		ofOther := other.Curves[test][step]
		add(step, estimators.Difference(ofTD.Shown().Estimate, ofOther.Shown().Estimate), ofTD.Doubt, ofOther.Doubt)
	}
}

func (t *tabulation) addWeakErrors(series weakerror.Series) {
	for _, c := range series.All {
		row := tables.WeakError{
			Variant: t.Name, Alpha: c.Alpha, Model: series.Model.String(), Test: t.Tests[series.Test].Name,
			Exact: known(c.Exact.Max), Predicted: known(c.Predicted),
		}
		if c.Paths > 0 {
			row.Resolved = new(c.Peak != nil && c.Peak.Resolved() && !c.Unstable)
		}
		if peak := c.Peak; peak != nil {
			row.Error, row.Stderr = known(peak.Value), known(peak.Stderr)
			row.Low, row.High = known(peak.Low), known(peak.High)
			row.Time = new(c.Time)
		}
		var unstable, vanishing string
		if c.Unstable {
			unstable = "above a stability limit, so left out of the fits"
		}
		if c.Exact.Vanishing {
			vanishing = fmt.Sprintf("the exact error of %s is 0, to within a rounding error of %.1g",
				row.Test, c.Exact.Bound)
		}
		row.Note = t.note(c.NoPeak.Words, unstable, c.Note, vanishing,
			c.NoExact.IfNull(row.Exact), c.NoPredicted.IfNull(row.Predicted))
		t.set.WeakErrors = append(t.set.WeakErrors, row)
	}
}

// addRates comes after the weak errors. It is given the paths behind them.
func (t *tabulation) addRates(all []weakerror.Series, done plan.Stage) {
	adviser := t.settler.Adviser(all, done)
	for _, series := range all {
		t.addRate(series, tables.Simulated, series.Simulated(), adviser)
		t.addRate(series, tables.Exact, series.Exact(), adviser)
	}
	verdict.FillJoined(t.set.Rates)
}

func (t *tabulation) addRate(series weakerror.Series, source string, result verdict.Result, adviser *settle.Adviser) {
	row := tables.Rate{
		Variant: t.Name, Model: series.Model.String(), Test: t.Tests[series.Test].Name, Source: source,
		Expected: series.Order, Verdict: string(result.Verdict),
	}
	if fit := result.Fit; fit != nil {
		row.Order = known(fit.Order)
		row.Low, row.High = known(fit.Low), known(fit.High)
		row.Constant = known(fit.Constant(series.Order))
		row.AlphaMin, row.AlphaMax = new(fit.Points[0].Alpha), new(fit.Points[len(fit.Points)-1].Alpha)
	}
	switch {
	case result.Verdict == estimators.Vanishing:
		row.Note = "the exact error is 0, so it has no order"
	case result.Exempt:
		row.Reason, row.Note = tables.ReasonNotComputed, series.Exemption
	case result.Open():
		t.setAdvice(&row, adviser.Advise(series, source, result))
		if source == tables.Simulated {
			row.Note = t.note(row.Note, WhatIsKnown(t.set.WeakErrors, series.Model, row.Test, series.Order))
		}
	case verdict.CountsSteps(t.System.Schedule):
		row.Note = "the schedule counts steps, so the run's time shrinks with α, and so does any error; " +
			"give its time instead to tell models apart"
	}
	t.set.Rates = append(t.set.Rates, row)
}

// setAdvice rounds the advised budget up, to at least twice the present one.
func (t *tabulation) setAdvice(row *tables.Rate, advice settle.Advice) {
	row.Reason, row.Note = advice.Code, advice.Words
	row.PathsNeeded, row.AlphaNeeded = advice.Paths, advice.Alpha
	if advice.Budget == 0 || t.Unfinished {
		return
	}
	if budget, _ := plan.RoundBudget(max(advice.Budget, 2*cost.Of(t.Budget))); budget > 0 {
		row.BudgetNeeded = new(budget.Seconds())
		row.Note += "; for that, set budget: " + experiment.BudgetText(budget)
	}
}
