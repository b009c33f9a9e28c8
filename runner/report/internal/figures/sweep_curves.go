package figures

import (
	"cmp"
	"slices"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/report/internal/view"
)

// sweepCurvesFigure has each setting's learning curves, at its best stepsize or its only one.
// Where there is no best, no one stepsize stands for a setting, so a test has a panel for each of several.
func sweepCurvesFigure(s view.Sweep) chart.Figure {
	o := newOverlay(s, s.VariedKeys(""))
	o.settings = s.Compared() // the variants of which a report reads every step
	o.seeds = len(o.settings[0])
	caption := "Each test under each variant's recursion"
	alphas := []float64{ownStepsize}
	switch lead := s.RankBy(); {
	case !s.ComparesStepsizes():
	case lead == "":
		alphas = lists.Spread(s.Stepsizes(), view.FewestStepsizes)
	default:
		caption += ", at its best stepsize for " + lead + ", or at its smallest if it has no best"
	}
	tests := lists.Distinct(slices.Concat(s.RankedTests(), s.WithoutUnlikeErrors(view.TestsOf(o.firsts()))))
	tests, remark := someTests(tests, min(otherPanels, mainPanels/len(alphas)))
	caption += "."
	if s.Any((*view.Variant).Averaged) {
		caption += " An average is drawn from where it begins."
	}

	var panels []chart.Panel
	var theory []chart.Series
	for _, test := range tests {
		for _, alpha := range alphas {
			p, lines := o.curvesPanel(s, test, alpha)
			panels = append(panels, p)
			theory = append(theory, lines...)
		}
	}
	if len(theory) > 0 {
		caption += " A broken line is what the theory predicts for a long run: " +
			"for the curve of its colour, or if grey for several."
	}
	f := noted(o.figure("sweep-curves", caption, panels), remark)
	for _, alike := range lists.GroupBy(theory, func(line chart.Series) string { return line.Label }) {
		f.Key = append(f.Key, greyLine(alike[0].Label, alike[0].Line))
	}
	return f
}

// ownStepsize stands for each setting's best stepsize, or its smallest if it has no best.
const ownStepsize = 0

// curvesPanel draws the settings that have a stepsize. It returns the theory's lines too, whose labels are for the key.
func (o overlay) curvesPanel(s view.Sweep, test string, stepsize float64) (_ chart.Panel, theory []chart.Series) {
	title := ""
	if stepsize != ownStepsize {
		title = stepsizeLabel(stepsize, s.Stepsizes())
	}
	p := o.newPanel(s.Qualified(title, test), stepAxis(o.first))
	namesStepsize := stepsize == ownStepsize && len(s.Stepsizes()) > 1
	for i, setting := range o.settings {
		first, alpha := setting[0], stepsize
		if alpha == ownStepsize {
			alpha = cmp.Or(first.Alphas...)
			if best := first.Ranks.Best(); best != nil {
				alpha = best.Alpha
			}
		}
		if !slices.Contains(first.Alphas, alpha) {
			continue
		}
		style := o.style(i, view.TD)
		if namesStepsize {
			style.Label += ", " + stepsizeLabel(alpha, first.Alphas)
		}
		p.add(style, lists.FlatMap(setting, func(v *view.Variant) []datum { return curve(v, alpha, view.TD, test) }))
		if line := theoryLine(first, alpha, test); line.Points != nil && o.seeds == 1 { // it is of one problem
			line.Color, line.Part = style.Color, style.Label+", "+line.Label
			theory = withLine(theory, line)
		}
	}
	for _, line := range theory {
		line.Label = ""
		p.Series = append(p.Series, line)
	}
	p.Y = curveAxis(o.first, test, p.Series)
	return p.Panel, theory
}

// withLine adds a line, unless it coincides with one of the others, which then turns grey.
func withLine(lines []chart.Series, line chart.Series) []chart.Series {
	end := lists.Last(line.Points)
	for i, other := range lines {
		otherEnd := lists.Last(other.Points)
		if other.Label == line.Label && otherEnd.X == end.X && same(otherEnd.Y, end.Y) {
			lines[i].Color = darkGrey
			return lines
		}
	}
	return append(lines, line)
}
