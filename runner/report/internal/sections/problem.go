package sections

import (
	"strings"

	"github.com/dustin/go-humanize"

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
		all = append(all, "the mean dynamics of "+v.AlgorithmName()+" are unstable, so there is no floor.")
	}
	if v.NoNoise != "" {
		all = append(all, words.Sentence("no model is run, for lack of a noise covariance Γ: "+v.NoNoise))
	}
	return all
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
		{"algorithm", v.RecursionName()},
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
		{"slowest decay rate of the mean, ω", number(v.DecayRate)},
		{"columns q of the noise factor B", whole(v.NoiseRank)},
		{"effective dimension of the noise at θ*", number(v.DEff)},
		{"predicted floor of θ, per unit of α", number(v.FloorPerAlpha)},
		{"predicted floor of the values, per unit of α", number(v.ValueFloorPerAlpha)},
		{"k times the variance of an average of k steps, tr A⁻¹ΓA⁻ᵀ", number(v.AverageVariance)},
		{"squared error of the values at θ*", number(v.ErrorAtFixedPoint())},
		{"the paper's stepsize bound α₀", number(v.PaperAlpha0)},
		{"largest stepsize at which the algorithm is stable in mean square", number(v.TDStabilityLimit)},
		{"the same for the SDE", number(v.SDEStabilityLimit)},
	}
	s := document.Section{Name: "problem", Title: "The problem", PageOnly: true}
	s.Table = document.NewTable("quantity", "value")
	s.Table.Rows = lists.Filter(rows, func(row []string) bool { return row[1] != "" })
	s.Notes = lists.Map(problemNotes(v), words.Sentences)
	return s
}

// problemNotes returns the run's warnings, and the reasons for what its problem lacks.
func problemNotes(v *view.Variant) []string {
	return strings.FieldsFunc(v.Note, func(r rune) bool { return r == '\n' })
}
