package experiment

import (
	"maps"
	"strings"
	"testing"
)

func parseThreeState(sets ...string) (*Experiment, error) {
	return Parse([]byte("problem: three-state\npaths: 0\n"), sets...)
}

func TestEachRecursionIsAnExperimentOfItsOwnAndReruns(t *testing.T) {
	var seen []map[string]string
	for _, set := range []string{
		"algorithm=td", "algorithm.lambda=0.8", "algorithm=ETD", "algorithm={kind: gtd2, eta: 2, lambda: 0}",
		"algorithm=tdc", "algorithm=tdrc",
		"sampling=iid", "sampling={stay: 3/4}", "iterate=average", "iterate=extrapolated",
		"schedule={power: 0.7, time: 2}", "schedule={power: 0.7, steps: 2}",
	} {
		e, err := parseThreeState(set, "stepsizes=[2^-5]", "horizon=4", "tests=theta1")
		if err != nil {
			t.Fatalf("%s: %v", set, err)
		}
		identity := e.Variants[0].Identity()
		again, err := Parse([]byte(e.Resolved()))
		if err != nil || !maps.Equal(again.Variants[0].Identity(), identity) {
			t.Errorf("%s does not rerun (%v):\n%s", set, err, e.Resolved())
		}
		for _, other := range seen {
			if maps.Equal(identity, other) {
				t.Errorf("%s passes for another experiment: %v", set, identity)
			}
		}
		seen = append(seen, identity)
	}
}

func TestCombinationsWithNoMeaningAreRefusedByName(t *testing.T) {
	for sets, want := range map[string]string{
		"algorithm={kind: gtd2, lambda: 0.5}":               "algorithm.lambda: gtd2 has no lambda",
		"algorithm={kind: tdc, beta: 2}":                    "tdc has no beta",
		"algorithm=tcd":                                     `unknown algorithm "tcd"`,
		"algorithm.lambda=0.5; sampling=iid":                "sampling: a trace",
		"algorithm=etd; sampling={stay: 0.5}":               "sampling: a trace",
		"sampling=iid; start=0":                             "start: iid sampling",
		"sampling={stay: 1}":                                "under 1",
		"average_from=0.5":                                  "set iterate: average",
		"iterate=average; radius=3":                         "a stopped path has no average",
		"schedule={power: 0.5}":                             "either steps",
		"episodes=10":                                       "no episode of this problem ends",
		"problem=random-walk; episodes=10; models=sde":      "a diffusion has no episodes",
		"problem=random-walk; episodes=10; precision=0.1":   "episodes have no models",
		"algorithm=gtd":                                     "the choices are etd, gtd2, td",
		"problem=random-walk; episodes=10; iterate=average": "episodes: an average",
		"problem=random-walk; episodes=10; sampling=iid":    "no whole episodes",
	} {
		if _, err := parseThreeState(strings.Split(sets, "; ")...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", sets, err, want)
		}
	}
}

func TestEpisodesBeginAtTheRestartAndHaveNoModels(t *testing.T) {
	e, err := parseThreeState("problem=random-walk", "episodes=100", "stepsizes=0.1")
	if err != nil {
		t.Fatal(err)
	}
	v := e.Variants[0]
	if !v.System.ByEpisode || v.Steps != 100 || len(v.Models) != 0 || v.System.Start[2] != 1 {
		t.Errorf("got %+v from %v", v, v.System.Start)
	}
	if again, err := Parse([]byte(e.Resolved())); err != nil || again.Resolved() != e.Resolved() {
		t.Errorf("it does not rerun (%v):\n%s", err, e.Resolved())
	}
}
