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
	if r.Verdict != "inconsistent" || *r.AlphaMin >= 0x1p-9 {
		t.Errorf("got %+v", r)
	}
	simulated := run(t, "near-rival.yaml", append(settings, "paths=65536", "exact=false", "stepsizes={from: 2^-4, to: 2^-6}")...)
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
		set := run(t, "trace-peak.yaml", "stepsizes=[2^-11, 2^-12, 2^-13]", "tests=[theta1, sqerr]", "paths=4096", fmt.Sprint("seed=", seed))
		for _, w := range set.WeakErrors {
			if w.Low != nil {
				requireCovers(t, fmt.Sprint(w.Test, " at ", w.Alpha), w.Low, w.High, *w.Exact)
			}
		}
	}
}

func TestTheWeakErrorOfAnAverageIsTakenFromWhereItBegins(t *testing.T) {
	t.Parallel()
	set := run(t, threeState, "iterate=average", "average_from=0.5", "stepsizes=[2^-5]", "models=[sde]", "tests=[theta1]", "paths=4096")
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
	twins := run(t, threeState, "sampling=iid", "tests=[var(theta1)]", "models=[sde, iid]", "stepsizes=[2^-5]", "paths=0")
	for _, r := range twins.Rates {
		if strings.Contains(r.Note, "against") {
			t.Errorf("got %+v", r)
		}
	}
}
