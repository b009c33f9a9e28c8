package figures

import (
	"fmt"
	"math"
	"slices"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/report/internal/view"
	"github.com/tdsde/tdsde/runner/tables"
)

// covarianceFigure has ellipses at a few times, or else each variance over time.
func covarianceFigure(v *view.Variant) chart.Figure {
	alpha := v.ShownStepsize()
	pair := coordinates(v, alpha)
	alphas := []float64{alpha}
	if len(v.Alphas) > 0 && v.Alphas[0] < alpha {
		alphas = append(alphas, v.Alphas[0])
	}
	rows := lists.Filter(v.Covariances, func(r tables.Covariance) bool {
		return slices.Contains(alphas, r.Alpha) && slices.Contains(pair, r.I) && slices.Contains(pair, r.J)
	})
	hasCrossTerms := slices.ContainsFunc(rows, func(r tables.Covariance) bool { return r.I != r.J })
	if v.FixedLength() || !hasCrossTerms {
		panels := lists.Map(pair, func(i int64) chart.Panel { return variancePanel(v, rows, alpha, i) })
		caption := "The variance of θ over time at α = " + v.Stepsize(alpha) +
			", beside the linear theory's prediction where it has one."
		return newFigure("covariance", caption+coordinateRemark(v), panels...)
	}
	f := chart.Figure{Name: "covariance"}
	f.Caption = "The covariance of θ, as ellipses two standard deviations from the mean. " +
		"Solid ones are simulated, and the dashed one is the linear theory's prediction." + coordinateRemark(v)
	for _, alpha := range alphas {
		rows := lists.Filter(rows, func(r tables.Covariance) bool { return r.Alpha == alpha })
		for _, t := range ellipseTimes(rows) {
			p := ellipsePanel(v, lists.Filter(rows, func(r tables.Covariance) bool { return r.Time == t }), pair)
			p.Title = fmt.Sprintf("%s,  t = %.3g", stepsizeLabel(alpha, v.Alphas), t)
			f.Panels = append(f.Panels, p)
		}
	}
	return f
}

// variances returns the rows of one process, stepsize and coordinate.
func variances(rows []tables.Covariance, process string, alpha float64, i int64) []tables.Covariance {
	return lists.Filter(rows, func(r tables.Covariance) bool {
		return r.I == i && r.J == i && r.Alpha == alpha && r.Process == process
	})
}

func variancePanel(v *view.Variant, rows []tables.Covariance, alpha float64, i int64) chart.Panel {
	x, place := clock(v)
	simulated := func(r tables.Covariance) datum {
		return datum{measured(place(r.Step, r.Time), r.Value, r.Stderr), nil}
	}
	predicted := func(r tables.Covariance) datum { return exactly(place(r.Step, r.Time), r.Predicted) }
	p := newPanel(stepsizeLabel(alpha, v.Alphas), x)
	p.Y.Label = "Var(" + coordinateName(i) + ")"
	for _, process := range tdAndSDE {
		p.add(styleOf(v, process), lists.Map(variances(rows, process, alpha, i), simulated))
	}
	p.add(greyLine("predicted", chart.Dashed), lists.Map(variances(rows, view.TD, alpha, i), predicted))
	return p.Panel
}

// ellipseTimes returns an early, a middling and the last recorded time.
func ellipseTimes(rows []tables.Covariance) []float64 {
	times := lists.Ascending(lists.Map(rows, func(r tables.Covariance) float64 { return r.Time }))
	if len(times) == 0 {
		return nil
	}
	return slices.Compact(lists.Map([]float64{1.0 / 16, 1.0 / 4, 1}, func(share float64) float64 {
		return lists.First(times, func(t float64) bool { return t >= share*lists.Last(times) })
	}))
}

// ellipsePanel draws the rows of one stepsize and time.
func ellipsePanel(v *view.Variant, rows []tables.Covariance, pair []int64) chart.Panel {
	// entries returns the rows of the covariance matrix [a b; b c] of a process.
	entries := func(process string) (a, b, c tables.Covariance) {
		entry := func(i, j int) tables.Covariance {
			return lists.First(rows, func(r tables.Covariance) bool {
				return r.Process == process && r.I == pair[i] && r.J == pair[j]
			})
		}
		return entry(0, 0), entry(0, 1), entry(1, 1)
	}
	centred := func(i int64) chart.Axis { return chart.Axis{Label: coordinateName(i) + " − E" + coordinateName(i)} }
	p := &panel{Panel: chart.Panel{X: centred(pair[0]), Y: centred(pair[1])}}
	for n, process := range []string{view.TD, view.SDE, view.IID} {
		a, b, c := entries(process)
		corners := ellipse(a.Value, b.Value, c.Value)
		marks := styleOf(v, process)
		p.line(marks, chart.Solid, corners)
		marks.Repeats = true
		// Each process has four markers, a twelfth of a turn from those of the one before.
		for i := n * ellipseCorners / 12; i < ellipseCorners; i += ellipseCorners / 4 {
			marks.Points = append(marks.Points, corners[i])
		}
		p.Series = append(p.Series, marks)
	}
	a, b, c := entries(view.TD)
	p.line(greyLine("predicted", chart.Dashed), chart.Dashed, ellipse(a.Predicted, b.Predicted, c.Predicted))
	return p.Panel
}

const ellipseCorners = 60

// ellipse returns 2L(cos u, sin u), where LLᵀ is the covariance matrix of X and Y.
// An estimate that is not quite positive semidefinite collapses to a line.
func ellipse(varX, covariance, varY *float64) []chart.Point {
	value := func(cell *float64) float64 { return lists.ValueOr(cell, math.NaN()) }
	root := func(square float64) float64 { return math.Sqrt(max(square, 0)) }
	l11, l21 := root(value(varX)), 0.0
	if l11 > 0 {
		limit := root(value(varY))
		l21 = min(max(value(covariance)/l11, -limit), limit)
	}
	l22 := root(value(varY) - l21*l21)
	points := make([]chart.Point, ellipseCorners+1)
	for i := range points {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / ellipseCorners)
		points[i] = chart.Point{X: 2 * l11 * cos, Y: 2 * (l21*cos + l22*sin)}
	}
	return points
}
