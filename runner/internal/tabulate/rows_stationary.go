package tabulate

import (
	"fmt"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/observe"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/theory"
	"github.com/tdsde/tdsde/runner/tables"
)

// addStationary adds the stationary value of each test, and the floor, from a floor's sample.
func (t *tabulation) addStationary(s observe.Sample, calculated *theory.Cell) {
	for i, test := range t.FloorTests {
		if test.Kind.Distributional() {
			continue
		}
		m, note := s.Stationary(i)
		exact, noExact := calculated.StationaryValue(s.Process, i)
		name := func(int) string {
			return fmt.Sprintf("stationary %s of %s at α = %.4g", test.Name, s.Process, s.Alpha)
		}
		t.check.compare(s, test, name, []observe.Measurement{m}, []float64{exact}, 0)

		shown := m.Shown()
		row := tables.Stationary{
			Variant: t.Name, Alpha: s.Alpha, Process: s.Process.String(), Test: test.Name,
			Iterate: t.System.Iterate.String(), Exact: known(exact + test.Offset), Note: note,
			Low: known(shown.Low + test.Offset), High: known(shown.High + test.Offset),
		}
		row.Mean, row.Stderr = columns(shown.Estimate, test.Offset)
		if test.Kind == observable.Mean {
			row.AtFixedPoint, row.Predicted = known(test.Offset), t.predictedMean(s, test)
		}
		if !s.PlannedFloor(i).Absent() { // or else the note has said why there is no such value
			row.Note = t.note(note, noExact.IfNull(row.Exact))
		}
		if i < len(t.Tests) {
			t.set.Stationary = append(t.set.Stationary, row)
		} else {
			t.addFloor(row, s.Paths())
		}
	}
}

// predictedMean returns the recursion's stationary mean of a linear test, to first order in α, or nil.
func (t *tabulation) predictedMean(s observe.Sample, test *observable.Test) *float64 {
	bias := t.Inspection.BiasPerAlpha
	switch {
	case bias == nil || s.Process != model.TD || !test.IsLinear() || t.NoFloor().Absent():
		return nil
	case t.System.Iterate == model.Extrapolated: // which cancels that order
		return known(test.Offset)
	}
	return known(test.Offset + s.Alpha*test.Value(bias))
}

// addFloor is given the stationary value of the squared error.
func (t *tabulation) addFloor(value tables.Stationary, paths int) {
	const farAbove = 10 // times its prediction
	row := tables.Floor{
		Variant: value.Variant, Alpha: value.Alpha, Process: value.Process, MSE: value.Mean, Stderr: value.Stderr,
		Low: value.Low, High: value.High, Paths: int64(paths), Exact: value.Exact, Note: value.Note,
	}
	if perAlpha := t.Inspection.FloorPerAlpha; perAlpha != nil && !t.NoFloor().Absent() {
		row.Predicted = known(row.Alpha * *perAlpha)
	}
	if row.Exact != nil && row.Predicted != nil {
		if predicted := *row.Predicted; predicted > 0 && *row.Exact > farAbove*predicted {
			row.Note = t.note(row.Note,
				"terms of order α² dominate, so the prediction needs smaller stepsizes, or features of like scale")
		}
	}
	t.set.Floors = append(t.set.Floors, row)
}
