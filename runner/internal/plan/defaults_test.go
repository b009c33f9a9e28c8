package plan

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/runner/experiment"
)

func mustParse(t *testing.T, text string, sets ...string) *experiment.Experiment {
	t.Helper()
	e, err := experiment.Parse([]byte(text), sets...)
	if err == nil {
		err = FillDefaults(e)
	}
	if err != nil {
		t.Fatalf("%s %q: %v", text, sets, err)
	}
	return e
}

func only(t *testing.T, text string, sets ...string) *experiment.Variant {
	t.Helper()
	return mustParse(t, text, sets...).Variants[0]
}

func TestASlowChainGetsPathsOfBoundedLength(t *testing.T) {
	v := only(t, "problem: {transitions: [[0.99999, 0.00001], [0.00001, 0.99999]], "+
		"rewards: [1, -1], features: [[1], [1]], discount: 0}")
	smallest := slices.Min(v.Stepsizes)
	if v.StepsAt(smallest) > mostGridSteps || smallest <= Question(v).RefutableFrom() {
		t.Errorf("got the stepsizes %v, and an order can be refuted from %g", v.Stepsizes, Question(v).RefutableFrom())
	}
}

func TestListingAModelChangesNoDefault(t *testing.T) {
	alone := only(t, "problem: {preset: two-state, flip: 0.01}", "models=[ode]")
	all := only(t, "problem: {preset: two-state, flip: 0.01}")
	if !slices.Equal(alone.Stepsizes, all.Stepsizes) || alone.Tests[2].Name != all.Tests[2].Name {
		t.Errorf("got %v with %v, and %v with %v", alone.Stepsizes, alone.Tests[2].Name, all.Stepsizes,
			all.Tests[2].Name)
	}
}

func TestDefaultTestsLineUpInASweep(t *testing.T) {
	const first, second = "[[0, 1], [0, 2]]", "[[1, 0], [2, 0]]"
	e := mustParse(t, "problem: two-state\nsweep: {problem.features: ["+first+", "+second+"]}")
	if a, b := e.Variants[0].Tests[0].Name, e.Variants[1].Tests[0].Name; a != b {
		t.Errorf("the variants got %s and %s", a, b)
	}
	a := only(t, "problem: two-state", "problem.features="+first)
	b := only(t, "problem: two-state", "problem.features="+second)
	if a.Tests[0].Name == b.Tests[0].Name {
		t.Errorf("alone, both got %s", a.Tests[0].Name)
	}
}

func TestEveryRecursionHasDefaults(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"problem: baird", "problem: baird\nalgorithm: tdc", "problem: baird\nalgorithm: etd",
		"problem: baird\nsteps: 1000",
		"problem: random-walk\nepisodes: 100", "problem: three-state\niterate: extrapolated",
		"problem: three-state\nschedule: {power: 0.7, steps: 100}\nsteps: 10000",
	} {
		v := only(t, text)
		top := v.Stepsizes[0] * v.System.Base.StepNorm()
		if v.Steps > 0 { // such a grid goes as far as the mean allows
			top = v.Stepsizes[0] * v.System.Rate()
		}
		if len(v.Stepsizes) < gridLength || top < 1e-3 || top > 32 {
			t.Errorf("%s: got the stepsizes %v", text, v.Stepsizes)
		}
	}
}

// The exact gaps of the variances are known here, and that of the coordinate whose mean leads is hard to measure.
func TestTheDefaultVarianceIsTheClearest(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("a pilot of some size")
	}
	const garnet = "problem: {preset: garnet, states: 100, dimension: 16}"
	v := only(t, garnet, "seed=5", "budget=1s")
	if other := only(t, garnet, "stepsizes=[2^-5]"); other.Tests[2].Name != v.Tests[2].Name {
		t.Errorf("the seed, budget or stepsizes have changed %s to %s", v.Tests[2].Name, other.Tests[2].Name)
	}
	if err := v.SetTests([]string{v.Tests[2].Name, "var(" + v.Tests[0].Name + ")"}); err != nil {
		t.Fatal(err)
	}
	tests := v.Tests
	alpha, sde := v.Stepsizes[0], []model.Process{model.SDE}
	solution, err := exact.Solve(t.Context(), exact.Request{
		System: v.System, Alpha: alpha, Steps: []int{0, v.StepsAt(alpha)}, Tests: tests, Models: sde,
		Budget: math.Inf(1),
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

const twoStates = "problem: {transitions: [[0.9, 0.1], [0.2, 0.8]], rewards: [1, -1], discount: 0.9}"

func TestDefaultsSuitTheProblem(t *testing.T) {
	t.Parallel()
	for _, problem := range []string{
		"three-state", "boyan", "random-walk-19", "forest", "garnet", "{preset: two-state, flip: 0.003}",
		"{preset: two-state, flip: 0.5}", "{preset: two-state, flip: 1}",
		"{preset: three-state, features: [[1000], [0], [-2000]]}",
		"{transitions: [[0.999, 0.001], [0.999, 0.001]], rewards: 1, discount: 0.5, features: [[1], [100]]}",
		"{transitions: 1, rewards: 1, discount: 0}",
	} {
		v := only(t, "problem: "+problem)
		if len(v.Stepsizes) != 5 || v.StepsAt(v.Stepsizes[0]) < 2 ||
			v.Stepsizes[4] > max(Question(v).RefutableFrom(), v.Horizon/mostGridSteps)*(1+1e-9) || len(v.Tests) != 3 {
			t.Errorf("%s: got %+v", problem, v)
		}
		for _, process := range v.Processes() {
			alpha := v.Stepsizes[0] * max(1, map[model.Process]float64{model.TD: 4, model.SDE: 4}[process])
			if stable, known := exact.Stable(v.System, process, alpha, 2); known && !stable {
				t.Errorf("%s: %s is unstable at %v", problem, process, alpha)
			}
		}
	}
	if v := only(t, twoStates, "horizon=0.01"); v.StepsAt(v.Stepsizes[0]) < 2 {
		t.Errorf("a short horizon got the stepsizes %v", v.Stepsizes)
	}
	if v := only(t, twoStates, "stepsizes=1000"); v.StepsAt(1000) < 2 {
		t.Errorf("a long step got the horizon %v", v.Horizon)
	}
}

func TestTheDefaultTestIsTheCoordinateThatMoves(t *testing.T) {
	v := only(t, "problem: {preset: two-state, features: [[0, 1, 0], [0, 2, 0]]}")
	if name := v.Tests[0].Name; name != "theta2" {
		t.Errorf("got %s", name)
	}
}

func TestTheDefaultBudgetGridHoldsTheBestStepsize(t *testing.T) {
	for steps, best := range map[int]float64{1000: 0x1p-6, 10000: 0x1p-9} {
		v := only(t, "problem: three-state\ninitial: [-1, 1]", fmt.Sprint("steps=", steps))
		if i := slices.Index(v.Stepsizes, best); i < 2 || i > len(v.Stepsizes)-3 || v.Tests[0].Name != "msve" {
			t.Errorf("%d steps: got the stepsizes %v", steps, v.Stepsizes)
		}
	}
}

func TestDefaultsThatMakePathsTooLongAreRefused(t *testing.T) {
	for text, cause := range map[string]string{
		"problem: {preset: two-state, flip: 1e-13}": "small enough for the chain to mix",
		twoStates + "\nstepsizes: 1e-12":            "the limit is 1e+10",
	} {
		e, err := experiment.Parse([]byte(text))
		if err == nil {
			err = FillDefaults(e)
		}
		if _, ok := errors.AsType[*experiment.Error](err); !ok || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got the error %v", text, err)
		}
	}
}

func TestTheResolvedExperimentHasTheDefaultsThatItsVariantsShare(t *testing.T) {
	e := mustParse(t, "problem: two-state\nsweep: {problem.flip: [0.5, 0.01]}")
	if slices.Equal(e.Variants[0].Stepsizes, e.Variants[1].Stepsizes) {
		t.Errorf("both variants got the stepsizes %v", e.Variants[0].Stepsizes)
	}
	if text := e.Resolved(); !strings.Contains(text, "\ntests: ") || strings.Contains(text, "\nstepsizes: ") {
		t.Errorf("got\n%s", text)
	}
	if again := mustParse(t, e.Resolved()); again.Resolved() != e.Resolved() {
		t.Errorf("the rerun of\n%s\nis\n%s", e.Resolved(), again.Resolved())
	}
}

// The best stepsize is found here by the exact errors, on a far wider grid.
func TestTheTuningGridPassesTheBestStepsize(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"steps: 30", "steps: 3000\niterate: average", "steps: 1000\niterate: extrapolated",
		"steps: 1000\nalgorithm: gtd2",
		"steps: 1000\nalgorithm: {lambda: 0.8}", "steps: 1000\nschedule: {power: 1, steps: 2}",
		"steps: 100\nproblem: {preset: three-state, reward_noise: 300}", "episodes: 20\nproblem: random-walk",
		"steps: 1000\nstart: 0\nproblem: {transitions: [[.999, .001], [.001, .999]], rewards: [1, -.5], " +
			"features: [[1], [2]], discount: .9}",
	} {
		if !strings.Contains(text, "problem") {
			text += "\nproblem: three-state"
		}
		v := only(t, text, "tests=[msve]")
		best, least := 0.0, math.Inf(1)
		for _, alpha := range halving(64, 30) {
			solution, err := exact.Solve(t.Context(), exact.Request{
				System: v.System, Alpha: alpha, Steps: []int{0, v.Steps}, Tests: v.Tests, Budget: math.Inf(1),
			})
			if err != nil {
				t.Fatal(err)
			}
			if value := solution.Means[model.TD][0].Values[1]; value < least {
				best, least = alpha, value
			}
		}
		top, bottom := v.Stepsizes[0], v.Stepsizes[len(v.Stepsizes)-1]
		stableAbove, _ := exact.Stable(v.System, model.TD, 2*top*v.System.Iterate.Fastest(), 2)
		if best <= bottom || best > top || best == top && stableAbove {
			t.Errorf("%s: the best is %g, and the grid goes from %g to %g", text, best, top, bottom)
		}
	}
}

func TestPooledVariantsShareOneGrid(t *testing.T) {
	e := mustParse(t, "problem: {preset: garnet, states: 6, dimension: 2}\nsteps: 100\n"+
		"sweep: {algorithm: [td, etd], problem.seed: [1, 2, 3, 4, 5, 6]}")
	for i, v := range e.Variants {
		if first := e.Variants[i/6*6]; !slices.Equal(v.Stepsizes, first.Stepsizes) || len(v.Models) > 0 {
			t.Errorf("%s has %v and the models %v, and %s has %v",
				v.Name, v.Stepsizes, v.Models, first.Name, first.Stepsizes)
		}
	}
	if slices.Equal(e.Variants[0].Stepsizes, e.Variants[6].Stepsizes) {
		t.Error("the two algorithms have one grid")
	}
}

func TestARankedRunBuysExactValuesThatCostLessThanItsPaths(t *testing.T) {
	const text = "problem: {preset: garnet, states: 50, dimension: 8}\nsteps: 10000\ntests: [msve]\nmodels: []\n" +
		"stepsizes: {from: 2^-2, to: 2^-7}\nfloor: false"
	planned := func(o Options, sets ...string) *Variant {
		v, err := outline(only(t, text, sets...), o)
		if err != nil {
			t.Fatal(err)
		}
		v.spendBudget()
		return v
	}
	bought := func(v *Variant) int {
		return len(slices.DeleteFunc(v.momentsOf(2), func(c *Calculation) bool { return c.Allowance == 0 }))
	}
	few, many := planned(Options{}, "paths=64"), planned(Options{}, "paths=1e5")
	asked := planned(Options{}, "exact=true")
	if bought(few) == 6 || bought(many) != 6 || bought(asked) != 6 {
		t.Errorf("exact values at %d, %d and %d of 6 stepsizes", bought(few), bought(many), bought(asked))
	}

	// A checkpoint from before such runs had their own share keeps its paths, and a newer one its own.
	fresh := planned(Options{})
	stored := fresh.Record()
	again := planned(Options{Saved: stored}).Jobs()[0].Paths
	delete(stored, "ranked")
	paths, old := fresh.Jobs()[0].Paths, planned(Options{Saved: stored}).Jobs()[0].Paths
	if again != paths || old <= paths {
		t.Errorf("%d paths, %d when planned again, and %d from an old record", paths, again, old)
	}
}

func TestASweepOfStepsHasModelsOnlyIfItMentionsThem(t *testing.T) {
	for set, want := range map[string]int{
		"paths={td: 100, default: 5}": 0, "models=all": 5, "paths={sde: 100}": 5, "steps=null": 5,
	} {
		e := mustParse(t, "problem: three-state\nsteps: 10\nsweep: {seed: [1, 2]}", set)
		if got := len(e.Variants[0].Models); got != want || mustParse(t, e.Resolved()).Resolved() != e.Resolved() {
			t.Errorf("with %s there are %d models, in\n%s", set, got, e.Resolved())
		}
	}
}
