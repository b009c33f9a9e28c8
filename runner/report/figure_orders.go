package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/report/internal/notation"
	"github.com/tdsde/tdsde/runner/tables"
)

// The most tests that a main figure and the others draw, and the most stepsizes of the gap's figure.
const (
	mainPanels   = 12
	otherPanels  = 6
	gapStepsizes = 3
)

// someTests picks at most n tests that are no laws, and returns the sentence that says so.
func someTests(tests []string, n int) (picked []string, remark string) {
	tests = where(tests, func(test *string) bool { return !isLaw(*test) })
	if len(tests) > n {
		remark = fmt.Sprintf(" Only %s are drawn.", outOf(n, len(tests), "test"))
	}
	return spread(tests, n), remark
}

func (v *variant) weakErrorFigure() figure {
	tests, remark := someTests(v.tests, mainPanels)
	caption := "Weak error against the stepsize, on logarithmic axes, where the slope is the order. " +
		"Where models coincide, the SDE lies on top. Errors that are zero or unknown are left out, " +
		"and so are the other models' noisy points where an exact line stands in."
	return figure{"weak-error", caption + remark, keyed(collect(tests, v.weakErrorPanel)...)}
}

func (v *variant) weakErrorPanel(test string) chart.Panel {
	p := newPanel(notation.Test(test), v.stepsizeAxis())
	p.Y = chart.Axis{Label: "weak error", Log: true}
	for _, model := range v.models() {
		if !v.vanishes(model, test) {
			p.add(v.style(model), collect(v.weakErrors(model, test), weakErrorReading))
		}
	}
	p.Series = append(p.Series, v.guides(test)...)
	return p.Panel
}

func weakErrorReading(r tables.WeakError) reading {
	p := interval(r.Alpha, r.Error, r.Low, r.High)
	p.Hollow = r.Error != nil && !valueOr(r.Resolved, false)
	if p.Hollow && r.Model != sde && r.Exact != nil { // its long bar would hide the SDE
		p = point(r.Alpha, nil)
	}
	return reading{p, r.Exact}
}

// guides returns a line of the expected slope, with one of slope 1 beside slope 2, a
// little below the first model's error at the largest stepsize that was fitted.
func (v *variant) guides(test string) []chart.Series {
	if len(v.models()) == 0 {
		return nil
	}
	model := v.models()[0]
	fitted := valueOr(cmp.Or(v.rate(model, test, tables.Exact).AlphaMax, v.rate(model, test, tables.Simulated).AlphaMax), math.Inf(1))
	all := v.weakErrors(model, test)
	rows := where(all, func(r *tables.WeakError) bool { return valueOr(cmp.Or(r.Exact, r.Error), 0) > 0 && r.Alpha <= fitted })
	if len(rows) == 0 || len(all) < 2 {
		return nil
	}
	anchor := rows[len(rows)-1]
	const below = 3
	height := *cmp.Or(anchor.Exact, anchor.Error) / below
	guide := func(p float64, line chart.Line) chart.Series {
		return slope("slope "+wholeOrder(p), line, p, anchor.Alpha, height, all[0].Alpha, all[len(all)-1].Alpha)
	}
	switch v.expected(test) {
	case varianceOrder:
		return []chart.Series{guide(paperOrder, chart.Dashed), guide(varianceOrder, chart.Dotted)}
	case lawOrder:
		return []chart.Series{guide(lawOrder, chart.DashDotted)}
	}
	return []chart.Series{guide(paperOrder, chart.Dashed)}
}

func (v *variant) gapFigure() figure {
	tests, remark := someTests(where(v.tests, func(test *string) bool {
		return v.expected(*test) == paperOrder && !v.vanishes(sde, *test)
	}), otherPanels)
	alphas := spread(v.calmStepsizes(), gapStepsizes)
	gaps := where(v.Gaps, func(r *tables.Gap) bool { return r.Model == sde && slices.Contains(alphas, r.Alpha) })
	panels := collect(tests, func(test string) chart.Panel {
		p := newPanel(notation.Test(test), v.timeAxis())
		p.Y.Label = "(" + v.style(td).Label + " − SDE) / α"
		for i, alpha := range alphas {
			rows := where(gaps, func(r *tables.Gap) bool { return r.Alpha == alpha && r.Test == test })
			if i == 0 {
				limit := theoryStyle("predicted limit")
				limit.Color = black
				p.add(limit, collect(rows, func(r tables.Gap) reading { return exactReading(r.Time, divide(r.Predicted, alpha)) }))
			}
			p.add(seriesStyle(i, v.stepsizeLabel(alpha)), collect(rows, func(r tables.Gap) reading {
				return reading{measured(r.Time, divide(r.Gap, alpha), divide(r.Stderr, alpha)), divide(r.Exact, alpha)}
			}))
		}
		return p.Panel
	})
	return figure{"gap", "The gap between the recursion and the SDE over time, divided by the stepsize. With order 1, the curves " +
		"fall onto one limit as α shrinks, and theory predicts that limit before any run." + remark +
		v.averageRemark(), keyed(panels...)}
}

// calmStepsizes returns those at which TD and the SDE are stable and did not diverge. Where
// none is stable, it returns those that did not diverge, and at the least the smallest.
func (v *variant) calmStepsizes() []float64 {
	diverges := slices.Min(slices.Concat(v.diverged(td), v.diverged(sde), []float64{math.Inf(1)}))
	unstable := min(diverges, valueOr(v.problem.TDStabilityLimit, diverges), valueOr(v.problem.SDEStabilityLimit, diverges))
	if v.problem.Unstable {
		unstable = diverges
	}
	if calm := where(v.alphas, func(alpha *float64) bool { return *alpha < unstable }); len(calm) > 0 {
		return calm
	}
	return v.alphas[:min(len(v.alphas), 1)]
}

// showcase is the stepsize of the figures that show only one: the best one for a
// fixed length, or else the largest calm one, where processes differ most.
func (v *variant) showcase() float64 {
	if decided := v.decidedRankings(); len(decided) > 0 {
		return decided[0].best().Alpha
	}
	return slices.Max(append([]float64{0}, v.calmStepsizes()...))
}
