package tabulate_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/tdsde/tdsde/runner/tables"
)

func TestAQueueTooStiffToSimulateSaysSoAndChecksNothingOfTD(t *testing.T) {
	t.Parallel()
	p := run(t, "queue.yaml", "models=[sde]", "exact=false", "budget=1s").Problems[0]
	// The exact slopes are 1.35 at α = 2^-30, and 1.98 at 2^-38.
	if *p.CheckTD != 0 || *p.AsymptoticStepsize > 0x1p-37 || !strings.Contains(p.Note, "nothing is simulated") {
		t.Errorf("refutable from α = %g, with %d of TD's values checked and the note %q", *p.AsymptoticStepsize,
			*p.CheckTD, p.Note)
	}
}

func TestAQueueEndsConsistentBelowItsGrid(t *testing.T) {
	t.Parallel()
	skipIfShort(t)
	set := run(t, "queue.yaml", "stepsizes=[2^-32, 2^-33, 2^-34]", "paths=0", "models=[sde]", "tests=[var(theta3)]",
		"floor=false")
	r := rate(t, set, "sde", "var(theta3)", tables.Exact)
	if r.Verdict != "consistent" || *r.AlphaMin >= 0x1p-34 {
		t.Errorf("got %+v", r)
	}
}

func TestAJumpPastTheRadiusRefutesNothing(t *testing.T) {
	t.Parallel()
	set := run(t, "big-jump-stopped.yaml", "stepsizes={from: 2^-3, to: 2^-7}", "paths=20000", "models=[sde]",
		"tests=[theta1]", "floor=false")
	r := rate(t, set, "sde", "theta1", tables.Simulated)
	requireVerdict(t, r, "unresolved")
	if r.Order == nil || *r.High > 0.5 || r.Reason != tables.ReasonStepsizes || *r.AlphaNeeded > 0x1p-14 {
		t.Errorf("the order is low here, and only smaller stepsizes help: %+v", r)
	}
}

func TestARareRewardLeavesTheSimulationUnresolved(t *testing.T) {
	t.Parallel()
	set := run(t, "rare-reward.yaml", "models=[sde]", "paths=2048")
	floor := find(t, set.Floors, func(f tables.Floor) bool { return f.Process == "td" && f.Alpha == 0x1p-7 })
	requireNear(t, "the exact floor", floor.Exact, 0.429, 0.001)
	if floor.MSE != nil || !strings.Contains(floor.Note, "from state 0 to 2") {
		t.Errorf("the floor is %+v", floor)
	}
	w := weakError(t, set, "sde", "sqerr", 0x1p-7)
	requireNear(t, "the exact weak error", w.Exact, 0.0046, 0.0001)
	if r := rate(t, set, "sde", "sqerr", tables.Simulated); *w.Resolved || r.Reason != tables.ReasonRareOutcome {
		t.Errorf("got %+v and %+v", w, r)
	}
	if p := set.Problems[0]; *p.CheckLeftOut < 500 || *p.CheckWorst > *p.CheckLimit {
		t.Errorf("the self-check left out %d values, and its worst is at %s", *p.CheckLeftOut, p.CheckWhere)
	}
}

func TestAnOutcomeNeverSampledGetsNoErrorBar(t *testing.T) {
	t.Parallel()
	set := run(t, "never-sampled.yaml")
	if m := moment(t, set, "td", "sqerr", 0.125, 32); m.Stderr != nil ||
		!strings.Contains(m.Note, "from state 0 to 1") {
		t.Errorf("got %+v", m)
	}
	for _, r := range set.Rates {
		requireVerdict(t, r, "unresolved")
	}
	solved := run(t, "never-sampled.yaml", "exact=true", "paths=0")
	requireNear(t, "the exact mean", moment(t, solved, "td", "sqerr", 0.125, 32).Exact, 126957.6, 0.1)

	// The control: as rare an outcome, with an ordinary reward, does not matter beside other noise.
	harmless := run(t, "rare-reward.yaml", "problem.rewards=[1, -1, -3]", "models=[]", "paths=2048", "stepsizes=[2^-4]")
	if p := harmless.Problems[0]; *p.CheckLeftOut != 0 {
		t.Errorf("%d values lost their error bars", *p.CheckLeftOut)
	}
	requireAgreement(t, harmless)
}

// The outcome is due a few times in the first steps, and hundreds of times in all.
func TestAnOutcomeThatIsRareOnlyAtFirstLeavesTheWeakErrorCovered(t *testing.T) {
	t.Parallel()
	for seed := range 8 {
		set := run(t, "big-jump.yaml", "models=[ode]", "tests=[theta1]", "stepsizes=[2^-6]", "paths=4096",
			"floor=false", fmt.Sprint("seed=", seed))
		w := set.WeakErrors[0]
		requireCovers(t, "the weak error", w.Low, w.High, *w.Exact)
		first, last := moment(t, set, "td", "theta1", 0x1p-6, 1), moment(t, set, "td", "theta1", 0x1p-6, 512)
		if first.Stderr != nil || last.Stderr == nil {
			t.Errorf("got %+v and %+v", first, last)
		}
	}
}

func TestTheIntervalCoversAnEarlyPeak(t *testing.T) {
	t.Parallel()
	w := run(t, "early-peak.yaml",
		"models=[sde]", "tests=[theta1]", "stepsizes=[2^-10]", "paths=4096", "floor=false", "exact=false").WeakErrors[0]
	requireCovers(t, "the weak error", w.Low, w.High, 0.002928)
	requireNear(t, "the weak error", w.Error, 0.002928, 0.0001)
}

func TestHugeRewardsKeepTheCorrectedMean(t *testing.T) {
	t.Parallel()
	set := run(t, "huge-reward.yaml", "models=[corrected]", "paths=2048", "floor=false")
	m := moment(t, set, "corrected", "theta1", 0x1p-7, 2)
	requireNear(t, "the mean", m.Mean, 7.87e17, 1e15+4**m.Stderr)
	requireVerdict(t, rate(t, set, "corrected", "theta1", tables.Exact), "consistent")
	requireAgreement(t, set)
}

func TestAnErrorHiddenByRoundingDoesNotVanish(t *testing.T) {
	t.Parallel()
	set := run(t, "uneven-features.yaml", "models=[sde]", "paths=0", "floor=false")
	r := rate(t, set, "sde", "sqerr", tables.Exact)
	if r.Verdict == "consistent" {
		requireNear(t, "the error", weakError(t, set, "sde", "sqerr", 0x1p-49).Exact, 8.8e-13, 1e-13)
	} else if r.Verdict != "unresolved" || r.Reason != tables.ReasonRounding {
		t.Errorf("got %+v", r)
	}
}

func TestCancellingTermsAskForStepsizesAndNotForPaths(t *testing.T) {
	t.Parallel()
	set := run(t, "cancelling.yaml", "floor=false", "models=[sde]")
	requireVerdict(t, rate(t, set, "sde", "sqerr", tables.Exact), "consistent")
	r := rate(t, set, "sde", "sqerr", tables.Simulated)
	if r.Reason != tables.ReasonStepsizes || r.PathsNeeded != nil {
		t.Fatalf("got %+v", r)
	}
	grid := fmt.Sprintf("stepsizes={from: 2^-3, to: %v}", *r.AlphaNeeded)
	requireVerdict(t,
		rate(t, run(t, "cancelling.yaml", "floor=false", "models=[sde]", grid), "sde", "sqerr", tables.Simulated),
		"consistent")
}

func TestABarelyMixingChainHasNoMixingTimeOfZero(t *testing.T) {
	t.Parallel()
	p := run(t, "barely-mixing.yaml", "paths=0", "models=[]").Problems[0]
	if p.TMix == nil && !strings.Contains(p.Note, "t_mix") ||
		p.TMix != nil && math.Abs(float64(*p.TMix)/3.47e16-1) > 0.01 {
		t.Errorf("got %+v", p)
	}
}

func TestAVarianceLostInRoundingPassesTheSelfCheck(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		`{problem: {transitions: [[0, 1, 0], [0, 0, 1], [1, 0, 0]],
		    updates: {A: [[[1.48, -0.76], [0.68, 1.23]], [[0.23, -0.16], [0.66, 0.62]], [[0.96, -0.97], [0.22, 1.47]]],
		              b: [[-0.89, -0.35], [-1.12, 1.21], [0.03, -0.75]]}},
		  start: 0, initial: fixed-point, iterate: average, average_from: 0.9}`,
		`{problem: {transitions: [[1]], rewards: -0.17, features: [[0.0265]], discount: 0.5, reward_noise: 0.5},
		  algorithm: gtd2, iterate: extrapolated, average_from: 0.5}`,
	} {
		p := run(t, text, "stepsizes=[0.125, 0.0625]", "steps=50",
			"tests=var(theta1)", "paths=1500", "floor=false").Problems[0]
		if *p.CheckTD == 0 || *p.CheckWorst > *p.CheckLimit {
			t.Errorf("%s: %d values of TD; %g standard errors off at %s", text, *p.CheckTD, *p.CheckWorst, p.CheckWhere)
		}
	}
}

func TestRoundingHasNoSkewness(t *testing.T) {
	t.Parallel()
	// GTD2 leaves θ as it is for one step, so the average of two iterates is θ₀ on every path.
	set := run(t,
		`{problem: {transitions: [[0, 1, 0], [0.5, 0, 0.5], [0.4, 0.6, 0]], rewards: [0.2, -0.8, 1], reward_noise: 0.5,
		features: [[-0.46, 0.19, 2.15], [0.67, -0.64, 0.54], [-0.08, -1.12, 0.15]], discount: 0.9},
		algorithm: gtd2, sampling: iid, iterate: average, initial: 0.1, stepsizes: 0.125, steps: 4,
		tests: skew(theta1), paths: 1024, floor: false, models: [], variance_reduction: false}`)
	still, moved := moment(t, set, "td", "skew(theta1)", 0.125, 2), moment(t, set, "td", "skew(theta1)", 0.125, 3)
	if still.Mean != nil || moved.Mean == nil {
		t.Errorf("at step 2 %+v, and at step 3 %+v", still, moved)
	}
}

func TestRoundingRefutesNothing(t *testing.T) {
	t.Parallel()
	// There is no noise, and the exact variance is 1e-21.
	set := run(t,
		`{problem: {transitions: [[1]], rewards: 0.01, features: [[-0.41]], discount: 0.9}, algorithm: {lambda: 1},
		iterate: average, average_from: 0.9, schedule: {power: 0.6, time: 0.275},
		stepsizes: {from: 2^-8, to: 2^-11}, horizon: 0.825,
		tests: var(theta1), models: sde, paths: 0, floor: false}`)
	if r := rate(t, set, "sde", "var(theta1)", tables.Exact); r.Verdict != "vanishing" &&
		r.Reason != tables.ReasonRounding {
		t.Errorf("got %+v", r)
	}
}
