package sections

import (
	"slices"
	"strings"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/internal/verdict"
	"github.com/tdsde/tdsde/runner/report/internal/document"
	"github.com/tdsde/tdsde/runner/report/internal/figures"
	"github.com/tdsde/tdsde/runner/report/internal/view"
	"github.com/tdsde/tdsde/runner/report/internal/words"
	"github.com/tdsde/tdsde/runner/tables"
)

func orderSection(v *view.Variant) document.Section {
	s := document.Section{
		Name:  "orders",
		Title: "Weak order of the SDE (" + stepsizeRange(v) + ")",
		Intro: "The paper's Theorem 3.3 claims order 1. That is an upper bound on the error, so a higher order " +
			"agrees with it. Order 2 on a variance and order ½ on a law are this program's own tests. " +
			"Each order is fitted twice: to the simulated errors, and to the exact ones.",
		Table:   orderTable(),
		Figures: later(figures.Orders, v),
		Details: []document.Table{weakErrorTable(v)},
	}
	var remedies words.Notes
	for _, f := range v.Findings[view.SDE] {
		s.Table.Add(orderRow(v, f, "")...)
		if f.Verdict == vanishing {
			continue
		}
		open := append(sources(f, unresolved), sources(f, inconsistent)...)
		for _, r := range open {
			if open[0].Note == lists.Last(open).Note {
				remedies.Add(r.Note, f.Test)
			} else {
				remedies.Add(r.Note, f.Test+" ("+r.Source+")")
			}
		}
	}
	s.Notes = explainOrders(s.Table)
	if slices.ContainsFunc(v.Findings[view.SDE], onlyOneSourceDecides) {
		s.Notes = append(s.Notes, "One verdict is enough to decide a test, whether it is simulated or exact.")
	}
	s.Notes = append(s.Notes, remedies.Write(words.Line)...)
	return s
}

func onlyOneSourceDecides(f verdict.Finding) bool {
	return f.Verdict != unresolved && len(sources(f, unresolved)) > 0
}

var verdictMeanings = []mark{
	{string(consistent), "the order is shown to reach what the test needs."},
	{string(inconsistent), "the order is shown to stay under what the test needs."},
	{string(unresolved), "the evidence does not show whether the order reaches what the test needs."},
	{string(vanishing), "the error is exactly 0, so there is no order to fit."},
}

// explainOrders says what a table of orders measures, and what its verdicts mean.
func explainOrders(t document.Table) []string {
	if len(t.Rows) == 0 {
		return nil
	}
	return append([]string{
		"A test's weak error is the largest gap, over time, between its values under td and under sde.",
		"The order is p if that error shrinks like α^p.",
		"needs: the expected order less " + words.Short(estimators.Slack) +
			", a margin for terms of higher order in α.",
	}, explainMarks(t, verdictMeanings)...)
}

// stepsizeRange writes "8 stepsizes, 2^-3 to 2^-10".
func stepsizeRange(v *view.Variant) string {
	switch len(v.Alphas) {
	case 0:
		return "no stepsizes"
	case 1:
		return "α = " + v.Stepsize(v.Alphas[0])
	}
	return words.Count(len(v.Alphas), "stepsize") + ", " + largestToSmallest(v, v.Alphas)
}

// largestToSmallest writes "2^-3 to 2^-10".
func largestToSmallest(v *view.Variant, alphas []float64) string {
	return v.Stepsize(slices.Max(alphas)) + " to " + v.Stepsize(slices.Min(alphas))
}

func orderTable() document.Table {
	return document.NewTable(
		"model", "test", "needs", "simulated (95%)", "fit on α", "verdict", "exact", "fit on α", "verdict")
}

// orderRow gives each source's own stepsizes, since the two are often fitted on different ones.
func orderRow(v *view.Variant, f verdict.Finding, modelCell string) []string {
	cells := []string{modelCell, f.Test, needed(f)}
	for _, r := range []tables.Rate{f.Simulated, f.Exact} {
		order := orderText(r)
		if r.Verdict != "" && order == "" { // a dash keeps the column, and so the name of the source
			order = "-"
		}
		cells = append(cells, order, strings.Replace(fitted(v, r), " to ", "…", 1), r.Verdict)
	}
	return cells
}

// orderText writes an order, with the interval that decides a simulated one's verdict.
func orderText(r tables.Rate) string {
	interval := words.Between(r.Low, r.High, words.Order)
	if r.Source == tables.Exact || r.Order == nil || interval == "" {
		return words.Order(r.Order)
	}
	return words.Order(r.Order) + " (" + interval + ")"
}

// fitted writes the range of the stepsizes on which some orders were fitted, or "" if there are none.
func fitted(v *view.Variant, rates ...tables.Rate) string {
	var ends []float64
	for _, r := range rates {
		if r.AlphaMin != nil && r.AlphaMax != nil {
			ends = append(ends, *r.AlphaMin, *r.AlphaMax)
		}
	}
	if len(ends) == 0 {
		return ""
	}
	return largestToSmallest(v, ends)
}

func weakErrorTable(v *view.Variant) document.Table {
	t := document.NewTable("test", "α", "simulated", "95% interval", "exact", "predicted", "note")
	t.Title = "Weak errors at each stepsize"
	number := words.Number
	for _, test := range v.Tests {
		for _, r := range slices.Backward(v.WeakErrorsOf(view.SDE, test)) {
			interval := words.Between(r.Low, r.High, number)
			t.Add(test, v.Stepsize(r.Alpha), number(r.Error), interval, number(r.Exact), number(r.Predicted), r.Note)
		}
	}
	return t
}
