package verdict

import (
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/observable"
)

func TestARareRewardDelaysRefutationOnlyWhereItMatters(t *testing.T) {
	problem := &model.Problem{
		States:   1,
		Outcomes: []model.Outcome{{Probability: 1 - 1e-4}, {Probability: 1e-4, Reward: 1000}},
		Features: mat.NewDense(1, 1, []float64{1}),
	}
	s, err := model.NewSystem(problem, algorithm.TD{}, model.Setup{})
	if err != nil {
		t.Fatal(err)
	}
	absolute, err := observable.New("abs(theta1)", s)
	if err != nil {
		t.Fatal(err)
	}
	polynomial := Question{System: s, Horizon: 4}.RefutableFrom()
	rough := Question{System: s, Horizon: 4, Test: absolute}.RefutableFrom()
	stopped := Question{System: s, Horizon: 4, Radius: 1e-3}.RefutableFrom()
	if polynomial < 1e-3 || rough > 1e-5 || rough < 1e-6 || stopped*1000 > 1e-3 {
		t.Errorf("refutable from %g on a polynomial, %g on a rough test and %g with a radius",
			polynomial, rough, stopped)
	}
}
