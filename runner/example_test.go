package runner_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner"
	"github.com/tdsde/tdsde/runner/experiment"
)

func ExampleRun() {
	e, err := experiment.Parse([]byte(`
problem: {preset: three-state}
initial: [-1, 1]
horizon: 8
stepsizes: {from: 2^-4, to: 2^-7}
tests: [theta1]
models: [sde]
paths: 10000
floor: false
`))
	if err != nil {
		log.Fatal(err)
	}
	results, err := runner.Run(context.Background(), e, runner.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, rate := range results.Rates {
		fmt.Printf("%s: order %.1f, %s\n", rate.Source, *rate.Order, rate.Verdict)
	}
	// Output:
	// simulated: order 1.0, consistent
	// exact: order 1.0, consistent
}

func ExampleInspect() {
	problem := &model.Problem{States: 2, Features: mat.NewDense(2, 1, []float64{1, 1})}
	for s, reward := range []float64{1, -1} {
		problem.Outcomes = append(problem.Outcomes,
			model.Outcome{From: s, To: s, Probability: 0.9, Reward: reward, Discount: 0.5},
			model.Outcome{From: s, To: 1 - s, Probability: 0.1, Reward: reward, Discount: 0.5})
	}
	e, err := experiment.FromProblem(problem, []byte("paths: 0"))
	if err != nil {
		log.Fatal(err)
	}
	theory, err := runner.Inspect(context.Background(), e)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("the error floor tends to %.3gα\n", *theory[0].FloorPerAlpha)
	// Output: the error floor tends to 9α
}
