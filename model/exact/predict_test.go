package exact

import (
	"math"
	"testing"

	"github.com/tdsde/tdsde/model"
	. "github.com/tdsde/tdsde/model/exact/testdata/fixture" //nolint:revive // they read as local helpers
	"github.com/tdsde/tdsde/model/vec"
)

func TestPredictedGaps(t *testing.T) {
	t.Parallel()
	s := ThreeState(t)
	r := request(t, s, 0x1p-11, 8, "theta1", "theta1^2", "theta1*theta2", "var(theta1)", "abs(theta1)")
	gaps, solution := predictedGaps(t, r), solved(t, r)
	Near(t, vec.Largest(gaps[0]), 0.68790, 1e-4)
	for i := range 3 {
		Near(t, r.Alpha*vec.Largest(gaps[i]), solution.Errors[model.SDE][i].Max, 0.01, r.Tests[i].Name)
	}
	if vec.Largest(gaps[3]) != 0 || !math.IsNaN(gaps[4][1]) {
		t.Errorf("a variance has %v and abs has %v", gaps[3], gaps[4])
	}
}

func TestPredictionsFromAFixedStart(t *testing.T) {
	t.Parallel()
	s := System(t, ThreeState(t).Source.Problem, model.Setup{Start: []float64{0, 0, 1}})
	r := request(t, s, 0x1p-12, 2, "theta2", "var(theta1 + theta2)")
	means := solved(t, r).Means
	shifts := PredictedShift(s, []float64{1e6, 2}) // out of order, and one far away
	Near(t, r.Alpha*shifts[1][1], final(means[model.TD][0])-final(means[model.SDE][0]), 0.01, "shift")
	Near(t, shifts[0][0], StationaryBias(s)[0], 1e-8, "the shift ends at the stationary bias")

	pairs := [][2]int{{0, 0}, {0, 1}, {1, 1}}
	sigma, err := PredictCovariance(t.Context(), Request{System: s, Alpha: 2, Steps: []int{1, 100},
		Budget: math.Inf(1)}, pairs)
	if err != nil {
		t.Fatal(err)
	}
	Near(t, r.Alpha*(sigma[0][0]+2*sigma[0][1]+sigma[0][2]), final(means[model.TD][1]), 0.01, "covariance")
	Near(t, sigma[1][1], -0.980770511799, 1e-9, "the covariance ends at Σ")
	r.Budget = PredictCovarianceCost(r) / 2
	if skipped, _ := PredictCovariance(t.Context(), r, pairs); skipped != nil {
		t.Error("the budget was ignored")
	}
}
