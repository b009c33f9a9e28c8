package noise_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	. "github.com/tdsde/tdsde/model" //nolint:revive // the tests read as if inside the package
	"github.com/tdsde/tdsde/model/algorithm"
)

// randomProblem has repeated next states, episode ends, reward noise and, at times, more
// features than states or another target policy.
func randomProblem(r *rand.Rand) *Problem {
	n, d := 1+r.IntN(5), 1+r.IntN(3)
	p := &Problem{States: n, Features: randomMatrix(r, n, d), OffPolicy: r.IntN(2) == 0}
	for from := range n {
		stay, shift := 0.1+0.3*r.Float64(), 0.05*r.Float64()
		p.Outcomes = append(p.Outcomes,
			Outcome{
				From: from, To: from, Probability: stay,
				Reward: r.NormFloat64(), Discount: 0.7, Ratio: 1 + shift/stay,
			},
			Outcome{
				From: from, To: (from + 1) % n, Probability: 0.3,
				Reward: r.NormFloat64(), RewardStd: r.Float64(), Discount: 0.7, Ratio: 1 - shift/0.3,
			},
			Outcome{
				From: from, To: r.IntN(n), Probability: 0.7 - stay,
				Reward: r.NormFloat64(), Discount: 0.7 * float64(r.IntN(2)), Ratio: 1,
			})
	}
	return p
}

func randomMatrix(r *rand.Rand, rows, columns int) *mat.Dense {
	m := mat.NewDense(rows, columns, nil)
	m.Apply(func(int, int, float64) float64 { return r.NormFloat64() }, m)
	return m
}

var algorithms = []Algorithm{
	algorithm.TD{}, algorithm.TD{Lambda: 0.6}, algorithm.ETD{}, algorithm.ETD{Lambda: 0.5}, algorithm.GTD2{Eta: 2},
	algorithm.TDC{Eta: 0.5, Beta: 1}, algorithm.TDC{Lambda: 0.7, Eta: 2}, algorithm.Linear{},
}

// forRandomSystems checks a property at a random point, for every algorithm, sampling and iterate.
func forRandomSystems(t *testing.T, check func(s *System, e []float64)) {
	t.Helper()
	for seed := range uint64(120) {
		r := rand.New(rand.NewPCG(seed, 1))
		p, a, setup := randomProblem(r), algorithms[seed%8], Setup{Iterate: Iterate(seed % 3)}
		if _, d := p.Features.Dims(); a == (algorithm.Linear{}) {
			p.Recursion = &Recursion{B: randomMatrix(r, p.States, d)}
			for range p.States {
				p.Recursion.A = append(p.Recursion.A, randomMatrix(r, d, d))
			}
		}
		if solveWith(t, p, a, Setup{}).Update.Trace == nil {
			setup.Sampling = []Sampling{{}, {}, {Independent: true}, {Stay: 0.4}}[r.IntN(4)]
		}
		s := solveWith(t, p, a, setup)
		check(s, randomMatrix(r, 1, s.D).RawRowView(0))
	}
}

func solveWith(t *testing.T, p *Problem, a Algorithm, setup Setup) *System {
	t.Helper()
	s, err := NewSystem(p, a, setup)
	if err != nil {
		t.Fatalf("NewSystem: %v", err)
	}
	return s
}

func near(t *testing.T, name string, got []float64, tolerance float64, want ...float64) {
	t.Helper()
	agree := func(g, w float64) bool { return math.Abs(g-w) <= tolerance*max(1, math.Abs(w)) }
	if !slices.EqualFunc(got, want, agree) {
		t.Fatalf("%s = %v, want %v", name, got, want)
	}
}

func flat(m mat.Matrix) []float64 { return mat.DenseCopyOf(m).RawMatrix().Data }
