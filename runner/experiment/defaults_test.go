package experiment

import (
	"math"
	"slices"
	"testing"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact"
)

func TestASlowChainGetsPathsOfBoundedLength(t *testing.T) {
	v := only(t, "problem: {transitions: [[0.99999, 0.00001], [0.00001, 0.99999]], rewards: [1, -1], features: [[1], [1]], discount: 0}")
	if smallest := slices.Min(v.Stepsizes); v.StepsAt(smallest) > mostGridSteps || smallest <= v.RefutableFrom(nil) {
		t.Errorf("got the stepsizes %v, and an order can be refuted from %g", v.Stepsizes, v.RefutableFrom(nil))
	}
}

func TestListingAModelChangesNoDefault(t *testing.T) {
	alone, all := only(t, "problem: {preset: two-state, flip: 0.01}", "models=[ode]"), only(t, "problem: {preset: two-state, flip: 0.01}")
	if !slices.Equal(alone.Stepsizes, all.Stepsizes) || alone.Tests[2].Name != all.Tests[2].Name {
		t.Errorf("got %v with %v, and %v with %v", alone.Stepsizes, alone.Tests[2].Name, all.Stepsizes, all.Tests[2].Name)
	}
}

func TestDefaultTestsLineUpInASweep(t *testing.T) {
	const first, second = "[[0, 1], [0, 2]]", "[[1, 0], [2, 0]]"
	e := mustParse(t, "problem: two-state\nsweep: {problem.features: ["+first+", "+second+"]}")
	if a, b := e.Variants[0].Tests[0].Name, e.Variants[1].Tests[0].Name; a != b {
		t.Errorf("the variants got %s and %s", a, b)
	}
	a, b := only(t, "problem: two-state", "problem.features="+first), only(t, "problem: two-state", "problem.features="+second)
	if a.Tests[0].Name == b.Tests[0].Name {
		t.Errorf("alone, both got %s", a.Tests[0].Name)
	}
}

func TestEveryRecursionHasDefaults(t *testing.T) {
	for _, text := range []string{
		"problem: baird", "problem: baird\nalgorithm: tdc", "problem: baird\nalgorithm: etd", "problem: baird\nsteps: 1000",
		"problem: random-walk\nepisodes: 100", "problem: three-state\niterate: extrapolated",
		"problem: three-state\nschedule: {power: 0.7, steps: 100}\nsteps: 10000",
	} {
		v := only(t, text)
		top := v.Stepsizes[0] * v.System.Base.StepNorm()
		if len(v.Stepsizes) < gridLength || top < 1e-3 || top > 16 {
			t.Errorf("%s: got the stepsizes %v", text, v.Stepsizes)
		}
	}
}

// The exact gaps of the variances are known here, and that of the coordinate whose mean leads is hard to measure.
func TestTheDefaultVarianceIsTheClearest(t *testing.T) {
	if testing.Short() {
		t.Skip("a pilot of some size")
	}
	const garnet = "problem: {preset: garnet, states: 100, dimension: 16}"
	v := only(t, garnet, "seed=5", "budget=1s")
	if other := only(t, garnet, "stepsizes=[2^-5]"); other.Tests[2].Name != v.Tests[2].Name {
		t.Errorf("the seed, budget or stepsizes have changed %s to %s", v.Tests[2].Name, other.Tests[2].Name)
	}
	tests, err := v.newTests([]string{v.Tests[2].Name, "var(" + v.Tests[0].Name + ")"})
	if err != nil {
		t.Fatal(err)
	}
	alpha, sde := v.Stepsizes[0], []model.Process{model.SDE}
	solution, err := exact.Solve(t.Context(), exact.Request{
		System: v.System, Alpha: alpha, Steps: []int{0, v.StepsAt(alpha)}, Tests: tests, Models: sde, Budget: math.Inf(1),
	})
	if gaps := solution.Errors[model.SDE]; err != nil || !(gaps[0].Max > 3*gaps[1].Max) {
		t.Errorf("%s has the gap %g, and %s has %g (%v)", tests[0].Name, gaps[0].Max, tests[1].Name, gaps[1].Max, err)
	}
}

func TestATraceGetsOneMoreStepsize(t *testing.T) {
	plain, traced := only(t, "problem: three-state"), only(t, "problem: three-state", "algorithm.lambda=0.8")
	if len(plain.Stepsizes) != gridLength || len(traced.Stepsizes) != gridLength+1 {
		t.Errorf("got %v, and with a trace %v", plain.Stepsizes, traced.Stepsizes)
	}
}
