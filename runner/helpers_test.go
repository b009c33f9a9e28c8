package runner

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/store"
	"github.com/tdsde/tdsde/runner/internal/tabulate"
	"github.com/tdsde/tdsde/runner/tables"
)

// threeState is small enough to run in a few milliseconds.
const threeState = `
problem: {preset: three-state}
initial: [-1, 1]
horizon: 8
stepsizes: [2^-3, 2^-4]
tests: [theta1, var(theta1)]
models: [sde]
paths: 2100
floor: false
keep_paths: 2
`

func parse(t *testing.T, text string, sets ...string) *experiment.Experiment {
	t.Helper()
	e, err := experiment.Parse([]byte(text), sets...)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func run(t *testing.T, o Options, text string, sets ...string) *tables.Set {
	t.Helper()
	set, err := Run(t.Context(), parse(t, text, sets...), o)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

// simulate runs an experiment's first variant up to where its rows are made.
func simulate(t *testing.T, e *experiment.Experiment) (*store.Work, *tabulate.Results) {
	t.Helper()
	s := must(newSession(e, Shard{}, Options{}))
	work := must(s.restore(t.Context(), s.variants[0]))
	results := tabulate.New(work.Plan)
	must(s.runStages(t.Context(), work, results))
	return work, results
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// runInNewFolder runs threeState and returns its folder.
func runInNewFolder(t *testing.T, sets ...string) string {
	t.Helper()
	dir := t.TempDir()
	runAgain(t, dir, sets...)
	return dir
}

// runAgain runs threeState in a folder, and returns its progress.
func runAgain(t *testing.T, dir string, sets ...string) string {
	t.Helper()
	var progress strings.Builder
	run(t, Options{Dir: dir, Progress: &progress, NoReport: true}, threeState, sets...)
	return progress.String()
}

func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("much arithmetic, which the race detector makes slow")
	}
}

func requireSameTables(t *testing.T, dir, reference string) {
	t.Helper()
	names, _ := filepath.Glob(filepath.Join(reference, "*.parquet"))
	if len(names) < 10 {
		t.Fatalf("only %d tables in the reference", len(names))
	}
	for _, name := range names {
		want, _ := os.ReadFile(name)
		if got, err := os.ReadFile(filepath.Join(dir, filepath.Base(name))); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s differs (%v)", filepath.Base(name), err)
		}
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
	return find(t, set.Rates, func(r tables.Rate) bool {
		return r.Model == model && r.Test == test &&
			r.Source == source
	})
}

func floorOf(t *testing.T, set *tables.Set, process string, alpha float64) tables.Floor {
	t.Helper()
	return find(t, set.Floors, func(f tables.Floor) bool { return f.Process == process && f.Alpha == alpha })
}

func requireNear(t *testing.T, name string, got *float64, want, tolerance float64) {
	t.Helper()
	if got == nil {
		t.Errorf("%s is null, want %v", name, want)
	} else if !(math.Abs(*got-want) <= tolerance) {
		t.Errorf("%s = %v, want %v ± %v", name, *got, want, tolerance)
	}
}

func agrees(set *tables.Set) bool {
	p := set.Problems[0]
	return p.CheckCount > 0 && *p.CheckWorst <= *p.CheckLimit
}
