package tabulate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tdsde/tdsde/runner/tables"
)

// requireBar checks that a mean has an error bar, or else that it has none and says why.
func requireBar(t *testing.T, m tables.Moment, why string) {
	t.Helper()
	if (m.Stderr == nil) != (why != "") || !strings.Contains(m.Note, why) || m.Mean == nil {
		t.Errorf("%s of %s at α = %g, step %d: has an error bar: %v, and the note %q; want %q",
			m.Test, m.Process, m.Alpha, m.Step, m.Stderr != nil, m.Note, why)
	}
}

func TestAnUnboundedEmphasisLosesItsErrorBarOnceLongRunsMatter(t *testing.T) {
	t.Parallel()
	set := run(t, "unbounded-emphasis.yaml", "paths=512", "exact=false", "floor=true")
	early, late := moment(t, set, "td", "sqerr", 0x1p-8, 1024), moment(t, set, "td", "sqerr", 0x1p-8, 2500)
	requireBar(t, early, "")
	requireCovers(t, "the early mean", early.Low, early.High, 0.0091)
	requireBar(t, late, "no error bar")
	if floor := set.Floors[0]; floor.Paths > 0 || !strings.Contains(floor.Note, "no stationary value") ||
		!strings.Contains(set.Problems[0].Note, "A2 fails") {
		t.Errorf("the floor is %+v, and the warnings are %q", floor, set.Problems[0].Note)
	}
	hurried := run(t, "unbounded-emphasis.yaml", "paths=64", "exact=false", "budget=0s")
	requireBar(t, moment(t, hurried, "td", "sqerr", 0x1p-8, 2500), "the budget does not cover")
}

func TestAnUnboundedTraceKeepsOnlyWhatLongRunsCannotMove(t *testing.T) {
	t.Parallel()
	set := run(t, "unbounded-trace.yaml", "stepsizes=[2^-10]", "steps=256", "paths=4096", "tests=[theta1]",
		"models=[sde]")
	requireBar(t, moment(t, set, "td", "theta1", 0x1p-10, 4), "")
	if late := moment(t, set, "td", "theta1", 0x1p-10, 256); late.Exact != nil || late.Stderr != nil {
		t.Errorf("got %+v", late)
	}
	for _, floor := range set.Floors { // the model has a floor, and the recursion none
		if (floor.MSE == nil) != (floor.Process == "td") || (floor.Exact == nil) != (floor.Process == "td") {
			t.Errorf("got %+v", floor)
		}
	}
	// An episode can be of any length, so the first one already has no mean.
	episodes := run(t,
		"{problem: random-walk, algorithm: {lambda: 1}, episodes: 2, stepsizes: 0.01, tests: msve, paths: 256}")
	requireBar(t, moment(t, episodes, "td", "msve", 0.01, 1), "the trace is unbounded")
}

func TestAScheduleGivesBackTheErrorBarOnceItHasDampedTheRarePaths(t *testing.T) {
	t.Parallel()
	settings := []string{"stepsizes=[4, 1]", "steps=512", "paths=4096"}
	set := run(t, "unstable-schedule.yaml", settings...)
	peak := moment(t, set, "td", "sqerr", 4, 32)
	requireNear(t, "the exact mean", peak.Exact, 4.10e17, 0.01e17)
	requireBar(t, peak, "rare paths of td")
	requireBar(t, moment(t, set, "td", "sqerr", 4, 512), "")
	requireBar(t, moment(t, set, "td", "sqerr", 1, 32), "")
	requireAgreement(t, set)

	// The weak error is taken over those steps too.
	withModel := run(t, "unstable-schedule.yaml", append(settings, "models=[ode]")...)
	if w := weakError(t, withModel, "ode", "sqerr", 4); w.High != nil || w.Exact == nil {
		t.Errorf("got %+v", w)
	}

	// An average does not forget them.
	averaged := run(t, "unstable-schedule.yaml", append(settings, "iterate=average")...)
	requireBar(t, moment(t, averaged, "td", "sqerr", 4, 512), "rare paths of td")

	// On a slow chain it is the model that is unstable at first.
	slow := run(t, "unstable-schedule.yaml", "problem.flip=0.01", "stepsizes=[1]", "steps=2048", "paths=1024",
		"models=[sde]")
	requireBar(t, moment(t, slow, "sde", "sqerr", 1, 32), "rare paths of sde")
	requireAgreement(t, slow)
}

// With no noise at θ*, the mean is carried by the few paths that have been slow to get there.
func TestAnErrorThatDiesOutLosesItsErrorBar(t *testing.T) {
	t.Parallel()
	for seed := range 24 { // some samples look mild
		set := run(t, "problem: {transitions: [[0.5, 0.5], [0.5, 0.5]], updates: {A: [[[0]], [[1]]], b: [[0], [0]]}}",
			"initial=1", "stepsizes=[0.25]", "steps=256", "tests=[theta1]", "paths=30", "models=[]", "floor=false",
			fmt.Sprint("seed=", seed))
		requireBar(t, moment(t, set, "td", "theta1", 0.25, 2), "")
		for _, m := range set.Moments {
			if m.Step >= 100 {
				requireBar(t, m, "no error bar")
			}
		}
	}
}

func TestABoundedTraceThatOvershootsHasNoFloor(t *testing.T) {
	t.Parallel()
	set := run(t,
		"{problem: random-walk-19, algorithm: {lambda: 0.95}, steps: 8, stepsizes: [0.5, 0.125], tests: theta1}",
		"paths=64", "floor=32", "models=[]", "exact=false", "budget=5s")
	if heavy, light := set.Floors[0], set.Floors[1]; heavy.MSE != nil || !strings.Contains(heavy.Note, "rare paths") ||
		light.Stderr == nil {
		t.Errorf("got %+v and %+v", heavy, light)
	}
}

func TestSoundCurvesKeepTheirErrorBars(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"{problem: random-walk-19, episodes: 3, tests: rms, stepsizes: [0.3, 0.1], algorithm: {lambda: 0.9}}",
		"{problem: random-walk-19, steps: 500, tests: [rms, msve], stepsizes: [0.04], algorithm: {lambda: 0.99}}",
		`{problem: collision, steps: 1000, tests: [sqrt(msve), msve], stepsizes: [2^-5, 2^-7],
			algorithm: {lambda: 0.9}}`,
		"{problem: collision, steps: 1000, tests: [sqrt(msve), msve], stepsizes: [2^-8], algorithm: etd}",
	} {
		for _, m := range run(t, text, "paths=512", "models=[]", "floor=false", "exact=false").Moments {
			if m.Step > 16 || strings.Contains(text, "episodes") { // at first only a few paths have met a reward
				requireBar(t, m, "")
			}
		}
	}
}

// θ₂ moves only after three changes of state in a row, each of which is rare.
func TestAValueThatIsRareFromTheStartHasNoErrorBar(t *testing.T) {
	t.Parallel()
	for seed := range 6 {
		set := run(t,
			"{problem: forest, sampling: {stay: 0.99}, start: 0, steps: 50, stepsizes: 0.05, models: [], floor: false}",
			"tests=[theta2, var(theta2), sqerr]", fmt.Sprint("seed=", seed))
		requireAgreement(t, set)
		requireBar(t, moment(t, set, "td", "var(theta2)", 0.05, 8), "all the paths have one value")
		requireBar(t, moment(t, set, "td", "theta2", 0.05, 50), "no error bar")
		requireBar(t, moment(t, set, "td", "sqerr", 0.05, 50), "")
		covariance := find(t, set.Covariances,
			func(c tables.Covariance) bool { return c.Step == 50 && c.I == 2 && c.J == 2 })
		if covariance.Stderr != nil {
			t.Errorf("got %+v", covariance)
		}
	}
}

func TestAMeanNeedsMorePathsTheMoreSkewedItIs(t *testing.T) {
	t.Parallel()
	byPaths := map[int]string{8: "", 64: "err1", 200: "err1 var(theta1)", 50000: "err1 var(theta1) err1^6"}
	for paths, withBars := range byPaths {
		set := run(t, threeState, "initial=fixed-point", "stepsizes=[2^-5]", "horizon=2", "models=[sde]", "exact=false",
			"tests=[err1, var(theta1), err1^6]", "floor=true", fmt.Sprint("paths=", paths))
		for _, m := range set.Moments {
			if m.Step == 64 && m.Process == "sde" {
				requireBar(t, m, map[bool]string{false: "too few of the paths"}[strings.Contains(withBars, m.Test)])
			}
		}
	}
	floor := run(t, threeState, "stepsizes=[2^-5]", "models=[]", "paths=64", "floor=8").Floors[0]
	if floor.MSE == nil || floor.Stderr != nil {
		t.Errorf("the floor of 8 paths is %+v", floor)
	}
}

func TestTheStationaryValueIsThatOfTheIterate(t *testing.T) {
	t.Parallel()
	for iterate, want := range map[string]float64{"last": -0.050068, "average": -0.050068, "extrapolated": 0.00095582} {
		set := run(t, "{problem: three-state, steps: 10, stepsizes: 2^-4, tests: [err1, sqerr], models: [], paths: 64}",
			"iterate="+iterate)
		mean, square := set.Stationary[0], set.Stationary[1]
		requireNear(t, iterate, mean.Exact, want, 1e-6)
		requireNear(t, "the floor", set.Floors[0].Exact, 0.2911, 1e-4)
		if mean.Iterate != iterate || (mean.Mean == nil) != (iterate == "extrapolated") ||
			(square.Mean == nil) != (iterate != "last") {
			t.Errorf("got %+v and %+v", mean, square)
		}
		requireAgreement(t, set)
	}
}

func TestASkewnessNearItsRoundingIsNull(t *testing.T) {
	t.Parallel()
	set := run(t,
		"{problem: random-walk, tests: skew(theta1), models: sde, floor: false, stepsizes: 2^-8, horizon: 4, paths: 0}")
	for _, step := range []int64{64, 256} {
		if m := moment(t, set, "sde", "skew(theta1)", 0x1p-8, step); m.Exact != nil ||
			!strings.Contains(m.Note, "rounding") {
			t.Errorf("got %+v", m)
		}
	}
	requireNear(t, "the recursion's skewness", moment(t, set, "td", "skew(theta1)", 0x1p-8, 1024).Exact, 0.8149, 1e-4)
	if w := set.WeakErrors[0]; w.Exact != nil {
		t.Errorf("got %+v", w)
	}
}

// Off policy a few episodes carry most of the noise, and its square is what a control variate leaves.
func TestAFewPathsGiveHonestErrorBarsOrNone(t *testing.T) {
	t.Parallel()
	const collision = `{problem: collision, algorithm: {lambda: 0.9}, steps: 640, stepsizes: 2^-8, tests: msve,
		models: [], floor: false, exact: false, budget: 0.1s, keep_paths: 0}`
	truth, given, held := *moment(t, run(t, collision, "paths=32768"), "td", "msve", 0x1p-8, 640).Mean, 0, 0
	for seed := range 40 {
		m := moment(t, run(t, collision, "paths=50", fmt.Sprint("seed=", seed)), "td", "msve", 0x1p-8, 640)
		if m.Stderr != nil {
			given++
			if *m.Low <= truth && truth <= *m.High {
				held++
			}
		}
	}
	if given < 20 || float64(held) < 0.87*float64(given) {
		t.Errorf("%d of %d intervals hold the mean", held, given)
	}
}

func TestADivergedPathLeavesNoMean(t *testing.T) {
	t.Parallel()
	m := moment(t, run(t, "{problem: two-state, stepsizes: 16, steps: 256, tests: theta1, models: [], paths: 64}"),
		"td", "theta1", 16, 256)
	if m.Mean != nil || !strings.Contains(m.Note, "paths of td diverged") {
		t.Errorf("got %+v", m)
	}
}

// The twins' first steps cancel, and leave only their rounding.
func TestAnExtrapolationHasNoVarianceAtFirst(t *testing.T) {
	t.Parallel()
	set := run(t, `{problem: {preset: garnet, dimension: 2}, iterate: extrapolated, initial: fixed-point, steps: 2,
		schedule: {power: 0.7, time: 0.1}, stepsizes: 0.1, tests: [var(theta1), skew(theta1)],
		models: [], floor: false}`)
	for _, m := range set.Moments {
		if m.Step > 0 && (m.Stderr != nil || m.Exact != nil && *m.Exact != 0) {
			t.Errorf("got %+v", m)
		}
	}
}

func TestAPowerThatCancelsToNothingIsZero(t *testing.T) {
	t.Parallel()
	set := run(t, threeState, "initial=zero", "stepsizes=[2^-12]", "horizon=2^-9", "tests=[theta1^8]", "models=[]",
		"paths=0")
	m := moment(t, set, "td", "theta1^8", 0x1p-12, 1)
	if *m.Exact != 0 || !strings.Contains(m.Note, "rounding") {
		t.Errorf("got %g, with the note %q", *m.Exact, m.Note)
	}
}

func TestTheSelfCheckAllowsMoreForAMoreSkewedPower(t *testing.T) {
	t.Parallel()
	limit := func(test string) float64 {
		return *run(t, threeState, "stepsizes=[2^-4]", "horizon=1", "models=[]", "tests="+test).Problems[0].CheckLimit
	}
	if mild, skewed := limit("err1^2"), limit("err1^6"); skewed < mild+1 {
		t.Errorf("the limits are %g and %g", mild, skewed)
	}
}

func TestALargerStepsizeThatLacksItsErrorBarVouchesForNoOther(t *testing.T) {
	t.Parallel()
	const text = `{problem: collision, algorithm: etd, steps: 256, paths: 30, tests: msve, models: [],
		floor: false, exact: false}`
	for _, grid := range []string{"[2^-8]", "[2^-7, 2^-8]"} {
		requireBar(t, moment(t, run(t, text, "stepsizes="+grid, "seed=44"), "td", "msve", 0x1p-8, 256),
			"it would take some")
	}
}

// No path is due to change its state in the first steps, but the control variate subtracts what the changes would do.
func TestAControlVariateWaitsForAChangeOfStateOnASlowChain(t *testing.T) {
	t.Parallel()
	for seed := range 8 {
		set := run(t,
			"{problem: three-state, sampling: {stay: 0.99}, steps: 300, stepsizes: [2^-3, 2^-6], tests: sqerr}",
			"models=[]", "paths=64", "floor=false", fmt.Sprint("seed=", seed))
		for _, m := range set.Moments {
			if m.Step > 0 && m.Stderr != nil {
				requireNear(t, fmt.Sprint("the mean at step ", m.Step), m.Mean, *m.Exact, 6**m.Stderr)
			}
		}
	}
}

func TestAKurtosisThatOverflowsAsksForNoNumberOfPaths(t *testing.T) {
	t.Parallel()
	set := run(t, "{problem: baird, algorithm: tdrc, steps: 300, stepsizes: 0.5, tests: [mspbe, err1], models: sde}",
		"exact=false", "paths=512", "seed=1221", "budget=0.3s", "variance_reduction=false", "floor=false")
	for _, m := range set.Moments {
		if strings.Contains(m.Note, "Inf") {
			t.Fatalf("got %+v", m)
		}
	}
}
