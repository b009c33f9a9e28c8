package figures

import (
	"math"
	"slices"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/report/internal/view"
	"github.com/tdsde/tdsde/runner/tables"
)

// curve returns a process's data against the step, for a run of fixed length.
func curve(v *view.Variant, alpha float64, process, test string) []datum {
	return lists.Map(v.MomentsOf(alpha, process, test), func(m tables.Moment) datum {
		if m.Exact != nil && *m.Exact == 0 { // a logarithmic axis would show only the noise about it
			return exactly(float64(m.Step), m.Exact)
		}
		return momentDatum(float64(m.Step), &m)
	})
}

// size is the larger magnitude of a datum's two values, and NaN if it has neither.
func (d datum) size() float64 {
	if isKnown(d.Point) {
		return max(math.Abs(d.Y), math.Abs(lists.ValueOr(d.exact, 0)))
	}
	return math.Abs(d.exactPoint().Y)
}

// cutOff returns the size up to which TD's curves on a test are drawn, or 0 for any size.
// That of an unstable stepsize ends there, or it would flatten the others.
func cutOff(v *view.Variant, test string) (limit float64) {
	const timesTheStable = 10
	for _, alpha := range v.StableStepsizes() {
		for _, d := range curve(v, alpha, view.TD, test) {
			if size := timesTheStable * d.size(); size > limit {
				limit = size
			}
		}
	}
	return limit
}

// truncated drops the end of a curve that is past the limit or unknown.
// Under a schedule a curve may come back, and then it is kept.
func truncated(data []datum, limit float64) []datum {
	for limit > 0 && len(data) > 0 && !(lists.Last(data).size() <= limit) {
		data = data[:len(data)-1]
	}
	return data
}

// stepsizeCurvesFigure has TD's learning curve at each stepsize.
func stepsizeCurvesFigure(v *view.Variant) chart.Figure {
	if len(v.Alphas) < 2 && !v.ByEpisode() { // processCurvesFigure has the only one
		return chart.Figure{}
	}
	tests, testsRemark := someTests(v.Tests, mainPanels)
	alphas, alphasRemark := drawnStepsizes(v)
	panels := lists.Map(tests, func(test string) chart.Panel {
		p := newPanel("", stepAxis(v))
		limit := cutOff(v, test)
		for i, alpha := range alphas {
			p.add(seriesStyle(i, stepsizeLabel(alpha, v.Alphas)), truncated(curve(v, alpha, view.TD, test), limit))
		}
		p.Y = curveAxis(v, test, p.Series)
		return p.Panel
	})
	caption := "Each test under " + v.RecursionName() + ", at each stepsize."
	if len(v.StableStepsizes()) < len(v.Alphas) {
		caption += " The curve of an unstable stepsize ends once it is far from the others."
	}
	return noted(newFigure("curves", caption, panels...), testsRemark, alphasRemark)
}

// drawnStepsizes returns evenly spaced ones, of which the nearest gives way to the best.
func drawnStepsizes(v *view.Variant) (alphas []float64, remark []string) {
	alphas, remark = some(v.Alphas, view.DrawnSettings, "stepsize")
	if best := v.ShownStepsize(); len(alphas) > 0 {
		nearest := lists.SortedBy(alphas, func(alpha float64) float64 { return math.Abs(math.Log(alpha / best)) })
		nearest[0] = best
		alphas = lists.Ascending(nearest)
	}
	return alphas, remark
}

// processCurvesFigure has every process at one stepsize, with the theory's line.
func processCurvesFigure(v *view.Variant) chart.Figure {
	if v.ByEpisode() {
		return chart.Figure{}
	}
	alpha := v.ShownStepsize()
	tests, remark := someTests(v.Tests, mainPanels)
	panels := lists.Map(tests, func(test string) chart.Panel {
		p := newPanel(stepsizeLabel(alpha, v.Alphas), stepAxis(v))
		theory := []chart.Series{theoryLine(v, alpha, test), predictedVariance(v, alpha, test)}
		// A model without noise has an error that falls for ever, so it has no say in the axis.
		noisy := slices.Clone(theory)
		for _, process := range view.Processes() {
			before := len(p.Series)
			p.add(styleOf(v, process), curve(v, alpha, process, test))
			if view.IsRandom(process) {
				noisy = append(noisy, p.Series[before:]...)
			}
		}
		p.Series = append(p.Series, theory...)
		p.Y = curveAxis(v, test, noisy)
		return p.Panel
	})
	caption := "Each test against the step, for " + v.RecursionName() + " at α = " + v.Stepsize(alpha) +
		". A broken line is what the theory predicts for a long run and a small stepsize."
	return noted(newFigure("moments", caption, panels...), remark)
}
