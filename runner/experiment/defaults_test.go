package experiment

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tdsde/tdsde/model"
)

func TestCostlyProcessesGetFewerPaths(t *testing.T) {
	small, large := only(t, "problem: three-state").Paths, only(t, "problem: {preset: random-walk, states: 99}", "tests=[sqerr]").Paths
	if slices.Min(slices.Collect(maps.Values(small))) != usualPaths {
		t.Errorf("three states got the paths %v", small)
	}
	if large[model.SDE] < fewestPaths || large[model.SDE] >= usualPaths || large[model.IID] != 0 || large[model.ODE] == 0 {
		t.Errorf("99 states got the paths %v", large)
	}
}

func TestASlowChainGetsPathsOfBoundedLength(t *testing.T) {
	v := only(t, "problem: {transitions: [[0.99999, 0.00001], [0.00001, 0.99999]], rewards: [1, -1], features: [[1], [1]], discount: 0}")
	if smallest := slices.Min(v.Stepsizes); v.StepsAt(smallest) > mostGridSteps || smallest <= v.RefutableFrom(nil) {
		t.Errorf("got the stepsizes %v, and an order can be refuted from %g", v.Stepsizes, v.RefutableFrom(nil))
	}
}

func TestAGridTooFineToSimulateSaysSo(t *testing.T) {
	const stiff = "problem: {transitions: [[0.999999, 0.000001], [1, 0]], rewards: [0, 1], features: [[1], [1000]], discount: 0.5}"
	if v := only(t, stiff); v.Paths[model.TD] != 0 || v.AutoPaths || !strings.Contains(strings.Join(v.Warnings, ""), "nothing is simulated") {
		t.Errorf("got the paths %v at %v, and the warnings %q", v.Paths, v.Stepsizes, v.Warnings)
	}
	if v := only(t, stiff, "paths=10"); v.Paths[model.TD] != 10 || len(v.Warnings) > 0 {
		t.Errorf("got the paths %v, and the warnings %q", v.Paths, v.Warnings)
	}
}

func TestAnSDETooCostlyToSimulateSaysSo(t *testing.T) {
	if testing.Short() {
		t.Skip("a large problem")
	}
	v := only(t, "problem: {preset: garnet, states: 800, branching: 40, dimension: 120}", "tests=[theta1]")
	if v.Paths[model.SDE] != 0 || v.Paths[model.TD] == 0 || !strings.Contains(strings.Join(v.Warnings, ""), "sde is not simulated") {
		t.Errorf("got the paths %v, and the warnings %q", v.Paths, v.Warnings)
	}
}

func TestListingAModelChangesNoDefault(t *testing.T) {
	alone, all := only(t, "problem: {preset: two-state, flip: 0.01}", "models=[ode]"), only(t, "problem: {preset: two-state, flip: 0.01}")
	if !slices.Equal(alone.Stepsizes, all.Stepsizes) || alone.Paths[model.TD] != all.Paths[model.TD] {
		t.Errorf("got %v with %v, and %v with %v", alone.Stepsizes, alone.Paths, all.Stepsizes, all.Paths)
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
		if len(v.Stepsizes) < gridLength || top < 1e-3 || top > 16 || v.Paths[model.TD] < fewestPaths {
			t.Errorf("%s: got the stepsizes %v and the paths %v", text, v.Stepsizes, v.Paths)
		}
	}
}
