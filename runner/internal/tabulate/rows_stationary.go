package tabulate

import (
	"math"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/internal/sim"
	"github.com/tdsde/tdsde/runner/tables"
)

// addStationary adds a process's floor and the stationary value of each test.
func (t *tabulation) addStationary(c *cell, process model.Process, sums Sums) {
	s := c.sample(process, true, sums)
	for i, test := range t.FloorTests {
		if test.Kind.Distributional() {
			continue
		}
		r, note := s.stationaryReading(i)
		exact, whyExact := c.stationaryExact(process, i)
		t.check.addStationary(s, i, r, exact)

		row := tables.Stationary{
			Variant: t.Name, Alpha: c.alpha, Process: process.String(), Test: test.Name, Iterate: t.System.Iterate.String(),
			Exact: known(exact + test.Offset), Note: note,
		}
		shown := r.shown()
		row.Mean, row.Stderr = columns(shown.Estimate, test.Offset)
		row.Low, row.High = known(shown.Low+test.Offset), known(shown.High+test.Offset)
		if !c.floor(process, i).Absent() {
			row.Note = joinNotes(row.Note, whyExact.unless(row.Exact))
		}
		if i < len(t.FloorTests)-1 {
			t.set.Stationary = append(t.set.Stationary, row)
		} else {
			t.addFloor(row, s.paths())
		}
	}
}

func (t *tabulation) addFloor(value tables.Stationary, paths int) {
	row := tables.Floor{
		Variant: value.Variant, Alpha: value.Alpha, Process: value.Process, MSE: value.Mean, Stderr: value.Stderr,
		Low: value.Low, High: value.High, Paths: int64(paths), Exact: value.Exact, Note: value.Note,
	}
	if perAlpha := t.Inspection.FloorPerAlpha; perAlpha != nil && !t.NoFloor().Absent() {
		row.Predicted = known(row.Alpha * *perAlpha)
	}
	if row.Exact != nil && row.Predicted != nil && *row.Predicted > 0 && *row.Exact > farAbove**row.Predicted {
		row.Note = joinNotes(row.Note, "terms of order α² dominate, so the prediction needs smaller stepsizes, or features of like scale")
	}
	t.set.Floors = append(t.set.Floors, row)
}

// stationaryReading returns the time average of a floor test, with a note.
func (s sample) stationaryReading(i int) (reading, string) {
	floor, why := s.floor(s.process, i), s.noLongRun(s.process)
	if why.none() && i < len(s.Tests) && !s.isTimeAverage(s.Tests[i]) {
		why = notComputed("not estimated: the floor's paths show only the mean of a plain average")
	}
	if why.none() && s.plan.Floors[s.process] != nil && !floor.Estimated() {
		why = notComputed(floor.String())
	}
	if !why.none() {
		return reading{unknown.Within(0), why}, why.words
	}
	r := s.read(0, func() estimators.Estimate {
		// The burn-in and the integrator leave a small bias, which the error bar takes in.
		e := s.sums.Test(0, i)
		e.Stderr = math.Hypot(e.Stderr, sim.FloorBias*e.Mean)
		return e
	})
	if r.doubt.none() {
		if why := s.stationaryDoubt(s.FloorTests[i]); !why.none() { // the time average can then be off by any factor
			r = reading{unknown.Within(0), why}
		}
		r.doubt = r.doubt.or(s.tooFewPaths(powerSkewness(s.FloorTests[i]) / math.Sqrt(averagedRelaxations)))
	}
	if !r.doubt.none() || s.job.Survey != nil { // a survey stands in for the check of stability
		return r, r.doubt.words
	}
	return r, floor.String()
}

// isTimeAverage reports whether the long-run value of a test of the iterate is the time average of that test on the last iterate.
func (r *Results) isTimeAverage(test *observable.Test) bool {
	return r.System.Iterate == model.Last || r.System.Iterate == model.Average && test.Polynomial && test.Degree <= 1
}

// stationaryExact returns the exact stationary value of a floor test, or NaN and the reason.
func (c *cell) stationaryExact(process model.Process, test int) (float64, reason) {
	switch {
	case !c.noLongRun(process).none():
		return math.NaN(), c.noLongRun(process)
	case c.Exact == experiment.Off:
		return math.NaN(), exactIsOff
	case c.theory.stationary[process] == nil:
		return math.NaN(), exactIsPending
	}
	value := c.theory.stationary[process][test]
	return value.Value, fromExact(value.Reason)
}

// floor returns the plan for a floor test, which is empty for a process that is not simulated.
func (c *cell) floor(process model.Process, test int) plan.Floor {
	if floors := c.plan.Floors[process]; floors != nil {
		return floors[test]
	}
	return plan.Floor{}
}
