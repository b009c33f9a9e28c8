package report

import (
	"reflect"
	"unique"

	"github.com/tdsde/tdsde/runner/tables"
)

// Brief returns the rows that Summary reads of the whole variants in set. Those
// of a sweep are a few of each variant, and share no memory with set, so that a
// program can keep the briefs of thousands. The problems and the rates are complete.
func Brief(set *tables.Set) *tables.Set {
	if !isSweep(set) {
		return set
	}
	brief := &tables.Set{
		Metadata: set.Metadata, Claims: set.Claims, ClaimPoints: set.ClaimPoints,
		Problems: detached(set.Problems), Rates: detached(set.Rates), Floors: detached(set.Floors),
		WeakErrors: detached(where(set.WeakErrors, func(r *tables.WeakError) bool { return r.Model == sde })),
	}
	for _, v := range split(set) {
		brief.Moments = append(brief.Moments, detached(v.briefMoments())...)
	}
	return brief
}

func isSweep(set *tables.Set) bool {
	return len(set.Problems) > 1 || len(set.Problems) == 1 && set.Problems[0].Variant != ""
}

// briefMoments returns TD's moments at the last step, and those of the models that the summary may mention.
func (v *variant) briefMoments() []tables.Moment {
	var rows []tables.Moment
	for _, process := range processes {
		for _, m := range v.lastMoments(process) {
			if process == td || v.problem.Steps != nil || positive(m.Diverged) || isCaution(m) {
				rows = append(rows, *m)
			}
		}
	}
	return rows
}

// detached copies rows with all that they point to, since one cell can keep a whole table's buffer alive.
func detached[T any](rows []T) []T {
	if rows == nil {
		return nil
	}
	copies := append(make([]T, 0, len(rows)), rows...)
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
