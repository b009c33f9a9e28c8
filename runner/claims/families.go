package claims

import (
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
)

// flips are the chances of changing state in the two-state family, by slower mixing.
var flips = []float64{0.5, 0.2, 0.1, 0.03, 0.01, 0.003, 0.001}

// slowest is how many of the family are slow enough to show a power of τ_corr.
const slowest = 3

const familyNote = "Tested on a built-in family of chains, whatever the problem."

// twoState returns the preset of that name.
func twoState(flip float64) (*model.System, error) {
	p := chain(2, func(s int, add func(int, float64)) {
		add(s, 1-flip)
		add(1-s, flip)
	})
	p.Features = mat.NewDense(2, 1, []float64{1, 2})
	return model.NewSystem(p, algorithm.TD{}, model.Setup{})
}

// chain returns a problem with one constant feature, the rewards 1, −1, 1, … by
// state and the discount 0.9. Its moves are those that row adds for each state.
func chain(states int, row func(from int, add func(to int, probability float64))) *model.Problem {
	p := &model.Problem{States: states, Features: mat.NewDense(states, 1, nil)}
	for from := range states {
		p.Features.Set(from, 0, 1)
		row(from, func(to int, probability float64) {
			if probability > 0 {
				p.Outcomes = append(p.Outcomes, model.Outcome{
					From: from, To: to, Probability: probability, Reward: float64(1 - 2*(from%2)), Discount: 0.9,
				})
			}
		})
	}
	return p
}
