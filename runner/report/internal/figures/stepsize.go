package figures

import (
	"math"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/internal/ranking"
	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/report/internal/notation"
	"github.com/tdsde/tdsde/runner/report/internal/view"
)

const errorCaption = " Errors above the initial one, or far above the least, may lie off the axis."

// Sensitivity plots errors at the end of a fixed length against the stepsize: the recursion's by the test that ranks
// the stepsizes, and then every error under every process.
func Sensitivity(v *view.Variant) []chart.Figure {
	panel := func(r view.Ranking, processes ...string) chart.Panel {
		p := newPanel("", gridAxis(stepsizeAxis(v).Label, v.Alphas))
		if r.Best() != nil {
			p.Title = "least for " + styleOf(v, view.TD).Label + " at " + stepsizeLabel(r.Best().Alpha, v.Alphas)
		}
		for _, process := range processes {
			p.add(styleOf(v, process), finalErrors(v, process, r.Test()))
		}
		p.Y = errorAxis(r.Test(), *r[0].Mean, p.Series, v)
		return p.Panel
	}
	rankings := v.Rankings()
	all := lists.Map(rankings, func(r view.Ranking) chart.Panel { return panel(r, randomProcesses()...) })
	caption := " after " + v.Length() + " at each stepsize." + errorCaption
	return []chart.Figure{
		newFigure("sensitivity", "The algorithm's error"+caption, panel(rankings[0], view.TD)),
		newFigure("best-stepsize", "Each error under each process"+caption, all...),
	}
}

// finalErrors returns a process's last value of a test against the stepsize.
func finalErrors(v *view.Variant, process, test string) []datum {
	return lists.Map(v.Alphas, func(alpha float64) datum {
		m, _ := v.Final(alpha, process, test)
		return momentDatum(alpha, m)
	})
}

// errorAxis is the vertical axis of an error against the stepsize. It ends at the settings' largest initial error if
// some stepsize improves on that, since a stepsize that does not is of no use. The value shown stays in view.
func errorAxis(test string, shown float64, series []chart.Series, variants ...*view.Variant) chart.Axis {
	axis := valueAxis(notation.Mean(test), series)
	low, high, _ := valueRange(series)
	axis.Ceiling = errorRange * max(low, shown)
	initial := math.Inf(-1)
	for _, seeds := range lists.GroupBy(variants, func(v *view.Variant) string { return ranking.Setting(v.Swept) }) {
		values := lists.Map(seeds, func(v *view.Variant) float64 { return lists.ValueOr(v.Initial(test), math.NaN()) })
		if mean := ranking.MeanOf(values).Mean; mean > initial {
			initial = mean
		}
	}
	if initial > max(low, shown) {
		axis.Ceiling = initial
	}
	axis.Log = axis.Log && min(high, axis.Ceiling) > wideRange*low
	return axis
}
