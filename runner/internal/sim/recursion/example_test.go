package recursion_test

import (
	"fmt"
	"log"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/internal/job"
	"github.com/tdsde/tdsde/runner/internal/sim/recursion"
)

// One state with the reward 1 and no discount has θ* = 1, and each step at α = ½ halves the error.
func Example() {
	problem := &model.Problem{States: 1, Outcomes: []model.Outcome{{Probability: 1, Reward: 1}}}
	system, err := model.NewSystem(problem, algorithm.TD{}, model.Setup{})
	if err != nil {
		log.Fatal(err)
	}
	var streams vec.Streams
	streams.Seed([4]uint64{1, 2, 3, 4}, 0)

	tables, err := recursion.New(recursion.Spec{System: system, Alpha: 0.5}, job.Folded, 2, vec.Available()[0])
	if err != nil {
		log.Fatal(err)
	}
	stepper, errors := tables.NewStepper(), make([]vec.Row, system.D)
	paths := stepper.Start(&streams, system.Initial)
	stepper.Advance(paths, 3)
	stepper.Read(paths, errors)
	fmt.Println(errors[0][0])
	// Output: -0.125
}
