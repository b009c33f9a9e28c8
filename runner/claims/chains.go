package claims

import (
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
)

const familyNote = "Tested on a built-in family of chains, whatever the problem."

// A move is a transition out of a state.
type move struct {
	to          int
	probability float64
}

// builtIn returns TD(0) on a chain with the rewards 1, −1, 1, … by state and the discount 0.9.
// Nil features are tabular. It panics on a chain that has no answer, since none comes from the user.
func builtIn(states int, features *mat.Dense, moves func(from int) []move) *model.System {
	p := &model.Problem{States: states, Features: features}
	for from := range states {
		reward := float64(1 - 2*(from%2))
		for _, m := range moves(from) {
			p.Outcomes = append(p.Outcomes,
				model.Outcome{From: from, To: m.to, Probability: m.probability, Reward: reward, Discount: 0.9})
		}
	}
	system, err := model.NewSystem(p, algorithm.TD{}, model.Setup{})
	if err != nil {
		panic(err)
	}
	return system
}

// flips are the chances of changing state in the two-state family, by slower mixing.
var flips = []float64{0.5, 0.2, 0.1, 0.03, 0.01, 0.003, 0.001}

// twoState returns the preset of that name.
func twoState(flip float64) *model.System {
	features := mat.NewDense(2, 1, []float64{1, 2})
	return builtIn(2, features, func(s int) []move { return []move{{s, 1 - flip}, {1 - s, flip}} })
}

// powerOfTau returns the p for which some values go as τ_corr^p on the three slowest chains of a family.
func powerOfTau(taus, values []float64) float64 {
	var points []estimators.Point
	for i := len(taus) - 3; i < len(taus); i++ {
		points = append(points, estimators.Point{Alpha: taus[i], Error: values[i]})
	}
	fit, _ := estimators.FitOrder(points)
	return fit.Order
}
