package figures

import (
	"cmp"
	"slices"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/report/internal/notation"
	"github.com/tdsde/tdsde/runner/report/internal/view"
	"github.com/tdsde/tdsde/runner/report/internal/words"
)

// sweepCurvesFigure has each setting's learning curves, at its best stepsize or its only one.
// Where there is no best, no one stepsize stands for a setting, so a test has a panel for each of several.
func sweepCurvesFigure(s view.Sweep) chart.Figure {
	o, groups, compared := newOverlay(s, s.ComparedKeys()), s.ComparedGroups(), s.Compared()
	for i, setting := range o.settings { // a report reads every step of these alone
		o.settings[i] = lists.Filter(setting, func(v *view.Variant) bool { return slices.Contains(compared, v) })
	}
	o.seeds = len(s.InGroupOf(o.settings[0][0], o.settings[0]))
	caption := "Each test under each variant's algorithm"
	alphas := []float64{ownStepsize}
	switch lead := s.RankBy(); {
	case !s.ComparesStepsizes():
	case lead == "":
		alphas = lists.Spread(s.Stepsizes(), view.FewestStepsizes)
	default:
		caption += ", at its best stepsize for " + lead + ", or at its smallest if it has no best"
	}
	tests := lists.Distinct(slices.Concat(s.RankedTests(), s.WithoutUnlikeErrors(view.TestsOf(o.firsts()))))
	if o.seeds > 1 && len(s.RankedTests()) > 0 { // a coordinate of θ means something else in each problem
		tests = s.RankedTests()
	}
	tests, remark := someTests(tests, max(1, min(otherPanels, mainPanels/len(alphas)/len(groups))))
	caption += "."
	if s.Any((*view.Variant).Averaged) {
		caption += " An average is drawn from where it begins."
	}

	var panels []chart.Panel
	var theory []chart.Series
	for _, test := range tests {
		for _, group := range groups {
			for _, alpha := range alphas {
				p, lines := o.curvesPanel(s, group, test, alpha)
				panels, theory = append(panels, p), append(theory, lines...)
			}
		}
	}
	if len(theory) > 0 {
		caption += " A broken line is what the theory predicts for a long run. " +
			"If there are several, each has the colour of its curve."
	}
	f := noted(o.figure("sweep-curves", caption, panels), remark, groupsLeftOut(s))
	if s.ComparesStepsizes() && s.RankBy() != "" {
		f.Notes = append(f.Notes, "Each curve is at its best stepsize by "+notation.Mean(s.RankBy())+".")
	}
	for _, alike := range lists.GroupBy(theory, func(line chart.Series) string { return line.Label }) {
		f.Key = append(f.Key, greyLine(alike[0].Label, alike[0].Line))
	}
	return f
}

// ownStepsize stands for each setting's best stepsize, or its smallest if it has no best.
const ownStepsize = 0

// curvesPanel draws those settings of a group that have a stepsize.
// It returns the theory's lines too, whose labels are for the key.
func (o overlay) curvesPanel(
	s view.Sweep, group []*view.Variant, test string, stepsize float64,
) (_ chart.Panel, theory []chart.Series) {
	p := o.newPanel(groupTitle(s, group, test, ""), stepAxis(o.first))
	if stepsize != ownStepsize {
		p.Title = words.Join(", ", p.Title, stepsizeLabel(stepsize, s.Stepsizes()))
	}
	namesStepsize := stepsize == ownStepsize && len(s.Stepsizes()) > 1
	for i, setting := range o.settings {
		seeds := s.InGroupOf(group[0], setting)
		if seeds == nil {
			continue
		}
		first := seeds[0]
		alpha := cmp.Or(stepsize, cmp.Or(first.Alphas...))
		if best := cmp.Or(first.Ranks...); stepsize == ownStepsize && best.Mean != nil {
			alpha = best.Alpha
		}
		style := o.style(i, view.TD)
		switch {
		case !namesStepsize:
		case len(group) == len(s.Variants):
			style.Label += ", " + stepsizeLabel(alpha, first.Alphas)
		case len(o.settings) == 1: // the label is for all the groups
			p.Title += ", " + stepsizeLabel(alpha, first.Alphas)
		}
		p.add(style, lists.FlatMap(seeds, func(v *view.Variant) []datum { return curve(v, alpha, view.TD, test) }))
		if line := theoryLine(first, alpha, test); line.Points != nil && o.seeds == 1 { // it is of one problem
			line.Color, line.Part = style.Color, style.Label+", "+line.Label
			theory = withLine(theory, line)
		}
	}
	for _, line := range theory {
		if len(lists.Filter(theory, func(other chart.Series) bool { return other.Label == line.Label })) == 1 {
			line.Color = grey // which shows better over its curve
		}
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
			lines[i].Color = grey
			return lines
		}
	}
	return append(lines, line)
}
