package tabulate

import (
	"math"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/tables"
)

// farAbove is the ratio of a floor to its prediction that calls for a note.
const farAbove = 10

// addStationary adds a process's floor and the stationary value of each test.
func (t *tabulation) addStationary(c *cell, process model.Process) {
	o := observation{process: process, sums: c.sums(process, true), absent: c.whyNoPaths(process)}
	for i, test := range t.FloorTests {
		e, note := c.stationaryEstimate(o, i)
		exact, exactNote := c.stationaryExact(process, i)
		t.check.addStationary(c, o, i, e, exact)

		mean, stderr := columns(e, test.Offset)
		exactColumn := known(exact + test.Offset)
		if exactColumn == nil && !c.floor(process, i).Absent() {
			note = joinNotes(note, exactNote)
		}
		if i < len(t.Tests) {
			t.set.Stationary = append(t.set.Stationary, tables.Stationary{
				Variant: t.Name, Alpha: c.alpha, Process: process.String(), Test: test.Name, Mean: mean, Stderr: stderr, Exact: exactColumn, Note: note,
			})
			continue
		}
		row := tables.Floor{Variant: t.Name, Alpha: c.alpha, Process: process.String(), MSE: mean, Stderr: stderr, Paths: int64(o.paths()), Exact: exactColumn, Note: note}
		if perAlpha := t.inspection.FloorPerAlpha; perAlpha != nil {
			row.Predicted = known(c.alpha * *perAlpha)
		}
		if row.Exact != nil && row.Predicted != nil && *row.Predicted > 0 && *row.Exact > farAbove**row.Predicted {
			row.Note = joinNotes(row.Note, "terms of order α² dominate, so the prediction needs smaller stepsizes, or features of like scale")
		}
		t.set.Floors = append(t.set.Floors, row)
	}
}

// stationaryEstimate returns the time average of a floor test, with a note.
func (c *cell) stationaryEstimate(o observation, test int) (estimators.Estimate, string) {
	floor := c.floor(o.process, test)
	switch {
	case c.plan.Floors[o.process] == nil:
		return unknown, o.absent
	case !floor.Estimated():
		return unknown, floor.String()
	case !o.usable(0):
		return unknown, o.explain(0, unknown)
	}
	e := o.sums.Test(0, test)
	return e, joinNotes(o.explain(0, e), floor.String())
}

// stationaryExact returns the exact stationary value of a floor test, or NaN and the reason.
func (c *cell) stationaryExact(process model.Process, test int) (float64, string) {
	switch {
	case c.Exact == experiment.Off:
		return math.NaN(), exactIsOff
	case c.theory.stationary == nil:
		return math.NaN(), exactIsPending
	}
	value := c.theory.stationary[process][test]
	return value.Value, value.Note
}

// floor returns the plan for a floor test, which is empty for a process that is not simulated.
func (c *cell) floor(process model.Process, test int) plan.Floor {
	if floors := c.plan.Floors[process]; floors != nil {
		return floors[test]
	}
	return plan.Floor{}
}
