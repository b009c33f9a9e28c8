package exact

import (
	"fmt"
	"math"
	"testing"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	. "github.com/tdsde/tdsde/model/exact/testdata/fixture" //nolint:revive // they read as local helpers
)

func TestAValueWithATraceIsTheUntruncatedOneOrNull(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		problem   *model.Problem
		algorithm model.Algorithm
		alpha     float64
		// The value must be given up to one step. By the last, the true one has left it far behind if explodes is set.
		given, last int
		explodes    bool
	}{
		{Walk(0.99), algorithm.ETD{}, 0x1p-7, 200, 200, false},
		{TwoActions(0.5, 0.8), algorithm.TD{Lambda: 0.65}, 0x1p-10, 100, 200, true},
		{TwoActions(0.5, 0.8), algorithm.TD{Lambda: 0.6}, 0x1p-8, 400, 400, false},
		{TwoActions(0.5, 0.8), algorithm.TD{Lambda: 0.8}, 0x1p-12, 0, 60, true},
		// The run that matters is seldom begun.
		{TwoActions(0.01, 0.5), algorithm.TD{Lambda: 0.025}, 0x1p-16, 10, 75, true},
	} {
		t.Run(fmt.Sprint(c.algorithm, " at ", c.alpha), func(t *testing.T) {
			t.Parallel()
			s := SystemOf(t, c.problem, c.algorithm, model.Setup{})
			truth := Untruncated(s, c.alpha, c.last)
			r := Request{System: s, Alpha: c.alpha, Steps: model.RecordedSteps(c.last),
				Tests: ParseTests(t, s, "sqerr"), Budget: 1e11}
			curve := solved(t, r).Means[model.TD][0]
			lastGiven := 0
			for i, step := range r.Steps {
				if !math.IsNaN(curve.Values[i]) {
					lastGiven = step
					Near(t, curve.Values[i]/truth[step], 1, 1e-9, "step", step)
				}
			}
			if lastGiven < c.given || c.explodes != (truth[c.last] > 1e6*truth[0]) {
				t.Errorf("values are given up to step %d (%v), and the last true one is %g", lastGiven, curve.Reason,
					truth[c.last])
			}
		})
	}
}

// A run of n steps has the chance 2⁻ⁿ, and takes α times the trace up to 8. The truncations see nothing of that.
func TestRareRunsLeaveNoStabilityWhereAStepOvershoots(t *testing.T) {
	t.Parallel()
	const alpha = 0x1p-8
	s := SystemOf(t, TwoActions(0.5, 0.5), algorithm.TD{Lambda: 0.999}, model.Setup{})
	if stable, known := Stable(s, model.TD, alpha, 2); stable || !known {
		t.Errorf("stable: %v, known: %v", stable, known)
	}
	if v := stationaryOf(t, s, model.TD, alpha/64, "sqerr")[0]; math.IsNaN(v.Value) {
		t.Errorf("where no step overshoots: %v", v.Reason)
	}
}

func TestAnEpisodeWithAnUnboundedTraceHasNoExactValue(t *testing.T) {
	t.Parallel()
	s := SystemOf(t, Walk(1), algorithm.ETD{}, model.Setup{ByEpisode: true})
	r := Request{System: s, Alpha: 1e-6, Steps: []int{0, 1}, Tests: ParseTests(t, s, "sqerr"), Budget: 1e9}
	if why := solved(t, r).Means[model.TD][0].Reason; why.Kind != RareRuns {
		t.Errorf("the reason is %q", why)
	}
}
