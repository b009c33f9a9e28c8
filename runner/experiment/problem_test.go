package experiment

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tdsde/tdsde/model"
)

func TestRoundedRowsRunWithAWarning(t *testing.T) {
	v := only(t, "problem: {transitions: [[.33, .33, .33], [.33, .33, .33], [.33, .33, .33]], rewards: 1, "+
		"discount: 0.5}")
	wantClose(t, "θ*", v.System.ThetaStar, []float64{2, 2, 2}, 1e-12)
	if len(v.Warnings) != 1 || !strings.Contains(v.Warnings[0], "sums to 0.99 and was rescaled") {
		t.Errorf("got the warnings %q", v.Warnings)
	}
}

func TestStartChoosesAmongClosedClasses(t *testing.T) {
	const problem = "{transitions: [[0,.5,0,.5,0], [0,.5,.5,0,0], [0,1,0,0,0], [0,0,0,0,1], [0,0,0,1,0]], " +
		"rewards: [9, 1, 1, 2, 2], discount: 0.5}"
	for _, start := range []string{"stationary", "0"} {
		_, err := Parse([]byte("problem: "+problem), "start="+start)
		wantRefusal(t, start, err, "{1, 2} and {3, 4}")
	}
	for _, start := range []string{"3", "[3]", "[0, 0, 0, 1/2, 1/2]", "{3: 25%, 4: 75%}"} {
		wantClose(t, start, system(t, problem, "start="+start).ThetaStar, []float64{4, 4}, 1e-12)
	}
	transient := system(t, "{transitions: [[.5,.5,0], [0,.5,.5], [0,1,0]], rewards: [9, 1, 1], discount: 0.5}",
		"start=0")
	if wantClose(t, "transient", transient.ThetaStar, []float64{2, 2}, 1e-12); transient.N != 3 {
		t.Errorf("%d states are visited", transient.N)
	}
}

func TestATerminalStateIsNeverBootstrappedFrom(t *testing.T) {
	// The terminal row need not even be a law.
	s := system(t, "{transitions: [[.5, .5], [7, -7]], rewards: 1, discount: 1, features: [[1], [100]], "+
		"terminal: 1, restart: 0}", "start=restart")
	if wantClose(t, "θ*", s.ThetaStar, []float64{2}, 1e-12); s.StationaryStart {
		t.Error("start: restart was ignored")
	}
	v := only(t, "problem: {transitions: [[.5, .5], [0, 1]], rewards: [0, 1], discount: 1, terminal: 1, restart: 0}")
	if len(v.Warnings) != 1 || !strings.Contains(v.Warnings[0], "never paid") {
		t.Errorf("got the warnings %q", v.Warnings)
	}
}

func TestDuplicateFeaturesGiveTheSameValues(t *testing.T) {
	want := values(system(t, "three-state"))
	v := only(t, "problem: {preset: three-state, features: [[1, 0, 1], [0, 1, 0], [0.8, -0.6, 0.8]]}")
	wantClose(t, "values", values(v.System), want, 1e-12)
}

func TestDeterministicProblemHasNoFloor(t *testing.T) {
	s := only(t, "problem: {transitions: [[0, 1, 0], [0, 0, 1], [1, 0, 0]], rewards: [1, 2, 3], discount: 0.9}").System
	wantClose(t, "floor", []float64{floorPerAlpha(s)}, []float64{0}, 0)
}

func TestALargeOffsetOfRewardsLeavesTheFloor(t *testing.T) {
	floor := func(rewards string) float64 {
		return floorPerAlpha(only(t, twoStates+"initial: fixed-point", "problem.rewards="+rewards).System)
	}
	wantClose(t, "ratio", []float64{floor("[100000001, 99999999]") / floor("[1, -1]")}, []float64{1}, 1e-6)
}

func TestLabelsAreMatchedAcrossFiles(t *testing.T) {
	files := map[string]string{
		"experiment.yaml": "problem: {transitions: data/p.csv, rewards: r.csv, features: f.csv, discount: 1, " +
			"terminal: [0], restart: 20}\nstart: 10\ninitial: [1, 2]" + brief,
		"data/p.csv": "from,to,probability\n20,10,1\n10,10,0.5\n10,0,0.5\n",
		"r.csv":      "state,reward\n10,1\n20,5\n",
		"f.csv":      "state,x,y\n0,9,9\n10,1,0\n20,0,1\n",
	}
	v := loadFrom(t, files).Variants[0]
	wantClose(t, "θ*", v.System.ThetaStar, []float64{2, 7}, 1e-12)
	wantClose(t, "start", v.System.Start, []float64{0, 1}, 0)
	labels := v.System.Source.Problem.Labels
	if !slices.Equal(labels, []string{"20", "10", "0"}) || len(v.Warnings) > 0 {
		t.Errorf("got the labels %q and the warnings %q", labels, v.Warnings)
	}
	v = loadFrom(t, files, "problem.rewards=[5, 1, 0]").Variants[0]
	if len(v.Warnings) != 1 || !strings.Contains(v.Warnings[0], "not by number") {
		t.Errorf("got the warnings %q", v.Warnings)
	}
	files["experiment.yaml"] = "problem: {transitions: data/p.csv, rewards: {10: 1, 20: 5}, discount: 1, " +
		"terminal: 0, restart: 20}\ninitial: r.csv" + brief
	wantClose(t, "θ₀ − θ*", loadFrom(t, files).Variants[0].System.Initial, []float64{5 - 7, 1 - 2}, 1e-12)
}

func TestOutcomesThatShareANextStateStaySeparate(t *testing.T) {
	const env = `{"P": {"0": {"0": [[1.0, 0, 1, false]], "1": [[1.0, 0, -1, false]]}}, "initial_state_distrib": [1.0]}`
	for _, problem := range []string{
		"gymnasium: env.json", "gymnasium: env.json, policy: [[0.5, 0.5]]", "transitions: list.csv",
	} {
		s := loadFrom(t, map[string]string{
			"experiment.yaml": "problem: {discount: 0.5, " + problem + "}",
			"env.json":        env,
			"list.csv":        "from,to,probability,reward\na,a,.5,1\na,a,.5,-1\n",
		}).Variants[0].System
		wantClose(t, problem, []float64{noiseAtFixedPoint(s, model.SDE).At(0, 0)}, []float64{1}, 1e-12)
	}
}

func TestRewardsAndNoiseInEveryShape(t *testing.T) {
	for value, want := range map[string]string{
		"2":                "[2 2 2 2]",
		"[1, 2]":           "[1 1 2 2]",
		"[[1], [2]]":       "[1 1 2 2]",
		"{1: 2}":           "[0 0 2 2]",
		"[[1, 2], [3, 4]]": "[1 2 3 4]",
	} {
		var rewards, sizes []float64
		for _, o := range only(t, twoStates+brief, "problem.rewards="+value,
			"problem.reward_noise.std="+value).System.Source.Outcomes {
			rewards, sizes = append(rewards, o.Reward), append(sizes, o.RewardStd)
		}
		if fmt.Sprint(rewards) != want || fmt.Sprint(sizes) != want {
			t.Errorf("%s: got the rewards %v and the noise %v", value, rewards, sizes)
		}
	}
}
