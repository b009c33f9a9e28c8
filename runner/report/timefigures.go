package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/tables"
)

const drawnPaths = 16

// showcase is the stepsize of the figures over time: the best one for a budget
// of steps, or else the largest calm one, where processes differ most.
func (v *variant) showcase() float64 {
	if rankings := v.rankings(); len(rankings) > 0 {
		return rankings[0].best().Alpha
	}
	return slices.Max(append([]float64{0}, v.calmStepsizes()...))
}

// coordinates returns the two coordinates of θ, at most, whose variance gets largest.
func (v *variant) coordinates(alpha float64) []int64 {
	variance := map[int64]float64{}
	for i := range min(v.problem.Dimension, 2) {
		variance[i+1] = 0
	}
	for i := range v.Covariances {
		if r := &v.Covariances[i]; r.I == r.J && r.Alpha == alpha && r.Process == td {
			variance[r.I] = max(variance[r.I], *cmp.Or(r.Predicted, r.Value, new(0.0)))
		}
	}
	all := slices.SortedFunc(maps.Keys(variance), func(i, j int64) int {
		return cmp.Or(cmp.Compare(variance[j], variance[i]), cmp.Compare(i, j))
	})
	return slices.Sorted(slices.Values(all[:min(len(all), 2)]))
}

func coordinateName(i int64) string { return "θ" + chart.Subscript(int(i)) }

func (v *variant) coordinateRemark() string {
	if v.problem.Dimension <= 2 {
		return ""
	}
	return fmt.Sprintf(" Of the %d coordinates of θ, the two that vary most are drawn.", v.problem.Dimension)
}

func (v *variant) pathFigure() figure {
	alpha := v.showcase()
	var panels []chart.Panel
	for _, i := range v.coordinates(alpha) {
		rows := where(v.Trajectories, func(r *tables.Trajectory) bool {
			return r.I == i && r.Alpha == alpha && r.Path < drawnPaths && (r.Process == td || r.Process == sde)
		})
		y := chart.Axis{Label: coordinateName(i)}
		for _, r := range where(rows, func(r *tables.Trajectory) bool { return r.Value != nil }) {
			y.Include = append(y.Include, *r.Value) // the same range for both processes
		}
		for _, process := range []string{td, sde} {
			panel := chart.Panel{Title: coordinateName(i) + " under " + process, X: timeAxis, Y: y}
			for path := range int64(drawnPaths) {
				points := collect(where(rows, func(r *tables.Trajectory) bool { return r.Process == process && r.Path == path }),
					func(r tables.Trajectory) chart.Point { return point(r.Time, r.Value) })
				slices.SortFunc(points, byX)
				panel.Series = append(panel.Series, chart.Series{Color: processStyle(process).Color, Line: chart.Thin, Points: points})
			}
			panels = append(panels, panel)
		}
	}
	return figure{"paths", "Sample paths at α = " + stepsize(alpha) + ", at the recorded steps. Each process has its own " +
		"noise, so only their spread should look alike, not single paths." + v.coordinateRemark(), chart.Figure{Panels: panels}}
}

func (v *variant) momentFigure() figure {
	alpha := v.showcase()
	tests, remark := someTests(v.tests, otherPanels)
	moments := where(v.Moments, func(r *tables.Moment) bool { return r.Alpha == alpha && slices.Contains(tests, r.Test) })
	var panels []chart.Panel
	for _, test := range tests {
		panel := chart.Panel{Title: test, X: timeAxis}
		for i, process := range []string{td, sde} {
			rows := where(moments, func(r *tables.Moment) bool { return r.Process == process && r.Test == test })
			panel.Series = append(panel.Series, timeCurve(processStyle(process), collect(rows, func(r tables.Moment) reading {
				return reading{measured(r.Time, r.Mean, r.Stderr), r.Exact}
			}), float64(i)/2)...)
		}
		panels = append(panels, panel)
	}
	return figure{"moments", "The expected value of each test over time, at α = " + stepsize(alpha) + "." + remark, keyed(panels)}
}

func (v *variant) covarianceFigure() figure {
	alpha := v.showcase()
	pair := v.coordinates(alpha)
	alphas := slices.Compact([]float64{alpha, slices.Min(append([]float64{alpha}, v.alphas...))})
	rows := where(v.Covariances, func(r *tables.Covariance) bool {
		return slices.Contains(pair, r.I) && slices.Contains(pair, r.J) && slices.Contains(alphas, r.Alpha)
	})
	if !slices.ContainsFunc(rows, func(r tables.Covariance) bool { return r.I != r.J }) {
		return figure{"covariance", "The variance of θ over time at α = " + stepsize(alpha) + ", beside the linear theory's prediction." +
			v.coordinateRemark(), keyed(collect(pair, func(i int64) chart.Panel { return variancePanel(rows, alpha, i) }))}
	}
	var panels []chart.Panel
	for _, alpha := range alphas {
		rows := where(rows, func(r *tables.Covariance) bool { return r.Alpha == alpha })
		times := slices.Compact(slices.Sorted(slices.Values(collect(rows, func(r tables.Covariance) float64 { return r.Time }))))
		var shown []float64
		for _, share := range []float64{1.0 / 16, 1.0 / 4, 1} {
			if i := slices.IndexFunc(times, func(t float64) bool { return t >= share*times[len(times)-1] }); i >= 0 {
				shown = append(shown, times[i])
			}
		}
		for _, t := range slices.Compact(shown) {
			panel := ellipsePanel(where(rows, func(r *tables.Covariance) bool { return r.Time == t }), pair)
			panel.Title = stepsizeLabel(alpha) + ",  t = " + fmt.Sprintf("%.3g", t)
			panels = append(panels, panel)
		}
	}
	return figure{"covariance", "The covariance of θ, as ellipses two standard deviations from the mean. Solid ones are " +
		"simulated, and the dashed one is the linear theory's prediction." + v.coordinateRemark(), chart.Figure{Panels: panels}}
}

func variancePanel(rows []tables.Covariance, alpha float64, i int64) chart.Panel {
	panel := chart.Panel{X: timeAxis, Y: chart.Axis{Label: "variance of " + coordinateName(i)}}
	of := func(process string) []tables.Covariance {
		return where(rows, func(r *tables.Covariance) bool { return r.Alpha == alpha && r.I == i && r.Process == process })
	}
	for n, process := range []string{td, sde} {
		panel.Series = append(panel.Series, timeCurve(processStyle(process), collect(of(process), func(r tables.Covariance) reading {
			return reading{simulated: measured(r.Time, r.Value, r.Stderr)}
		}), float64(n)/2)...)
	}
	panel.Series = append(panel.Series, prediction(collect(of(td), func(r tables.Covariance) chart.Point { return point(r.Time, r.Predicted) })))
	return panel
}

// ellipsePanel draws the rows of one stepsize and time.
func ellipsePanel(rows []tables.Covariance, pair []int64) chart.Panel {
	shape := func(process string, value func(tables.Covariance) *float64) []chart.Point {
		entry := func(i, j int64) float64 {
			for _, r := range rows {
				if r.Process == process && r.I == i && r.J == j {
					return point(0, value(r)).Y
				}
			}
			return math.NaN()
		}
		return ellipse(entry(pair[0], pair[0]), entry(pair[0], pair[1]), entry(pair[1], pair[1]))
	}
	panel := chart.Panel{
		X: chart.Axis{Label: coordinateName(pair[0]) + " − mean"},
		Y: chart.Axis{Label: coordinateName(pair[1]) + " − mean"},
	}
	for _, process := range []string{td, sde, iid} {
		panel.Series = append(panel.Series, chart.Series{
			Label: process, Color: processStyle(process).Color, Line: chart.Solid,
			Points: shape(process, func(r tables.Covariance) *float64 { return r.Value }),
		})
	}
	predicted := prediction(nil)
	predicted.Points = shape(td, func(r tables.Covariance) *float64 { return r.Predicted })
	panel.Series = append(panel.Series, predicted)
	return panel
}

// ellipse returns 2L(cos u, sin u), where LLᵀ = [a b; b c]. An estimate that is
// not quite positive semidefinite collapses to a line.
func ellipse(a, b, c float64) []chart.Point {
	const corners = 64
	l11, l21 := math.Sqrt(max(a, 0)), 0.0
	if l11 > 0 {
		limit := math.Sqrt(max(c, 0))
		l21 = min(max(b/l11, -limit), limit)
	}
	l22 := math.Sqrt(max(c-l21*l21, 0))
	points := make([]chart.Point, corners+1)
	for i := range points {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / corners)
		points[i] = chart.Point{X: 2 * l11 * cos, Y: 2 * (l21*cos + l22*sin)}
	}
	return points
}
