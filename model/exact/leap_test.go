package exact

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/diffusion"
)

// queue is an M/M/1 queue with the features 1, s and s².
func queue(states int, discount float64) *model.Problem {
	p := &model.Problem{States: states, Features: mat.NewDense(states, 3, nil)}
	for s := range states {
		p.Features.SetRow(s, []float64{1, float64(s), float64(s * s)})
		p.Outcomes = append(p.Outcomes,
			model.Outcome{From: s, To: min(s+1, states-1), Probability: 9. / 19, Reward: -float64(s), Discount: discount},
			model.Outcome{From: s, To: max(s-1, 0), Probability: 10. / 19, Reward: -float64(s), Discount: discount})
	}
	return p
}

// periodic has the period 2, and starts in one of its phases.
func periodic(t *testing.T) *model.System {
	p := chainOf([][]float64{{0, 0.4, 0.6}, {1, 0, 0}, {1, 0, 0}}, [][]float64{{1}, {-2}, {3}}, 0.1, 0.8,
		[]float64{1, 0}, []float64{0, 1}, []float64{1, 1})
	return system(t, p, model.Setup{Start: []float64{0, 1, 0}})
}

// checkAgainstSteps compares a leap with the recursion and the models looked at after every step.
func checkAgainstSteps(t *testing.T, name string, r Request, wholeSpace bool) {
	t.Helper()
	f := wholeFrame(r.System)
	for _, degree := range Degrees(r.Tests) {
		part, cut := r.OfDegree(degree), f.firstTruncation(degree, r.Alpha)
		stepping, leaping := f.planRecursion(cut, r.Alpha, r.last()), f.planRecursion(cut, r.Alpha, r.last())
		stepping.slow, stepping.whole, leaping.stepping = math.Inf(1), math.Inf(1), math.MaxFloat64
		if wholeSpace {
			leaping.slow = math.Inf(1)
		} else {
			leaping.whole = math.Inf(1)
		}
		want, _ := compare(t.Context(), stepping, part, newAllowance(t.Context(), math.Inf(1)))
		got, _ := compare(t.Context(), leaping, part, newAllowance(t.Context(), math.Inf(1)))
		if !got.leaping || want.leaping {
			t.Fatalf("%s, degree %d: no leap was taken", name, degree)
		}
		for i, test := range part.Tests {
			first := slices.IndexFunc(r.Steps, func(step int) bool { return step >= test.FirstStep(r.last()) })
			a, b := got.curves[0][i].Values[first:], want.curves[0][i].Values[first:]
			for len(b) > 1 && (b[0] == 0 || math.IsNaN(b[0])) { // a variance of 0 may be lost in rounding
				a, b = a[1:], b[1:]
			}
			if miss := floats.Distance(a, b, math.Inf(1)) / largest(b); !(miss < 1e-11) {
				t.Errorf("%s, %s: the leap is off by %g", name, test.Name, miss)
			}
			for m, process := range r.Models {
				a, b := got.weakError(m, i), want.weakError(m, i)
				if a.Reason != b.Reason || math.Abs(a.Max-b.Max) > b.Bound+1e-9*b.Max {
					t.Errorf("%s, %s, %s: by leaps %+v, by steps %+v", name, test.Name, process, a, b)
				}
			}
		}
	}
}

func TestLeapsMatchSteps(t *testing.T) {
	texts := []string{"theta1", "var(theta1)", "sqerr", "skew(theta2)", "theta2^4"}
	checkAgainstSteps(t, "three-state", request(t, threeState(t), 0x1p-9, 8, texts...), false)
	checkAgainstSteps(t, "periodic", request(t, periodic(t), 0x1p-9, 8, texts[:3]...), true)
	skipIfShort(t)
	checkAgainstSteps(t, "slow chain", request(t, twoState(t, 1e-5), 0x1p-9, 16, "theta1", "var(theta1)", "theta1^4"), true)
	checkAgainstSteps(t, "queue", request(t, system(t, queue(8, 0.9), model.Setup{}), 0x1p-17, 0x1p-3, texts[:3]...), false)
	checkAgainstSteps(t, "queue with large steps", request(t, system(t, queue(12, 0.9), model.Setup{}), 0x1p-14, 0.25, texts[:2]...), false)
	late := varied(t, algorithm.TD{}, model.Setup{Iterate: model.Extrapolated, AverageFrom: 0.3})
	checkAgainstSteps(t, "late average", request(t, late, 0x1p-7, 24, texts[:2]...), false)
	checkAgainstSteps(t, "trace", request(t, varied(t, algorithm.ETD{Lambda: 0.5}, model.Setup{}), 0x1p-9, 3, texts[:2]...), false)
	checkAgainstSteps(t, "gtd2", request(t, varied(t, algorithm.GTD2{Eta: 1}, model.Setup{}), 0x1p-7, 32, texts[:2]...), false)
}

func TestTheCostDoesNotGrowAsTheStepsizeHalves(t *testing.T) {
	s := system(t, queue(40, 0.99), model.Setup{})
	costAt := func(alpha float64) float64 {
		return SolveCost(request(t, s, alpha, 1./64, "theta3", "sqerr", "var(theta3)"))
	}
	if coarse, fine := costAt(0x1p-30), costAt(0x1p-50); coarse > cost.Second || fine > 1.5*coarse {
		t.Errorf("%g ns at 2⁻³⁰, and %g at 2⁻⁵⁰", coarse, fine)
	}
}

// A gap of order α² in a variance of order α needs all the digits of both.
func TestTinyStepsizesKeepTheirOrders(t *testing.T) {
	for name, s := range map[string]*model.System{"three-state": threeState(t), "periodic": periodic(t)} {
		scaled := func(alpha float64) (first, second float64) {
			errors := solved(t, request(t, s, alpha, 8, "theta1", "var(theta1)")).Errors[model.SDE]
			return errors[0].Max / alpha, errors[1].Max / alpha / alpha
		}
		first, second := scaled(0x1p-32)
		wantFirst, wantSecond := scaled(0x1p-22)
		near(t, first, wantFirst, 1e-4, name)
		near(t, second, wantSecond, 1e-4, name)
	}
}

// Its rare long queues make updates far larger than the mean one, and the order shows only late.
func TestTheSlopesOfALongQueue(t *testing.T) {
	skipIfShort(t)
	s := system(t, queue(60, 0.99), model.Setup{})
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
	uneven := chainOf([][]float64{{0.5, 0.3, 0.2}, {0.1, 0.6, 0.3}, {0.3, 0.3, 0.4}}, [][]float64{{1}, {2}, {3}}, 0, 0.9,
		[]float64{1, 1e6}, []float64{1, 2e6}, []float64{1, 5e6})
	s := system(t, uneven, model.Setup{})
	for name, r := range map[string]Request{
		"uneven features": request(t, s, 0x1p-50, 4/s.NormA, "sqerr"),
		"tiny stepsize":   request(t, threeState(t), 0x1p-55, 8, "sqerr"),
	} {
		if weak := solved(t, r).Errors[model.SDE][0]; weak.Vanishing || weak.Reason.Kind != LostInRounding || !math.IsNaN(weak.Max) {
			t.Errorf("%s: %+v", name, weak)
		}
	}
}

// Scaling the rewards scales θ, and scaling the features scales θ and α inversely. Powers of two round nothing.
func TestUnitsDoNotMatter(t *testing.T) {
	texts, orders := []string{"theta1", "var(theta2)", "sqerr"}, []int{1, 2, 2}
	for _, v := range []variation{variations[0], variations[3], variations[6], variations[8], variations[10]}[:cases(5)] {
		results := func(rewards, features int) (values []float64) {
			p := threeState(t).Source.Problem
			p.Features.Scale(math.Ldexp(1, features), p.Features)
			for e := range p.Outcomes {
				p.Outcomes[e].Reward, p.Outcomes[e].RewardStd = math.Ldexp(p.Outcomes[e].Reward, rewards), math.Ldexp(0.5, rewards)
			}
			setup, a, time := v.setup, v.algorithm, math.Ldexp(1, -2*features)
			setup.Schedule.Time *= time
			if tdrc, ok := a.(algorithm.TDC); ok {
				tdrc.Beta /= time
				a = tdrc
			}
			r := request(t, systemOf(t, p, a, setup), 0x1p-9*time, 3*time, texts...)
			r.Models = []model.Process{diffusion.Corrected}
			solution, bias := solved(t, r), biasOn(t, r, diffusion.Corrected, model.NewMesh(r.Steps, 32))
			floors, gaps := stationaryOf(t, r.System, model.TD, r.Alpha, texts...), predictedGaps(t, r)
			for i, order := range orders {
				for _, value := range []float64{
					final(solution.Means[model.TD][i]), final(solution.Means[diffusion.Corrected][i]), solution.Errors[diffusion.Corrected][i].Max,
					floors[i].Value, r.Alpha * largest(gaps[i]), bias[i][len(r.Steps)-1],
				} {
					values = append(values, math.Ldexp(value, order*(features-rewards)))
				}
			}
			return append(values, limitOf(t, r.System, model.SDE, 2)/time)
		}
		want := results(0, 0)
		for _, powers := range [][2]int{{60, -60}, {-60, 60}, {60, 0}} {
			for i, got := range results(powers[0], powers[1]) {
				near(t, got, want[i], 1e-8, v.name, powers, i)
			}
		}
	}
}

// With one state there is nothing to mix, but the trace starts at 0 all the same.
func TestALeapWaitsForTheTrace(t *testing.T) {
	const alpha, reward, discount, lambda = 0x1p-12, -0.79, 0.5, 0.5
	s := systemOf(t, chainOf([][]float64{{1}}, [][]float64{{reward}}, 0, discount, []float64{1}), algorithm.TD{Lambda: lambda}, model.Setup{})
	r := request(t, s, alpha, 1, "err1")
	theta, trace := 0.0, 0.0
	for range r.last() {
		trace = discount*lambda*trace + 1
		theta += alpha * (reward + (discount-1)*theta) * trace
	}
	near(t, final(solved(t, r).Means[model.TD][0])+r.Tests[0].Offset, theta-s.ThetaStar[0], 1e-11)
}
