package runner

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/internal/sim"
	"github.com/tdsde/tdsde/runner/tables"
)

const allModels = "models=[sde, ode, iid, ou, corrected]"

func TestExactTablesSingleOutTheSDE(t *testing.T) {
	set := run(t, Options{}, threeState, "paths=0", allModels, "stepsizes={from: 2^-3, to: 2^-11}")
	for name, want := range map[string]string{"sde": "consistent", "ode": "inconsistent", "iid": "inconsistent",
		"ou": "inconsistent"} {
		if r := rate(t, set, name, "var(theta1)", tables.Exact); r.Verdict != want {
			t.Errorf("%s is %s, want %s", name, r.Verdict, want)
		}
	}
	requireNear(t, "the order of sde on the variance", rate(t, set, "sde", "var(theta1)", tables.Exact).Order, 2, 0.03)
	requireNear(t, "the order of corrected", rate(t, set, "corrected", "theta1", tables.Exact).Order, 2, 0.03)
	smallest := find(t, set.WeakErrors, func(w tables.WeakError) bool {
		return w.Alpha == 0x1p-11 && w.Model == "sde" &&
			w.Test == "theta1"
	})
	requireNear(t, "the predicted weak error", smallest.Predicted, *smallest.Exact, 0.01**smallest.Exact)
	requireNear(t, "the floor", floorOf(t, set, "td", 0.125).Exact, 0.592412687534, 1e-8)
	last := find(t, set.Moments, func(m tables.Moment) bool {
		return m.Alpha == 0.125 && m.Process == "td" && m.Test == "theta1" && m.Step == 64
	})
	requireNear(t, "the last mean", last.Exact, 2.04911343384, 1e-8)
	if last.Mean != nil || last.Note == "" || smallest.Error != nil ||
		rate(t, set, "sde", "theta1", tables.Simulated).Order != nil {
		t.Error("simulated columns must be null, with a note")
	}
}

func TestSimulationAloneCatchesTheOneStepCovariance(t *testing.T) {
	t.Parallel()
	skipIfShort(t)
	set := run(t, Options{}, threeState, "paths=1e5", "models=[sde, iid]", "stepsizes={from: 2^-5, to: 2^-8}",
		"exact=false")
	if sde, iid := rate(t, set, "sde", "var(theta1)", tables.Simulated),
		rate(t, set, "iid", "var(theta1)", tables.Simulated); sde.Verdict == "inconsistent" ||
		iid.Verdict != "inconsistent" {
		t.Errorf("sde is %s and iid is %s", sde.Verdict, iid.Verdict)
	}
	requireNear(t, "the order", rate(t, set, "sde", "theta1", tables.Simulated).Order, 1, 0.05)
}

func TestSelfCheckAgreesUnlessThePathsAreWrong(t *testing.T) {
	for _, start := range []string{"stationary", "2"} {
		work, results := simulate(t, parse(t, threeState, allModels, "start="+start, "floor=128",
			"tests=[theta1, theta1*theta2, var(theta1)]"))
		sums := work.Sums(nil)
		if set := results.Rows(sums); !agrees(set) {
			t.Errorf("start %s: %+v", start, set.Problems)
		}
		swapped := func(j *plan.Job) *sim.Sums {
			if j.Spec.Process == model.SDE && !j.Spec.Floor {
				j = j.Cell.Job(diffusion.IID, false)
			}
			return sums(j)
		}
		if agrees(results.Rows(swapped)) {
			t.Errorf("start %s: the paths of iid agree with the SDE's moments", start)
		}
	}
}

func TestHighPowersRaiseNoFalseAlarmAndAreNeverNegative(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	set := run(t, Options{}, "problem: {preset: boyan}", "tests=[theta1^8, theta1^16]", "stepsizes=[2^-3, 2^-4]",
		"horizon=16", "paths=500", "floor=false", "models=[ode, ou]")
	if !agrees(set) {
		t.Errorf("%v at %s", *set.Problems[0].CheckWorst, set.Problems[0].CheckWhere)
	}
	for _, m := range set.Moments {
		if m.Exact != nil && (*m.Exact < 0 || m.Step == 0 && *m.Exact != 0) {
			t.Fatalf("%+v is %v", m, *m.Exact)
		}
	}
}

func TestErrorBarsCoverTheExactValues(t *testing.T) {
	t.Parallel()
	skipIfShort(t)
	var points, covered, narrow, peaks, peaksCovered float64
	for seed := range 60 {
		set := run(t, Options{}, threeState, fmt.Sprint("seed=", seed), "paths=1000", "stepsizes=[2^-5]",
			"tests=[theta1, sqerr, var(theta1)]")
		for _, g := range set.Gaps {
			if miss := math.Abs(*g.Gap - *g.Exact - *g.SchemeBias); g.Step > 1 {
				points++
				covered += indicator(miss <= 1.96**g.Stderr)
				narrow += indicator(miss <= 1.4**g.Stderr)
			}
		}
		for _, w := range set.WeakErrors {
			peaks++
			peaksCovered += indicator(*w.Low <= *w.Exact && *w.Exact <= *w.High)
		}
	}
	t.Logf("pointwise %.3f, simultaneous %.3f", covered/points, peaksCovered/peaks)
	// Neighbouring steps are correlated, so the share has a standard error of about 0.008.
	if math.Abs(covered/points-0.95) > 0.025 || narrow/points > 0.9 || peaksCovered/peaks < 0.95 {
		t.Errorf("coverage: pointwise %.3f, too narrow a control %.3f, simultaneous %.3f", covered/points,
			narrow/points, peaksCovered/peaks)
	}
}

func indicator(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

func TestNoiseGetsNoOrder(t *testing.T) {
	for seed := range 5 {
		set := run(t, Options{}, threeState, fmt.Sprint("seed=", seed), "paths=50", "variance_reduction=false",
			"stepsizes={from: 2^-8, to: 2^-11}", "exact=false")
		for _, r := range set.Rates {
			if r.Verdict != "unresolved" || r.Order != nil ||
				r.Source == tables.Simulated && !strings.Contains(r.Note, "paths") {
				t.Errorf("seed %d: %+v", seed, r)
			}
		}
	}
}

func TestControlVariateResolvesASmallStepsize(t *testing.T) {
	skipIfShort(t)
	w := run(t, Options{}, threeState, "paths=10007", "stepsizes=[2^-11]", "tests=[theta1]").WeakErrors[0]
	requireNear(t, "the standard error", w.Stderr, 0, 0.05**w.Exact)
	requireNear(t, "the weak error", w.Error, *w.Exact, 4**w.Stderr)
}

const vanishing = `
problem: {transitions: [[0.9, 0.1], [0.1, 0.9]], features: [[1], [1]], rewards: [1, -1], discount: 0.5}
initial: fixed-point
tests: [theta1]
models: [sde]
stepsizes: [2^-6, 2^-7, 2^-8]
paths: 500
floor: false
`

func TestAnErrorOfZeroIsVanishing(t *testing.T) {
	set := run(t, Options{}, vanishing)
	for _, r := range set.Rates {
		if r.Verdict != "vanishing" || r.Order != nil {
			t.Errorf("%+v", r)
		}
	}
	requireNear(t, "the predicted floor", floorOf(t, set, "td", 0x1p-8).Predicted, 9*0x1p-8, 1e-12)
}

func TestNoFloorIsReportedThatDoesNotExist(t *testing.T) {
	var warnings strings.Builder
	set := run(t, Options{Warnings: &warnings}, "problem: {preset: two-state, flip: 0.01}", "stepsizes=[1/4, 1/8]",
		"models=[sde]", "paths=64", "floor=true", "tests=[sqerr]")
	unstable, heavy := floorOf(t, set, "sde", 0.25), floorOf(t, set, "sde", 0.125)
	if unstable.MSE != nil || unstable.Exact != nil || !strings.Contains(unstable.Note, "degree 2") {
		t.Errorf("α = 1/4: %+v", unstable)
	}
	if heavy.MSE != nil || !strings.Contains(heavy.Note, "degree 4") {
		t.Errorf("α = 1/8: %+v", heavy)
	}
	requireNear(t, "the exact floor", heavy.Exact, 78.063, 1e-3)
	if !strings.Contains(warnings.String(), "sde is α = 0.2283") {
		t.Errorf("warnings: %s", &warnings)
	}
}

func TestDivergenceIsAResult(t *testing.T) {
	set := run(t, Options{Dir: t.TempDir()}, threeState, "stepsizes=[16, 2^-3]", "horizon=8000", "paths=33",
		"exact=false", "models=[]")
	for _, m := range set.Moments {
		if m.Time == 8000 && ((m.Alpha == 16) != (m.Mean == nil) ||
			(m.Alpha == 16) != strings.Contains(m.Note, "diverged") || m.Paths != 33) {
			t.Errorf("%+v", m)
		}
	}
}

func TestARadiusStopsPathsAndHasNoExactValues(t *testing.T) {
	set := run(t, Options{}, threeState, "radius=2.5", "paths=300")
	m := find(t, set.Moments, func(m tables.Moment) bool { return m.Process == "td" && m.Time == 8 })
	if *m.Stopped == 0 || *m.Stopped == 300 || m.Mean == nil || m.Exact != nil || !strings.Contains(m.Note, "radius") {
		t.Errorf("%+v", m)
	}
}

func TestFailedAssumptionsAreNamed(t *testing.T) {
	var warnings strings.Builder
	set := run(t, Options{Warnings: &warnings},
		`problem: {transitions: [[0, 1], [1, 0]], rewards: [1, 0], features: [[1, 2, 1], [0, 1, 0]], discount: 0.5}`,
		"paths=100", "floor=32")
	if !strings.Contains(warnings.String(), "A1 fails: the chain is periodic") ||
		!strings.Contains(warnings.String(), "A3 fails") || !agrees(set) {
		t.Errorf("%s%+v", &warnings, set.Problems[0])
	}
}

func TestBestStepsizeForASampleBudget(t *testing.T) {
	for steps, want := range map[int]float64{1000: 0x1p-6, 10000: 0x1p-9} {
		set := run(t, Options{}, "{problem: {preset: three-state}, initial: [-1, 1], "+
			"stepsizes: {from: 2^-3, to: 2^-11}, tests: [sqerr], models: [], paths: 0}", fmt.Sprint("steps=", steps))
		best := tables.Moment{Exact: new(math.Inf(1))}
		for _, m := range set.Moments {
			if m.Step == int64(steps) && *m.Exact < *best.Exact {
				best = m
			}
		}
		if best.Alpha != want || len(set.Rates) > 0 {
			t.Errorf("%d steps: the best stepsize is %v, with %d rates", steps, best.Alpha, len(set.Rates))
		}
	}
}
