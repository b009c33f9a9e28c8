package exact_test

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/model/observable"
)

// flipping returns TD(0) on two states that flip with a probability, with the features 1 and 2, and one test of it.
func flipping(flip float64, text string) (*model.System, []*observable.Test) {
	p := &model.Problem{States: 2, Features: mat.NewDense(2, 1, []float64{1, 2})}
	for s, reward := range []float64{1, -1} {
		p.Outcomes = append(p.Outcomes,
			model.Outcome{From: s, To: s, Probability: 1 - flip, Reward: reward, Discount: 0.9},
			model.Outcome{From: s, To: 1 - s, Probability: flip, Reward: reward, Discount: 0.9})
	}
	s := must(model.NewSystem(p, algorithm.TD{}, model.Setup{}))
	return s, []*observable.Test{must(observable.New(text, s))}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// upTo8 asks for the SDE's moments and the recursion's, up to the time 8.
func upTo8(s *model.System, tests []*observable.Test, alpha float64) exact.Request {
	return exact.Request{
		System: s, Alpha: alpha, Steps: model.RecordedSteps(int(8 / alpha)),
		Tests: tests, Models: []model.Process{model.SDE}, Budget: cost.Second,
	}
}

// The SDE's weak error on a mean is of order α, however many steps that takes.
func ExampleSolve() {
	s, tests := flipping(0.1, "theta1")
	for _, alpha := range []float64{1e-2, 1e-5, 1e-9} {
		solution := must(exact.Solve(context.Background(), upTo8(s, tests, alpha)))
		fmt.Printf("α = %g: %.4fα\n", alpha, solution.Errors[model.SDE][0].Max/alpha)
	}
	// Output:
	// α = 0.01: 5.2271α
	// α = 1e-05: 5.2774α
	// α = 1e-09: 5.2774α
}

func ExampleSolveCost() {
	s, tests := flipping(0.1, "sqerr")
	fmt.Println(cost.Roughly(exact.SolveCost(upTo8(s, tests, 1e-12))))
	// Output: 0.1 s
}

// The constant of that order needs no moments.
func ExamplePredictGaps() {
	s, tests := flipping(0.1, "theta1")
	gaps := must(exact.PredictGaps(context.Background(), upTo8(s, tests, 1e-5)))
	fmt.Printf("%.4fα\n", floats.Norm(gaps[0], math.Inf(1)))
	// Output:
	// 5.2774α
}

func ExamplePredictCovariance() {
	s, _ := flipping(0.1, "theta1")
	entries := must(exact.PredictCovariance(context.Background(), upTo8(s, nil, 1e-3), [][2]int{{0, 0}}))
	fmt.Printf("%.2fα at t = 8, and %.2fα in the long run\n", entries[len(entries)-1][0], s.Sigma().At(0, 0))
	// Output:
	// 25.22α at t = 8, and 23.76α in the long run
}

func ExamplePredictedShift() {
	s, _ := flipping(0.1, "theta1")
	fmt.Printf("%.3f tends to %.3f\n", exact.PredictedShift(s, []float64{1, 10, 100}), exact.StationaryBias(s))
	// Output:
	// [[1.430] [5.552] [5.919]] tends to [5.919]
}

// Past its stability limit a process has no stationary value, although the equations still have a solution.
func ExampleStationary() {
	s, tests := flipping(0.01, "sqerr")
	for _, alpha := range []float64{0.125, 0.25} {
		v := must(exact.Stationary(context.Background(), s, model.SDE, alpha, tests, cost.Second))[0]
		fmt.Printf("%.2f %q\n", v.Value, v.Reason)
	}
	// Output:
	// 78.06 ""
	// NaN "the moments of degree 2 of sde are unstable at this stepsize, so there is no stationary value"
}

func ExampleStable() {
	s, _ := flipping(0.01, "sqerr")
	for _, degree := range []int{2, 4} {
		fmt.Println(exact.Stable(s, model.SDE, 0.125, degree))
	}
	// Output:
	// true true
	// false true
}

func ExampleStabilityLimit() {
	s, _ := flipping(0.003, "sqerr")
	for _, process := range []model.Process{model.TD, model.SDE} {
		limit, _ := exact.StabilityLimit(s, process, 2)
		fmt.Printf("%s: %.3g\n", process, limit)
	}
	// Output:
	// td: 4.97
	// sde: 0.0672
}

// The integrator's bias is far below the weak error, with one piece for 512 steps.
func ExampleSchemeBias() {
	s, tests := flipping(0.1, "var(theta1)")
	r := upTo8(s, tests, 0x1p-12)
	bias := must(exact.SchemeBias(context.Background(), r, model.SDE, model.NewMesh(r.Steps, 512)))
	weakError := must(exact.Solve(context.Background(), r)).Errors[model.SDE][0].Max
	fmt.Printf("%.0e of the weak error\n", floats.Norm(bias[0], math.Inf(1))/weakError)
	// Output:
	// 1e-05 of the weak error
}
