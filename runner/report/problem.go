package report

import (
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/tdsde/tdsde/runner/tables"
)

// departures says how this run differs from what a reader of the paper would take it to measure.
func (v *variant) departures() []string {
	var all []string
	if averaged(v.problem) {
		all = append(all, "the tests are of an average "+averageSpan(v.problem)+".")
	}
	if v.problem.Unstable {
		all = append(all, "the mean dynamics of "+algorithmName(v.problem)+" are unstable (A3 fails), so there is no floor.")
	}
	if v.problem.NoNoise != "" {
		all = append(all, sentence("no model is run, for lack of a noise covariance Γ: "+v.problem.NoNoise))
	}
	return all
}

func (v *variant) problemSection() section {
	p := v.problem
	whole := func(n *int64) string {
		if n == nil {
			return ""
		}
		return humanize.Comma(*n)
	}
	chosen := func(x *float64) string {
		if x == nil {
			return ""
		}
		return short(*x)
	}
	s := section{title: "The problem", pageOnly: true, table: grid{header: []string{"quantity", "value"}}}
	for _, row := range [][]string{
		{"recursion", recursionName(p)},
		{"stepsize of w over that of θ, η", chosen(p.Eta)},
		{"regularisation of w, β", chosen(p.Beta)},
		{"other parameters of the algorithm", p.OtherParameters},
		{"share of the steps before the average begins", chosen(p.AverageFrom)},
		{"scale of the schedule in steps, k₀", chosen(p.ScheduleSteps)},
		{"scale of the schedule in time, t₀", chosen(p.ScheduleTime)},
		{"recurrent states", whole(&p.States)},
		{"features, the dimension of θ", whole(&p.Dimension)},
		{"rank of the features", whole(&p.FeatureRank)},
		{"horizon, in units of α × steps", chosen(p.Horizon)},
		{"steps", whole(p.Steps)},
		{"episodes", whole(p.Episodes)},
		{"stopping radius", chosen(p.Radius)},
		{"correlation time of the chain, in steps", number(p.TauCorr)},
		{"mixing time, in steps", whole(p.TMix)},
		{"slowest decay rate of the mean", number(p.DecayRate)},
		{"independent noise modes q", whole(p.NoiseRank)},
		{"effective dimension of the noise at θ*", number(p.DEff)},
		{"predicted floor of θ, per unit of α", number(p.FloorPerAlpha)},
		{"predicted floor of the values, per unit of α", number(p.ValueFloorPerAlpha)},
		{"k times the variance of an average of k steps, tr A⁻¹ΓA⁻ᵀ", number(p.AverageVariance)},
		{"squared error of the values at θ*", number(approximationError(p))},
		{"the paper's stepsize bound α₀", number(p.PaperAlpha0)},
		{"largest stepsize at which the recursion is stable in mean square", number(p.TDStabilityLimit)},
		{"the same for the SDE", number(p.SDEStabilityLimit)},
	} {
		if row[1] != "" {
			s.table.add(row...)
		}
	}
	s.notes = collect(v.warnings(), func(warning string) string { return "Warning: " + sentence(warning) })
	return s
}

// approximationError is 0 for exact features, rather than its rounding error.
func approximationError(p tables.Problem) *float64 {
	if p.ExactFeatures && p.ApproximationError != nil {
		return new(0.0)
	}
	return p.ApproximationError
}

func (v *variant) warnings() []string {
	return strings.FieldsFunc(v.problem.Note, func(r rune) bool { return r == '\n' })
}
