package runner

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/tables"
)

func curveOf(set *tables.Set, process, test string) []tables.Moment {
	return lists.Filter(set.Moments, func(m tables.Moment) bool { return m.Process == process && m.Test == test })
}

func TestAUCHasTheReferenceValues(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]float64{
		"stepsizes: 0.0625\nsteps: 1000": 0.4608415512, "stepsizes: 0.25\nsteps: 10000": 1.2347568592,
	} {
		set := run(t, Options{}, "problem: three-state\ntests: auc(sqerr)\npaths: 2000\nfloor: false\n"+text)
		last := lists.Last(curveOf(set, "td", "auc(sqerr)"))
		requireNear(t, "the exact value", last.Exact, want, 1e-9)
		requireNear(t, "the mean", last.Mean, want, 4**last.Stderr)
		if !agrees(set) || 4**last.Stderr > 0.01*want {
			t.Errorf("%s: a standard error of %g, and the self-check %+v", text, *last.Stderr, set.Problems[0])
		}
	}
}

func TestAUCIsTheMeanOverEveryStep(t *testing.T) {
	t.Parallel()
	const cycle = "{transitions: [[0, 1, 0], [0, 0, 1], [1, 0, 0]], rewards: [0, 9, -3], discount: 0.5, " +
		"reward_noise: 1}"
	for _, sets := range []string{
		"algorithm=td", "algorithm.lambda=0.8", "algorithm=etd;stepsizes=2^-7", "algorithm=gtd2", "algorithm=tdc",
		"algorithm=tdrc", "iterate=average", "iterate=average;average_from=0.3", "iterate=extrapolated",
		"schedule={power: 0.7, steps: 50}", "start=2;sampling.stay=0.9", "initial=[300, -300]",
		"problem=random-walk;steps=null;episodes=1000", "start=0;problem=" + cycle,
		"start=1;stepsizes=0.25;problem={transitions: [[0, 1], [1, 0]], rewards: [9, -3], features: [1, 2], " +
			"discount: 0.5, reward_noise: 1}",
	} {
		t.Run(sets, func(t *testing.T) {
			t.Parallel()
			given := strings.Split(sets, ";")
			const text = "problem: three-state\nsteps: 3000\nstepsizes: 2^-5\nmodels: []\nfloor: false\nexact: true"
			every := run(t, Options{}, text, append(given, "tests=[msve]", "record.every=1", "paths=0")...)
			set := run(t, Options{}, text, append(given, "tests=[auc(msve)]", "paths=1000")...)
			want, sum := map[int64]float64{}, 0.0
			for _, m := range curveOf(every, "td", "msve")[1:] {
				sum += *m.Exact
				want[m.Step] = sum / float64(m.Step)
			}
			curve := curveOf(set, "td", "auc(msve)")
			for _, m := range curve[1:] {
				requireNear(t, fmt.Sprint("the exact value at ", m.Step), m.Exact, want[m.Step], 1e-4*want[m.Step])
			}
			last := lists.Last(curve)
			if strings.Contains(sets, "start=0") {
				if last.Stderr != nil || !strings.Contains(last.Note, "periodic") {
					t.Errorf("a periodic chain from a fixed start has %+v", last)
				}
				return
			}
			requireNear(t, "the mean", last.Mean, want[last.Step], 4**last.Stderr)
			lastError := *lists.Last(curveOf(every, "td", "msve")).Exact // the control
			if !agrees(set) || math.Abs(lastError-*last.Mean) < 4**last.Stderr {
				t.Errorf("the last error is %g, and the self-check %+v", lastError, set.Problems[0])
			}
		})
	}
}

// Without noise, all of an auc's error comes from the steps that it skips.
func TestAUCAllowsForTheStepsThatItSkips(t *testing.T) {
	t.Parallel()
	for _, alpha := range []string{"2^-2", "2^-5", "2^-9", "2^-12"} {
		set := run(t, Options{}, "problem: three-state\nsteps: 20000\ntests: [auc(sqerr), auc(theta2)]\n"+
			"models: [ode]\npaths: {td: 0, ode: 2}\nfloor: false\nexact: true\nstepsizes: "+alpha)
		for _, test := range []string{"auc(sqerr)", "auc(theta2)"} {
			last := lists.Last(curveOf(set, "ode", test))
			allowed := min(*last.High-*last.Mean, 0.005*math.Abs(*last.Exact))
			requireNear(t, test+" at "+alpha, last.Mean, *last.Exact, allowed)
		}
	}
}

func TestRecordAddsSteps(t *testing.T) {
	t.Parallel()
	const text = "problem: three-state\nsteps: 5000\nstepsizes: 0.1\ntests: [rms]\nmodels: []\npaths: 64\nfloor: false"
	hasStep := func(set *tables.Set, step int64) (inMoments, inPaths bool) {
		return slices.ContainsFunc(set.Moments, func(m tables.Moment) bool { return m.Step == step }),
			slices.ContainsFunc(set.Trajectories, func(r tables.Trajectory) bool { return r.Step == step })
	}
	for record, want := range map[string][2]bool{
		"none": {false, false}, "[777]": {true, true}, "{every: 111}": {true, true}, "{every: 1}": {true, false},
	} {
		inMoments, inPaths := hasStep(run(t, Options{}, text, "record="+record), 777)
		if want != [2]bool{inMoments, inPaths} {
			t.Errorf("record: %s has step 777 in its moments: %t, and in its paths: %t", record, inMoments, inPaths)
		}
	}
}

func TestAnAUCThatExplodesBetweenItsStepsHasNoErrorBar(t *testing.T) {
	t.Parallel()
	const text = "problem: baird\nsteps: 900\nstepsizes: 0.5\ntests: [auc(theta1)]\nmodels: [ode]\nexact: true\n" +
		"paths: {td: 0, ode: 2}"
	coarse := lists.Last(curveOf(run(t, Options{}, text), "ode", "auc(theta1)"))
	if coarse.Stderr != nil || *coarse.Mean < 1.005**coarse.Exact {
		t.Errorf("the mean is %g, and exactly %g: %q", *coarse.Mean, *coarse.Exact, coarse.Note)
	}
	fine := lists.Last(curveOf(run(t, Options{}, text, "record.every=1"), "ode", "auc(theta1)"))
	requireNear(t, "with every step", fine.High, *fine.Exact, 1e-9**fine.Exact)
}
