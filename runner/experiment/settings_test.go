package experiment

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tdsde/tdsde/model"
)

const typedCleanly = twoStates + "stepsizes: [0.25, 0.125]\nhorizon: 8\ntests: [theta1, sqerr]\nmodels: [sde]\n" +
	"paths: 10000\nvariance_reduction: false\n"

// typedOtherwise all mean the same.
var typedOtherwise = []string{
	"\ufeff" + strings.ReplaceAll(typedCleanly, "\n", "\r\n"),
	strings.ReplaceAll(typedCleanly, "\n  ", "\n\t"),
	strings.ReplaceAll(typedCleanly, " ", "\u00a0"),
	"# café\n---\n" + typedCleanly + "---\n",
	`{"problem": {"discount": 0.9, "rewards": [1.0, -1.0], "transitions": [[0.9, 1e-01], [0.2, 0.8]]}, "radius": null,
	"stepsizes": [0.125, 0.25], "horizon": 8, "tests": ["theta1", "sqerr"], "models": ["sde"],
	"paths": 1e4, "variance_reduction": false}`,
	twoStates + "stepsizes: {from: 2^-2, to: 1/8}\nhorizon: '8'\ntests: theta1, sqerr\nmodels: SDE\npaths: 10,000\n" +
		"variance_reduction: No\nseed: 01\n",
	"problem:\n  <<: {discount: 0.1, rewards: [1, -1]}\n  transitions: [[&p 90%, 1/10], [0.2, 0.8]]\n  discount: *p\n" +
		"stepsizes: 1/4, 1/8\nhorizon: 2^3\ntests:\n- theta1\n- sqerr\nmodels: [td, sde]\n" +
		"paths: {td: 10_000, sde: 1e4, iid: 5}\nvariance_reduction: off\ninitial: zero\n",
}

func TestSpellingDoesNotCount(t *testing.T) {
	want := mustParse(t, typedCleanly).Resolved()
	for _, text := range typedOtherwise {
		if got := mustParse(t, text).Resolved(); got != want {
			t.Errorf("%q resolves to\n%s\nnot\n%s", text, got, want)
		}
	}
}

func TestGrids(t *testing.T) {
	for grid, want := range map[string]string{
		"{from: 0.1, to: 1e-05, ratio: 10}": "[0.1 0.01 0.001 0.0001 1e-05]",
		"{from: 0.3, to: 0.01, ratio: 1/3}": "[0.3 0.1 0.0333333333333 0.0111111111111]",
		"{from: 2^-3, to: 1, ratio: 2^1.5}": "[1 0.353553390594 0.125]",
		"{from: 0.5, to: 0.5}":              "[0.5]",
		"[1e-05, 2^-10, 1/3]":               "[0.3333333333333333 0.0009765625 1e-05]",
	} {
		if got := fmt.Sprint(only(t, twoStates, "stepsizes="+grid).Stepsizes); got != want {
			t.Errorf("%s: got %s, want %s", grid, got, want)
		}
	}
}

func TestStepsAreSafeAgainstRounding(t *testing.T) {
	for _, c := range []struct {
		horizon, alpha float64
		want           int
	}{{0.3, 0.1, 3}, {0.7, 0.1, 7}, {1, 0.3, 3}, {0.2999999, 0.1, 2}, {8, 0x1p-30, 1 << 33}} {
		if got := (&Variant{Horizon: c.horizon}).StepsAt(c.alpha); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

func TestTheCommandLineWins(t *testing.T) {
	e := mustParse(t, typedCleanly+"radius: 3\nsweep: {seed: [1, 2]}", "steps=50", "seed=18446744073709551615",
		"paths.sde=0", "radius=null", "floor=64")
	v := e.Variants[0]
	if e.Swept || v.Horizon != 0 || v.StepsAt(0.25) != 50 || v.Seed != 1<<64-1 || v.Radius != 0 || v.Floor != On ||
		v.FloorPaths != 64 ||
		!maps.Equal(v.Paths, map[model.Process]int{model.TD: 10000, model.SDE: 0}) {
		t.Errorf("got %+v", v)
	}
}

func TestTheCommandLineReachesIntoASweep(t *testing.T) {
	const preset = "problem: three-state\n"
	for _, c := range []struct {
		file, set string
		want      []string
	}{
		{
			preset + "sweep: {algorithm: [td, tdc]}", "algorithm.lambda=0.5",
			[]string{"td(lambda=0.5) 0.6", "tdc(lambda=0.5) 0.6"},
		},
		{
			preset + "sweep: {algorithm: [{kind: tdc, eta: 2}, etd]}", "algorithm.eta=null",
			[]string{"tdc 0.6", "etd 0.6"},
		},
		{
			"sweep: {problem: [three-state, {preset: forest, discount: 0.1}]}", "problem.discount=0.5",
			[]string{"td 0.5", "td 0.5"},
		},
		{preset + "sweep: {problem: {discount: [0.1, 0.2]}}", "problem.discount=0.5", []string{"td 0.5"}},
	} {
		e := mustParse(t, c.file, c.set)
		for _, e := range []*Experiment{e, mustParse(t, e.Resolved())} {
			var got []string
			for _, v := range e.Variants {
				got = append(got, fmt.Sprint(v.System.Algorithm, v.System.Source.Outcomes[0].Discount))
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("%q with %s: got %q, want %q", c.file, c.set, got, c.want)
			}
		}
	}
	const unused = preset + "algorithm: {lambda: 0.5}\nsweep: {algorithm: [td, tdc]}"
	_, err := Parse([]byte(unused))
	wantRefusal(t, unused, err, "sweep algorithm.kind instead")
}

func TestRankByAndRecord(t *testing.T) {
	const text = "problem: three-state\nsteps: 100\nstepsizes: 0.1\ntests: [theta1]"
	e := mustParse(t, text, "rank_by=auc(rms)", "record=[70, 7, 1e3, 7]")
	v := e.Variants[0]
	if got := fmt.Sprint(v.TestNames(), v.MoreSteps.Steps(100)); got != "[theta1 auc(rms)] [7 70]" {
		t.Error(got)
	}
	checkRerun(t, e)
	if got := only(t, text, "record.every=40").MoreSteps.Steps(100); !slices.Equal(got, []int{40, 80}) {
		t.Error(got)
	}
	for sets, cause := range map[string]string{
		"rank_by=speed":                                 "must be a test, such as msve or auc(rms)",
		"rank_by=[msve,rms]":                            "expected one test",
		"rank_by=law(theta1)":                           "not one number",
		"rank_by=msve steps=null":                       "set steps or episodes, or remove rank_by",
		"rank_by=sqrt(auc(msve))":                       "auc(…) must be the whole test",
		"record.every=3 steps=1e5":                      "the limit is 10000; set every: 10 or more",
		"record.every=0":                                "record.every",
		"record={}":                                     "{every: 100}",
		"record=[" + strings.Repeat("1,", 10_001) + "]": "the limit is 10000; list fewer",
		"record.every=1 steps=null horizon=2000":        "set every: 2 or more",
	} {
		_, err := Parse([]byte(text), strings.Fields(sets)...)
		wantRefusal(t, sets[:min(len(sets), 40)], err, cause)
	}
}
