package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/tables"
)

// The most swept keys that get a figure.
const drawnKeys = 4

// measure is one panel of a sweep's figure. Its first quantity is the main one.
type measure struct {
	title      string
	include    []float64
	quantities []quantity
}

// quantity is a number that each variant has, at the x that read is given.
type quantity struct {
	style chart.Series
	read  func(v *variant, x float64) reading
}

func (s sweep) figures() []figure {
	varied := where(s.keys, func(key *string) bool { return len(s.values(*key)) > 1 || len(s.keys) == 1 })
	slices.SortStableFunc(varied, func(a, b string) int { return len(s.values(b)) - len(s.values(a)) })
	return collect(varied[:min(len(varied), drawnKeys)], s.figure)
}

func (s sweep) values(key string) []any {
	values := collect(s.variants, func(v *variant) any { return v.problem.Swept[key] })
	slices.SortFunc(values, compareSwept)
	return slices.CompactFunc(values, func(a, b any) bool { return compareSwept(a, b) == 0 })
}

// axis returns the axis of a key, and each variant's place on it.
func (s sweep) axis(key string) (chart.Axis, func(*variant) float64) {
	values := s.values(key)
	if !s.set.SweptNumbers(key) {
		names := collect(values, sweptText)
		return chart.Axis{Label: key, Names: names}, func(v *variant) float64 {
			return float64(slices.Index(names, sweptText(v.problem.Swept[key])))
		}
	}
	numbers := collect(values, func(value any) float64 { return value.(float64) })
	low, middle, high := numbers[0], numbers[(len(numbers)-1)/2], numbers[len(numbers)-1]
	axis := chart.Axis{Label: key, Log: low > 0 && high >= 8*low && middle < high/3, Binary: allBinary(numbers)}
	return axis, func(v *variant) float64 { return v.problem.Swept[key].(float64) }
}

// strands groups the variants that differ only under key.
func (s sweep) strands(key string) (names []string, members map[string][]*variant) {
	members = map[string][]*variant{}
	others := where(s.keys, func(other *string) bool { return *other != key })
	for _, v := range s.variants {
		name := strings.Join(collect(others, func(other string) string { return other + "=" + sweptText(v.problem.Swept[other]) }), ", ")
		if members[name] == nil {
			names = append(names, name)
		}
		members[name] = append(members[name], v)
	}
	return names, members
}

func (s sweep) figure(key string) figure {
	x, place := s.axis(key)
	all, members := s.strands(key)
	names := spread(all, len(otherColors))
	draw := func(q quantity, variants []*variant, style chart.Series) []chart.Series {
		series := curve(style, collect(variants, func(v *variant) reading { return q.read(v, place(v)) }))
		if x.Names != nil { // nothing lies between categories, so each gets a dash
			var dashes []chart.Point
			for _, p := range series[0].Points {
				dashes = append(dashes, p, point(p.X, nil))
			}
			series[0].Points = dashes
		}
		series[0].Line = cmp.Or(style.Line, chart.Solid)
		return series
	}
	var panels []chart.Panel
	for _, m := range s.measures() {
		panel := chart.Panel{Title: m.title, X: x}
		if len(names) == 1 {
			for _, q := range m.quantities {
				panel.Series = append(panel.Series, draw(q, s.variants, q.style)...)
			}
		} else {
			for i, name := range names {
				style := chart.Series{Label: name, Color: otherColors[i], Marker: marker(i)}
				panel.Series = append(panel.Series, draw(m.quantities[0], members[name], style)...)
			}
		}
		panel.Y = valueAxis("", panel.Series)
		if m.include != nil {
			panel.Y = chart.Axis{Include: m.include}
		}
		if m.include != nil || slices.ContainsFunc(panel.Series, varies) {
			panels = append(panels, panel)
		}
	}
	caption := "The results against " + key + ". Exact quantities that do not change with it are left out."
	if len(names) > 1 {
		caption += " Orders and constants are the SDE's; floors and limits are TD's."
	}
	if len(names) < len(all) {
		caption += fmt.Sprintf(" Only %s of the other keys are drawn.", outOf(len(names), len(all), "setting"))
	}
	return figure{"sweep-" + key, caption, keyed(panels)}
}

// varies reports whether a series has a measurement, or exact values that differ.
// A panel without such a series says nothing about the swept key.
func varies(s chart.Series) bool {
	known := where(s.Points, func(p *chart.Point) bool { return !math.IsNaN(p.Y) })
	return slices.ContainsFunc(known, func(p chart.Point) bool {
		return s.Marker != chart.NoMarker || math.Abs(p.Y-known[0].Y) > 1e-9*math.Abs(p.Y)
	})
}

func (s sweep) measures() []measure {
	first, second := s.commonTest(false), s.commonTest(true)
	neutralLine := chart.Series{Color: otherColors[0], Marker: chart.Circle}
	var budgets []measure
	for _, test := range errorTests {
		budgets = append(budgets,
			measure{"best stepsize for " + test, nil, budgetQuantity(test, func(m *tables.Moment) (_, _ *float64) { return &m.Alpha, nil })},
			measure{"least " + test, nil, budgetQuantity(test, func(m *tables.Moment) (_, _ *float64) { return cmp.Or(m.Exact, m.Mean), m.Stderr })})
	}
	return append(budgets, []measure{
		{"weak order on " + cmp.Or(first, "the first test"), []float64{0.5, 1.5}, orderQuantities(first, false, sde, corrected)},
		{"weak order on " + cmp.Or(second, "the first variance"), []float64{1, 2}, orderQuantities(second, true, sde, ode, iid, ou)},
		{"weak error / α on " + cmp.Or(first, "the first test"), nil, []quantity{{processStyle(sde), func(v *variant, x float64) reading {
			return v.constantReading(x, v.leadTest(first, false))
		}}}},
		{"floor / α", nil, []quantity{
			floorQuantity(td), floorQuantity(sde), floorQuantity(iid),
			scalar(prediction(nil), func(p tables.Problem) *float64 { return p.FloorPerAlpha }),
		}},
		{"largest stable stepsize", nil, []quantity{
			scalar(processStyle(td), func(p tables.Problem) *float64 { return p.TDStabilityLimit }),
			scalar(processStyle(sde), func(p tables.Problem) *float64 { return p.SDEStabilityLimit }),
			scalar(chart.Series{Label: "the paper's α₀", Color: grey, Line: chart.Dotted}, func(p tables.Problem) *float64 { return p.PaperAlpha0 }),
		}},
		{"correlation time, in steps", nil, []quantity{scalar(neutralLine, func(p tables.Problem) *float64 { return p.TauCorr })}},
		{"squared error of the values at θ*", nil, []quantity{scalar(neutralLine, approximationError)}},
		{"predicted floor of the values / α", nil, []quantity{scalar(neutralLine, func(p tables.Problem) *float64 { return p.ValueFloorPerAlpha })}},
	}...)
}

func scalar(style chart.Series, value func(tables.Problem) *float64) quantity {
	return quantity{style, func(v *variant, x float64) reading { return reading{point(x, nil), value(v.problem)} }}
}

func orderQuantities(preferred string, secondOrder bool, models ...string) []quantity {
	return collect(models, func(model string) quantity {
		return quantity{processStyle(model), func(v *variant, x float64) reading {
			test := v.leadTest(preferred, secondOrder)
			r := v.rate(model, test, tables.Simulated)
			return reading{interval(x, r.Order, r.Low, r.High), v.rate(model, test, tables.Exact).Order}
		}}
	})
}

func floorQuantity(process string) quantity {
	return quantity{processStyle(process), func(v *variant, x float64) reading {
		lead, _ := v.leadFloor()
		r := cmp.Or(where(v.floors(process), func(r *tables.Floor) bool { return r.Alpha == lead.Alpha })...)
		return reading{measured(x, divide(r.MSE, r.Alpha), divide(r.Stderr, r.Alpha)), divide(r.Exact, r.Alpha)}
	}}
}

// constantReading is the SDE's weak error over α at the smallest resolved
// stepsize, or at the smallest of all with only the exact value.
func (v *variant) constantReading(x float64, test string) reading {
	rows := v.weakErrors(sde, test)
	if len(rows) == 0 || v.rate(sde, test, tables.Exact).Verdict == vanishing {
		return reading{simulated: point(x, nil)}
	}
	for _, r := range rows {
		if r.Resolved != nil && *r.Resolved {
			return reading{interval(x, divide(r.Error, r.Alpha), divide(r.Low, r.Alpha), divide(r.High, r.Alpha)), divide(r.Exact, r.Alpha)}
		}
	}
	return reading{point(x, nil), divide(rows[0].Exact, rows[0].Alpha)}
}

// budgetQuantity is a value of the best stepsize's row, exact where that row is.
func budgetQuantity(test string, read func(*tables.Moment) (value, stderr *float64)) []quantity {
	return []quantity{{processStyle(td), func(v *variant, x float64) reading {
		r, ok := v.ranking(test)
		if !ok {
			return reading{simulated: point(x, nil)}
		}
		value, stderr := read(r.best())
		if r.best().Exact != nil {
			return reading{point(x, nil), value}
		}
		return reading{simulated: measured(x, value, stderr)}
	}}}
}
