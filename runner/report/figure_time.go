package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/report/internal/notation"
	"github.com/tdsde/tdsde/runner/tables"
)

const drawnPaths = 16

func (v *variant) timeSection() section {
	intro := strings.TrimSpace(v.averageRemark())
	return section{title: "Over time", pageOnly: true, intro: intro, figures: func() []figure {
		if v.fixedLength() {
			return []figure{v.stepsizeCurvesFigure(), v.processCurvesFigure(), v.pathFigure(), v.covarianceFigure()}
		}
		return []figure{v.pathFigure(), v.momentFigure(), v.covarianceFigure()}
	}}
}

// clock returns a linear axis for the course of a run, and a row's place on it.
func (v *variant) clock() (chart.Axis, func(step int64, time float64) float64) {
	if !v.fixedLength() {
		return v.timeAxis(), func(_ int64, time float64) float64 { return time }
	}
	return chart.Axis{Label: v.stepAxis().Label}, func(step int64, _ float64) float64 { return float64(step) }
}

// coordinates returns the two coordinates of θ, at most, whose variance gets largest.
func (v *variant) coordinates(alpha float64) []int64 {
	variance := map[int64]float64{}
	for i := range min(v.problem.Dimension, 2) {
		variance[i+1] = 0
	}
	for i := range v.Covariances {
		if r := &v.Covariances[i]; r.I == r.J && r.Alpha == alpha && r.Process == td && r.I <= v.problem.Dimension {
			variance[r.I] = max(variance[r.I], valueOr(cmp.Or(r.Predicted, r.Value), 0))
		}
	}
	all := slices.SortedFunc(maps.Keys(variance), func(i, j int64) int {
		return cmp.Or(cmp.Compare(variance[j], variance[i]), cmp.Compare(i, j))
	})
	return slices.Sorted(slices.Values(all[:min(len(all), 2)]))
}

func coordinateName(i int64) string { return "θ" + chart.Subscript(strconv.FormatInt(i, 10)) }

func (v *variant) coordinateRemark() string {
	if v.problem.Dimension <= 2 {
		return ""
	}
	return fmt.Sprintf(" Of the %d coordinates of θ, the two that vary most are drawn.", v.problem.Dimension)
}

// drawnTrajectories returns the test of whether pathFigure draws a row.
func (v *variant) drawnTrajectories() func(*tables.Trajectory) bool {
	alpha := v.showcase()
	coordinates := v.coordinates(alpha)
	return func(r *tables.Trajectory) bool {
		return r.Alpha == alpha && r.Path < drawnPaths && slices.Contains(coordinates, r.I) && (r.Process == td || r.Process == sde)
	}
}

func (v *variant) pathFigure() figure {
	alpha, drawn := v.showcase(), where(v.Trajectories, v.drawnTrajectories())
	x, place := v.clock()
	var panels []chart.Panel
	for _, i := range v.coordinates(alpha) {
		rows := where(drawn, func(r *tables.Trajectory) bool { return r.I == i })
		y := chart.Axis{Label: coordinateName(i)}
		for _, r := range where(rows, func(r *tables.Trajectory) bool { return r.Value != nil }) {
			y.Include = append(y.Include, *r.Value) // the same range for both processes
		}
		for _, process := range []string{td, sde} {
			style := v.style(process)
			p := chart.Panel{Title: style.Label, X: x, Y: y, Series: make([]chart.Series, drawnPaths)}
			for _, r := range where(rows, func(r *tables.Trajectory) bool { return r.Process == process }) {
				p.Series[r.Path].Points = append(p.Series[r.Path].Points, point(place(r.Step, r.Time), r.Value))
			}
			for path := range p.Series {
				p.Series[path].Color, p.Series[path].Line = style.Color, chart.Hair
				slices.SortFunc(p.Series[path].Points, byX)
			}
			panels = append(panels, p)
		}
	}
	caption := "Sample paths at α = " + v.stepsize(alpha) + ", at the recorded steps."
	if v.has(sde) {
		caption += " Each process has its own noise, so only their spread should look alike, not single paths."
	}
	return figure{"paths", caption + v.coordinateRemark(), chart.Figure{Panels: panels}}
}

func (v *variant) momentFigure() figure {
	alpha := v.showcase()
	tests, remark := someTests(v.tests, otherPanels)
	panels := collect(tests, func(test string) chart.Panel {
		p := newPanel("", v.timeAxis())
		p.Y.Label = notation.Mean(test)
		for _, process := range []string{td, sde} {
			p.add(v.style(process), collect(v.moments(curveKey{alpha, process, test}), func(m tables.Moment) reading {
				return momentReading(m.Time, &m)
			}))
		}
		return p.Panel
	})
	return figure{"moments", "The expected value of each test over time, at α = " + v.stepsize(alpha) + "." + remark, keyed(panels...)}
}

func (v *variant) covarianceFigure() figure {
	alpha := v.showcase()
	pair := v.coordinates(alpha)
	alphas := []float64{alpha}
	if len(v.alphas) > 0 && v.alphas[0] < alpha && !v.fixedLength() {
		alphas = append(alphas, v.alphas[0])
	}
	rows := where(v.Covariances, func(r *tables.Covariance) bool {
		return slices.Contains(alphas, r.Alpha) && slices.Contains(pair, r.I) && slices.Contains(pair, r.J)
	})
	if v.fixedLength() || !slices.ContainsFunc(rows, func(r tables.Covariance) bool { return r.I != r.J }) {
		caption := "The variance of θ over time at α = " + v.stepsize(alpha) + ", beside the linear theory's prediction where it has one."
		return figure{"covariance", caption + v.coordinateRemark(), keyed(collect(pair, func(i int64) chart.Panel {
			return v.variancePanel(where(rows, func(r *tables.Covariance) bool { return r.Alpha == alpha && r.I == i && r.J == i }), i)
		})...)}
	}
	var panels []chart.Panel
	for _, alpha := range alphas {
		rows := where(rows, func(r *tables.Covariance) bool { return r.Alpha == alpha })
		for _, t := range ellipseTimes(rows) {
			p := v.ellipsePanel(where(rows, func(r *tables.Covariance) bool { return r.Time == t }), pair)
			p.Title = fmt.Sprintf("%s,  t = %.3g", v.stepsizeLabel(alpha), t)
			panels = append(panels, p)
		}
	}
	return figure{"covariance", "The covariance of θ, as ellipses two standard deviations from the mean. Solid ones are " +
		"simulated, and the dashed one is the linear theory's prediction." + v.coordinateRemark(), chart.Figure{Panels: panels}}
}

// ellipseTimes returns an early, a middling and the last recorded time.
func ellipseTimes(rows []tables.Covariance) []float64 {
	times := slices.Sorted(slices.Values(collect(rows, func(r tables.Covariance) float64 { return r.Time })))
	var shown []float64
	for _, share := range []float64{1.0 / 16, 1.0 / 4, 1} {
		if i := slices.IndexFunc(times, func(t float64) bool { return t >= share*times[len(times)-1] }); i >= 0 {
			shown = append(shown, times[i])
		}
	}
	return slices.Compact(shown)
}

// variancePanel draws the rows of one stepsize and coordinate.
func (v *variant) variancePanel(rows []tables.Covariance, i int64) chart.Panel {
	x, place := v.clock()
	p := newPanel("", x)
	p.Y.Label = "Var(" + coordinateName(i) + ")"
	of := func(process string) []tables.Covariance {
		return where(rows, func(r *tables.Covariance) bool { return r.Process == process })
	}
	for _, process := range []string{td, sde} {
		p.add(v.style(process), collect(of(process), func(r tables.Covariance) reading {
			return reading{simulated: measured(place(r.Step, r.Time), r.Value, r.Stderr)}
		}))
	}
	p.add(theoryStyle("predicted"), collect(of(td), func(r tables.Covariance) reading {
		return exactReading(place(r.Step, r.Time), r.Predicted)
	}))
	return p.Panel
}

// ellipsePanel draws the rows of one stepsize and time.
func (v *variant) ellipsePanel(rows []tables.Covariance, pair []int64) chart.Panel {
	shape := func(process string, value func(tables.Covariance) *float64) []chart.Point {
		entry := func(i, j int64) float64 {
			at := slices.IndexFunc(rows, func(r tables.Covariance) bool { return r.Process == process && r.I == i && r.J == j })
			if at < 0 {
				return math.NaN()
			}
			return valueOr(value(rows[at]), math.NaN())
		}
		return ellipse(entry(pair[0], pair[0]), entry(pair[0], pair[1]), entry(pair[1], pair[1]))
	}
	centred := func(i int64) chart.Axis { return chart.Axis{Label: coordinateName(i) + " − E" + coordinateName(i)} }
	p := chart.Panel{X: centred(pair[0]), Y: centred(pair[1])}
	for n, process := range []string{td, sde, iid} {
		line, marks := v.style(process), v.style(process)
		line.Line, line.Marker = chart.Solid, chart.NoMarker
		line.Points = shape(process, func(r tables.Covariance) *float64 { return r.Value })
		for corner := n * ellipseCorners / 12; corner < ellipseCorners; corner += ellipseCorners / 4 {
			marks.Points = append(marks.Points, line.Points[corner])
		}
		p.Series = append(p.Series, line, marks)
	}
	predicted := theoryStyle("predicted")
	predicted.Points = shape(td, func(r tables.Covariance) *float64 { return r.Predicted })
	p.Series = append(p.Series, predicted)
	return p
}

const ellipseCorners = 60

// ellipse returns 2L(cos u, sin u), where LLᵀ = [a b; b c]. An estimate that is
// not quite positive semidefinite collapses to a line.
func ellipse(a, b, c float64) []chart.Point {
	l11, l21 := math.Sqrt(max(a, 0)), 0.0
	if l11 > 0 {
		limit := math.Sqrt(max(c, 0))
		l21 = min(max(b/l11, -limit), limit)
	}
	l22 := math.Sqrt(max(c-l21*l21, 0))
	points := make([]chart.Point, ellipseCorners+1)
	for i := range points {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / ellipseCorners)
		points[i] = chart.Point{X: 2 * l11 * cos, Y: 2 * (l21*cos + l22*sin)}
	}
	return points
}
