package tabulate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tdsde/tdsde/runner/tables"
)

func TestARivalThatPassesOnTheGridIsFollowedUntilItFails(t *testing.T) {
	t.Parallel()
	settings := []string{"tests=[var(theta1)]", "models=[sde, ou]", "floor=false"}
	r := rate(t, run(t, "near-rival.yaml", settings...), "ou", "var(theta1)", tables.Exact)
	if r.Verdict != "inconsistent" || r.JoinedVerdict != "inconsistent" || *r.AlphaMin >= 0x1p-9 {
		t.Errorf("got %+v", r)
	}
	simulated := run(t,
		"near-rival.yaml",
		append(settings, "paths=65536", "exact=false", "stepsizes={from: 2^-4, to: 2^-6}")...)
	requireVerdict(t, rate(t, simulated, "sde", "var(theta1)", tables.Simulated), "consistent")
	r = rate(t, simulated, "ou", "var(theta1)", tables.Simulated)
	if r.Verdict != "unresolved" || *r.Low < 1.75 || !strings.Contains(r.Note, "a term of 0.0034α") {
		t.Errorf("got %+v", r)
	}
	// The control: from θ* the frozen noise is right to first order.
	twin := run(t, "near-rival.yaml", append(settings, "initial=fixed-point")...)
	requireVerdict(t, rate(t, twin, "ou", "var(theta1)", tables.Exact), "consistent")
}

// The trace starts empty, so the gap shoots up for a few of its lifetimes, and peaks between two recorded steps.
func TestTheIntervalCoversThePeakThatATraceMakes(t *testing.T) {
	t.Parallel()
	for seed := range 3 {
		set := run(t, "trace-peak.yaml", "stepsizes=[2^-11, 2^-12, 2^-13]", "tests=[theta1, sqerr]", "paths=4096",
			fmt.Sprint("seed=", seed))
		for _, w := range set.WeakErrors {
			if w.Low != nil {
				requireCovers(t, fmt.Sprint(w.Test, " at ", w.Alpha), w.Low, w.High, *w.Exact)
			}
		}
	}
}

func TestTheWeakErrorOfAnAverageIsTakenFromWhereItBegins(t *testing.T) {
	t.Parallel()
	set := run(t, threeState, "iterate=average", "average_from=0.5", "stepsizes=[2^-5]", "models=[sde]",
		"tests=[theta1]", "paths=4096")
	w, late := set.WeakErrors[0], 0.0
	for _, g := range set.Gaps {
		if g.Time > 4 {
			late = max(late, *g.Exact, -*g.Exact)
		}
	}
	requireNear(t, "the exact error", w.Exact, late, late/50)
	requireCovers(t, "the simulated error", w.Low, w.High, *w.Exact)
}

func TestABoundIsGivenOnlyAgainstAModelThatIsSurelyWorse(t *testing.T) {
	t.Parallel()
	set := run(t, "near-rival.yaml", "tests=[var(theta1)]", "models=[sde, ode, ou]", "stepsizes=[2^-5]", "floor=false")
	for model, want := range map[string]string{"sde": "for ode", "ode": "the error of sde is at most"} {
		if note := rate(t, set, model, "var(theta1)", tables.Simulated).Note; !strings.Contains(note, want) {
			t.Errorf("%s: the note is %q", model, note)
		}
	}
	twins := run(t, threeState, "sampling=iid", "tests=[var(theta1)]", "models=[sde, iid]", "stepsizes=[2^-5]",
		"paths=0")
	for _, r := range twins.Rates {
		if strings.Contains(r.Note, "against") {
			t.Errorf("got %+v", r)
		}
	}
}

func TestARivalWithAnotherVarianceDoesNotPassOnALaw(t *testing.T) {
	t.Parallel()
	set := run(t,
		`{problem: {transitions: [[0.9, 0.1], [0.88, 0.12]], updates: {A: [[1]], b: [[0], [1]]}}, initial: fixed-point,
		tests: law(theta1), models: [sde, iid], stepsizes: {from: 2^-3, to: 2^-5}, horizon: 2,
		paths: 65536, floor: false}`)
	requireVerdict(t, rate(t, set, "sde", "law(theta1)", tables.Simulated), "consistent")
	if r := rate(t, set, "iid", "law(theta1)", tables.Simulated); !strings.Contains(r.Note, "which is of order 0") {
		t.Errorf("got %+v", r)
	}
}

func TestAnUnstableStepsizeEntersNoFit(t *testing.T) {
	t.Parallel()
	set := run(t, "cancelling.yaml", "stepsizes={from: 2, to: 2^-3}", "horizon=16", "tests=[var(theta1)]",
		"models=[sde]", "paths=0", "floor=false")
	if r := rate(t, set, "sde", "var(theta1)", tables.Exact); *r.AlphaMax > *set.Problems[0].TDStabilityLimit {
		t.Errorf("the order %g is fitted up to α = %g", *r.Order, *r.AlphaMax)
	}
}

func TestTheLawOfStoppedPathsRefutesNothing(t *testing.T) {
	t.Parallel()
	set := run(t, "big-jump-stopped.yaml", "stepsizes={from: 2^-3, to: 2^-7}", "tests=[law(theta1)]", "models=[sde]",
		"paths=8192", "floor=false")
	if r := rate(t, set, "sde", "law(theta1)", tables.Simulated); r.Verdict != "unresolved" ||
		!strings.Contains(r.Note, "stopped paths") {
		t.Errorf("got %+v", r)
	}
}

func TestAGapOfRoundingAloneIsNotResolved(t *testing.T) {
	t.Parallel()
	// Both coordinates take the same steps, so their difference changes only by rounding.
	set := run(t,
		`{problem: {transitions: [[1]], updates: {A: [[[0.3, 0.3], [0.3, 0.3]]], b: [[0.7, 0.7]]}}, initial: [0.1, 5.3],
		tests: theta1 - theta2, models: ode, stepsizes: 0.01, horizon: 4, paths: 64, floor: false}`)
	if w := set.WeakErrors[0]; *w.Error == 0 || *w.Low > 0 {
		t.Errorf("the error is %g, and at least %g", *w.Error, *w.Low)
	}
}

// There is no noise, so the integrator's bias is all that a simulated gap is off by.
func TestTheIntervalAllowsForTheIntegratorsBias(t *testing.T) {
	t.Parallel()
	for _, iterate := range []string{"average", "extrapolated"} {
		set := run(t,
			`{problem: {transitions: [[1]], updates: {A: [[[0.2, 2], [-2, 0.1]]], b: [[1, 3]]}}, average_from: 0.5,
			schedule: {power: 0.5, steps: 2}, tests: [theta1, theta2, abs(theta1)], models: corrected,
			stepsizes: 2^-7, horizon: 16}`,
			"iterate="+iterate, "paths=64")
		for _, w := range set.WeakErrors {
			if w.Exact != nil {
				requireCovers(t, "with the bias known", w.Low, w.High, *w.Exact)
			} else {
				requireCovers(t, "with an unknown bias of 4%", w.Low, w.High, 1.04**w.Error)
			}
		}
	}
}

// The gap is about 1e-19, like the variance itself.
func TestAGapThatIsAsLargeAsATinyVarianceDoesNotVanish(t *testing.T) {
	t.Parallel()
	set := run(t,
		"{problem: random-walk, schedule: {power: 0.7, steps: 10}, stepsizes: 2^-8, horizon: 4, tests: var(theta1)}",
		"paths=0", "models=[sde, ode]")
	for _, w := range set.WeakErrors {
		if w.Exact != nil && *w.Exact == 0 {
			t.Errorf("got %+v", w)
		}
	}
}

// From a fixed start on a cycle the gap swings for ever, and for a square it swings most once θ has left 0.
func TestTheIntervalCoversAGapThatSwingsWithACycle(t *testing.T) {
	t.Parallel()
	set := run(t, `{problem: {rewards: [1, 1, 1, 1, 11], features: {kind: aggregate, groups: 2}, discount: 0.5,
		transitions: [[0, 1, 0, 0, 0], [0, 0, 1, 0, 0], [0, 0, 0, 1, 0], [0, 0, 0, 0, 1], [1, 0, 0, 0, 0]]},
		start: 1, tests: [theta1, theta1^2], models: ode, stepsizes: [2^-8, 2^-12], horizon: 4,
		paths: 64, floor: false}`)
	for _, w := range set.WeakErrors {
		requireCovers(t, fmt.Sprint(w.Test, " at ", w.Alpha), w.Low, w.High, *w.Exact)
	}
}
