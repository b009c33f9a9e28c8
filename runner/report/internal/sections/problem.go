package sections

import (
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/report/internal/document"
	"github.com/tdsde/tdsde/runner/report/internal/view"
	"github.com/tdsde/tdsde/runner/report/internal/words"
)

// departures says how this run differs from what a reader of the paper would take it to measure.
func departures(v *view.Variant) (all []string) {
	if v.Averaged() {
		all = append(all, "the tests are of an average "+v.AveragedSteps()+".")
	}
	if v.Unstable {
		all = append(all, "the mean dynamics of "+v.AlgorithmName()+" are unstable (A3 fails), so there is no floor.")
	}
	if v.NoNoise != "" {
		all = append(all, words.Sentence("no model is run, for lack of a noise covariance Γ: "+v.NoNoise))
	}
	return all
}

// glossary explains the processes that the variants have, for the place where they are first named.
func glossary(variants ...*view.Variant) string {
	recursion := "each variant's recursion"
	if names := lists.Distinct(lists.Map(variants, (*view.Variant).RecursionName)); len(names) == 1 {
		recursion = names[0]
	}
	return glossaryOf(recursion, func(name string) bool { return anyHas(variants, name) })
}

func anyHas(variants []*view.Variant, process string) bool {
	return slices.ContainsFunc(variants, func(v *view.Variant) bool { return v.Has(process) })
}

func glossaryOf(recursion string, explains func(model string) bool) string {
	text := "Here " + view.TD + " is " + recursion
	for _, p := range diffusion.Models() {
		if explains(p.String()) {
			text += "; " + p.String() + " is " + p.Model().Meaning
		}
	}
	return words.Sentence(text)
}

// orBlank writes a cell, which may be null.
func orBlank[T any](cell *T, write func(T) string) string {
	if cell == nil {
		return ""
	}
	return write(*cell)
}

func problemSection(v *view.Variant) document.Section {
	whole := func(n *int64) string { return orBlank(n, humanize.Comma) }
	chosen := func(x *float64) string { return orBlank(x, words.Short) }
	number := words.Number
	rows := [][]string{
		{"recursion", v.RecursionName()},
		{"stepsize of w over that of θ, η", chosen(v.Eta)},
		{"regularisation of w, β", chosen(v.Beta)},
		{"other parameters of the algorithm", v.OtherParameters},
		{"share of the steps before the average begins", chosen(v.AverageFrom)},
		{"scale of the schedule in steps, k₀", chosen(v.ScheduleSteps)},
		{"scale of the schedule in time, t₀", chosen(v.ScheduleTime)},
		{"recurrent states", whole(&v.States)},
		{"features, the dimension of θ", whole(&v.Dimension)},
		{"rank of the features", whole(&v.FeatureRank)},
		{"horizon, in units of α × steps", chosen(v.Horizon)},
		{"steps", whole(v.Steps)},
		{"episodes", whole(v.Episodes)},
		{"stopping radius", chosen(v.Radius)},
		{"correlation time of the chain, in steps", number(v.TauCorr)},
		{"mixing time, in steps", whole(v.TMix)},
		{"slowest decay rate of the mean", number(v.DecayRate)},
		{"independent noise modes q", whole(v.NoiseRank)},
		{"effective dimension of the noise at θ*", number(v.DEff)},
		{"predicted floor of θ, per unit of α", number(v.FloorPerAlpha)},
		{"predicted floor of the values, per unit of α", number(v.ValueFloorPerAlpha)},
		{"k times the variance of an average of k steps, tr A⁻¹ΓA⁻ᵀ", number(v.AverageVariance)},
		{"squared error of the values at θ*", number(v.ErrorAtFixedPoint())},
		{"the paper's stepsize bound α₀", number(v.PaperAlpha0)},
		{"largest stepsize at which the recursion is stable in mean square", number(v.TDStabilityLimit)},
		{"the same for the SDE", number(v.SDEStabilityLimit)},
	}
	s := document.Section{Name: "problem", Title: "The problem", PageOnly: true}
	s.Table = document.NewTable("quantity", "value")
	s.Table.Rows = lists.Filter(rows, func(row []string) bool { return row[1] != "" })
	s.Notes = lists.Map(warnings(v), words.Capitalized)
	return s
}

func warnings(v *view.Variant) []string {
	lines := strings.FieldsFunc(v.Note, func(r rune) bool { return r == '\n' })
	return lists.Map(lines, func(line string) string { return "warning: " + words.Sentence(line) })
}
