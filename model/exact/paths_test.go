package exact

import (
	"math"
	"slices"
	"testing"

	"github.com/tdsde/tdsde/model"
	. "github.com/tdsde/tdsde/model/exact/testdata/fixture" //nolint:revive // they read as local helpers
	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/internal/numeric"
	"github.com/tdsde/tdsde/model/observable"
)

// rewardNodes are laws with the moments of each reward noise up to the fifth.
var rewardNodes = map[model.RewardNoise][][2]float64{
	model.TwoPoint: {{-1, 0.5}, {1, 0.5}},
	model.Uniform:  {{-math.Sqrt(1.8), 5. / 18}, {0, 4. / 9}, {math.Sqrt(1.8), 5. / 18}},
	model.Normal:   {{-math.Sqrt(3), 1. / 6}, {0, 2. / 3}, {math.Sqrt(3), 1. / 6}},
}

// A path is one way that a run can have gone so far.
type path struct {
	state, step int
	x           []float64
	memory      model.Memory
	probability float64
}

// enumerate visits every path at each step, by the update's plain rule.
func enumerate(r Request, p path, visit func(step int, iterate []float64, probability float64)) {
	s, u := r.System, r.System.Update
	visit(p.step, s.Readout(r.Alpha, p.step, r.recording().Last()).Apply(p.x), p.probability)
	if p.step == r.recording().Last() {
		return
	}
	if p.step == s.AverageStart(r.recording().Last()) {
		clear(p.x[s.Moving():])
	}
	alpha := s.Schedule.Stepsize(r.Alpha, p.step)
	for e := s.First[p.state]; e < s.First[p.state+1]; e++ {
		nodes := [][2]float64{{0, 1}}
		if u.Terms[0].NoiseAt(e) != 0 {
			nodes = rewardNodes[u.RewardNoise]
		}
		for _, node := range nodes {
			next := path{u.Transitions[e].To, p.step + 1, slices.Clone(p.x), p.memory,
				p.probability * u.Transitions[e].Probability * node[1]}
			next.memory.Carried = slices.Clone(p.memory.Carried)
			u.Step(next.x, &next.memory, alpha, e, node[0])
			for i := s.Moving(); i < s.D; i++ {
				next.x[i] = p.x[i] + (next.x[i]-p.x[i])*r.Alpha/alpha
			}
			enumerate(r, next, visit)
		}
	}
}

func checkByEnumeration(t *testing.T, r Request) {
	t.Helper()
	s := r.System
	var powers [3][][]float64
	for j := range powers {
		powers[j] = linalg.Table(len(r.Tests), len(r.Steps))
	}
	for state, p := range s.Start {
		if p == 0 {
			continue
		}
		enumerate(r, path{state, 0, slices.Clone(s.Initial), *s.Update.NewMemory(), p},
			func(step int, iterate []float64, p float64) {
				for i, test := range r.Tests {
					v := test.Value(iterate)
					powers[0][i][step] += p * v
					powers[1][i][step] += p * v * v
					powers[2][i][step] += p * v * v * v
				}
			})
	}
	r.Models = nil
	for i, curve := range solved(t, r).Means[model.TD] {
		for k, got := range curve.Values {
			want, tolerance := powers[0][i][k], 1e-10
			variance := powers[1][i][k] - want*want
			switch kind := r.Tests[i].Kind; {
			case kind == observable.Variance && math.IsNaN(got) &&
				variance < 1e-14*(want*want+1): // it is lost in rounding
				continue
			case kind == observable.Variance:
				want = variance
			case kind == observable.Skewness && variance < 1e-4*(want*want+1): // the sums of powers cannot tell
				continue
			case kind == observable.Skewness:
				want, tolerance = (powers[2][i][k]-want*(3*variance+want*want))/math.Pow(variance, 1.5), 1e-8
			}
			if !(math.Abs(got-want) <= tolerance*(1+math.Abs(want)+math.Abs(r.Tests[i].Offset))) {
				t.Fatalf("%s, %s at step %d: got %.15g (%s), all paths give %.15g", s.Algorithm, r.Tests[i].Name, k,
					got, curve.Reason, want)
			}
		}
	}
}

func TestEveryUpdateMatchesAllShortPaths(t *testing.T) {
	t.Parallel()
	setups := []model.Setup{
		{},
		{Iterate: model.Average, AverageFrom: 0.25},
		{Iterate: model.Extrapolated, AverageFrom: 0.5, Schedule: model.Schedule{Power: 0.7, Steps: 2}},
		{Sampling: model.Sampling{Stay: 0.3}, Schedule: model.Schedule{Power: 1, Time: 1}},
		{Sampling: model.Sampling{Independent: true}, Iterate: model.Average},
	}
	for i, a := range Algorithms {
		for j, setup := range setups[:Cases(len(setups))] {
			if RandomSystem(t, 0, a, model.Setup{}).Update.Trace != nil && setup.Sampling != (model.Sampling{}) {
				continue
			}
			s, texts := RandomSystem(t, 10*i+j+i%2, a, setup), []string{"theta2", "sqerr", "var(theta1 - 2*theta2)"}
			if s.Update.Trace == nil || s.D == 2 {
				texts = append(texts, "skew(theta1 + theta2)", "theta1*theta2^2")
			}
			steps := 4.0
			if setup.Sampling != (model.Sampling{}) {
				steps = 3
			}
			checkByEnumeration(t, request(t, s, 0.125, 0.125*steps, texts...))
		}
	}
}

// Each value of a corridor moves once an episode, towards the next one as it was.
func TestEpisodesOfACorridor(t *testing.T) {
	t.Parallel()
	const states, alpha = 3, 0.25
	p := &model.Problem{States: states}
	for s := range states {
		p.Outcomes = append(p.Outcomes, model.Outcome{From: s, To: s + 1, Probability: 1, Reward: -1,
			RewardStd: float64(s / 2), Discount: 1})
	}
	p.Outcomes = model.EndEpisodes(p.Outcomes, func(e int) bool { return e == states-1 }, []float64{1, 0, 0})
	s := System(t, p, model.Setup{Start: []float64{1, 0, 0}, ByEpisode: true})
	r := request(t, s, alpha, 10*alpha, "theta1", "var(theta3)")
	r.Models = nil
	curves, values, variance := solved(t, r).Means[model.TD], make([]float64, states+1), 0.0
	for episode := 1; episode <= 10; episode++ {
		for state := range states {
			values[state] += alpha * (values[state+1] - 1 - values[state])
		}
		variance = (1-alpha)*(1-alpha)*variance + alpha*alpha
		Near(t, curves[0].Values[episode]+r.Tests[0].Offset, values[0], 1e-12, episode)
		Near(t, curves[1].Values[episode], variance, 1e-12, episode)
	}
}

// One state ends its episode with probability q. A step multiplies θ by 1 − α(1 − γ), and the last by 1 − α.
func TestEpisodesOfRandomLength(t *testing.T) {
	t.Parallel()
	const q = 0.1
	p := &model.Problem{States: 1, Outcomes: []model.Outcome{{Probability: 1 - q, Discount: 0.5}, {Probability: q}}}
	s := System(t, p, model.Setup{Initial: []float64{1}, Start: []float64{1}, ByEpisode: true})
	solve := func(alpha float64) []Curve {
		r := request(t, s, alpha, 5*alpha, "err1", "sqerr")
		r.Models = nil
		return solved(t, r).Means[model.TD]
	}
	for j, curve := range solve(0.125) {
		going, ending := math.Pow(0.9375, float64(j+1)), math.Pow(0.875, float64(j+1))
		Near(t, final(curve), math.Pow(q*ending/(1-(1-q)*going), 5), 1e-10, j)
	}
	if curve := solve(4.25)[1]; numeric.Finite(final(curve)) || curve.Reason.Kind == Known {
		t.Errorf("a square that grows faster than long episodes become rare has %v", curve)
	}
}
