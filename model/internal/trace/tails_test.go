package trace_test

import (
	"testing"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
)

// The chain goes 0 → 1 by either of two actions, of which the target takes the first, and then back to 0.
// So a turn of the cycle multiplies the trace by 2(γλ)², or by (γλ)² on policy.
func TestATraceIsUnboundedOnlyAlongACycle(t *testing.T) {
	for _, c := range []struct {
		lambda, back float64
		offPolicy    bool
		want         bool
	}{
		{0.8, 0.9, true, true},
		{0.78, 0.9, true, false},   // one transition has γλρ = 1.4, but the cycle 0.986
		{1, 0, true, false},        // an episode's end clears the trace
		{1, 0.5 / 0.9, true, true}, // the cycle's product is exactly 1
		{1, 0.9, false, false},
		{0, 0.9, true, false},
	} {
		problem := &model.Problem{States: 2, OffPolicy: c.offPolicy, Outcomes: []model.Outcome{
			{From: 0, To: 1, Probability: 0.5, Ratio: 2, Reward: 1, Discount: 0.9},
			{From: 0, To: 1, Probability: 0.5, Ratio: 0, Discount: 0.9},
			{From: 1, To: 0, Probability: 1, Ratio: 1, Discount: c.back},
		}}
		s, err := model.NewSystem(problem, algorithm.TD{Lambda: c.lambda}, model.Setup{})
		if err != nil {
			t.Fatal(err)
		}
		if got := s.TraceIsUnbounded(); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
