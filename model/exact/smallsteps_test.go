package exact

import (
	"math"
	"testing"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/diffusion"
	. "github.com/tdsde/tdsde/model/exact/testdata/fixture" //nolint:revive // they read as local helpers
	"github.com/tdsde/tdsde/model/vec"
)

func TestTheCostDoesNotGrowAsTheStepsizeHalves(t *testing.T) {
	t.Parallel()
	s := System(t, Queue(40, 0.99), model.Setup{})
	costAt := func(alpha float64) float64 {
		return SolveCost(request(t, s, alpha, 1./64, "theta3", "sqerr", "var(theta3)"))
	}
	if coarse, fine := costAt(0x1p-30), costAt(0x1p-50); coarse > cost.Second || fine > 1.5*coarse {
		t.Errorf("%g ns at 2⁻³⁰, and %g at 2⁻⁵⁰", coarse, fine)
	}
}

// A gap of order α² in a variance of order α needs all the digits of both.
func TestTinyStepsizesKeepTheirOrders(t *testing.T) {
	t.Parallel()
	for name, s := range map[string]*model.System{"three-state": ThreeState(t), "periodic": Periodic(t)} {
		scaled := func(alpha float64) (first, second float64) {
			errors := solved(t, request(t, s, alpha, 8, "theta1", "var(theta1)")).Errors[model.SDE]
			return errors[0].Max / alpha, errors[1].Max / alpha / alpha
		}
		first, second := scaled(0x1p-32)
		wantFirst, wantSecond := scaled(0x1p-22)
		Near(t, first, wantFirst, 1e-4, name)
		Near(t, second, wantSecond, 1e-4, name)
	}
}

// Its rare long queues make updates far larger than the mean one, and the order shows only late.
func TestTheSlopesOfALongQueue(t *testing.T) {
	t.Parallel()
	SkipIfShort(t)
	s := System(t, Queue(60, 0.99), model.Setup{})
	errorAt := func(alpha float64) float64 {
		r := request(t, s, alpha, 0x1p-8, "var(theta3)")
		r.Models, r.Budget = []model.Process{model.SDE}, cost.Second
		return solved(t, r).Errors[model.SDE][0].Max
	}
	early, late := math.Log2(errorAt(0x1p-25)/errorAt(0x1p-26)), math.Log2(errorAt(0x1p-39)/errorAt(0x1p-40))
	if !(early < 1.8 && math.Abs(late-2) < 0.002) {
		t.Errorf("the slopes are %g and %g", early, late)
	}
}

func TestALostGapIsNotZero(t *testing.T) {
	t.Parallel()
	uneven := ChainOf([][]float64{{0.5, 0.3, 0.2}, {0.1, 0.6, 0.3}, {0.3, 0.3, 0.4}}, [][]float64{{1}, {2}, {3}},
		0, 0.9, []float64{1, 1e6}, []float64{1, 2e6}, []float64{1, 5e6})
	s := System(t, uneven, model.Setup{})
	for name, r := range map[string]Request{
		"uneven features": request(t, s, 0x1p-50, 4/s.NormA, "sqerr"),
		"tiny stepsize":   request(t, ThreeState(t), 0x1p-55, 8, "sqerr"),
	} {
		if weak := solved(t, r).Errors[model.SDE][0]; weak.Vanishing || weak.Reason.Kind != LostInRounding ||
			!math.IsNaN(weak.Max) {
			t.Errorf("%s: %+v", name, weak)
		}
	}
}

// Scaling the rewards scales θ, and scaling the features scales θ and α inversely. Powers of two round nothing.
func TestUnitsDoNotMatter(t *testing.T) {
	t.Parallel()
	texts, orders := []string{"theta1", "var(theta2)", "sqerr"}, []int{1, 2, 2}
	for _, v := range []variation{variations[0], variations[3], variations[6], variations[8],
		variations[10]}[:Cases(5)] {
		results := func(rewards, features int) (values []float64) {
			p := ThreeState(t).Source.Problem
			p.Features.Scale(math.Ldexp(1, features), p.Features)
			for e := range p.Outcomes {
				p.Outcomes[e].Reward, p.Outcomes[e].RewardStd = math.Ldexp(p.Outcomes[e].Reward, rewards),
					math.Ldexp(0.5, rewards)
			}
			setup, a, time := v.setup, v.algorithm, math.Ldexp(1, -2*features)
			setup.Schedule.Time *= time
			if tdrc, ok := a.(algorithm.TDC); ok {
				tdrc.Beta /= time
				a = tdrc
			}
			r := request(t, SystemOf(t, p, a, setup), 0x1p-9*time, 3*time, texts...)
			r.Models = []model.Process{diffusion.Corrected}
			solution, bias := solved(t, r), biasOn(t, r, diffusion.Corrected, model.NewMesh(r.Steps, 32))
			floors, gaps := stationaryOf(t, r.System, model.TD, r.Alpha, texts...), predictedGaps(t, r)
			for i, order := range orders {
				for _, value := range []float64{
					final(solution.Means[model.TD][i]), final(solution.Means[diffusion.Corrected][i]),
					solution.Errors[diffusion.Corrected][i].Max,
					floors[i].Value, r.Alpha * vec.Largest(gaps[i]), bias[i][len(r.Steps)-1],
				} {
					values = append(values, math.Ldexp(value, order*(features-rewards)))
				}
			}
			return append(values, limitOf(t, r.System, model.SDE, 2)/time)
		}
		want := results(0, 0)
		for _, powers := range [][2]int{{60, -60}, {-60, 60}, {60, 0}} {
			for i, got := range results(powers[0], powers[1]) {
				Near(t, got, want[i], 1e-8, v.name, powers, i)
			}
		}
	}
}

// With one state there is nothing to mix, but the trace starts at 0 all the same.
func TestDoublingWaitsForTheTrace(t *testing.T) {
	t.Parallel()
	const alpha, reward, discount, lambda = 0x1p-12, -0.79, 0.5, 0.5
	s := SystemOf(t, ChainOf([][]float64{{1}}, [][]float64{{reward}}, 0, discount, []float64{1}),
		algorithm.TD{Lambda: lambda}, model.Setup{})
	r := request(t, s, alpha, 1, "err1")
	theta, trace := 0.0, 0.0
	for range r.recording().Last() {
		trace = discount*lambda*trace + 1
		theta += alpha * (reward + (discount-1)*theta) * trace
	}
	Near(t, final(solved(t, r).Means[model.TD][0])+r.Tests[0].Offset, theta-s.ThetaStar[0], 1e-11)
}
