package exact

import (
	"math"
	"testing"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/exact/internal/readout"
	. "github.com/tdsde/tdsde/model/exact/testdata/fixture" //nolint:revive // they read as local helpers
)

// Rewards that are three times as large leave a skewness as it is and multiply a variance by nine, but change
// every rounding error.
func TestAVarianceOrASkewnessHasItsDigitsOrIsNull(t *testing.T) {
	t.Parallel()
	given, null := 0, 0
	for _, setup := range []model.Setup{{}, {Iterate: model.Average}, {Iterate: model.Extrapolated}} {
		for _, alpha := range []float64{0x1p-3, 0x1p-8} {
			var solutions []*Solution
			for _, reward := range []float64{1, 3} {
				p := Walk(1)
				p.Features, p.Outcomes[9].Reward = nil, reward
				s := System(t, p, setup)
				r := request(t, s, alpha, 8, "var(theta1)", "skew(theta1)", "var(theta4)", "skew(theta3)")
				r.Models = []model.Process{model.SDE}
				solutions = append(solutions, solved(t, r))
			}
			for process, curves := range solutions[0].Means {
				for test, curve := range curves {
					for step, value := range curve.Values {
						other, size := solutions[1].Means[process][test].Values[step], max(math.Abs(value), 1)
						if test%2 == 0 {
							other, size = other/9, value
						}
						if math.IsNaN(value + other) {
							null++
							continue
						}
						given++
						if math.Abs(other-value) > 2*readout.CoarsestCumulant*size {
							t.Errorf("%v at α = %g, %v, test %d at step %d: %g and %g", setup.Iterate, alpha, process,
								test, step, value, other)
						}
					}
				}
			}
		}
	}
	if given < null {
		t.Errorf("%d values are given, and %d are null", given, null)
	}
}

// With a trace the centre is a step behind, so the first step of an average is known only to ε·‖e₀‖², whatever α is.
func TestTheRoundingOfAnAveragesFirstStepIsNoWeakError(t *testing.T) {
	t.Parallel()
	s := Varied(t, algorithm.TD{Lambda: 0.3}, model.Setup{Iterate: model.Extrapolated})
	for _, alpha := range []float64{0x1p-34} {
		r := request(t, s, alpha, 1, "var(theta1)")
		r.Models = []model.Process{model.SDE}
		if w := solved(t, r).Errors[model.SDE][0]; w.Max > 100*alpha*alpha {
			t.Errorf("at α = %g the error is %gα²", alpha, w.Max/alpha/alpha)
		}
	}
}
