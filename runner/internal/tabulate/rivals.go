package tabulate

import (
	"context"
	"fmt"
	"math"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/tables"
)

// A rival whose noise is nearly the SDE's can have the SDE's order on a grid, and a lower one far below it. The
// theory says whether it will: to first order its variance is α times a known curve, and so is the SDE's.

// predictVariances returns a model's curves by test, or nil if the budget does not cover them.
func (r *Results) predictVariances(process model.Process) [][]float64 {
	smallest := r.cells[len(r.cells)-1].plan
	variances, _ := exact.PredictVariances(context.Background(), smallest.ExactRequest(0, r.RivalsBudget()), process)
	return variances
}

// lastingError returns the part of a rival's weak error that falls more slowly than is expected: over α
// for a variance, and as it is for a law. It is 0 for any other series, and where there is none or none is known.
func (s series) lastingError() (lasting float64) {
	test := s.Tests[s.key.test]
	if !s.key.model.Model().Rival || s.expected == paperOrder || test.Kind != observable.Variance && test.Kind != observable.Law {
		return 0
	}
	right, own := s.variances[model.SDE](), s.variances[s.key.model]()
	if right == nil || own == nil {
		return 0
	}
	want, got := right[s.key.test], own[s.key.test]
	for step := s.cells[len(s.cells)-1].firstCompared(s.key.test); step < len(want); step++ {
		gap := math.Abs(want[step] - got[step])
		switch {
		case !(gap > sameVariance*largest(want)):
		case test.Kind == observable.Variance:
			lasting = max(lasting, gap)
		default:
			lasting = max(lasting, normalsApart*gap/max(want[step], got[step]))
		}
	}
	return lasting
}

// passesOnlyOnTheGrid explains the open verdict on a rival that has the expected order at the fitted stepsizes alone.
func (s series) passesOnlyOnTheGrid(fit *estimators.Fit) advice {
	lasting, lower := s.lastingError(), math.Floor(s.expected-estimators.Slack)
	term := fmt.Sprintf("%.2g", lasting)
	if lower > 0 {
		term += "α"
	}
	// The two terms of the error are equal here, and the lower leads some halvings later.
	crossing := math.Pow(lasting/fit.Constant(s.expected), 1/(s.expected-lower))
	alpha := model.PowerOfTwoBelow(min(crossing, fit.Points[0].Alpha) / (1 << estimators.PointsToRefute))
	return advice{alpha: &alpha, reason: because(tables.ReasonStepsizes,
		"the order holds only at these stepsizes, since the error has a term of %s, which is of order %g; "+
			"it takes stepsizes down to about %s to show that", term, lower, stepsizeText(alpha))}
}
