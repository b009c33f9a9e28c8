package model_test

import (
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
)

// Two states pay 1 and −1, and swap one time in ten. With one constant feature and no discount, TD(0)
// keeps a running mean of the rewards, whose long-run variance is (1 + 0.8)/(1 − 0.8).
func ExampleNewSystem() {
	problem := &model.Problem{States: 2, Features: mat.NewDense(2, 1, []float64{1, 1}), Outcomes: []model.Outcome{
		{From: 0, To: 0, Probability: 0.9, Reward: 1}, {From: 0, To: 1, Probability: 0.1, Reward: 1},
		{From: 1, To: 1, Probability: 0.9, Reward: -1}, {From: 1, To: 0, Probability: 0.1, Reward: -1},
	}}
	for _, sampling := range []model.Sampling{{}, {Independent: true}} {
		system, err := model.NewSystem(problem, algorithm.TD{}, model.Setup{Sampling: sampling})
		if err != nil {
			log.Fatal(err)
		}
		gamma := system.Noise(model.SDE).Covariance([]float64{0})
		fmt.Printf("%s: Γ(θ*) = %.3g, and the floor is %.3g·α\n", sampling, gamma.At(0, 0), mat.Trace(system.Sigma()))
	}
	// Output:
	// markov: Γ(θ*) = 9, and the floor is 4.5·α
	// iid: Γ(θ*) = 1, and the floor is 0.5·α
}

func ExampleSchedule() {
	harmonic := model.Schedule{Power: 1, Steps: 1}
	fmt.Printf("α₃ = %.4g, after the time %.4f\n", harmonic.Stepsize(1, 3), harmonic.Elapsed(1, 3))
	// Output: α₃ = 0.25, after the time 1.8333
}
