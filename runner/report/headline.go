package report

import (
	"fmt"
	"slices"
	"strings"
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
		return strings.TrimSpace(t.onClaim()+" "+t.beyondClaim()) + t.scope() + t.reservation(), t.tone()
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
		return " The paper's claim of order 1 is only about the last iterate of on-policy TD(0) at a constant stepsize."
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

func (t tally) onClaim() string {
	target := "the claimed weak order 1"
	if t.scope() != "" {
		target = "weak order 1"
	}
	verdict := overall(t.claimed)
	found := withVerdict(t.claimed, verdict)
	var text string
	switch verdict {
	case "":
		return ""
	case inconsistent:
		text = "The SDE falls short of " + target + " on " + t.places(found) + t.dispute(found)
	case consistent:
		share := outOf(len(found), len(t.claimed), "test") + t.across(t.claimed)
		if len(t.claimed) == 1 {
			share = t.places(found)
		}
		text = "The SDE has " + target + " on " + share + basis(found)
	case unresolved:
		text = "The SDE's weak order is unresolved on " + t.places(found) + ": this run neither confirms nor refutes " + target
	case vanishing:
		return "The SDE's weak error is exactly zero on " + t.places(found) + ", so there is no order to fit."
	}
	for _, other := range []string{vanishing, unresolved} {
		if rest := withVerdict(t.claimed, other); other != verdict && len(rest) > 0 {
			text += "; " + t.clause(rest)
		}
	}
	return text + "."
}

func (t tally) beyondClaim() string {
	var clauses []string
	for _, verdict := range []string{consistent, inconsistent, vanishing, unresolved} {
		if found := withVerdict(t.further, verdict); len(found) > 0 {
			clauses = append(clauses, t.clause(found))
		}
	}
	switch {
	case len(clauses) == 0:
		return ""
	case len(t.claimed) == 0:
		return "Every test of the SDE goes beyond the paper's claim of order 1: " + strings.Join(clauses, "; ") + "."
	}
	return "In tests that go beyond the paper's claim, " + strings.Join(clauses, "; ") + "."
}

// clause says what some judgements of one verdict found.
func (t tally) clause(found []judgement) string {
	switch found[0].verdict {
	case consistent:
		return "it has " + t.orders(found)
	case inconsistent:
		return "it misses " + t.orders(found) + t.dispute(found)
	case vanishing:
		return "its error is zero on " + t.places(found)
	}
	return "it is unresolved on " + t.places(found)
}

// orders writes "order 2 on var(theta1) and order ½ on law(theta1)".
func (t tally) orders(found []judgement) string {
	return list(collect(distinct(collect(found, func(j judgement) float64 { return j.expected })), func(expected float64) string {
		return "order " + wholeOrder(expected) + " on " + t.places(where(found, func(j *judgement) bool { return j.expected == expected }))
	}))
}

// places names the tests and, in a sweep, says how many there are and in which variants.
func (t tally) places(found []judgement) string {
	if len(t.variants) == 1 {
		return testNames(found)
	}
	variants := variantsOf(found)
	if len(variants) == 1 {
		return testNames(found) + " for " + variants[0]
	}
	share := t.share(variants)
	if len(found) == len(variants)*len(distinct(collect(found, func(j judgement) string { return j.test }))) {
		return testNames(found) + " in " + share
	}
	return count(len(found), "test") + " in " + share + " (" + testNames(found) + ")"
}

func (t tally) across(found []judgement) string {
	if len(t.variants) == 1 {
		return ""
	}
	return " across " + t.share(variantsOf(found))
}

// share counts some variants among those that have the SDE.
func (t tally) share(variants []string) string {
	judged := len(where(t.variants, func(v **variant) bool { return (*v).judgements[sde] != nil }))
	if judged < len(t.variants) {
		return outOf(len(variants), judged, "variant") + " with the SDE"
	}
	return outOf(len(variants), judged, "variant")
}

func variantsOf(found []judgement) []string {
	return distinct(collect(found, func(j judgement) string { return j.variant }))
}

// dispute names those of the failed tests that the other source passes.
func (t tally) dispute(failed []judgement) string {
	disputed := where(failed, func(j *judgement) bool { return len(j.sources(consistent)) > 0 })
	if len(disputed) == 0 {
		return ""
	}
	return ", though simulation and exact values give opposite verdicts on " + t.places(disputed)
}

// basis says how far consistent verdicts rest on simulation.
func basis(found []judgement) string {
	simulated := len(where(found, func(j *judgement) bool { return j.simulated.Verdict == consistent }))
	exact := len(where(found, func(j *judgement) bool { return j.exact.Verdict == consistent }))
	switch {
	case simulated == 0:
		return ", by exact calculation"
	case exact == 0:
		return ", by simulation"
	case simulated == len(found) && exact == len(found):
		return ", by simulation and by exact calculation"
	}
	return fmt.Sprintf(" (simulation settles %d of them, and exact calculation %d)", simulated, exact)
}
