package figures

import (
	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/report/internal/notation"
	"github.com/tdsde/tdsde/runner/report/internal/view"
)

// Sweep returns the figures that compare the variants.
func Sweep(s view.Sweep) []chart.Figure {
	const drawnKeys = 4
	var all []chart.Figure
	if s.FixedLength() {
		tests := s.RankedTests()
		all = append(all, sensitivityFigure(s, "sensitivity", tests[:min(1, len(tests))]), sweepCurvesFigure(s),
			sensitivityFigure(s, "sweep-stepsize", tests))
	} else {
		all = append(all, sweepWeakErrorFigure(s))
	}
	mostValuesFirst := lists.SortedBy(s.VariedKeys(""), func(key string) int { return -len(s.Values(key)) })
	for _, key := range mostValuesFirst[:min(len(mostValuesFirst), drawnKeys)] {
		all = append(all, keyFigure(s, key))
	}
	bias := biasFigure(newOverlay(s, s.VariedKeys("")).byMedians())
	return append(all, sweepFloorFigure(s), bias)
}

// sweepWeakErrorFigure has the SDE's weak error in each setting.
func sweepWeakErrorFigure(s view.Sweep) chart.Figure {
	o := newOverlay(s, s.VariedKeys(""))
	tests, remark := someTests(view.TestsOf(o.firsts()), otherPanels)
	panels := lists.Map(tests, func(test string) chart.Panel {
		p := o.newPanel(notation.Test(test), stepsizeAxis(o.first))
		p.Y = chart.Axis{Label: "weak error of the SDE", Log: true}
		o.addEach(p, weakErrors, view.SDE, test)
		if len(o.settings) == 1 && o.first.Has(view.SDE) {
			p.Series = append(p.Series, slopes(o.first, test)...)
		}
		return p.Panel
	})
	return noted(o.figure("sweep-weak-error", "The SDE's weak error against the stepsize.", panels), remark)
}
