package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/tables"
)

// The most tests that the main figure and the others draw.
const mainPanels, otherPanels = 12, 6

// someTests picks at most n tests, and returns the sentence that says so.
func someTests(tests []string, n int) (picked []string, remark string) {
	if picked = spread(tests, n); len(picked) < len(tests) {
		remark = fmt.Sprintf(" Only %s are drawn.", outOf(n, len(tests), "test"))
	}
	return picked, remark
}

func (v *variant) weakErrorFigure() figure {
	tests, remark := someTests(v.tests, mainPanels)
	var panels []chart.Panel
	for _, test := range tests {
		panel := chart.Panel{Title: test, X: v.stepsizeAxis(), Y: chart.Axis{Label: "weak error", Log: true}}
		for _, model := range v.models() {
			// What is left of an error that vanishes is rounding and noise.
			if v.rate(model, test, tables.Exact).Verdict == vanishing {
				continue
			}
			panel.Series = append(panel.Series, curve(processStyle(model), collect(v.weakErrors(model, test), weakErrorReading))...)
		}
		panel.Series = append(panel.Series, v.guides(test)...)
		panels = append(panels, panel)
	}
	if others := where(v.models(), func(model *string) bool { return *model != sde }); len(others) > 0 {
		remark += " The other models: " + list(collect(others, func(model string) string { return model + " (" + meanings[model] + ")" })) + "."
	}
	return figure{"weak-error", "Weak error against the stepsize, on logarithmic axes, where the slope is the order. " +
		"Where models coincide, the SDE lies on top. Errors that are zero or unknown are left out, " +
		"and so are the other models' noisy points where an exact line stands in." + remark, keyed(panels)}
}

func weakErrorReading(r tables.WeakError) reading {
	p := interval(r.Alpha, r.Error, r.Low, r.High)
	p.Hollow = r.Error != nil && (r.Resolved == nil || !*r.Resolved)
	if p.Hollow && r.Model != sde && r.Exact != nil { // its long bar would hide the SDE
		p = point(r.Alpha, nil)
	}
	return reading{p, r.Exact}
}

// guides returns a line of slope 1, and one of slope 2 where that is the claim,
// a little below the first model's error at the largest stepsize that was fitted.
func (v *variant) guides(test string) []chart.Series {
	model := v.models()[0]
	rate := cmp.Or(v.rate(model, test, tables.Exact).AlphaMax, v.rate(model, test, tables.Simulated).AlphaMax)
	rows := where(v.weakErrors(model, test), func(r *tables.WeakError) bool {
		return *cmp.Or(r.Exact, r.Error, new(0.0)) > 0 && (rate == nil || r.Alpha <= *rate)
	})
	if len(rows) == 0 || len(v.alphas) < 2 {
		return nil
	}
	anchor := rows[len(rows)-1]
	guide := func(slope float64, line chart.Line) chart.Series {
		s := chart.Series{Label: "slope " + short(slope), Color: grey, Line: line, Guide: true}
		for _, alpha := range spread(v.alphas, 2) {
			s.Points = append(s.Points, chart.Point{X: alpha, Y: *cmp.Or(anchor.Exact, anchor.Error) / 3 * math.Pow(alpha/anchor.Alpha, slope)})
		}
		return s
	}
	if v.secondOrder(test) {
		return []chart.Series{guide(1, chart.Dashed), guide(2, chart.Dotted)}
	}
	return []chart.Series{guide(1, chart.Dashed)}
}

// secondOrder reports whether the SDE is held to order 2 on the test.
func (v *variant) secondOrder(test string) bool {
	return max(v.rate(sde, test, tables.Simulated).Expected, v.rate(sde, test, tables.Exact).Expected) > 1
}

func (v *variant) gapFigure() figure {
	tests, remark := someTests(where(v.tests, func(test *string) bool {
		return !v.secondOrder(*test) && v.rate(sde, *test, tables.Exact).Verdict != vanishing
	}), otherPanels)
	alphas := spread(v.calmStepsizes(), len(shades))
	gaps := where(v.Gaps, func(r *tables.Gap) bool { return r.Model == sde && slices.Contains(alphas, r.Alpha) })
	var panels []chart.Panel
	for _, test := range tests {
		panel := chart.Panel{Title: test, X: timeAxis, Y: chart.Axis{Label: "(TD − SDE) / α"}}
		var predicted []chart.Point
		for i, alpha := range alphas {
			rows := where(gaps, func(r *tables.Gap) bool { return r.Alpha == alpha && r.Test == test })
			style := chart.Series{Label: stepsizeLabel(alpha), Color: shades[i], Marker: marker(i)}
			panel.Series = append(panel.Series, timeCurve(style, collect(rows, func(r tables.Gap) reading {
				return reading{measured(r.Time, divide(r.Gap, alpha), divide(r.Stderr, alpha)), divide(r.Exact, alpha)}
			}), float64(i)/float64(len(alphas)))...)
			if i == 0 {
				predicted = collect(rows, func(r tables.Gap) chart.Point { return point(r.Time, divide(r.Predicted, alpha)) })
			}
		}
		limit := prediction(predicted)
		limit.Color = black
		panel.Series = slices.Insert(panel.Series, 0, limit)
		panels = append(panels, panel)
	}
	return figure{"gap", "The gap between TD and the SDE over time, divided by the stepsize. With order 1, the curves " +
		"fall onto one limit as α shrinks, and theory predicts that limit before any run." + remark, keyed(panels)}
}

// calmStepsizes returns those at which TD and the SDE are stable and did not
// diverge, or the smallest if there is none.
func (v *variant) calmStepsizes() []float64 {
	limit := math.Inf(1)
	for _, l := range []*float64{v.problem.TDStabilityLimit, v.problem.SDEStabilityLimit} {
		limit = min(limit, *cmp.Or(l, &limit))
	}
	for _, alpha := range slices.Concat(v.diverged(td), v.diverged(sde)) {
		limit = min(limit, alpha)
	}
	if calm := where(v.alphas, func(alpha *float64) bool { return *alpha < limit }); len(calm) > 0 {
		return calm
	}
	return v.alphas[:min(len(v.alphas), 1)]
}

func (v *variant) floorFigure() figure {
	panel := chart.Panel{X: v.stepsizeAxis()}
	for _, process := range processes {
		if process == ode { // its floor is 0
			continue
		}
		panel.Series = append(panel.Series, curve(processStyle(process), collect(v.floors(process), func(r tables.Floor) reading {
			return reading{measured(r.Alpha, divide(r.MSE, r.Alpha), divide(r.Stderr, r.Alpha)), divide(r.Exact, r.Alpha)}
		}))...)
	}
	panel.Series = append(panel.Series, prediction(collect(v.floors(td), func(r tables.Floor) chart.Point {
		return point(r.Alpha, divide(r.Predicted, r.Alpha))
	})))
	panel.Y = valueAxis("floor / α", panel.Series)
	return figure{"floor", "The stationary mean of ‖θ − θ*‖², divided by the stepsize. A process with the right noise " +
		"meets the prediction as α shrinks. A floor that does not exist is left out.", keyed([]chart.Panel{panel})}
}

func (v *variant) budgetFigure() figure {
	var panels []chart.Panel
	for _, r := range v.rankings() {
		panel := chart.Panel{Title: r.test + " is least at " + stepsizeLabel(r.best().Alpha), X: v.stepsizeAxis()}
		for _, process := range []string{td, sde} {
			var readings []reading
			for _, m := range v.lastMoments(process) {
				// An exploding error would flatten the minimum.
				if value := cmp.Or(m.Exact, m.Mean); m.Test == r.test && value != nil && (*value < 1e6*bestValue(r.best()) || bestValue(r.best()) == 0) {
					readings = append(readings, reading{measured(m.Alpha, m.Mean, m.Stderr), m.Exact})
				}
			}
			panel.Series = append(panel.Series, curve(processStyle(process), readings)...)
		}
		panel.Y = valueAxis(r.test+" at the last step", panel.Series)
		panels = append(panels, panel)
	}
	return figure{"best-stepsize", "The error after the same number of steps at each stepsize. " +
		"One above a million times the least is left out.", keyed(panels)}
}
