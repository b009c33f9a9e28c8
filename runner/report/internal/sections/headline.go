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

// orderAnswer says first what became of the paper's claim, and then what that rests on.
func orderAnswer(variants ...*view.Variant) document.Document {
	all := lists.FlatMap(variants, func(v *view.Variant) []verdict.Finding { return v.Findings[view.SDE] })
	d := document.Document{Tone: document.Neutral}
	switch {
	case !slices.ContainsFunc(variants, (*view.Variant).HasModels):
		d.Headline = "The algorithm ran alone, with no model to compare it with, so no weak order was measured."
		return d
	case len(all) == 0:
		d.Headline = "The paper's SDE was not among the models, so its weak order was not measured."
		return d
	}
	t := tally(variants)
	claimed := lists.Filter(all, func(f verdict.Finding) bool { return f.Expected == verdict.PaperOrder })
	further := lists.Filter(all, func(f verdict.Finding) bool { return f.Expected != verdict.PaperOrder })
	d.Headline, d.Tone = t.headline(claimed, further)
	d.Remarks = slices.Concat(
		t.sentences("The SDE's weak order", claimed), t.sentences("Beyond the paper's claim, the order", further))
	if len(variants) == 1 {
		d.Remarks = append(d.Remarks, rivalsInBrief(variants[0])...)
	}
	if slices.ContainsFunc(variants, outsidePaper) {
		d.Remarks = append(d.Remarks,
			"The paper claims order 1 only for the last iterate of on-policy TD(0) at a constant stepsize.")
	}
	if slices.ContainsFunc(variants, timeShrinks) {
		d.Remarks = append(d.Remarks, "With a schedule given in steps, the stepsizes sum to less as α falls. "+
			"Any model's error can then fall fast. Give the schedule its time instead.")
	}
	return d
}

// headline is about the findings at the paper's order. It adds whatever else qualifies a good verdict.
func (t tally) headline(claimed, further findings) (string, document.Tone) {
	claim := "the paper's claim that the SDE's weak error is O(α)"
	if slices.ContainsFunc(t, outsidePaper) {
		claim = "a weak error of O(α) for the SDE"
	}
	text, all := "No test here is of "+claim+".", slices.Concat(claimed, further)
	switch verdict.Leading(claimed) {
	case inconsistent:
		return "The results are inconsistent with " + claim + ".", document.Disagrees
	case unresolved:
		return "This run neither confirms nor refutes " + claim + ".", document.Undecided
	case consistent, vanishing:
		text = "The results are consistent with " + claim + "."
	}
	switch {
	case slices.ContainsFunc(t, timeShrinks):
		return text + " Under this schedule the orders say little.", document.Undecided
	case all.with(inconsistent) != nil:
		return text + " The SDE fails a test that goes beyond it.", document.Undecided
	case all.with(unresolved) != nil:
		return text + " Some tests are unresolved.", document.Undecided
	}
	return text, document.Agrees
}

// outsidePaper reports whether the algorithm is not the one that the paper's theorems are about.
func outsidePaper(v *view.Variant) bool {
	return v.AlgorithmName() != "TD(0)" || v.OffPolicy || v.Averaged() || v.SchedulePower != nil
}

// timeShrinks reports whether an order was fitted to runs whose time, the sum of their stepsizes, falls with α.
func timeShrinks(v *view.Variant) bool { return v.ScheduleSteps != nil && !v.FixedLength() }

// sentences says what became of the findings: one for each verdict and expected order. The subject is their order.
func (t tally) sentences(subject string, all findings) []string {
	var predicates []string
	for _, alike := range byExpectedOrder(all.with(inconsistent)) {
		predicates = append(predicates, "is "+t.bound("under", alike)+t.dispute(alike))
	}
	for _, alike := range byExpectedOrder(all.with(consistent)) {
		predicates = append(predicates, "is "+t.bound("at least", alike))
	}
	if found := all.with(vanishing); found != nil {
		predicates = append(predicates, "needs no fit on "+t.places(found)+", where the error is exactly zero")
	}
	if found := all.with(unresolved); found != nil {
		predicates = append(predicates, "is unresolved on "+t.places(found))
	}
	return lists.Map(predicates, func(predicate string) string { return subject + " " + predicate + "." })
}

func byExpectedOrder(all findings) [][]verdict.Finding {
	return lists.GroupBy(all, func(f verdict.Finding) float64 { return f.Expected })
}

// bound writes "at least 1.75 on var(theta1) (expected 2, measured 1.95 by simulation)".
// A verdict shows only on which side of that bound the order lies.
func (t tally) bound(side string, alike findings) string {
	return fmt.Sprintf("%s %s on %s (expected %s, measured %s by %s)", side, needed(alike[0]), t.places(alike),
		words.ExpectedOrder(alike[0].Expected), measuredRange(alike), basis(alike))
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
