package algorithm_test

import (
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
)

// The values are θ and 2θ. The target always goes to the second state, and the behaviour to either.
// That makes TD diverge, and the other methods do not.
func Example() {
	problem := &model.Problem{States: 2, Features: mat.NewDense(2, 1, []float64{1, 2}), OffPolicy: true}
	for from := range 2 {
		problem.Outcomes = append(problem.Outcomes,
			model.Outcome{From: from, To: 0, Probability: 0.5, Discount: 0.9, Ratio: 0},
			model.Outcome{From: from, To: 1, Probability: 0.5, Discount: 0.9, Ratio: 2})
	}
	rules := []model.Algorithm{algorithm.TD{}, algorithm.ETD{}, algorithm.GTD2{Eta: 1}, algorithm.TDC{Eta: 2}}
	for _, a := range rules {
		system, err := model.NewSystem(problem, a, model.Setup{})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: stable %t, has Γ %t\n", a, system.Stable, system.NoNoise == nil)
	}
	// Output:
	// td: stable false, has Γ true
	// etd: stable true, has Γ false
	// gtd2: stable true, has Γ true
	// tdc(eta=2): stable true, has Γ true
}
