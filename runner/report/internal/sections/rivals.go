package sections

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/internal/verdict"
	"github.com/tdsde/tdsde/runner/report/internal/document"
	"github.com/tdsde/tdsde/runner/report/internal/view"
	"github.com/tdsde/tdsde/runner/report/internal/words"
	"github.com/tdsde/tdsde/runner/tables"
)

func rivalSection(v *view.Variant) document.Section {
	s := document.Section{
		Name:  "models",
		Title: "Other models",
		Intro: "Even a model without noise has weak order 1 on most tests. So order 1 alone says little about " +
			"the paper's noise covariance Γ. On a variance, only the right noise gives order 2. " +
			"The simpler models are run to show that they fail there.",
		Table: document.NewTable("model", "finding"),
	}
	orders := orderTable()
	orders.Title = "Weak orders of these models"
	for _, name := range v.Models() {
		switch {
		case name == view.SDE:
			continue
		case view.IsRival(name):
			s.Table.Add(name, words.Sentences(rivalText(v, name)))
		default:
			s.Table.Add(name, otherModelText(v, v.Findings[name]))
		}
		for _, f := range v.Findings[name] {
			orders.Add(orderRow(v, f, name)...)
		}
	}
	s.Details = []document.Table{orders}
	if slices.ContainsFunc(v.Models(), view.IsRival) {
		s.Notes = []string{ruledOutMeaning}
	}
	return s
}

const ruledOutMeaning = "ruled out: the model is inconsistent on a test, and the SDE is not inconsistent on it."

// rivalsInBrief says which of the simpler models are ruled out, and which are not.
func rivalsInBrief(v *view.Variant) []string {
	var outcomes words.Notes
	for _, rival := range lists.Filter(v.Models(), view.IsRival) {
		if len(refutations(v, rival)) > 0 {
			outcomes.Add("ruled out", rival)
		} else {
			outcomes.Add("not ruled out", rival)
		}
	}
	return outcomes.Write(func(outcome string, rivals []string) string {
		if len(rivals) == 1 {
			return "The simpler model " + rivals[0] + " is " + outcome + "."
		}
		return "The simpler models " + words.List(rivals) + " are " + outcome + "."
	})
}

// otherModelText says what became of each test of a model that is no rival.
func otherModelText(v *view.Variant, all findings) string {
	text := strings.Join(tally{v}.sentences("Its order", all), " ")
	if len(all.with(unresolved)) == len(all) {
		return words.Join(" ", text, words.Sentences(remedy(all[0])))
	}
	return text
}

func refutations(v *view.Variant, rival string) findings {
	return verdict.Refutations(v.Findings[rival], v.Findings[view.SDE])
}

func rivalText(v *view.Variant, rival string) string {
	if found := refutations(v, rival); len(found) > 0 {
		text := "ruled out by " + found[0].Test + onStepsizes(v, found[:1]) + ": " + shortfall(found[0])
		if len(found) > 1 {
			text += "; also ruled out by " + found[1:].tests()
		}
		return text
	}
	if failed := findings(v.Findings[rival]).with(inconsistent); len(failed) > 0 {
		return "falls short on " + failed.tests() + ", but so does the SDE"
	}
	if reason := whyIndistinguishable(v, view.Process(rival).Model()); reason != "" {
		return "cannot be told from the SDE; " + reason
	}
	return "not ruled out" + whyNotRuledOut(v, rival)
}

// whyNotRuledOut continues the words "not ruled out".
func whyNotRuledOut(v *view.Variant, rival string) string {
	var telling findings = lists.Filter(v.Findings[rival], func(f verdict.Finding) bool {
		return verdict.CanRuleOut(view.Process(rival), f.Expected)
	})
	open := telling.with(unresolved)
	switch {
	case timeShrinks(v):
		return "; that takes a schedule given by its time"
	case len(telling) == 0 && v.Radius != nil:
		return "; with a radius only order 1 is expected, which a simpler model can have too"
	case len(telling) == 0:
		return "; that takes a variance among the tests, such as var(theta1)"
	case len(open) > 0 && remedy(open[0]) != "":
		return ", since " + open[0].Test + " is unresolved; " + remedy(open[0])
	case len(open) > 0:
		return ", since it is unresolved on " + open.tests()
	}
	text := onStepsizes(v, telling) + ". " + strings.Join(tally{v}.sentences("Its order", telling), " ")
	// Simulation may pass a rival on the grid, while the exact values say why that settles nothing.
	for _, f := range telling {
		exactIsOpen := f.Exact.Verdict == string(unresolved) && f.Exact.Reason != tables.ReasonNotComputed
		if exactIsOpen && f.Exact.Note != "" {
			return text + " By exact calculation " + f.Test + " is unresolved; " + f.Exact.Note
		}
	}
	return text
}

// onStepsizes writes " at α = 2^-5 to 2^-9" for the fits that decided some findings, if there are any.
func onStepsizes(v *view.Variant, all findings) string {
	simulated := fitted(v, all.decidingFrom(tables.Simulated)...)
	exact := fitted(v, all.decidingFrom(tables.Exact)...)
	switch {
	case simulated == "" && exact == "":
		return ""
	case simulated == "", exact == "", simulated == exact:
		return " at α = " + cmp.Or(simulated, exact)
	}
	return " at α = " + simulated + " (simulated) and " + exact + " (exact)"
}

// whyIndistinguishable says why no test can separate a rival from the SDE on this problem, if so.
func whyIndistinguishable(v *view.Variant, rival diffusion.Model) string {
	oneStepNoise := rival.Noise == diffusion.OneStep
	quietAtFixedPoint := v.FloorPerAlpha != nil && *v.FloorPerAlpha == 0
	switch {
	case oneStepNoise && v.Uncorrelated:
		return "the noise is uncorrelated in time, so the two are one process"
	case oneStepNoise && v.ExactFeatures && v.StartsAtFixedPoint:
		return "the run starts at θ*, and the features fit the values exactly, so the two have the same noise"
	case oneStepNoise:
		return ""
	case v.NoiseRank != nil && *v.NoiseRank == 0:
		return "there is no long-run noise on this problem"
	case v.StartsAtFixedPoint && quietAtFixedPoint:
		return "the run starts at θ*, where there is no noise"
	case rival.Frozen && v.AdditiveNoise:
		return "the noise does not depend on θ, so the two are one process"
	case rival.Frozen && v.StartsAtFixedPoint:
		return "it freezes the noise at θ*, where this run starts"
	}
	return ""
}
