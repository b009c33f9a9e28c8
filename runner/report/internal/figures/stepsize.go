package figures

import (
	"cmp"
	"math"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/report/internal/notation"
	"github.com/tdsde/tdsde/runner/report/internal/view"
	"github.com/tdsde/tdsde/runner/tables"
)

const errorCaption = " Errors above the initial one, or far above the least, may lie off the axis."

// BestStepsize plots each error at the end of a fixed length against the stepsize.
func BestStepsize(v *view.Variant) []chart.Figure {
	panels := lists.Map(v.Rankings(), func(r view.Ranking) chart.Panel {
		p := newPanel("", gridAxis(stepsizeAxis(v).Label, v.Alphas))
		if r.Best() != nil {
			p.Title = "least for " + styleOf(v, view.TD).Label + " at " + stepsizeLabel(r.Best().Alpha, v.Alphas)
		}
		for _, process := range randomProcesses() {
			p.add(styleOf(v, process), finalErrors(v, process, r.Test()))
		}
		p.Y = errorAxis(v, r.Test(), *r[0].Mean, p.Series)
		return p.Panel
	})
	caption := "The error after " + v.Length() + " at each stepsize." + errorCaption
	return []chart.Figure{newFigure("best-stepsize", caption, panels...)}
}

// finalErrors returns a process's last value of a test against the stepsize.
func finalErrors(v *view.Variant, process, test string) []datum {
	return lists.Map(v.Alphas, func(alpha float64) datum {
		m, _ := v.Final(alpha, process, test)
		return momentDatum(alpha, m)
	})
}

// meanErrors returns the mean of a process's test over the episodes, against the stepsize.
// The mean of the standard errors bounds that of the mean.
func meanErrors(v *view.Variant, process, test string) []datum {
	return lists.Map(v.Alphas, func(alpha float64) datum {
		rows := v.MomentsOf(alpha, process, test)
		mean := meanOverEpisodes(rows, func(m tables.Moment) *float64 { return m.Mean })
		stderr := meanOverEpisodes(rows, func(m tables.Moment) *float64 { return m.Stderr })
		exact := meanOverEpisodes(rows, func(m tables.Moment) *float64 { return m.Exact })
		return datum{measured(alpha, mean, stderr), exact}
	})
}

// meanOverEpisodes lets a row stand for the episodes since the one before. It is null if any of their cells is.
func meanOverEpisodes(rows []tables.Moment, cell func(tables.Moment) *float64) *float64 {
	var sum float64
	var episodes int64
	for _, m := range rows {
		if m.Step == 0 {
			continue
		}
		if cell(m) == nil {
			return nil
		}
		sum += float64(m.Step-episodes) * *cell(m)
		episodes = m.Step
	}
	if episodes == 0 {
		return nil
	}
	return new(sum / float64(episodes))
}

// errorAxis is the vertical axis of an error against the stepsize. It ends at the initial error if some stepsize
// improves on that, since a stepsize that does not is of no use. The value shown stays in view.
func errorAxis(v *view.Variant, test string, shown float64, series []chart.Series) chart.Axis {
	axis := valueAxis(notation.Mean(test), series)
	low, high, _ := valueRange(series)
	axis.Ceiling = errorRange * max(low, shown)
	first := cmp.Or(v.MomentsOf(v.ShownStepsize(), view.TD, test)...)
	if initial := lists.ValueOr(view.Value(&first), math.NaN()); first.Step == 0 && initial > max(low, shown) {
		axis.Ceiling = initial
	}
	axis.Log = axis.Log && min(high, axis.Ceiling) > wideRange*low
	return axis
}
