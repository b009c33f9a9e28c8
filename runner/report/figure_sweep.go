package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/report/internal/notation"
)

// The most swept keys that get a figure.
const drawnKeys = 4

func (s sweep) figures() []figure {
	var figures []figure
	if s.fixedLength() {
		figures = append(figures, s.curvesFigure(), s.stepsizeFigure())
	} else {
		figures = append(figures, s.weakErrorFigure())
	}
	keys := s.variedKeys()
	slices.SortStableFunc(keys, func(a, b string) int { return len(s.values(b)) - len(s.values(a)) })
	figures = append(figures, collect(keys[:min(len(keys), drawnKeys)], s.keyFigure)...)
	return append(figures, s.floorFigure())
}

// drawer returns the way to add one setting's readings to a panel: as a band if the sweep is over seeds.
func (s sweep) drawer() func(*panel, chart.Series, []reading) {
	if s.seeds() > 1 {
		return (*panel).addBand
	}
	return (*panel).add
}

// figure makes a figure of panels, and explains their bands, if any, as the range of the given number of seeds.
func (s sweep) figure(name, caption string, seeds int, panels []chart.Panel) figure {
	f := figure{name, caption, keyed(panels...)}
	hasBand := func(p chart.Panel) bool {
		return slices.ContainsFunc(p.Series, func(s chart.Series) bool { return s.Band })
	}
	if slices.ContainsFunc(panels, hasBand) {
		f.Key = append(f.Key, chart.Series{Label: "range over " + count(seeds, "seed"), Color: grey, Band: true})
		f.caption += " Lines and markers are medians over the seeds, and a band spans all of them."
	}
	return f
}

func onlySome(drawn, all int) string {
	if drawn == all {
		return ""
	}
	return fmt.Sprintf(" Only %s are drawn.", outOf(drawn, all, "setting"))
}

// settingStyle is that of the i-th setting, or of the process if the sweep has only one.
func settingStyle(settings []setting, i int, process string) chart.Series {
	if len(settings) == 1 {
		return settings[0].variants[0].style(process)
	}
	return seriesStyle(i, settings[i].label)
}

// readAll joins the readings of several variants.
func readAll(variants []*variant, read func(*variant) []reading) []reading {
	return slices.Concat(collect(variants, read)...)
}

// testsOf returns the tests that any of the settings has.
func testsOf(settings []setting) []string {
	return distinct(slices.Concat(collect(settings, func(s setting) []string { return s.variants[0].tests })...))
}

// weakErrorFigure has the SDE's weak error in each setting.
func (s sweep) weakErrorFigure() figure {
	all, draw := s.settings(""), s.drawer()
	settings := spread(all, len(seriesColors))
	first := s.variants[0]
	tests, remark := someTests(testsOf(settings), otherPanels)
	panels := collect(tests, func(test string) chart.Panel {
		p := newPanel(notation.Test(test), first.stepsizeAxis())
		p.Y = chart.Axis{Label: "weak error of the SDE", Log: true}
		for i, setting := range settings {
			draw(p, settingStyle(settings, i, sde), readAll(setting.variants, func(v *variant) []reading {
				if v.vanishes(sde, test) {
					return nil
				}
				return collect(v.weakErrors(sde, test), weakErrorReading)
			}))
		}
		if len(settings) == 1 && first.has(sde) {
			p.Series = append(p.Series, first.guides(test)...)
		}
		return p.Panel
	})
	caption := "The SDE's weak error against the stepsize." + remark + onlySome(len(settings), len(all))
	return s.figure("sweep-weak-error", caption, s.seeds(), panels)
}

// A view is a way to give each setting one stepsize.
type view struct {
	title    string // if the stepsize is the same for all
	stepsize func(*variant) (alpha float64, ok bool)
}

// views returns each setting's best stepsize or its only one. Where there is no best, no one stepsize
// stands for a setting, so there is a view of each of several.
func (s sweep) views() (_ []view, caption string) {
	lead := s.leadError()
	if lead == "" && s.comparesStepsizes() {
		alphas := slices.Compact(slices.Sorted(slices.Values(s.stepsizes())))
		return collect(spread(alphas, fewestStepsizes), func(alpha float64) view {
			return view{"α = " + stepsizeSymbol(alpha, alphas), func(v *variant) (float64, bool) {
				return alpha, slices.Contains(v.alphas, alpha)
			}}
		}), ""
	}
	if s.comparesStepsizes() {
		caption = ", at its best stepsize for " + lead + ", or at its smallest if it has no best"
	}
	return []view{{stepsize: func(v *variant) (float64, bool) {
		if best := v.best(lead); best != nil {
			return best.Alpha, true
		}
		return cmp.Or(v.alphas...), len(v.alphas) > 0
	}}}, caption
}

// stepsizes returns those of all the variants, with repeats.
func (s sweep) stepsizes() []float64 {
	return slices.Concat(collect(s.variants, func(v *variant) []float64 { return v.alphas })...)
}

// curvesFigure has each setting's learning curves.
func (s sweep) curvesFigure() figure {
	settings := s.compared()
	views, stepsize := s.views()
	tests, remark := someTests(s.withoutUnlikeErrors(testsOf(settings)), min(otherPanels, mainPanels/len(views)))
	var panels []chart.Panel
	var theory []chart.Series
	for _, test := range tests {
		for _, view := range views {
			p, keys := s.curvesPanel(settings, test, view)
			panels, theory = append(panels, p), append(theory, keys...)
		}
	}
	caption := "Each test under each variant's recursion" + stepsize + "." + remark + onlySome(len(settings),
		len(s.settings("")))
	if ofLastIterate(s.variants...) != "" {
		caption += " An average is drawn from where it begins."
	}
	if len(theory) > 0 {
		caption += " A broken line is what the theory predicts for a long run: for the curve of its colour, or if grey for several."
	}
	f := s.figure("sweep-curves", caption, len(settings[0].variants), panels)
	for _, label := range distinct(collect(theory, func(line chart.Series) string { return line.Label })) {
		f.Key = append(f.Key, theory[slices.IndexFunc(theory, func(line chart.Series) bool { return line.Label == label })])
	}
	return f
}

// curvesPanel returns the panel, and the key's entries for the theory's lines in it.
func (s sweep) curvesPanel(settings []setting, test string, at view) (_ chart.Panel, theory []chart.Series) {
	p, draw := newPanel(joined(at.title, s.ownership(test)), s.variants[0].stepAxis()), s.drawer()
	namesStepsize := at.title == "" && len(distinct(s.stepsizes())) > 1
	var lines []chart.Series
	for i, setting := range settings {
		first := setting.variants[0]
		alpha, ok := at.stepsize(first)
		if !ok {
			continue
		}
		style := settingStyle(settings, i, td)
		if namesStepsize {
			style.Label += ", " + first.stepsizeLabel(alpha)
		}
		key := curveKey{alpha, td, test}
		draw(p, style, readAll(setting.variants, func(v *variant) []reading { return v.curve(key) }))
		if line := first.theoryLine(alpha, test); line.Points != nil {
			line.Color = style.Color
			lines = append(lines, line)
		}
	}
	for _, line := range mergeLines(lines) {
		theory = append(theory, chart.Series{Label: line.Label, Color: grey, Line: line.Line})
		line.Label = ""
		p.Series = append(p.Series, line)
	}
	p.Y = s.variants[0].curveAxis(test, p.Series)
	return p.Panel, theory
}

// mergeLines draws once, in grey, the lines that coincide.
func mergeLines(lines []chart.Series) []chart.Series {
	var merged []chart.Series
	for _, line := range lines {
		end := line.Points[len(line.Points)-1]
		i := slices.IndexFunc(merged, func(other chart.Series) bool {
			otherEnd := other.Points[len(other.Points)-1]
			return other.Label == line.Label && otherEnd.X == end.X && same(otherEnd.Y, end.Y)
		})
		if i < 0 {
			merged = append(merged, line)
		} else {
			merged[i].Color = grey
		}
	}
	return merged
}

// same reports whether two values differ by no more than their calculation might.
func same(a, b float64) bool { return math.Abs(a-b) <= 1e-9*math.Abs(a) }

// stepsizeFigure has each setting's error against the stepsize.
func (s sweep) stepsizeFigure() figure {
	if !s.comparesStepsizes() {
		return figure{}
	}
	settings, draw := s.compared(), s.drawer()
	first := s.variants[0]
	errorPanel := func(title, test string, read func(*variant) []reading) chart.Panel {
		p := newPanel(joined(title, s.ownership(test)), gridAxis(first.stepsizeName(), s.stepsizes()))
		for i, setting := range settings {
			draw(p, settingStyle(settings, i, td), readAll(setting.variants, read))
		}
		// Each setting may start from an error of its own.
		axes := collect(settings, func(s setting) chart.Axis {
			return s.variants[0].errorAxis(notation.Mean(test), test, 0, p.Series)
		})
		p.Y = slices.MaxFunc(axes, func(a, b chart.Axis) int { return cmp.Compare(a.Ceiling, b.Ceiling) })
		return p.Panel
	}
	span := "mean over the " + cmp.Or(s.length(), "episodes")
	var panels []chart.Panel
	for _, test := range where(s.errors, func(test *string) bool { return slices.Contains(testsOf(settings), *test) }) {
		if first.byEpisode() {
			panels = append(panels, errorPanel(span, test, func(v *variant) []reading { return v.meanErrors(test) }))
		}
		panels = append(panels, errorPanel(s.end(), test, func(v *variant) []reading { return v.finalErrors(td, test) }))
	}
	caption := "The error against the stepsize." + errorCaption + onlySome(len(settings), len(s.settings("")))
	if first.byEpisode() {
		caption += " The bar of a mean over episodes is the mean of their bars, which errs on the long side."
	}
	return s.figure("sweep-stepsize", caption, len(settings[0].variants), panels)
}
