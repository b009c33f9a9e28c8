package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/tdsde/tdsde/runner/tables"
)

func (v *variant) checked() bool {
	p := v.problem
	return p.CheckCount > 0 && p.CheckLimit != nil
}

// checkFailed takes a worst deviation that is null, being infinite, for a failure.
func (v *variant) checkFailed() bool {
	p := v.problem
	return v.checked() && (p.CheckWorst == nil || *p.CheckWorst > *p.CheckLimit)
}

func (v *variant) checkSection() section {
	return section{
		title: "Checks",
		intro: "Simulation and exact calculation are independent, so each checks the other. " +
			"The limit allows for the number of values compared.",
		notes: slices.Concat([]string{v.selfCheck()}, v.cautions(), v.divergence(), v.stopping()),
	}
}

func (v *variant) selfCheck() string {
	p := v.problem
	switch {
	case !v.checked() && !v.simulated():
		return "No self-check: nothing was simulated."
	case !v.checked():
		return "No self-check: no simulated value has an exact one to be compared with."
	}
	worst := "off beyond measure"
	if p.CheckWorst != nil {
		worst = digits(*p.CheckWorst, 3) + " standard errors off"
	}
	figures := fmt.Sprintf("the worst of %s is %s (limit %s)", count(p.CheckCount, "value"), worst, digits(*p.CheckLimit, 3))
	if v.checkFailed() {
		return sentence("Simulation and exact DISAGREE: " + figures + ", at " + p.CheckWhere)
	}
	return "Simulation and exact agree: " + figures + "."
}

// cautions returns the notes of rows that lack no value. Such a note is a
// warning about the values, where any other only explains a null.
func (v *variant) cautions() []string {
	var notes groups
	for _, process := range processes {
		for _, m := range v.lastMoments(process) {
			if isCaution(m) {
				notes.add(m.Note, fmt.Sprintf("%s at α = %s", process, stepsize(m.Alpha)))
			}
		}
	}
	for _, test := range v.tests {
		for _, r := range v.weakErrors(sde, test) {
			if r.Stderr != nil && r.Predicted != nil && r.Exact != nil && v.rate(sde, test, tables.Exact).Verdict != vanishing {
				notes.add(r.Note, fmt.Sprintf("%s at α = %s", sde, stepsize(r.Alpha)))
			}
		}
	}
	return notes.lines()
}

func isCaution(m *tables.Moment) bool {
	return m.Note != "" && m.Mean != nil && m.Stderr != nil && m.Exact != nil
}

func (v *variant) divergence() []string {
	var diverged groups
	for _, process := range processes {
		alphas := v.diverged(process)
		slices.Reverse(alphas)
		diverged.add(list(collect(alphas, stepsize)), process)
	}
	return collect(diverged.texts, func(alphas string) string {
		return fmt.Sprintf("Paths of %s diverged at α = %s, so no mean is given there.", list(diverged.items[alphas]), alphas)
	})
}

// stopping says what share of TD's paths the radius stopped.
func (v *variant) stopping() []string {
	var shares []float64
	for _, m := range v.lastMoments(td) {
		if m.Stopped != nil && m.Paths > 0 {
			shares = append(shares, 100*float64(*m.Stopped)/float64(m.Paths))
		}
	}
	if v.problem.Radius == nil || len(shares) == 0 {
		return nil
	}
	text := fmt.Sprintf("%.3g%% of TD's paths", slices.Max(shares))
	if least := slices.Min(shares); least < slices.Max(shares) {
		text = fmt.Sprintf("%.3g%% to %s, depending on the stepsize", least, text)
	}
	return []string{fmt.Sprintf("The radius of %s stopped %s.", short(*v.problem.Radius), text)}
}

// finalSection gives the result of TD running alone.
func (v *variant) finalSection() section {
	if len(v.models()) > 0 {
		return section{}
	}
	s := section{
		title: "TD at the last step",
		table: grid{header: []string{"test", "α", "steps", "simulated (95%)", "exact"}},
	}
	alphas := spread(v.alphas, max(2, 18/max(len(v.tests), 1)))
	if len(alphas) < len(v.alphas) {
		s.notes = []string{fmt.Sprintf("These are %s; moments.parquet has the rest.", outOf(len(alphas), len(v.alphas), "stepsize"))}
	}
	for _, test := range v.tests {
		for _, alpha := range slices.Backward(alphas) {
			if m := v.last[momentKey{alpha, td, test}]; m != nil {
				s.table.add(test, stepsize(alpha), humanize.Comma(m.Step), simulatedCell(m), number(m.Exact))
			}
		}
	}
	return s
}

func (v *variant) timeSection() section {
	return section{
		title: "Over time", pageOnly: true,
		figures: func() []figure { return []figure{v.pathFigure(), v.momentFigure(), v.covarianceFigure()} },
	}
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
		{"recurrent states", whole(&p.States)},
		{"features, the dimension of θ", whole(&p.Dimension)},
		{"rank of the features", whole(&p.FeatureRank)},
		{"horizon, in units of α × steps", chosen(p.Horizon)},
		{"steps", whole(p.Steps)},
		{"stopping radius", chosen(p.Radius)},
		{"correlation time of the chain, in steps", number(p.TauCorr)},
		{"mixing time, in steps", whole(p.TMix)},
		{"slowest decay rate λ of the mean", number(p.DecayRate)},
		{"independent noise modes q", whole(p.NoiseRank)},
		{"effective dimension of the noise at θ*", number(p.DEff)},
		{"predicted floor of θ, per unit of α", number(p.FloorPerAlpha)},
		{"predicted floor of the values, per unit of α", number(p.ValueFloorPerAlpha)},
		{"squared error of the values at θ*", number(approximationError(p))},
		{"the paper's stepsize bound α₀", number(p.PaperAlpha0)},
		{"largest stepsize at which TD is stable in mean square", number(p.TDStabilityLimit)},
		{"the same for the SDE", number(p.SDEStabilityLimit)},
	} {
		if row[1] != "" {
			s.table.add(row...)
		}
	}
	for _, warning := range v.warnings() {
		s.notes = append(s.notes, "Warning: "+sentence(warning))
	}
	return s
}

func (v *variant) warnings() []string {
	return strings.FieldsFunc(v.problem.Note, func(r rune) bool { return r == '\n' })
}
