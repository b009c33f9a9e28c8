package sections

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/internal/verdict"
	"github.com/tdsde/tdsde/runner/report/internal/document"
	"github.com/tdsde/tdsde/runner/report/internal/view"
	"github.com/tdsde/tdsde/runner/report/internal/words"
	"github.com/tdsde/tdsde/runner/tables"
)

// A tally words the findings of one variant or of a whole sweep, which are counted in the same way.
type tally []*view.Variant

// orderHeadline says first what became of the paper's claim, and then of the tests that go beyond it.
func orderHeadline(variants ...*view.Variant) (string, document.Tone) {
	all := lists.FlatMap(variants, func(v *view.Variant) []verdict.Finding { return v.Findings[view.SDE] })
	switch {
	case !slices.ContainsFunc(variants, (*view.Variant).HasModels):
		return "The recursion ran alone, with no model to compare it with, so no weak order was measured.",
			document.Neutral
	case len(all) == 0:
		return "The paper's SDE was not among the models, so its weak order was not measured.", document.Neutral
	}
	claimed := lists.Filter(all, func(f verdict.Finding) bool { return f.Expected == verdict.PaperOrder })
	further := lists.Filter(all, func(f verdict.Finding) bool { return f.Expected != verdict.PaperOrder })
	text := tally(variants).sentences(claimed, further)
	if slices.ContainsFunc(variants, outsidePaper) {
		text += " The paper claims order 1 only for the last iterate of on-policy TD(0) at a constant stepsize."
	}
	saysLittle := slices.ContainsFunc(variants, timeShrinks)
	if saysLittle {
		text += " With a schedule given in steps the orders say little: the stepsizes sum to less as α falls, " +
			"so that any model's error falls fast. Give the schedule its time instead."
	}
	switch {
	case verdict.Leading(claimed) == inconsistent:
		return text, document.Disagrees
	case saysLittle || slices.ContainsFunc(all, func(f verdict.Finding) bool { return !verdict.Agrees(f.Verdict) }):
		return text, document.Undecided
	}
	return text, document.Agrees
}

// outsidePaper reports whether the recursion is not the one that the paper's theorems are about.
func outsidePaper(v *view.Variant) bool {
	return v.AlgorithmName() != "TD(0)" || v.OffPolicy || v.Averaged() || v.SchedulePower != nil
}

// timeShrinks reports whether an order was fitted to runs whose time, the sum of their stepsizes, falls with α.
func timeShrinks(v *view.Variant) bool { return v.ScheduleSteps != nil && !v.FixedLength() }

// sentences words the findings at the paper's order, and then the further ones.
func (t tally) sentences(claimed, further findings) string {
	if len(claimed) == 0 {
		return "No test is of the paper's order 1. The SDE's weak order " + t.clauses(further) + "."
	}
	text := "The SDE's weak order " + t.clauses(claimed) + "."
	switch verdict.Leading(claimed) {
	case inconsistent:
		text = "The SDE falls short of order 1: its weak order " + t.clauses(claimed) + "."
	case unresolved:
		text += " This run neither confirms nor refutes order 1."
	}
	if len(further) > 0 {
		text += " In tests that go beyond the paper's claim, it " + t.clauses(further) + "."
	}
	return text
}

// clauses says what became of each finding, in words whose subject is the order.
func (t tally) clauses(all findings) string {
	var clauses []string
	if found := all.with(inconsistent); found != nil {
		clauses = append(clauses, "is "+t.bounds("under", found)+t.dispute(found))
	}
	if found := all.with(consistent); found != nil {
		clauses = append(clauses, "is "+t.bounds("at least", found))
	}
	if found := all.with(vanishing); found != nil {
		clauses = append(clauses, "needs no fit on "+t.places(found)+", where the error is exactly zero")
	}
	if found := all.with(unresolved); found != nil {
		clauses = append(clauses, "is unresolved on "+t.places(found))
	}
	return strings.Join(clauses, "; it ")
}

// bounds writes "at least 1.75 on var(theta1) (expected 2, measured 1.95 by simulation)", for each expected order.
// A verdict shows only on which side of that bound the order lies.
func (t tally) bounds(side string, found findings) string {
	byOrder := lists.GroupBy(found, func(f verdict.Finding) float64 { return f.Expected })
	return words.ListOf(byOrder, func(alike []verdict.Finding) string {
		return fmt.Sprintf("%s %s on %s (expected %s, measured %s by %s)", side, needed(alike[0]), t.places(alike),
			words.ExpectedOrder(alike[0].Expected), measuredRange(alike), basis(alike))
	})
}

// measuredRange writes "0.99 to 1.69" for the orders that decided the findings, or one value if they read the same.
func measuredRange(found findings) string {
	rates := lists.Filter(lists.FlatMap(found, deciding), hasOrder)
	if len(rates) == 0 {
		return "nothing"
	}
	rates = lists.SortedBy(rates, func(r tables.Rate) float64 { return *r.Order })
	ends := []string{words.Order(rates[0].Order), words.Order(lists.Last(rates).Order)}
	return strings.Join(slices.Compact(ends), " to ")
}

// basis says what the verdicts rest on.
func basis(found findings) string {
	simulated, exact := len(found.decidingFrom(tables.Simulated)), len(found.decidingFrom(tables.Exact))
	switch {
	case simulated == 0:
		return "exact calculation"
	case exact == 0:
		return "simulation"
	case simulated == len(found) && exact == len(found):
		return "both simulation and exact calculation"
	}
	return "simulation or exact calculation"
}

// dispute names those of the failed tests that the other source passes.
func (t tally) dispute(failed findings) string {
	disputed := lists.Filter(failed, func(f verdict.Finding) bool { return len(sources(f, consistent)) > 0 })
	if len(disputed) == 0 {
		return ""
	}
	return ", though simulation and exact values give opposite verdicts on " + t.places(disputed)
}

// places names the tests and, in a sweep, the variants.
func (t tally) places(found findings) string {
	if len(t) == 1 {
		return found.tests()
	}
	var shares words.Notes
	for _, onTest := range lists.GroupBy(found, testOf) {
		shares.Add(t.share(onTest), onTest[0].Test)
	}
	phrases := shares.Write(func(share string, tests []string) string { return words.List(tests) + " " + share })
	return words.List(phrases)
}

// share counts the variants of some findings on one test, among those in which the SDE was put to it.
func (t tally) share(found findings) string {
	if len(found) == 1 {
		return "for " + found[0].Variant
	}
	tested := lists.Filter(t, func(v *view.Variant) bool { return v.Finding(view.SDE, found[0].Test).Test != "" })
	if len(tested) < len(t) {
		return "in " + words.OutOf(len(found), len(tested), "tested variant")
	}
	return "in " + words.OutOf(len(found), len(t), "variant")
}
