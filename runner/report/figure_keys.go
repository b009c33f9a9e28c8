package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/report/internal/notation"
	"github.com/tdsde/tdsde/runner/tables"
)

// measure is one panel of the figure against a swept key. Its first quantity is the main one.
type measure struct {
	label, title string
	// include makes the axis linear, with these values in view.
	include    []float64
	quantities []quantity
}

// quantity is a number that each variant has, at the x that read is given.
type quantity struct {
	style chart.Series
	read  func(v *variant, x float64) reading
}

// axis returns the axis of a key, and each variant's place on it.
func (s sweep) axis(key string) (chart.Axis, func(*variant) float64) {
	values := s.values(key)
	if _, allNumbers := values[len(values)-1].(float64); allNumbers { // text sorts last
		axis := gridAxis(notation.Key(key), collect(values, func(value any) float64 { return value.(float64) }))
		return axis, func(v *variant) float64 { return v.problem.Swept[key].(float64) }
	}
	names := collect(values, func(value any) string { return notation.Value(sweptText(value)) })
	return chart.Axis{Label: notation.Key(key), Names: names}, func(v *variant) float64 {
		return float64(slices.Index(values, v.problem.Swept[key]))
	}
}

// keyFigure plots the variants' results against a swept key.
func (s sweep) keyFigure(key string) figure {
	x, place := s.axis(key)
	all, draw := s.settings(key), s.drawer()
	settings := spread(all, len(seriesColors))
	var panels []chart.Panel
	for _, m := range s.measures(key) {
		p := newPanel(m.title, x)
		add := func(q quantity, style chart.Series, variants []*variant) {
			draw(p, style, collect(variants, func(v *variant) reading { return q.read(v, place(v)) }))
		}
		if len(settings) == 1 {
			for _, q := range m.quantities {
				add(q, q.style, s.variants)
			}
		} else {
			for i, setting := range settings {
				add(m.quantities[0], seriesStyle(i, setting.label), setting.variants)
			}
		}
		p.Y = valueAxis(m.label, p.Series)
		if m.include != nil {
			p.Y = chart.Axis{Label: m.label, Include: m.include}
		}
		if m.include != nil || slices.ContainsFunc(p.Series, varies) {
			panels = append(panels, p.Panel)
		}
	}
	caption := "The results against " + key + ". Exact quantities that do not change with it are left out."
	if !s.fixedLength() {
		caption += " An exact order is drawn only if it gave a verdict, and may be fitted on smaller stepsizes " +
			"than the simulated one. " + choiceCaption
		if len(settings) > 1 {
			caption += " Orders and weak errors are the SDE's; floors and limits are the recursion's."
		}
	}
	return s.figure("sweep-"+key, caption+onlySome(len(settings), len(all)), s.seeds(), panels)
}

// varies reports whether a series has a measurement, or exact values that differ.
// A panel without such a series says nothing about the swept key.
func varies(s chart.Series) bool {
	known := where(s.Points, isKnown)
	isMeasured := s.Marker != chart.NoMarker && !s.Small
	return slices.ContainsFunc(known, func(p chart.Point) bool { return isMeasured || !same(p.Y, known[0].Y) })
}

func (s sweep) measures(key string) []measure {
	if s.fixedLength() {
		return s.budgetMeasures(key)
	}
	first, second := s.commonTest(paperOrder), s.commonTest(varianceOrder)
	firstName := cmp.Or(notation.Test(first), "each one's first mean")
	secondName := cmp.Or(notation.Test(second), "each one's first variance")
	others := where(processes, func(name *string) bool { return *name != td && *name != sde })
	corrected := where(others, func(name *string) bool { return !isRival(*name) })
	rivals := where(others, func(name *string) bool { return isRival(*name) })
	bound := chart.Series{Label: "the paper's α₀", Color: grey, Line: chart.Dotted}
	return []measure{
		{"weak order on " + firstName, "", []float64{0.5, 1.5}, orderQuantities(first, paperOrder, corrected)},
		{"weak order on " + secondName, "", []float64{1, 2}, orderQuantities(second, varianceOrder, rivals)},
		s.weakErrorMeasure(first),
		{floorLabel(s.variants...), s.floorTitle(), nil, s.floorQuantities()},
		{"largest stable stepsize", "", nil, []quantity{
			scalar(s.recursionStyle(), func(p tables.Problem) *float64 { return p.TDStabilityLimit }),
			scalar(processStyle(sde), func(p tables.Problem) *float64 { return p.SDEStabilityLimit }),
			scalar(bound, func(p tables.Problem) *float64 { return p.PaperAlpha0 }),
		}},
		property("correlation time τ_{corr}", func(p tables.Problem) *float64 { return p.TauCorr }),
		property("MSVE at θ*", approximationError),
		property("predicted floor of MSVE / α", func(p tables.Problem) *float64 { return p.ValueFloorPerAlpha }),
	}
}

// recursionStyle names the recursion by its algorithm if the variants share one.
func (s sweep) recursionStyle() chart.Series {
	style := s.variants[0].lastIterateStyle(td)
	kinds := distinct(collect(s.variants, func(v *variant) string { return v.problem.Algorithm }))
	switch {
	case len(kinds) > 1:
		style.Label = "recursion"
	case slices.ContainsFunc(s.variants, func(v *variant) bool { return v.lastIterateStyle(td).Label != style.Label }):
		style.Label = strings.ToUpper(kinds[0]) + "(λ)"
	}
	return style
}

// property is a measure of the problem itself.
func property(label string, value func(tables.Problem) *float64) measure {
	return measure{label, "", nil, []quantity{scalar(seriesStyle(0, ""), value)}}
}

func scalar(style chart.Series, value func(tables.Problem) *float64) quantity {
	return quantity{style, func(v *variant, x float64) reading { return exactReading(x, value(v.problem)) }}
}

// orderQuantities returns the orders of the SDE and then of other models.
func orderQuantities(common string, expected float64, others []string) []quantity {
	return collect(append([]string{sde}, others...), func(model string) quantity {
		return quantity{processStyle(model), func(v *variant, x float64) reading {
			test := v.leadTest(common, expected)
			r := v.rate(model, test, tables.Simulated)
			simulated := interval(x, r.Order, r.Low, r.High)
			simulated.Hollow = r.Order != nil && r.Verdict == unresolved
			if exact := v.rate(model, test, tables.Exact); exact.Verdict != unresolved {
				return reading{simulated, exact.Order}
			}
			return reading{simulated: simulated}
		}}
	})
}

// weakErrorMeasure is the SDE's weak error over α, on a test that the variants share.
func (s sweep) weakErrorMeasure(test string) measure {
	chosen := chooseWeakErrors(s.variants, test)
	read := func(v *variant, x float64) reading {
		r := cmp.Or(where(v.weakErrors(sde, test), func(r *tables.WeakError) bool { return r.Alpha == chosen[v] })...)
		if !valueOr(r.Resolved, false) {
			return exactReading(x, divide(r.Exact, r.Alpha))
		}
		simulated := interval(x, divide(r.Error, r.Alpha), divide(r.Low, r.Alpha), divide(r.High, r.Alpha))
		return reading{simulated, divide(r.Exact, r.Alpha)}
	}
	label := "weak error / α on " + notation.Test(test)
	return measure{label, chosen.title(), nil, []quantity{{processStyle(sde), read}}}
}

// budgetMeasures returns each error at the end and, where there is a choice, the stepsize that gives the least.
func (s sweep) budgetMeasures(key string) []measure {
	var all []measure
	for _, test := range s.errors {
		atBest := func(label, title string, read func(x float64, best *tables.Moment) reading) measure {
			return measure{label, title, nil, []quantity{{s.recursionStyle(), func(v *variant, x float64) reading {
				if m := v.shownError(test); m != nil {
					return read(x, m)
				}
				return exactReading(x, nil)
			}}}}
		}
		label, title := "least "+notation.Mean(test), s.ownership(test)
		if !s.comparesStepsizes() {
			only := chooseStepsizes(s.variants, func(v *variant) []float64 { return v.alphas })
			label, title = notation.Mean(test)+" at the end", joined(only.title(), title)
		}
		// Against ways to solve one problem, the panel would be read as a ranking.
		if !slices.ContainsFunc(s.obstacles(test), func(c change) bool { return c.key == key && c.of != trueValues }) {
			all = append(all, atBest(label, title, momentReading))
		}
		if s.comparesStepsizes() {
			all = append(all, atBest("best α for "+notation.Mean(test), "", bestStepsizeReading))
		}
	}
	return all
}

func bestStepsizeReading(x float64, best *tables.Moment) reading {
	if best.Exact == nil {
		return reading{simulated: point(x, &best.Alpha)}
	}
	return exactReading(x, &best.Alpha)
}
