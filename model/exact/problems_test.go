package exact

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/model/observable"
)

func chainOf(p, rewards [][]float64, std, discount float64, features ...[]float64) *model.Problem {
	problem := &model.Problem{States: len(p)}
	for from, row := range p {
		for to, probability := range row {
			reward := rewards[from][to%len(rewards[from])]
			outcome := model.Outcome{From: from, To: to, Probability: probability, Reward: reward, RewardStd: std, Discount: discount}
			problem.Outcomes = append(problem.Outcomes, outcome)
		}
	}
	if features != nil {
		problem.Features = mat.NewDense(len(p), len(features[0]), nil)
		for s, row := range features {
			problem.Features.SetRow(s, row)
		}
	}
	return problem
}

func threeStateWith(features ...[]float64) *model.Problem {
	return chainOf([][]float64{{0.7, 0.2, 0.1}, {0.1, 0.7, 0.2}, {0.3, 0.1, 0.6}},
		[][]float64{{1, 0, 2}, {0, -1, 0.5}, {1, 0, 3}}, 0.5, 0.6, features...)
}

func threeState(t testing.TB) *model.System {
	return system(t, threeStateWith([]float64{1, 0}, []float64{0, 1}, []float64{0.8, -0.6}), model.Setup{Initial: []float64{-1, 1}})
}

func flips(f float64) [][]float64 { return [][]float64{{1 - f, f}, {f, 1 - f}} }

func twoState(t testing.TB, flip float64) *model.System {
	return system(t, chainOf(flips(flip), [][]float64{{1}, {-1}}, 0, 0.9, []float64{1}, []float64{2}), model.Setup{})
}

// constantFeature has Γ = 9 at every θ when the flip is 0.1.
func constantFeature(flip, offset float64) *model.Problem {
	return chainOf(flips(flip), [][]float64{{offset + 1}, {offset - 1}}, 0, 0.5, []float64{1}, []float64{1})
}

// randomProblem has a cycle through its states, so that it is irreducible, and
// branching outcomes per state, some with reward noise and some that end an episode.
// A dimension of 0 gives tabular features.
func randomProblem(r *rand.Rand, states, branching, dimension int) *model.Problem {
	p := &model.Problem{States: states, Noise: model.RewardNoise(r.IntN(3))}
	for from := range states {
		first, total := len(p.Outcomes), 0.0
		for k := range branching {
			o := model.Outcome{From: from, To: r.IntN(states), Probability: 0.1 + r.Float64(), Reward: r.NormFloat64(), Discount: 0.9}
			if k == 0 {
				o.To = (from + 1) % states
			}
			switch r.IntN(4) {
			case 0:
				o.Discount = 0
			case 1:
				o.RewardStd = r.Float64()
			}
			p.Outcomes, total = append(p.Outcomes, o), total+o.Probability
		}
		for e := first; e < len(p.Outcomes); e++ {
			p.Outcomes[e].Probability /= total
		}
	}
	if dimension > 0 {
		p.Features = mat.NewDense(states, dimension, nil)
		p.Features.Apply(func(_, _ int, _ float64) float64 { return r.NormFloat64() / math.Sqrt(float64(dimension)) }, p.Features)
	}
	return p
}

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 7)) }

// cases returns how many random problems a property test draws.
func cases(n int) int {
	if testing.Short() {
		return (n + 4) / 5
	}
	return n
}

func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("takes many steps")
	}
}

func system(t testing.TB, p *model.Problem, setup model.Setup) *model.System {
	t.Helper()
	return systemOf(t, p, algorithm.TD{}, setup)
}

func systemOf(t testing.TB, p *model.Problem, a model.Algorithm, setup model.Setup) *model.System {
	t.Helper()
	s, err := model.NewSystem(p, a, setup)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func parseTests(t testing.TB, s *model.System, texts ...string) []*observable.Test {
	t.Helper()
	tests := make([]*observable.Test, len(texts))
	for i, text := range texts {
		var err error
		if tests[i], err = observable.New(text, s); err != nil {
			t.Fatal(err)
		}
	}
	return tests
}

func request(t testing.TB, s *model.System, alpha, horizon float64, texts ...string) Request {
	last := int(horizon / alpha)
	steps := append(model.RecordedSteps(last), s.AverageStart(last))
	slices.Sort(steps)
	return Request{s, alpha, slices.Compact(steps), parseTests(t, s, texts...), diffusion.Models(), math.Inf(1)}
}

func solved(t testing.TB, r Request) *Solution {
	t.Helper()
	solution, err := Solve(t.Context(), r)
	if err != nil {
		t.Fatal(err)
	}
	return solution
}

func stationaryOf(t testing.TB, s *model.System, process model.Process, alpha float64, texts ...string) []StationaryValue {
	t.Helper()
	values, err := Stationary(t.Context(), s, process, alpha, parseTests(t, s, texts...), math.Inf(1))
	if err != nil {
		t.Fatal(err)
	}
	return values
}

func predictedGaps(t testing.TB, r Request) [][]float64 {
	t.Helper()
	gaps, err := PredictGaps(t.Context(), r)
	if err != nil {
		t.Fatal(err)
	}
	return gaps
}

func final(c Curve) float64 { return c.Values[len(c.Values)-1] }

// near checks a relative error.
func near(t testing.TB, got, want, tolerance float64, what ...any) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance*math.Abs(want)) {
		t.Errorf("%v: got %.12g, want %.12g", what, got, want)
	}
}
