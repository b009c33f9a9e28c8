package exact

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
)

// untruncated returns E‖θ − θ*‖² at every step, from the second moments of x = (1, θ) for each state and each value of
// the trace. It suits a trace that has few values, as when it depends on an age alone. It does not work in θ − θ*,
// since a long episode draws θ to 0, and the rounding that is left there would later be multiplied up.
func untruncated(s *model.System, alpha float64, steps int) []float64 {
	type site struct {
		state    int
		followOn float64
		carried  [3]float64
	}
	const most = 4 // the length of x
	type moments [most][most]float64
	now, start := map[site]*moments{}, append([]float64{1}, floats.AddTo(make([]float64, s.D), s.Initial, s.ThetaStar)...)
	for state, p := range s.Start {
		now[site{state: state}] = new(moments)
		for i := range start {
			for j := range start {
				now[site{state: state}][i][j] = p * start[i] * start[j]
			}
		}
	}
	u, _ := s.Algorithm.Update(s.Source)
	type move struct {
		to          site
		probability float64
		step        moments
	}
	moves := map[site][]move{}
	movesFrom := func(from site) (all []move) {
		for e := s.First[from.state]; e < s.First[from.state+1]; e++ {
			m := move{to: site{state: s.Update.Transitions[e].To}, probability: s.Update.Transitions[e].Probability}
			m.step[0][0] = 1
			for j := range start {
				x, memory := make([]float64, s.D), s.Update.NewMemory()
				if j > 0 {
					x[j-1] = 1
				}
				memory.FollowOn = from.followOn
				copy(memory.Carried, from.carried[:])
				u.Step(x, memory, alpha, e, 0)
				m.to.followOn = memory.FollowOn
				copy(m.to.carried[:], memory.Carried)
				for i, v := range x {
					if m.step[1+i][j] = v; j > 0 {
						m.step[1+i][j] -= m.step[1+i][0]
					}
				}
			}
			all = append(all, m)
		}
		return all
	}
	errors := make([]float64, steps+1)
	for k := range errors {
		next := make(map[site]*moments, len(now))
		for from, second := range now {
			for i, star := range s.ThetaStar {
				errors[k] += second[1+i][1+i] - 2*star*second[0][1+i] + star*star*second[0][0]
			}
			if moves[from] == nil {
				moves[from] = movesFrom(from)
			}
			for _, m := range moves[from] {
				if next[m.to] == nil {
					next[m.to] = new(moments)
				}
				addCongruent((*[most][most]float64)(next[m.to]), m.probability, m.step, *second)
			}
		}
		now = next
	}
	return errors
}

// addCongruent adds weight·M·S·Mᵀ to dst.
func addCongruent(dst *[4][4]float64, weight float64, m, s [4][4]float64) {
	var half [4][4]float64
	for i := range 4 {
		for j := range 4 {
			half[i][j] = weight * (m[i][0]*s[0][j] + m[i][1]*s[1][j] + m[i][2]*s[2][j] + m[i][3]*s[3][j])
		}
		for j := range 4 {
			dst[i][j] += half[i][0]*m[j][0] + half[i][1]*m[j][1] + half[i][2]*m[j][2] + half[i][3]*m[j][3]
		}
	}
}

// walk is Sutton and Barto's, on five states with the three dependent features. Under emphatic TD its trace is a function of the episode's age.
func walk(discount float64) *model.Problem {
	a, b := 1/math.Sqrt2, 1/math.Sqrt(3)
	p := &model.Problem{States: 5, Features: mat.NewDense(5, 3, []float64{1, 0, 0, a, a, 0, b, b, b, 0, a, a, 0, 0, 1})}
	for s := range 5 {
		for _, to := range []int{s - 1, s + 1} {
			o := model.Outcome{From: s, To: to, Probability: 0.5, Discount: discount}
			if to < 0 || to > 4 {
				o.To, o.Discount, o.Reward = 2, 0, float64(to/5)
			}
			p.Outcomes = append(p.Outcomes, o)
		}
	}
	return p
}

// twoActions has one state, and a target that always takes the action which the behaviour takes with some chance.
func twoActions(chance, discount float64) *model.Problem {
	return &model.Problem{States: 1, OffPolicy: true, Features: mat.NewDense(1, 1, []float64{1}), Outcomes: []model.Outcome{
		{Probability: chance / 2, Ratio: 1 / chance, Reward: 1, Discount: discount},
		{Probability: chance / 2, Ratio: 1 / chance, Reward: -0.5, Discount: discount},
		{Probability: 1 - chance, Ratio: 0, Discount: discount},
	}}
}

func TestAValueWithATraceIsTheUntruncatedOneOrNull(t *testing.T) {
	for _, c := range []struct {
		problem   *model.Problem
		algorithm model.Algorithm
		alpha     float64
		// The value must be given up to one step. By the last, the true one has left it far behind if explodes is set.
		given, last int
		explodes    bool
	}{
		{walk(0.99), algorithm.ETD{}, 0x1p-7, 200, 200, false},
		{twoActions(0.5, 0.8), algorithm.TD{Lambda: 0.65}, 0x1p-10, 100, 200, true},
		{twoActions(0.5, 0.8), algorithm.TD{Lambda: 0.6}, 0x1p-8, 400, 400, false},
		{twoActions(0.5, 0.8), algorithm.TD{Lambda: 0.8}, 0x1p-12, 0, 60, true},
		{twoActions(0.01, 0.5), algorithm.TD{Lambda: 0.025}, 0x1p-16, 10, 75, true}, // the run that matters is seldom begun
	} {
		t.Run(fmt.Sprint(c.algorithm, " at ", c.alpha), func(t *testing.T) {
			t.Parallel()
			s := systemOf(t, c.problem, c.algorithm, model.Setup{})
			truth := untruncated(s, c.alpha, c.last)
			r := Request{System: s, Alpha: c.alpha, Steps: model.RecordedSteps(c.last), Tests: parseTests(t, s, "sqerr"), Budget: 1e11}
			curve := solved(t, r).Means[model.TD][0]
			lastGiven := 0
			for i, step := range r.Steps {
				if !math.IsNaN(curve.Values[i]) {
					lastGiven = step
					near(t, curve.Values[i]/truth[step], 1, 1e-9, "step", step)
				}
			}
			if lastGiven < c.given || c.explodes != (truth[c.last] > 1e6*truth[0]) {
				t.Errorf("values are given up to step %d (%v), and the last true one is %g", lastGiven, curve.Reason, truth[c.last])
			}
		})
	}
}

// The truncations agree on this walk at every step, while from about step 1,900 the mean grows to over 1e200.
func TestAnEmphasisThatGrowsWithTheEpisodeEndsTheExactValues(t *testing.T) {
	f := wholeFrame(systemOf(t, walk(1), algorithm.ETD{}, model.Setup{}))
	if from := f.rareRunsFrom(t.Context(), 0x1p-8, 2500, 2, false); from <= 1000 || from > 1800 {
		t.Errorf("rare runs are said to matter from step %d", from)
	}
	// A bounded trace does the same, and sooner at a larger stepsize.
	s := systemOf(t, walk(0.999), algorithm.ETD{}, model.Setup{})
	from := wholeFrame(s).rareRunsFrom(t.Context(), 0x1p-5, 450, 2, false)
	if truth := untruncated(s, 0x1p-5, 450); from > 450 || truth[from-1] > 1 || truth[450] < 1e6 {
		t.Errorf("rare runs are said to matter from step %d, and the last mean is %g", from, truth[450])
	}
	if stationary := wholeFrame(s).rareRunsFrom(t.Context(), 0x1p-5, 0, 2, true); stationary == neverRare {
		t.Error("the stationary moments are vouched for")
	}
}

// A run of n steps has the chance 2⁻ⁿ, and takes α times the trace up to 8. The truncations see nothing of that.
func TestRareRunsLeaveNoStationaryValueAndNoStability(t *testing.T) {
	const alpha = 0x1p-8
	s := systemOf(t, twoActions(0.5, 0.5), algorithm.TD{Lambda: 0.999}, model.Setup{})
	if stable, known := Stable(s, model.TD, alpha, 2); stable || !known {
		t.Errorf("stable: %v, known: %v", stable, known)
	}
	e := &equilibrium{dynamics: newDynamics(recurrentFrame(s), model.TD, alpha), ctx: t.Context(), work: newAllowance(t.Context(), 1e11)}
	if _, why := e.lawWithTrace(1, 1e11); why.Kind != RareRuns {
		t.Errorf("the stationary law has the reason %q", why)
	}
	if v := stationaryOf(t, s, model.TD, alpha/64, "sqerr")[0]; math.IsNaN(v.Value) {
		t.Errorf("where no step overshoots: %v", v.Reason)
	}
}

func TestAnEpisodeWithAnUnboundedTraceHasNoExactValue(t *testing.T) {
	s := systemOf(t, walk(1), algorithm.ETD{}, model.Setup{ByEpisode: true})
	r := Request{System: s, Alpha: 1e-6, Steps: []int{0, 1}, Tests: parseTests(t, s, "sqerr"), Budget: 1e9}
	if why := solved(t, r).Means[model.TD][0].Reason; why.Kind != RareRuns {
		t.Errorf("the reason is %q", why)
	}
}
