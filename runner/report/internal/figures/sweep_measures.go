package figures

import (
	"cmp"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/internal/verdict"
	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/report/internal/notation"
	"github.com/tdsde/tdsde/runner/report/internal/view"
	"github.com/tdsde/tdsde/runner/tables"
)

// orderMeasures returns the panels against a swept key, for a sweep that fits orders.
func orderMeasures(s view.Sweep) []measure {
	bound := greyLine("the paper's α₀", chart.Dotted)
	return []measure{
		orderMeasure(s, verdict.PaperOrder, "mean", []float64{0.5, 1.5}),
		orderMeasure(s, verdict.VarianceOrder, "variance", []float64{1, 2}),
		weakErrorMeasure(s),
		floorMeasure(s),
		{label: "largest stable stepsize", quantities: []quantity{
			calculated(recursionStyle(s), func(v *view.Variant) *float64 { return v.TDStabilityLimit }),
			calculated(processStyle(view.SDE), func(v *view.Variant) *float64 { return v.SDEStabilityLimit }),
			calculated(bound, func(v *view.Variant) *float64 { return v.PaperAlpha0 }),
		}},
		property(correlationTimeLabel, correlationTime),
		property("MSVE at θ*", (*view.Variant).ErrorAtFixedPoint),
		property("predicted floor of MSVE / α", func(v *view.Variant) *float64 { return v.ValueFloorPerAlpha }),
	}
}

// calculated is a quantity that is never simulated.
func calculated(style chart.Series, value func(*view.Variant) *float64) quantity {
	return quantity{style, func(v *view.Variant) datum { return exactly(0, value(v)) }}
}

// property is a measure of the problem itself.
func property(label string, value func(*view.Variant) *float64) measure {
	return measure{label: label, quantities: []quantity{calculated(seriesStyle(0, ""), value)}}
}

// recursionStyle names the recursion by its algorithm if the variants share one.
func recursionStyle(s view.Sweep) chart.Series {
	first := s.Variants[0]
	style := lastIterateStyle(first, view.TD)
	switch {
	case s.Any(func(v *view.Variant) bool { return v.Algorithm != first.Algorithm }):
		style.Label = "recursion"
	case s.Any(func(v *view.Variant) bool { return v.AlgorithmName() != first.AlgorithmName() }):
		style.Label = first.AlgorithmNameWith("λ")
	}
	return style
}

// orderMeasure has the SDE's order on a test of an expected order. Beside it are the
// rivals if such a test can tell them from the SDE, and otherwise the models that are no rivals.
func orderMeasure(s view.Sweep, expected float64, kindOfTest string, include []float64) measure {
	common := s.CommonTest(expected)
	m := measure{include: include}
	m.label = "weak order on " + cmp.Or(notation.Test(common), "each one's first "+kindOfTest)
	for _, name := range view.Processes()[1:] {
		if name != view.SDE && view.IsRival(name) == (expected == verdict.PaperOrder) {
			continue
		}
		m.quantities = append(m.quantities, quantity{processStyle(name), func(v *view.Variant) datum {
			return orderDatum(v.Finding(name, cmp.Or(common, v.FirstTest(expected))))
		}})
	}
	return m
}

func orderDatum(f verdict.Finding) datum {
	const unresolved = string(estimators.Unresolved)
	d := datum{interval(0, f.Simulated.Order, f.Simulated.Low, f.Simulated.High), f.Exact.Order}
	d.Hollow = f.Simulated.Order != nil && f.Simulated.Verdict == unresolved
	if f.Exact.Verdict == unresolved {
		d.exact = nil
	}
	return d
}

// weakErrorMeasure is the SDE's weak error over α, on a test that the variants share.
func weakErrorMeasure(s view.Sweep) measure {
	test := s.CommonTest(verdict.PaperOrder)
	chosen := view.ChooseWeakErrors(s.Variants, test)
	read := func(v *view.Variant) datum {
		r := lists.First(v.WeakErrorsOf(view.SDE, test), func(r tables.WeakError) bool { return r.Alpha == chosen[v] })
		perAlpha := func(x *float64) *float64 { return view.Divide(x, r.Alpha) }
		if !view.IsResolved(r) {
			return exactly(0, perAlpha(r.Exact))
		}
		return datum{interval(0, perAlpha(r.Error), perAlpha(r.Low), perAlpha(r.High)), perAlpha(r.Exact)}
	}
	return measure{
		label:      "weak error / α on " + notation.Test(test),
		title:      atStepsizes(chosen.Stepsizes()),
		quantities: []quantity{{processStyle(view.SDE), read}},
	}
}

// floorMeasure is the floors over α, and their prediction.
func floorMeasure(s view.Sweep) measure {
	chosen := view.ChooseFloors(s.Variants...)
	floorOf := func(process string) func(*view.Variant) datum {
		return func(v *view.Variant) datum { return floorDatum(v.Floor(process, chosen[v])) }
	}
	return measure{
		label: floorLabel(s.Variants...),
		title: s.Qualified(atStepsizes(chosen.Stepsizes()), "sqerr"),
		quantities: []quantity{
			{recursionStyle(s), floorOf(view.TD)},
			{processStyle(view.SDE), floorOf(view.SDE)},
			{processStyle(view.IID), floorOf(view.IID)},
			calculated(floorPrediction, func(v *view.Variant) *float64 { return v.FloorPerAlpha }),
		},
	}
}

// atStepsizes says at which stepsizes, given in ascending order, a panel's values are.
func atStepsizes(alphas []float64) string {
	switch len(alphas) {
	case 0:
		return ""
	case 1:
		return "at " + stepsizeLabel(alphas[0], alphas)
	}
	return "at unlike α, " + stepsizeSymbol(lists.Last(alphas), alphas) + " to " + stepsizeSymbol(alphas[0], alphas)
}
