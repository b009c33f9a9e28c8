package report

import (
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/runner/tables"
)

func (v *variant) rivalSection() section {
	s := section{
		title: "Other models",
		intro: "Even a model without noise has weak order 1 on most tests, so order 1 alone says little about " +
			"the paper's noise covariance Γ. The rivals are controls: on a variance, var(…), only the right " +
			"noise gives order 2.",
		table: grid{header: []string{"model", "finding"}},
	}
	orders := grid{header: append([]string{"model", "test"}, orderHeader...)}
	for _, name := range v.models() {
		switch {
		case name == sde:
			continue
		case isRival(name):
			s.table.add(name, v.rivalFinding(name))
		default:
			s.table.add(name, v.correctedFinding(v.judgements[name]))
		}
		for _, j := range v.judgements[name] {
			orders.add(append([]string{name, j.test}, v.orderCells(j)...)...)
		}
	}
	s.details = []detail{{"Weak orders of these models", orders}}
	return s
}

// refutations returns the tests that a rival fails and the SDE does not, the best attested first.
func (v *variant) refutations(rival string) []judgement {
	failed := withVerdict(v.judgements[sde], inconsistent)
	found := slices.DeleteFunc(withVerdict(v.judgements[rival], inconsistent), func(j judgement) bool {
		return slices.ContainsFunc(failed, func(f judgement) bool { return f.test == j.test })
	})
	slices.SortStableFunc(found, func(a, b judgement) int { return len(b.sources(inconsistent)) - len(a.sources(inconsistent)) })
	return found
}

func (v *variant) rivalFinding(rival string) string {
	all := v.judgements[rival]
	if found := v.refutations(rival); len(found) > 0 {
		j := found[0]
		text := "ruled out by " + j.test + v.onStepsizes(j) + ": " + j.shortfall()
		if len(found) > 1 {
			text += "; also by " + testNames(found[1:])
		}
		return text
	}
	if found := withVerdict(all, inconsistent); len(found) > 0 {
		return "falls short on " + testNames(found) + ", but so does the SDE"
	}
	if reason := twinReason(processNamed(rival), v.problem); reason != "" {
		return "cannot be told from the SDE: " + reason
	}
	sharp := where(all, func(j *judgement) bool { return j.expected != paperOrder })
	open := withVerdict(sharp, unresolved)
	switch {
	case v.timeShrinks():
		return "not ruled out: that takes a schedule given by its time"
	case len(sharp) == 0 && v.problem.Radius != nil:
		return "not ruled out: with a radius only order 1 is expected, which a rival can have too"
	case len(sharp) == 0:
		return "not ruled out: that takes a variance among the tests, such as var(theta1)"
	case len(open) > 0 && open[0].remedy() != "":
		return "not ruled out: " + open[0].test + " is unresolved; " + open[0].remedy()
	case len(open) > 0:
		return "not ruled out: unresolved on " + testNames(open)
	}
	text := "not ruled out" + v.onStepsizes(sharp...) + ": its order " + tally{variants: []*variant{v}}.clauses(sharp)
	// Simulation may pass a rival on the grid, while the exact values say why that settles nothing.
	doubts := where(sharp, func(j *judgement) bool {
		return j.exact.Verdict == unresolved && j.exact.Reason != tables.ReasonNotComputed && j.exact.Note != ""
	})
	if len(doubts) > 0 {
		text += "; by exact calculation " + doubts[0].test + " is unresolved; " + doubts[0].exact.Note
	}
	return text
}

// onStepsizes writes " at α = 2^-5 to 2^-9" for the fits that decided some judgements, if there are any.
func (v *variant) onStepsizes(all ...judgement) string {
	deciding := collect(all, func(j judgement) []tables.Rate { return j.sources(j.verdict) })
	var ranges groups // simulation and exact calculation often fit different stepsizes
	for _, source := range []string{tables.Simulated, tables.Exact} {
		own := where(slices.Concat(deciding...), func(r *tables.Rate) bool { return r.Source == source })
		ranges.add(v.fitted(own...), source)
	}
	switch len(ranges.texts) {
	case 0:
		return ""
	case 1:
		return " at α = " + ranges.texts[0]
	}
	return " at α = " + list(collect(ranges.texts, func(text string) string { return text + " (" + ranges.items[text][0] + ")" }))
}

// twinReason says why no test can separate a rival from the SDE on this problem, if so.
func twinReason(rival model.Process, p tables.Problem) string {
	oneStepNoise := rival.Model().Noise == diffusion.OneStep
	quietAtFixedPoint := p.FloorPerAlpha != nil && *p.FloorPerAlpha == 0
	switch {
	case oneStepNoise && p.Uncorrelated:
		return "the noise is uncorrelated in time, so the two are one process"
	case oneStepNoise && p.ExactFeatures && p.StartsAtFixedPoint:
		return "the run starts at θ*, where exact features equate them"
	case oneStepNoise:
		return ""
	case p.NoiseRank != nil && *p.NoiseRank == 0:
		return "there is no long-run noise on this problem"
	case p.StartsAtFixedPoint && quietAtFixedPoint:
		return "the run starts at θ*, where there is no noise"
	case rival.Model().Frozen && p.AdditiveNoise:
		return "the noise does not depend on θ, so the two are one process"
	case rival.Model().Frozen && p.StartsAtFixedPoint:
		return "it freezes the noise at θ*, where this run starts"
	}
	return ""
}

// correctedFinding says what became of each test of the corrected model.
func (v *variant) correctedFinding(all []judgement) string {
	text := "its order " + tally{variants: []*variant{v}}.clauses(all)
	if len(withVerdict(all, unresolved)) == len(all) && all[0].remedy() != "" {
		text += "; " + all[0].remedy()
	}
	return text
}
