package sim_test

import (
	"context"
	"fmt"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/internal/job"
	"github.com/tdsde/tdsde/runner/internal/plan/method"
	"github.com/tdsde/tdsde/runner/internal/sim"
)

// TD(0) on one state averages its rewards, so after k steps from 0 the mean of θ is 1 − (1 − α)ᵏ.
func ExampleNew() {
	ctx := context.Background()
	problem := &model.Problem{States: 1, Outcomes: []model.Outcome{{Probability: 1, Reward: 1, RewardStd: 1}}}
	system := must(model.NewSystem(problem, algorithm.TD{}, model.Setup{}))
	spec := job.Spec{
		System: system, Process: model.TD, Alpha: 1.0 / 32, VarianceReduction: true,
		Mesh: model.Mesh{Steps: []int{0, 32}}, Tests: []*observable.Test{must(observable.New("theta1", system))},
	}
	chosen, _ := method.Choose(spec)
	simulator := must(sim.New(ctx, job.Job{Spec: spec, Method: chosen}, nil, must(vec.Select("auto"))))
	sums := sim.Merge(must(simulator.Run(ctx, 0, 1024)), must(simulator.Run(ctx, 1024, 1024)))
	fmt.Printf("%d paths: %.2f\n", sums.Paths, spec.Tests[0].Offset+sums.Test(1, 0).Mean)
	// Output: 2048 paths: 0.64
}
