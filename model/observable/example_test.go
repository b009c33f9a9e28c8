package observable_test

import (
	"fmt"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/observable"
)

func ExampleNew() {
	// One state with the reward 1 and the discount ½, so θ* = 2.
	problem := &model.Problem{States: 1, Outcomes: []model.Outcome{{Probability: 1, Reward: 1, Discount: 0.5}}}
	system, err := model.NewSystem(problem, algorithm.TD{}, model.Setup{})
	if err != nil {
		panic(err)
	}
	for _, text := range []string{"theta1^2", "mspbe", "theta1 > 2.5"} {
		test, err := observable.New(text, system)
		if err != nil {
			panic(err)
		}
		fmt.Printf("%s is %.4g at θ = 3\n", text, test.Offset+test.Value([]float64{1}))
	}
	// Output:
	// theta1^2 is 9 at θ = 3
	// mspbe is 0.25 at θ = 3
	// theta1 > 2.5 is 1 at θ = 3
}
