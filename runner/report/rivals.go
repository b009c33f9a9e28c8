package report

import (
	"fmt"
	"slices"

	"github.com/tdsde/tdsde/runner/tables"
)

var meanings = map[string]string{
	ode:       "no noise",
	iid:       "noise as if samples were independent",
	ou:        "noise frozen at θ*",
	corrected: "a second-order drift, beyond the paper",
}

func (v *variant) rivalSection() section {
	s := section{
		title: "Other models",
		intro: "Even a model without noise has weak order 1 on most tests, so order 1 alone says little about " +
			"the paper's noise covariance Γ. The rivals are controls: on a variance, var(…), only the right " +
			"noise gives order 2.",
		table: grid{header: []string{"model", "finding"}},
	}
	orders := grid{header: append([]string{"model", "test"}, orderHeader...)}
	for _, model := range v.models() {
		if model == sde {
			continue
		}
		all := v.judge(model)
		if model == corrected {
			s.table.add(model, correctedFinding(all))
		} else {
			s.table.add(model, v.rivalFinding(model, all))
		}
		s.facts = append(s.facts, fact{model, meanings[model]})
		for _, j := range all {
			orders.add(append([]string{model, j.test}, j.cells()...)...)
		}
	}
	s.details = []detail{{"Weak orders of these models", orders}}
	return s
}

// refutations returns the tests that a rival fails and the SDE does not, the
// best attested first.
func (v *variant) refutations(rival []judgement) []judgement {
	failed := withVerdict(v.judge(sde), inconsistent)
	found := slices.DeleteFunc(withVerdict(rival, inconsistent), func(j judgement) bool {
		return slices.ContainsFunc(failed, func(f judgement) bool { return f.test == j.test })
	})
	slices.SortStableFunc(found, func(a, b judgement) int { return len(b.sources(inconsistent)) - len(a.sources(inconsistent)) })
	return found
}

func (v *variant) rivalFinding(model string, all []judgement) string {
	if found := v.refutations(all); len(found) > 0 {
		j := found[0]
		text := fmt.Sprintf("ruled out by %s: order %s, where %s is needed", j.test, j.evidence(), short(j.expected))
		if len(found) > 1 {
			text += "; also by " + testNames(found[1:])
		}
		return text
	}
	if found := withVerdict(all, inconsistent); len(found) > 0 {
		return "falls short on " + testNames(found) + ", but so does the SDE"
	}
	if reason := twinReason(model, v.problem); reason != "" {
		return "cannot be told from the SDE: " + reason
	}
	sharp := where(all, func(j *judgement) bool { return j.expected > 1 })
	open := withVerdict(sharp, unresolved)
	switch {
	case v.problem.Radius != nil:
		return "not ruled out: with a radius only order 1 is claimed, which a rival can have too"
	case len(sharp) == 0:
		return "not ruled out: that takes a variance among the tests, such as var(theta1)"
	case len(open) > 0 && open[0].remedy() != "":
		return "not ruled out: " + open[0].test + " is unresolved; " + open[0].remedy()
	case len(open) > 0:
		return "not ruled out: unresolved on " + testNames(open)
	}
	return "not ruled out: it does as well as the SDE must on " + testNames(sharp)
}

// twinReason says why no test can separate a rival from the SDE on this problem, if so.
func twinReason(model string, p tables.Problem) string {
	quietAtFixedPoint := p.FloorPerAlpha != nil && *p.FloorPerAlpha == 0
	switch {
	case p.NoiseRank != nil && *p.NoiseRank == 0 && model != iid:
		return "TD has no long-run noise on this problem"
	case p.StartsAtFixedPoint && quietAtFixedPoint && model != iid:
		return "the run starts at θ*, where there is no noise"
	case model == ou && p.AdditiveNoise:
		return "the noise does not depend on θ, so the two are one process"
	case model == ou && p.StartsAtFixedPoint:
		return "it freezes the noise at θ*, where this run starts"
	case model == iid && p.Uncorrelated:
		return "the noise is uncorrelated in time, so the two are one process"
	case model == iid && p.ExactFeatures && p.StartsAtFixedPoint:
		return "the run starts at θ*, where exact features equate them"
	}
	return ""
}

func correctedFinding(all []judgement) string {
	verdict := overall(all)
	found := withVerdict(all, verdict)
	switch verdict {
	case consistent:
		// The example is a test that simulation decides too, if there is one.
		j := found[max(slices.IndexFunc(found, func(j judgement) bool { return j.simulated.Verdict == consistent }), 0)]
		target := "order " + short(j.expected)
		if slices.ContainsFunc(found, func(other judgement) bool { return other.expected != j.expected }) {
			target = "its expected order"
		}
		return fmt.Sprintf("reaches %s on %s (%s: %s)", target, outOf(len(found), len(all), "test"), j.test, j.evidence())
	case inconsistent:
		return fmt.Sprintf("falls short of order %s on %s (%s)", short(found[0].expected), testNames(found), found[0].evidence())
	case vanishing:
		return "its error is exactly zero on every test"
	}
	if len(found) > 0 && found[0].remedy() != "" {
		return "unresolved; " + found[0].remedy()
	}
	return unresolved
}
