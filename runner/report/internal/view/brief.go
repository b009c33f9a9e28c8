package view

import (
	"reflect"
	"slices"
	"unique"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/tables"
)

// ShowsModels reports whether a summary gives the models' own values, as that of a sweep that fits orders does not.
func (v *Variant) ShowsModels() bool { return v.FixedLength() || v.Name() == "" }

// Brief returns the few rows that a summary reads of the variant.
// With curves it has TD's moments at every step too, for a sweep's figures. The rows share no memory with v's.
func (v *Variant) Brief(curves bool) *tables.Set {
	showsModels := v.ShowsModels()
	keepsWeakError := func(r tables.WeakError) bool { return showsModels || r.Model == SDE }
	keepsMoment := func(r tables.Moment) bool {
		if v.FixedLength() && v.isInitial(r) {
			return false // it is added below
		}
		if curves && r.Process == TD {
			return true
		}
		last := v.last[curveKey{r.Alpha, r.Process, r.Test}]
		if r.Step != last.Step {
			return false
		}
		return showsModels || r.Process == TD || HasDiverged(last) || IsCaution(last)
	}
	brief := &tables.Set{
		Problems:   detached([]tables.Problem{v.Problem}),
		Rates:      detached(v.Rates),
		Floors:     detached(v.Floors),
		Stationary: detached(lists.Filter(v.Stationary, showsBias)),
		WeakErrors: detached(lists.Filter(v.WeakErrors, keepsWeakError)),
		Moments:    detached(lists.Filter(v.Moments, keepsMoment)),
	}
	if v.FixedLength() { // a figure of errors ends at the initial one
		brief.Moments = append(brief.Moments, detached(v.initialRows)...)
	}
	if showsModels {
		brief.Gaps = detached(lists.Filter(v.Gaps, func(r tables.Gap) bool {
			last := v.distances[curveKey{r.Alpha, r.Model, r.Test}]
			return last != nil && r.Step == last.Step
		}))
		brief.Distributions = detached(v.laws())
	}
	return brief
}

// detached copies rows with all that they point to, since one cell can keep a whole table's buffer alive.
func detached[T any](rows []T) []T {
	copies := slices.Clone(rows)
	for i := range copies {
		row := reflect.ValueOf(&copies[i]).Elem()
		for j := range row.NumField() {
			switch cell := row.Field(j); {
			case cell.Kind() == reflect.String:
				cell.SetString(unique.Make(cell.String()).Value())
			case cell.Kind() == reflect.Pointer && !cell.IsNil():
				value := reflect.New(cell.Type().Elem())
				value.Elem().Set(cell.Elem())
				cell.Set(value)
			}
		}
	}
	return copies
}
