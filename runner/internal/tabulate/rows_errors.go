package tabulate

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/tables"
)

// predictedGaps returns the leading term of the gaps, and why any are NaN.
func (c *cell) predictedGaps(name model.Process, test int) ([]float64, string) {
	gaps := c.unknownCurve()
	switch {
	case name != model.SDE:
		return gaps, "only sde has a predicted gap"
	case c.theory.gaps == nil:
		return gaps, c.noPrediction()
	}
	for step := range gaps {
		gaps[step] = c.alpha * c.theory.gaps[test][step]
	}
	return gaps, "only a polynomial test has a predicted gap"
}

func (t *tabulation) addGaps(c *cell, td, other observation, test int) {
	exactTD, tdNote := c.exactCurve(model.TD, test)
	exactOther, otherNote := c.exactCurve(other.process, test)
	predicted, predictedNote := c.predictedGaps(other.process, test)
	bias, biasNote := c.schemeBias(other.process, test), ""
	if other.sums != nil {
		biasNote = "the integrator's bias is not computed for this test"
	}
	for step, gap := range gapCurve(td, other, test) {
		row := tables.Gap{
			Variant: t.Name, Alpha: c.alpha, Model: other.process.String(), Test: t.Tests[test].Name, Step: int64(c.steps[step]), Time: c.time(step),
			Exact: known(exactTD[step] - exactOther[step]), Predicted: known(predicted[step]), SchemeBias: known(-bias[step]),
		}
		row.Gap, row.Stderr = columns(gap, 0)
		row.Note = joinNotes(
			td.explain(step, td.curves[test][step]), other.explain(step, other.curves[test][step]),
			noteIfUnknown(row.Exact, joinNotes(tdNote, otherNote)), noteIfUnknown(row.Predicted, predictedNote),
			c.plan.Schemes[other.process].Note, noteIfUnknown(row.SchemeBias, biasNote))
		t.set.Gaps = append(t.set.Gaps, row)
	}
}

func (t *tabulation) addWeakError(c *cell, td, other observation, test int) {
	row := tables.WeakError{Variant: t.Name, Alpha: c.alpha, Model: other.process.String(), Test: t.Tests[test].Name}
	point := errorPoint{alpha: c.alpha, paths: min(td.paths(), other.paths()), exact: math.NaN(), exactNote: c.noExact()}

	if peak, ok := c.peak(td, other, test); ok {
		point.peak = &peak
		row.Error, row.Stderr, row.Low, row.High = known(peak.Value), known(peak.Stderr), known(peak.Low), known(peak.High)
		row.Time, row.Resolved = new(c.time(peak.Index)), new(peak.Resolved())
	} else {
		point.note = joinNotes(td.explainCurve(test), other.explainCurve(test))
		if point.paths > 0 {
			row.Resolved = new(false)
		}
	}

	missedPeak := ""
	if c.theory.solution != nil {
		exact := c.theory.solution.Errors[other.process][test]
		point.exact, point.vanishing, point.exactNote = exact.Max, exact.Vanishing, exact.Note
		row.Exact = known(exact.Max)
		missedPeak = c.missedPeak(other.process, test)
	}

	predicted, predictedNote := c.predictedGaps(other.process, test)
	largest := 0.0
	for _, gap := range predicted {
		largest = max(largest, math.Abs(gap))
	}
	row.Predicted, point.predicted = known(largest), largest

	unstable := ""
	if t.inspection.Unstable(model.TD, c.alpha) || t.inspection.Unstable(other.process, c.alpha) {
		unstable = "above a stability limit, so left out of the fits"
		if row.Resolved != nil {
			row.Resolved = new(false)
		}
	}
	row.Note = joinNotes(point.note, unstable, missedPeak, point.exactNoteIfAny(), noteIfUnknown(row.Predicted, predictedNote), c.plan.Schemes[other.process].Note)
	t.set.WeakErrors = append(t.set.WeakErrors, row)

	if key := (seriesKey{other.process, test}); unstable == "" {
		t.series[key] = append(t.series[key], point)
	}
}

// missedPeak says so where the exact gap is clearly largest between the recorded
// steps, as it can be on a nearly periodic chain from a fixed start.
func (c *cell) missedPeak(name model.Process, test int) string {
	td, _ := c.exactCurve(model.TD, test)
	other, _ := c.exactCurve(name, test)
	peak := c.theory.solution.Errors[name][test]
	if recorded := floats.Distance(td, other, math.Inf(1)); recorded < 0.95*peak.Max && !slices.Contains(c.steps, peak.Step) {
		return fmt.Sprintf("the exact gap peaks at step %d, which is not recorded, so the simulated error is %.0f%% lower", peak.Step, 100*(1-recorded/peak.Max))
	}
	return ""
}

// explainCurve explains the last estimate of a test that is unknown.
func (o observation) explainCurve(test int) string {
	for step := len(o.curves[test]) - 1; step >= 0; step-- {
		if note := o.explain(step, o.curves[test][step]); note != "" {
			return note
		}
	}
	return ""
}

type seriesKey struct {
	model model.Process
	test  int
}

// An errorPoint is the weak error of one model and test at one stepsize.
type errorPoint struct {
	alpha float64
	paths int
	peak  *estimators.Peak // nil if there is no estimate
	note  string           // why there is none

	exact     float64 // NaN if it is not known
	predicted float64 // likewise
	vanishing bool
	exactNote string
}

func (p errorPoint) exactNoteIfAny() string {
	if p.vanishing {
		return "the exact error is 0 to rounding"
	}
	return noteIfUnknown(known(p.exact), p.exactNote)
}
