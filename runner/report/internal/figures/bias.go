package figures

import (
	"math"
	"slices"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/report/internal/notation"
	"github.com/tdsde/tdsde/runner/report/internal/view"
	"github.com/tdsde/tdsde/runner/tables"
)

const biasCaption = "How far the long-run mean of a linear test lies from its value at θ*. The Markov chain causes " +
	"a bias of order α, which the SDE lacks. Averaging keeps it, and extrapolation leaves one of order α²."

// biasFigure plots the size of the recursion's stationary bias against the stepsize, for each setting.
func biasFigure(o overlay) chart.Figure {
	hasBias := func(test string) bool {
		return slices.ContainsFunc(o.firsts(), func(v *view.Variant) bool { return v.Biases(test) != nil })
	}
	tests, remark := someTests(lists.Filter(view.TestsOf(o.firsts()), hasBias), otherPanels)
	panels := lists.Map(tests, func(test string) chart.Panel {
		p := o.newPanel("", stepsizeAxis(o.first))
		p.Y = chart.Axis{Label: "|bias of " + notation.Test(test) + "|", Log: true}
		o.addEach(p, func(v *view.Variant, _, test string) []datum {
			return lists.Map(v.Biases(test), biasDatum)
		}, view.TD, test)
		if o.seeds == 1 {
			p.Series = append(p.Series, biasPredictions(o, test)...)
		}
		return p.Panel
	})
	f := o.figure("bias", biasCaption, panels)
	f.Notes = append(f.Notes, remark...)
	return f
}

func sizeOfBias(r tables.Stationary, value *float64) *float64 {
	if value == nil {
		return nil
	}
	return new(math.Abs(*value - *r.AtFixedPoint))
}

// biasDatum leaves out a simulated bias that noise could explain, unless there is no exact one.
func biasDatum(r tables.Stationary) datum {
	exact := sizeOfBias(r, r.Exact)
	p := estimated(r.Alpha, sizeOfBias(r, r.Mean), nil, sizeOfBias(r, r.Low), sizeOfBias(r, r.High))
	p.Low, p.High = min(p.Low, p.High), max(p.Low, p.High)
	if p.HasBar() && *r.Low <= *r.AtFixedPoint && *r.AtFixedPoint <= *r.High {
		p.Low, p.Hollow = 0, true
	}
	if p.Hollow && exact != nil {
		return exactly(r.Alpha, exact)
	}
	return datum{p, exact}
}

// biasPredictions returns each distinct first-order line, and a guide of slope 2 beside an extrapolated average.
func biasPredictions(o overlay, test string) (lines []chart.Series) {
	for _, v := range o.firsts() {
		rows := v.Biases(test)
		if rows == nil {
			continue
		}
		alphas, smallest := lists.Map(rows, func(r tables.Stationary) float64 { return r.Alpha }), rows[0]
		through := func(label string, line chart.Line, size, power float64) {
			lines = withLine(lines, guide(label, line, alphas, func(alpha float64) float64 {
				return size * math.Pow(alpha/smallest.Alpha, power)
			}))
		}
		if predicted := *sizeOfBias(smallest, smallest.Predicted); predicted > 0 {
			through("predicted, to first order", chart.Dashed, predicted, 1)
		} else if smallest.Exact != nil {
			through("slope 2", chart.Dotted, *sizeOfBias(smallest, smallest.Exact)/3, 2)
		}
	}
	return lines
}
