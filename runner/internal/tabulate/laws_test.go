package tabulate_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/tdsde/tdsde/runner/tables"
)

func TestTheLawOfTheSDEHasOrderOneHalfAndThatOfIIDNone(t *testing.T) {
	t.Parallel()
	skipIfShort(t)
	set := run(t, threeState, "tests=[law(theta1)]", "models=[sde, iid]", "stepsizes={from: 2^-4, to: 2^-7}",
		"paths=65536", "variance_reduction=false")
	r := rate(t, set, "sde", "law(theta1)", tables.Simulated)
	requireVerdict(t, r, "consistent")
	requireNear(t, "the order", r.Order, 0.5, 0.12)
	requireNear(t, "the order of iid", rate(t, set, "iid", "law(theta1)", tables.Simulated).Order, 0, 0.15)
	w := weakError(t, set, "sde", "law(theta1)", 0x1p-6)
	requireCovers(t, "the distance", w.Low, w.High, 0.236*0x1p-3)

	var last tables.Distribution
	for _, d := range set.Distributions {
		sameLaw := d.Alpha == last.Alpha && d.Process == last.Process && d.Step == last.Step
		if sameLaw && (d.X <= last.X || *d.CDF < *last.CDF) || math.Mod(d.Time, 2) != 0 {
			t.Fatalf("%+v follows %+v", d, last)
		}
		last = d
	}
	median := find(t, set.Distributions, func(d tables.Distribution) bool {
		return d.Alpha == 0x1p-7 && d.Process == "td" && d.Time == 8 && *d.CDF > 0.5
	})
	requireNear(t, "the median", &median.X, 2.1, 0.05)
}

// With one state and normal rewards, TD's law and the SDE's are both normal, and differ by far less than the noise.
func TestLawsThatAreAlikeGiveNoResolvedDistance(t *testing.T) {
	t.Parallel()
	const alike = `{problem: {transitions: 1, rewards: 0, reward_noise: {kind: normal, std: 1}, discount: 0},
		floor: false}`
	for seed := range 5 {
		set := run(t, alike, "tests=[law(theta1)]", "models=[sde]", "stepsizes=[2^-8]", "horizon=1", "paths=4096",
			fmt.Sprint("seed=", seed))
		if w := set.WeakErrors[0]; *w.Resolved || *w.Error == 0 {
			t.Errorf("seed %d: %+v", seed, w)
		}
	}
}

func TestALawLostInNoiseAsksForPaths(t *testing.T) {
	t.Parallel()
	set := run(t, threeState, "tests=[law(theta1)]", "models=[sde]", "stepsizes={from: 2^-4, to: 2^-7}", "paths=1024")
	if r := rate(t, set, "sde", "law(theta1)", tables.Simulated); r.Reason != tables.ReasonPaths {
		t.Errorf("got %+v", r)
	}
}

// With k₀ fixed, a few early steps carry the noise at every α, and the law never becomes normal.
func TestAScheduleThatCountsStepsRefutesNothing(t *testing.T) {
	t.Parallel()
	set := run(t, threeState, "schedule={power: 1, steps: 1}", "tests=[skew(theta1)]", "models=[sde]",
		"stepsizes={from: 2^-7, to: 2^-10}", "horizon=1", "paths=0")
	r := rate(t, set, "sde", "skew(theta1)", tables.Exact)
	requireVerdict(t, r, "unresolved")
	requireNear(t, "the order", r.Order, 0, 0.1)
}

func TestSkewnessHasTheWrongSignAndOrderOneHalf(t *testing.T) {
	t.Parallel()
	set := run(t, threeState, "tests=[skew(theta1)]", "models=[sde]", "stepsizes={from: 2^-5, to: 2^-8}", "paths=4096")
	requireNear(t, "TD's skewness", moment(t, set, "td", "skew(theta1)", 0x1p-8, 2048).Exact, 0.86/16, 0.002)
	requireNear(t, "the SDE's skewness", moment(t, set, "sde", "skew(theta1)", 0x1p-8, 2048).Exact, -0.37/16, 0.002)
	r := rate(t, set, "sde", "skew(theta1)", tables.Exact)
	requireVerdict(t, r, "consistent")
	requireNear(t, "the order", r.Order, 0.5, 0.05)
	requireAgreement(t, set)
}

func TestAProbabilityThatLeapsBetweenRecordedStepsIsNotResolved(t *testing.T) {
	t.Parallel()
	const quiet = `{problem: {transitions: 1, rewards: 1, reward_noise: {kind: normal, std: 0.01}, discount: 0},
		floor: false}`
	w := run(t, quiet, "tests=[theta1 > 0.5]", "models=[sde]", "stepsizes=[2^-10]",
		"horizon=1", "paths=256").WeakErrors[0]
	if w.High != nil || !strings.Contains(w.Note, "leaps") {
		t.Errorf("got %+v", w)
	}
}

func TestAnEventNeverSeenKeepsAnInterval(t *testing.T) {
	t.Parallel()
	set := run(t, threeState, "tests=[theta1 > 100]", "models=[sde]", "stepsizes=[2^-4]", "paths=1000")
	m := moment(t, set, "td", "theta1 > 100", 0x1p-4, 128)
	requireCovers(t, "the probability", m.Low, m.High, 3.0/1000)
	if *m.Mean != 0 || *m.Low != 0 || *m.Stderr == 0 || *set.WeakErrors[0].Resolved {
		t.Errorf("got %+v", m)
	}
}
