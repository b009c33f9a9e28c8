package figures

import (
	"slices"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/report/internal/view"
	"github.com/tdsde/tdsde/runner/tables"
)

var floorPrediction = greyLine("predicted, tr Σ", chart.Dashed)

// Floor plots each process's floor over α against the stepsize, and the recursion's bias.
func Floor(v *view.Variant) []chart.Figure {
	p := newPanel("", stepsizeAxis(v))
	for _, process := range randomProcesses() {
		p.add(lastIterateStyle(v, process), lists.Map(v.FloorsOf(process), floorDatum))
	}
	p.add(floorPrediction, lists.Map(v.FloorsOf(view.TD), func(r tables.Floor) datum {
		return exactly(r.Alpha, view.PerAlpha(r).Predicted)
	}))
	p.Y = valueAxis(floorLabel(v), p.Series)
	caption := "The stationary mean of ‖θ − θ*‖²" + view.OfLastIterate(v) + ", divided by the stepsize. " +
		"A process with the right noise meets the prediction as α shrinks. A floor that is not known is left out."
	return []chart.Figure{newFigure("floor", caption, p.Panel), biasFigure(alone(v))}
}

func floorDatum(r tables.Floor) datum {
	r = view.PerAlpha(r)
	return datum{estimated(r.Alpha, r.MSE, r.Stderr, r.Low, r.High), r.Exact}
}

func floorLabel(variants ...*view.Variant) string {
	if slices.ContainsFunc(variants, (*view.Variant).Averaged) {
		return "last iterate's floor / α"
	}
	return "floor E‖θ − θ*‖² / α"
}
