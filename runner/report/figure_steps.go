package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/report/internal/notation"
	"github.com/tdsde/tdsde/runner/tables"
)

// These figures are for runs of a fixed number of steps or episodes.

// curve returns a process's readings against the step.
func (v *variant) curve(key curveKey) []reading {
	return collect(v.moments(key), func(m tables.Moment) reading {
		if m.Exact != nil && *m.Exact == 0 { // a logarithmic axis would show only the noise about it
			return exactReading(float64(m.Step), m.Exact)
		}
		return momentReading(float64(m.Step), &m)
	})
}

// curveAxis is the vertical axis of curves against the step: logarithmic, like the steps, if it can be.
func (v *variant) curveAxis(test string, series []chart.Series) chart.Axis {
	if v.byEpisode() {
		return valueAxis(notation.Mean(test), series)
	}
	axis := logAxis(notation.Mean(test), series)
	// The theory applies late in a run, so the end of its line is kept in view unless that is far from the curves.
	low, high, _ := valueRange(series)
	for _, s := range where(series, func(s *chart.Series) bool { return s.Guide && len(s.Points) > 0 }) {
		if end := s.Points[len(s.Points)-1].Y; low/errorRange < end && end < high*errorRange {
			axis.Include = append(axis.Include, end)
		}
	}
	return followingLaterSteps(axis, series)
}

// earlyRange is how far below the later values a curve's first ones are followed. A curve that starts at 0 has only rounding there.
const earlyRange = 10

// followingLaterSteps gives a logarithmic axis a floor, a little under what the curves do in the later half of the logarithmic steps.
func followingLaterSteps(axis chart.Axis, series []chart.Series) chart.Axis {
	later := slices.Clone(axis.Include)
	for _, s := range where(series, func(s *chart.Series) bool { return !s.Guide }) {
		for _, p := range s.Points {
			if p.Y > 0 && p.X*p.X >= s.Points[len(s.Points)-1].X {
				later = append(later, p.Y)
			}
		}
	}
	if axis.Log && len(later) > 0 {
		axis.Floor = slices.Min(later) / earlyRange
	}
	return axis
}

// explosion is how many times the size of the calm curves an unstable one is followed.
const explosion = 10

// tamedCurves returns TD's curve at each stepsize. That of an unstable one ends early, or it would flatten the others.
func (v *variant) tamedCurves(test string, alphas []float64) [][]reading {
	size := func(r reading) float64 {
		if isKnown(&r.simulated) {
			return max(math.Abs(r.simulated.Y), math.Abs(valueOr(r.exact, 0)))
		}
		return math.Abs(valueOr(r.exact, math.NaN()))
	}
	calm, limit := v.calmStepsizes(), 0.0
	for _, alpha := range calm {
		for _, r := range v.curve(curveKey{alpha, td, test}) {
			if explosion*size(r) > limit {
				limit = explosion * size(r)
			}
		}
	}
	return collect(alphas, func(alpha float64) []reading {
		curve := v.curve(curveKey{alpha, td, test})
		// Under a schedule a curve may come back, and then it is kept.
		for limit > 0 && len(curve) > 0 && !(size(curve[len(curve)-1]) <= limit) {
			curve = curve[:len(curve)-1]
		}
		return curve
	})
}

// stepsizeCurvesFigure has TD's learning curve at each stepsize.
func (v *variant) stepsizeCurvesFigure() figure {
	if len(v.alphas) == 0 || len(v.alphas) == 1 && !v.byEpisode() { // processCurvesFigure has a single one
		return figure{}
	}
	tests, remark := someTests(v.tests, mainPanels)
	alphas := spread(v.alphas, len(seriesColors))
	if len(alphas) < len(v.alphas) {
		remark += " Only " + outOf(len(alphas), len(v.alphas), "stepsize") + " are drawn."
	}
	if slices.Max(alphas) > slices.Max(v.calmStepsizes()) {
		remark += " The curve of an unstable stepsize ends once it is far from the others."
	}
	panels := collect(tests, func(test string) chart.Panel {
		p := newPanel("", v.stepAxis())
		for i, curve := range v.tamedCurves(test, alphas) {
			p.add(seriesStyle(i, v.stepsizeLabel(alphas[i])), curve)
		}
		p.Y = v.curveAxis(test, p.Series)
		return p.Panel
	})
	return figure{"curves", "Each test under " + recursionName(v.problem) + ", at each stepsize." + remark, keyed(panels...)}
}

// processCurvesFigure has every process at one stepsize, with the theory's line.
func (v *variant) processCurvesFigure() figure {
	if v.byEpisode() {
		return figure{}
	}
	alpha := v.showcase()
	tests, remark := someTests(v.tests, mainPanels)
	panels := collect(tests, func(test string) chart.Panel {
		p := newPanel("", v.stepAxis())
		theory := []chart.Series{v.theoryLine(alpha, test), v.predictedVariance(alpha, test)}
		// A model without noise has an error that falls for ever, so it has no say in the axis.
		noisy := slices.Clone(theory)
		for _, process := range processes {
			before := len(p.Series)
			p.add(v.style(process), v.curve(curveKey{alpha, process, test}))
			if processNamed(process).Random() {
				noisy = append(noisy, p.Series[before:]...)
			}
		}
		p.Series, p.Y = append(p.Series, theory...), v.curveAxis(test, noisy)
		return p.Panel
	})
	return figure{"moments", "Each test against the step, for " + recursionName(v.problem) + " at α = " + v.stepsize(alpha) + ". " +
		"A broken line is what the theory predicts for a long run and a small stepsize." + remark, keyed(panels...)}
}

// theoryLine returns what the theory gives for an error late in a run of steps. It has no points where the theory is silent.
func (v *variant) theoryLine(alpha float64, test string) chart.Series {
	p := v.problem
	rows := v.moments(curveKey{alpha, td, test})
	if p.Unstable || p.Radius != nil || v.byEpisode() || len(rows) == 0 {
		return chart.Series{}
	}
	last := rows[len(rows)-1]
	line := func(label string, kind chart.Line, at func(k float64) float64) chart.Series {
		s := chart.Series{Label: label, Color: grey, Line: kind, Guide: true}
		for _, m := range rows {
			s.Points = append(s.Points, chart.Point{X: float64(m.Step), Y: at(float64(m.Step))})
		}
		return s
	}
	power := valueOr(p.SchedulePower, 0)
	scale := valueOr(p.ScheduleSteps, valueOr(p.ScheduleTime, alpha)/alpha)
	stepsize := func(k float64) float64 { return alpha * math.Pow(1+k/scale, -power) }
	symbol := "α"
	if power > 0 {
		symbol = "αₖ"
	}
	switch test = strings.TrimSpace(test); {
	case test == "sqerr" && power < 1 && averaged(p) && p.AverageVariance != nil:
		start := float64(averageStart(p, last.Step))
		label := "tr(A⁻¹ΓA⁻ᵀ)/k"
		if start > 0 {
			label = "tr(A⁻¹ΓA⁻ᵀ)/(steps averaged)"
		}
		return line(label, chart.Dotted, func(k float64) float64 { return *p.AverageVariance / (k - start) })
	case averaged(p):
	case test == "sqerr" && power < 1 && p.FloorPerAlpha != nil:
		return line(symbol+" tr Σ", chart.Dashed, func(k float64) float64 { return stepsize(k) * *p.FloorPerAlpha })
	case test == "msve" && power < 1 && p.ValueFloorPerAlpha != nil && p.ApproximationError != nil:
		return line("MSVE(θ*) + "+symbol+" tr(ΦᵀDΦΣ)", chart.DashDotted, func(k float64) float64 {
			return *approximationError(p) + stepsize(k)**p.ValueFloorPerAlpha
		})
	case test == "sqerr" && power == 1 && p.DecayRate != nil && bestValue(&last) != nil:
		// With αₖ ≈ g/k the error falls as 1/k if 2gλ > 1, and otherwise as k^(−2gλ).
		rate := min(1, 2*alpha*scale**p.DecayRate)
		return line("slope −"+strings.TrimSuffix(digits(rate, 2), ".0"), chart.Dashed, func(k float64) float64 {
			return *bestValue(&last) * math.Pow(k/float64(last.Step), -rate)
		})
	}
	return chart.Series{}
}

// predictedVariance returns the linear theory's line if the test is the variance of a coordinate.
func (v *variant) predictedVariance(alpha float64, test string) chart.Series {
	s := chart.Series{Label: "predicted variance", Color: grey, Line: chart.DashDotted, Guide: true}
	var i int64
	if _, err := fmt.Sscanf(strings.ReplaceAll(test, " ", ""), "var(theta%d)", &i); err != nil {
		return s
	}
	for _, r := range where(v.Covariances, func(r *tables.Covariance) bool { return r.Alpha == alpha && r.Process == td }) {
		if r.I == i && r.J == i {
			s.Points = append(s.Points, point(float64(r.Step), r.Predicted))
		}
	}
	slices.SortFunc(s.Points, byX)
	return s
}

// finalErrors returns a process's last value of a test against the stepsize.
func (v *variant) finalErrors(process, test string) []reading {
	return collect(v.alphas, func(alpha float64) reading { return momentReading(alpha, v.final(curveKey{alpha, process, test})) })
}

// meanErrors returns TD's mean of a test over the episodes, against the stepsize.
func (v *variant) meanErrors(test string) []reading {
	return collect(v.alphas, func(alpha float64) reading {
		rows := slices.DeleteFunc(v.moments(curveKey{alpha, td, test}), func(m tables.Moment) bool { return m.Step == 0 })
		// A row stands for the episodes since the last one. The mean of the standard errors bounds that of the mean.
		mean := func(value func(tables.Moment) *float64) *float64 {
			sum, previous := 0.0, int64(0)
			for _, m := range rows {
				if value(m) == nil {
					return nil
				}
				sum, previous = sum+float64(m.Step-previous)**value(m), m.Step
			}
			if previous == 0 {
				return nil
			}
			return new(sum / float64(previous))
		}
		return momentReading(alpha, &tables.Moment{
			Mean:   mean(func(m tables.Moment) *float64 { return m.Mean }),
			Stderr: mean(func(m tables.Moment) *float64 { return m.Stderr }),
			Exact:  mean(func(m tables.Moment) *float64 { return m.Exact }),
		})
	})
}

// errorRange is how many times the least error an axis may show, lest an exploding one flatten the minimum.
const errorRange = 1e4

// errorAxis is the vertical axis of an error against the stepsize. It ends at the initial
// error if some stepsize improves on that, since a stepsize that does not is of no use. The value shown stays in view.
func (v *variant) errorAxis(label, test string, shown float64, series []chart.Series) chart.Axis {
	axis := valueAxis(label, series)
	low, high, _ := valueRange(series)
	axis.Ceiling = errorRange * max(low, shown)
	if rows := v.moments(curveKey{v.showcase(), td, test}); len(rows) > 0 && rows[0].Step == 0 {
		if initial := valueOr(bestValue(&rows[0]), 0); initial > max(low, shown) {
			axis.Ceiling = initial
		}
	}
	axis.Log = axis.Log && min(high, axis.Ceiling) > wideRange*low
	return axis
}

const errorCaption = " Errors above the initial one, or far above the least, may lie off the axis."

func (v *variant) budgetFigure() figure {
	panels := collect(v.rankings(), func(r ranking) chart.Panel {
		p := newPanel("", gridAxis(v.stepsizeName(), v.alphas))
		if r.best() != nil {
			p.Title = "least for " + v.style(td).Label + " at " + v.stepsizeLabel(r.best().Alpha)
		}
		for _, process := range processes {
			if processNamed(process).Random() {
				p.add(v.style(process), v.finalErrors(process, r.test))
			}
		}
		p.Y = v.errorAxis(notation.Mean(r.test), r.test, *bestValue(r.rows[0]), p.Series)
		return p.Panel
	})
	return figure{"best-stepsize", "The error after " + v.length() + " at each stepsize." + errorCaption, keyed(panels...)}
}
