package figures

import (
	"cmp"
	"math"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/internal/verdict"
	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/report/internal/notation"
	"github.com/tdsde/tdsde/runner/report/internal/view"
	"github.com/tdsde/tdsde/runner/report/internal/words"
	"github.com/tdsde/tdsde/runner/tables"
)

// Orders returns the figures behind the weak orders.
func Orders(v *view.Variant) []chart.Figure { return []chart.Figure{weakErrorFigure(v), gapFigure(v)} }

func weakErrorFigure(v *view.Variant) chart.Figure {
	tests, remark := someTests(v.Tests, mainPanels)
	panels := lists.Map(tests, func(test string) chart.Panel { return weakErrorPanel(v, test) })
	caption := "Weak error against the stepsize. The axes are logarithmic, so the slope is the order. " +
		"An inconclusive point is too noisy, or its stepsize is unstable, so it enters no fit. " +
		"Such points of the other models are left out where there is an exact line. " +
		"So are errors that are zero or unknown."
	return noted(newFigure("weak-error", caption, panels...), remark)
}

func weakErrorPanel(v *view.Variant, test string) chart.Panel {
	p := newPanel(notation.Test(test), stepsizeAxis(v))
	p.Y = chart.Axis{Label: "weak error", Log: true}
	for _, name := range v.Models() {
		p.add(styleOf(v, name), weakErrors(v, name, test))
	}
	p.Series = append(p.Series, slopes(v, test)...)
	return p.Panel
}

func weakErrors(v *view.Variant, model, test string) []datum {
	return lists.Map(v.NonzeroWeakErrors(model, test), func(r tables.WeakError) datum {
		p := interval(r.Alpha, r.Error, r.Low, r.High)
		p.Hollow = r.Error != nil && !view.IsResolved(r)
		if p.Hollow && model != view.SDE && r.Exact != nil { // its long bar would hide the SDE
			return exactly(r.Alpha, r.Exact)
		}
		return datum{p, r.Exact}
	})
}

// slopes returns a guide of the expected slope, with one of slope 1 beside slope 2. They pass
// a little below the first model's error at the largest stepsize that was fitted.
func slopes(v *view.Variant, test string) []chart.Series {
	first := cmp.Or(v.Models()...)
	finding := v.Finding(first, test)
	largestFitted := lists.ValueOr(cmp.Or(finding.Exact.AlphaMax, finding.Simulated.AlphaMax), math.Inf(1))
	size := func(r tables.WeakError) float64 { return lists.ValueOr(cmp.Or(r.Exact, r.Error), 0) }
	rows := v.WeakErrorsOf(first, test)
	fitted := lists.Filter(rows, func(r tables.WeakError) bool { return size(r) > 0 && r.Alpha <= largestFitted })
	if len(fitted) == 0 || len(rows) < 2 {
		return nil
	}
	const below = 3
	anchor := lists.Last(fitted)
	ends := []float64{rows[0].Alpha, lists.Last(rows).Alpha}
	slope := func(p float64, line chart.Line) chart.Series {
		return guide("slope "+words.ExpectedOrder(p), line, ends, func(alpha float64) float64 {
			return size(anchor) / below * math.Pow(alpha/anchor.Alpha, p)
		})
	}
	switch v.Expected(test) {
	case verdict.VarianceOrder:
		return []chart.Series{slope(verdict.PaperOrder, chart.Dashed), slope(verdict.VarianceOrder, chart.Dotted)}
	case verdict.LawOrder:
		return []chart.Series{slope(verdict.LawOrder, chart.DashDotted)}
	}
	return []chart.Series{slope(verdict.PaperOrder, chart.Dashed)}
}

func gapFigure(v *view.Variant) chart.Figure {
	const gapStepsizes = 3
	hasLimit := func(test string) bool { return v.Expected(test) == verdict.PaperOrder && !v.Vanishes(view.SDE, test) }
	tests, remark := someTests(lists.Filter(v.Tests, hasLimit), otherPanels)
	alphas := lists.Spread(v.StableStepsizes(), gapStepsizes)
	gaps := lists.Filter(v.Gaps, func(r tables.Gap) bool { return r.Model == view.SDE })
	panels := lists.Map(tests, func(test string) chart.Panel {
		p := newPanel(notation.Test(test), timeAxis(v))
		p.Y.Label = "(" + styleOf(v, view.TD).Label + " − SDE) / α"
		for i, alpha := range alphas {
			rows := lists.Filter(gaps, func(r tables.Gap) bool { return r.Alpha == alpha && r.Test == test })
			if i == 0 {
				limit := chart.Series{Label: "predicted limit", Color: black, Line: chart.Dashed}
				p.add(limit, lists.Map(rows, predictedGapPerAlpha))
			}
			p.add(seriesStyle(i, stepsizeLabel(alpha, v.Alphas)), lists.Map(rows, gapPerAlpha))
		}
		return p.Panel
	})
	caption := "The gap between the algorithm and the SDE over time, divided by the stepsize. With order 1, " +
		"the curves fall onto one limit as α shrinks. Theory predicts that limit before any run."
	return noted(newFigure("gap", words.Join(" ", caption, v.AverageRemark()), panels...), remark)
}

func gapPerAlpha(r tables.Gap) datum {
	simulated := measured(r.Time, view.Divide(r.Gap, r.Alpha), view.Divide(r.Stderr, r.Alpha))
	return datum{simulated, view.Divide(r.Exact, r.Alpha)}
}

func predictedGapPerAlpha(r tables.Gap) datum {
	return exactly(r.Time, view.Divide(r.Predicted, r.Alpha))
}
