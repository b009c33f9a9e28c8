package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/runner/tables"
)

// tally is the verdicts on the SDE over one variant or a whole sweep, which are counted in the same way.
type tally struct {
	variants []*variant
	// claimed holds the tests at the paper's order, and further the others.
	claimed, further []judgement
}

// orderHeadline says first what became of the paper's claim, and then of the tests that go beyond it.
func orderHeadline(variants ...*variant) (string, tone) {
	t := tally{variants: variants}
	for _, v := range variants {
		for _, j := range v.judgements[sde] {
			if j.expected == paperOrder {
				t.claimed = append(t.claimed, j)
			} else {
				t.further = append(t.further, j)
			}
		}
	}
	switch {
	case len(t.claimed)+len(t.further) > 0:
		return t.findings() + t.scope() + t.reservation(), t.tone()
	case slices.ContainsFunc(variants, func(v *variant) bool { return len(v.models()) > 0 }):
		return "The paper's SDE was not among the models, so its weak order was not measured.", neutral
	}
	return "The recursion ran alone, with no model to compare it with, so no weak order was measured.", neutral
}

func (t tally) tone() tone {
	all := slices.Concat(t.claimed, t.further)
	switch {
	case overall(t.claimed) == inconsistent:
		return disagrees
	case overall(all) == inconsistent || len(withVerdict(all, unresolved)) > 0 || slices.ContainsFunc(t.variants, (*variant).timeShrinks):
		return undecided
	}
	return agrees
}

// scope is empty if every variant's recursion is the paper's.
func (t tally) scope() string {
	if slices.ContainsFunc(t.variants, func(v *variant) bool { return !inPaper(v.problem) }) {
		return " The paper claims order 1 only for the last iterate of on-policy TD(0) at a constant stepsize."
	}
	return ""
}

// reservation says where the orders are no evidence for the SDE.
func (t tally) reservation() string {
	if slices.ContainsFunc(t.variants, (*variant).timeShrinks) {
		return " With a schedule given in steps the orders say little: the stepsizes sum to less as α falls, " +
			"so that any model's error falls fast. Give the schedule its time instead."
	}
	return ""
}

func (t tally) findings() string {
	if len(t.claimed) == 0 {
		return "No test is of the paper's order 1. The SDE's weak order " + t.clauses(t.further) + "."
	}
	text := "The SDE's weak order " + t.clauses(t.claimed) + "."
	switch overall(t.claimed) {
	case inconsistent:
		text = "The SDE falls short of order 1: its weak order " + t.clauses(t.claimed) + "."
	case unresolved:
		text += " This run neither confirms nor refutes order 1."
	}
	if len(t.further) > 0 {
		text += " In tests that go beyond the paper's claim, it " + t.clauses(t.further) + "."
	}
	return text
}

// clauses says what became of each judgement, in words whose subject is the order.
func (t tally) clauses(all []judgement) string {
	var clauses []string
	for _, verdict := range []string{inconsistent, consistent, vanishing, unresolved} {
		if found := withVerdict(all, verdict); len(found) > 0 {
			clauses = append(clauses, t.clause(found))
		}
	}
	return strings.Join(clauses, "; it ")
}

// clause says what some judgements of one verdict found.
func (t tally) clause(found []judgement) string {
	switch found[0].verdict {
	case consistent:
		return "is " + t.bounds("at least", found)
	case inconsistent:
		return "is " + t.bounds("under", found) + t.dispute(found)
	case vanishing:
		return "needs no fit on " + t.places(found) + ", where the error is exactly zero"
	}
	return "is unresolved on " + t.places(found)
}

// bounds writes "at least 1.75 on var(theta1) (expected 2, measured 1.95 by simulation)", for each expected order.
// A verdict shows only on which side of that bound the order lies.
func (t tally) bounds(side string, found []judgement) string {
	orders := distinct(collect(found, func(j judgement) float64 { return j.expected }))
	return list(collect(orders, func(expected float64) string {
		alike := where(found, func(j *judgement) bool { return j.expected == expected })
		return fmt.Sprintf("%s %s on %s (expected %s, measured %s by %s)",
			side, alike[0].needed(), t.places(alike), wholeOrder(expected), measuredRange(alike), basis(alike))
	}))
}

// measuredRange writes the least and the largest of the orders that decided the judgements.
func measuredRange(found []judgement) string {
	var orders []float64
	for _, j := range found {
		for _, r := range where(j.sources(j.verdict), func(r *tables.Rate) bool { return r.Order != nil }) {
			orders = append(orders, *r.Order)
		}
	}
	return rangeText(orders, func(x float64) string { return order(&x) })
}

// places names the tests and, in a sweep, the variants.
func (t tally) places(found []judgement) string {
	if len(t.variants) == 1 {
		return testNames(found)
	}
	var tests groups
	for _, test := range distinct(collect(found, func(j judgement) string { return j.test })) {
		tests.add(t.share(where(found, func(j *judgement) bool { return j.test == test })), test)
	}
	return list(collect(tests.texts, func(share string) string { return list(tests.items[share]) + " " + share }))
}

// share counts the variants of some judgements on one test, among those in which the SDE was put to it.
func (t tally) share(found []judgement) string {
	if len(found) == 1 {
		return "for " + found[0].variant
	}
	isOfTest := func(j judgement) bool { return j.test == found[0].test }
	tested := len(where(t.variants, func(v **variant) bool {
		return slices.ContainsFunc((*v).judgements[sde], isOfTest)
	}))
	if tested < len(t.variants) {
		return "in " + outOf(len(found), tested, "tested variant")
	}
	return "in " + outOf(len(found), tested, "variant")
}

// dispute names those of the failed tests that the other source passes.
func (t tally) dispute(failed []judgement) string {
	disputed := where(failed, func(j *judgement) bool { return len(j.sources(consistent)) > 0 })
	if len(disputed) == 0 {
		return ""
	}
	return ", though simulation and exact values give opposite verdicts on " + t.places(disputed)
}

// basis says what the verdicts rest on.
func basis(found []judgement) string {
	simulated := len(where(found, func(j *judgement) bool { return j.simulated.Verdict == j.verdict }))
	exact := len(where(found, func(j *judgement) bool { return j.exact.Verdict == j.verdict }))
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
