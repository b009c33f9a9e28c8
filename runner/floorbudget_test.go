package runner_test

import (
	"testing"

	"github.com/tdsde/tdsde/runner"
	"github.com/tdsde/tdsde/runner/experiment"
)

func TestASweepSimulatesOnlyCheapFloorsUnasked(t *testing.T) {
	floors := func(sets ...string) (count int) {
		e, err := experiment.Load("", append(sets, "problem.preset=random-walk", "paths=64", "models=[]"))
		if err != nil {
			t.Fatal(err)
		}
		inspections, err := runner.Inspect(t.Context(), e)
		if err != nil {
			t.Fatal(err)
		}
		for _, job := range inspections[0].Plan {
			if job.Floor {
				count++
			}
		}
		return count
	}
	const sweep = "sweep={seed: [1, 2]}"
	if alone, swept, asked := floors(), floors(sweep), floors(sweep, "floor=true"); swept >= alone || asked != alone {
		t.Errorf("%d floors alone, %d in a sweep, and %d when they are asked for", alone, swept, asked)
	}
}
