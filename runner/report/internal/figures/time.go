package figures

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/report/internal/notation"
	"github.com/tdsde/tdsde/runner/report/internal/view"
	"github.com/tdsde/tdsde/runner/tables"
)

const drawnPaths = 16

// OverTime returns the figures that follow a run from its start to its end.
func OverTime(v *view.Variant) []chart.Figure {
	if v.FixedLength() {
		return []chart.Figure{stepsizeCurvesFigure(v), processCurvesFigure(v), pathFigure(v), covarianceFigure(v)}
	}
	return []chart.Figure{pathFigure(v), momentFigure(v), covarianceFigure(v)}
}

// clock returns a linear axis from the start of a run to its end, and a row's place on it.
func clock(v *view.Variant) (chart.Axis, func(step int64, time float64) float64) {
	if !v.FixedLength() {
		return timeAxis(v), func(_ int64, time float64) float64 { return time }
	}
	return chart.Axis{Label: stepAxis(v).Label}, func(step int64, _ float64) float64 { return float64(step) }
}

// coordinates returns the two coordinates of θ, at most, whose variance gets largest.
func coordinates(v *view.Variant, alpha float64) []int64 {
	variance := map[int64]float64{}
	for i := range min(v.Dimension, 2) {
		variance[i+1] = 0
	}
	for _, r := range v.Covariances {
		isVarianceOfTheta := r.I == r.J && r.I <= v.Dimension
		if isVarianceOfTheta && r.Alpha == alpha && r.Process == view.TD {
			variance[r.I] = max(variance[r.I], lists.ValueOr(cmp.Or(r.Predicted, r.Value), 0))
		}
	}
	largestFirst := lists.SortedBy(slices.Sorted(maps.Keys(variance)), func(i int64) float64 { return -variance[i] })
	return lists.Ascending(largestFirst[:min(len(variance), 2)])
}

func coordinateName(i int64) string { return "θ" + chart.Subscript(fmt.Sprint(i)) }

func coordinateRemark(v *view.Variant) string {
	if v.Dimension <= 2 {
		return ""
	}
	return fmt.Sprintf(" Of the %d coordinates of θ, the two that vary most are drawn.", v.Dimension)
}

// DrawnTrajectories returns the test of whether the figure of sample paths draws a row of the variant.
func DrawnTrajectories(v *view.Variant) func(tables.Trajectory) bool {
	alpha := v.ShownStepsize()
	pair := coordinates(v, alpha)
	return func(r tables.Trajectory) bool {
		isDrawnPath := r.Alpha == alpha && r.Path < drawnPaths
		return isDrawnPath && slices.Contains(pair, r.I) && slices.Contains(tdAndSDE, r.Process)
	}
}

func pathFigure(v *view.Variant) chart.Figure {
	alpha := v.ShownStepsize()
	drawn := lists.Filter(v.Trajectories, DrawnTrajectories(v))
	x, place := clock(v)
	var panels []chart.Panel
	for _, i := range coordinates(v, alpha) {
		y := chart.Axis{Label: coordinateName(i)}
		paths := map[string]*[drawnPaths][]chart.Point{view.TD: {}, view.SDE: {}}
		for _, r := range drawn {
			if r.I != i {
				continue
			}
			at := point(place(r.Step, r.Time), r.Value)
			paths[r.Process][r.Path] = append(paths[r.Process][r.Path], at)
			y.Include = append(y.Include, at.Y) // the same range for both processes
		}
		for _, process := range tdAndSDE {
			style := styleOf(v, process)
			var series []chart.Series
			for n, path := range paths[process] {
				line := chart.Series{Color: style.Color, Line: chart.Hair, Part: fmt.Sprint("path ", n)}
				line.Points = lists.SortedBy(path, xOf)
				series = append(series, line)
			}
			title := style.Label + ", " + stepsizeLabel(alpha, v.Alphas)
			panels = append(panels, chart.Panel{Title: title, X: x, Y: y, Series: series})
		}
	}
	caption := "Sample paths at α = " + v.Stepsize(alpha) + ", at the recorded steps."
	if v.Has(view.SDE) {
		caption += " Each process has its own noise, so only their spread should look alike, not single paths."
	}
	return newFigure("paths", caption+coordinateRemark(v), panels...)
}

func momentFigure(v *view.Variant) chart.Figure {
	alpha := v.ShownStepsize()
	tests, remark := someTests(v.Tests, otherPanels)
	againstTime := func(m tables.Moment) datum { return momentDatum(m.Time, &m) }
	panels := lists.Map(tests, func(test string) chart.Panel {
		p := newPanel(stepsizeLabel(alpha, v.Alphas), timeAxis(v))
		p.Y.Label = notation.Mean(test)
		for _, process := range tdAndSDE {
			p.add(styleOf(v, process), lists.Map(v.MomentsOf(alpha, process, test), againstTime))
		}
		return p.Panel
	})
	caption := "The expected value of each test over time, at α = " + v.Stepsize(alpha) + "."
	return noted(newFigure("moments", caption, panels...), remark)
}
