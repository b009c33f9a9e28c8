package tails

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
)

// coin has independent steps with the feature 1 or 3, no reward and no discount: θ ← (1 − αφ²)θ.
func coin(t *testing.T, a model.Algorithm, discount float64) *model.System {
	t.Helper()
	p := &model.Problem{States: 2, Features: mat.NewDense(2, 1, []float64{1, 3})}
	for from := range 2 {
		p.Outcomes = append(p.Outcomes,
			model.Outcome{From: from, To: 0, Probability: 0.5, Discount: discount},
			model.Outcome{From: from, To: 1, Probability: 0.5, Discount: discount})
	}
	s, err := model.NewSystem(p, a, model.Setup{Initial: []float64{1}})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// logMoment returns log E|θ|^power at the end of a survey.
func logMoment(t *testing.T, r Request, power float64) float64 {
	t.Helper()
	laws := slices.Collect(Survey(t.Context(), r))
	var terms []float64
	for _, p := range laws[len(laws)-1].Points {
		terms = append(terms, p.LogProbability+power*(math.Log(math.Abs(p.Error[0]))+p.LogScale))
	}
	return floats.LogSumExp(terms)
}

// At α = 1/2 a step multiplies θ by 1/2 or by −7/2. The fourth moment grows by 4.3 nats a step and a typical path's
// fourth power by 1.1, so no plain sample comes near it. It also passes the range of a 64-bit number. A finite
// ensemble finds less growth than there is, which package exact allows for by a quarter.
func TestASurveyFindsAMomentThatNoSampleCould(t *testing.T) {
	const steps = 600
	r := Request{System: coin(t, algorithm.TD{}, 0), Process: model.TD, Alpha: 0.5, Steps: steps}
	for _, power := range []float64{1, 2, 4} {
		want := steps * math.Log((math.Pow(0.5, power)+math.Pow(3.5, power))/2)
		if got := logMoment(t, r, power); got > 1.01*want || got < want/1.25 {
			t.Errorf("the moment of degree %g has the logarithm %g, and the survey says %g", power, want, got)
		}
	}
}

// The SDE is dθ = −5θ dt + 4√α·θ dW, whose second moment grows at the rate 16α − 10 while its paths die out.
func TestASurveyOfAModelFindsItsGrowth(t *testing.T) {
	r := Request{System: coin(t, algorithm.TD{}, 0), Process: model.SDE, Alpha: 1, Steps: 4}
	if got := logMoment(t, r, 2); got < 12 || got > 30 {
		t.Errorf("the second moment has the logarithm 24, and the survey says %g", got)
	}
}

// With γλ = 1/2 the trace is at most 2·3, and a step reads at most 3 − γ·1.
func TestAStepOvershootsOnlyWithTheLargestTrace(t *testing.T) {
	s := coin(t, algorithm.TD{Lambda: 1}, 0.5)
	if edge := overshoot / (6 * 2.5); CanOvershoot(s, 0.99*edge) || !CanOvershoot(s, 1.01*edge) {
		t.Errorf("the largest step is %g", boundsOf(s).largestStep)
	}
	if slow := coin(t, algorithm.TD{Lambda: 1}, 0.99999); CanOvershoot(slow, 1e-7) {
		t.Errorf("a trace that decays slowly has a step of %g", boundsOf(slow).largestStep)
	}
}
