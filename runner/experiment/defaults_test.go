package experiment

import (
	"slices"
	"strings"
	"testing"

	"github.com/tdsde/tdsde/model"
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
		if len(v.Stepsizes) < gridLength || top < 1e-3 || top > 16 || v.Paths[model.TD] < fewestPaths {
			t.Errorf("%s: got the stepsizes %v and the paths %v", text, v.Stepsizes, v.Paths)
		}
	}
}
