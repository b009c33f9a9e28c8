package experiment

import (
	"regexp"
	"slices"
	"testing"
)

func TestVariantsAreNamedByTheirValues(t *testing.T) {
	workAmong(t, map[string]string{"f.csv": "1\n2\n3", "A.csv": "1\n1\n2"})
	for sweep, want := range map[string]string{
		"problem.features: [{order: 2, kind: Fourier}, {kind: tabular}, f.csv, [1, 2, 3]]": `fourier\(order=2\) ` +
			`tabular f.csv \[1,2,3\]`,
		"problem.features: [[[1], [2], [4]], {0: [1], 1: [2], 2: [3]}]": `[0-9a-f]{8} [0-9a-f]{8}`,
		"problem: [{preset: garnet, states: 4}, {preset: forest, features: f.csv}]": `garnet\(states=4\) ` +
			`forest\(features=f.csv\)`,
		"problem.updates: [{A: A.csv, b: f.csv}]": `\(A=A.csv,b=f.csv\)`,
		"problem.behavior: [target, uniform]":     `target uniform`,

		"algorithm: [td, {kind: tdc, lambda: 1/2, eta: 2}, {lambda: 0.5}]": `td tdc\(eta=2,lambda=0.5\) \(lambda=0.5\)`,

		"algorithm.lambda: [0, 0.5]":             `0 0.5`,
		"sampling: [iid, markov, {stay: 0.9}]":   `iid markov \(stay=0.9\)`,
		"sampling.stay: [0.5, 0.9]":              `0.5 0.9`,
		"iterate: [last, average, extrapolated]": `last average extrapolated`,

		"schedule: [{steps: 100, power: 0.7}, {power: 1, time: 2}]": `\(power=0.7,steps=100\) \(power=1,time=2\)`,

		"models: [[sde, ou], []]": `\[sde,ou\] \[\]`,
	} {
		e := mustParse(t, "problem: forest\nsweep: {"+sweep+"}"+brief)
		got := ""
		for i, v := range e.Variants {
			got += " " + v.Name[len(e.axes[0].key)+1:]
			sharesSystem := i > 0 && v.System == e.Variants[0].System
			if sharesSystem != (i > 0 && e.axes[0].key == "models") {
				t.Errorf("%s: sharing the first variant's system is %v", v.Name, sharesSystem)
			}
		}
		if !regexp.MustCompile("^ " + want + "$").MatchString(got) {
			t.Errorf("%s: got%s", sweep, got)
		}
		checkRerun(t, e)
	}
}

// The stored names are those that format 1 gave to this sweep.
func TestStoredVariantsKeepTheirNames(t *testing.T) {
	e := mustParse(t, "problem: random-walk\nsweep: {problem.features: [{kind: fourier, order: 2}, {groups: 2}], "+
		"models: [[sde, ou]]}"+brief)
	e.KeepNames([]string{"models=dbab83dc,problem.features=2ef6b470"})
	want := []string{"models=dbab83dc,problem.features=2ef6b470", "models=dbab83dc,problem.features=(groups=2)"}
	if !slices.Equal(names(e), want) || e.Variants[0].Swept["models"] != "dbab83dc" {
		t.Errorf("got %q and %v", names(e), e.Variants[0].Swept)
	}
}
