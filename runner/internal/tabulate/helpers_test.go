package tabulate_test

import (
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tdsde/tdsde/runner"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/tables"
)

const threeState = "{problem: three-state, initial: [-1, 1], horizon: 8, floor: false, keep_paths: 0}"

// run runs an experiment, given as text or as the name of a file in testdata.
func run(t *testing.T, text string, sets ...string) *tables.Set {
	t.Helper()
	e, err := experiment.Parse([]byte(text), sets...)
	if filepath.Ext(text) == ".yaml" {
		e, err = experiment.Load(filepath.Join("testdata", text), sets)
	}
	if err != nil {
		t.Fatal(err)
	}
	set, err := runner.Run(t.Context(), e, runner.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("many paths")
	}
}

func find[Row any](t *testing.T, rows []Row, match func(Row) bool) Row {
	t.Helper()
	i := slices.IndexFunc(rows, match)
	if i < 0 {
		t.Fatalf("no such %T", *new(Row))
	}
	return rows[i]
}

func rate(t *testing.T, set *tables.Set, model, test, source string) tables.Rate {
	t.Helper()
	return find(t, set.Rates,
		func(r tables.Rate) bool { return r.Model == model && r.Test == test && r.Source == source })
}

func weakError(t *testing.T, set *tables.Set, model, test string, alpha float64) tables.WeakError {
	t.Helper()
	return find(t, set.WeakErrors,
		func(w tables.WeakError) bool { return w.Model == model && w.Test == test && w.Alpha == alpha })
}

func moment(t *testing.T, set *tables.Set, process, test string, alpha float64, step int64) tables.Moment {
	t.Helper()
	return find(t, set.Moments, func(m tables.Moment) bool {
		return m.Process == process && m.Test == test && m.Alpha == alpha && m.Step == step
	})
}

func requireVerdict(t *testing.T, r tables.Rate, want string) {
	t.Helper()
	if r.Verdict != want {
		t.Errorf("%s on %s, %s: %s (%s), want %s", r.Model, r.Test, r.Source, r.Verdict, r.Note, want)
	}
}

func requireNear(t *testing.T, name string, got *float64, want, tolerance float64) {
	t.Helper()
	if got == nil {
		t.Errorf("%s is null, want %v", name, want)
	} else if !(math.Abs(*got-want) <= tolerance) {
		t.Errorf("%s = %v, want %v ± %v", name, *got, want, tolerance)
	}
}

func requireCovers(t *testing.T, name string, low, high *float64, want float64) {
	t.Helper()
	if low == nil || high == nil {
		t.Errorf("%s has no interval", name)
	} else if want < *low || want > *high {
		t.Errorf("%s is from %v to %v, which misses %v", name, *low, *high, want)
	}
}

func requireAgreement(t *testing.T, set *tables.Set) {
	t.Helper()
	if p := set.Problems[0]; *p.CheckTD == 0 || *p.CheckWorst > *p.CheckLimit {
		t.Errorf("the self-check compared %d of TD's values, and the worst is at %s", *p.CheckTD, p.CheckWhere)
	}
}
