package sim_test

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/internal/job"
	"github.com/tdsde/tdsde/runner/internal/plan/method"
	"github.com/tdsde/tdsde/runner/internal/sim"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("takes many paths")
	}
}

func fromMatrices(transitions, rewards, features [][]float64, discount, std float64) *model.Problem {
	p := &model.Problem{States: len(transitions)}
	for from, row := range transitions {
		for to, probability := range row {
			if probability > 0 {
				p.Outcomes = append(p.Outcomes, model.Outcome{
					From: from, To: to, Probability: probability, Reward: rewards[from][to], RewardStd: std,
					Discount: discount,
				})
			}
		}
	}
	if features != nil {
		p.Features = mat.NewDense(len(features), len(features[0]), slices.Concat(features...))
	}
	return p
}

func threeStateProblem() *model.Problem {
	return fromMatrices(
		[][]float64{{0.7, 0.2, 0.1}, {0.1, 0.7, 0.2}, {0.3, 0.1, 0.6}},
		[][]float64{{1, 0, 2}, {0, -1, 0.5}, {1, 0, 3}},
		[][]float64{{1, 0}, {0, 1}, {0.8, -0.6}}, 0.6, 0.5)
}

func threeState(start []float64) *model.System {
	return threeStateWith(algorithm.TD{}, model.Setup{Start: start})
}

func threeStateWith(a model.Algorithm, setup model.Setup) *model.System {
	setup.Initial = []float64{-1, 1}
	return must(model.NewSystem(threeStateProblem(), a, setup))
}

// actUniformly makes a problem's own chain the target of a behaviour that takes each of so many outcomes equally often.
func actUniformly(p *model.Problem, outcomes float64) *model.Problem {
	p.OffPolicy = true
	for e, o := range p.Outcomes {
		p.Outcomes[e].Probability, p.Outcomes[e].Ratio = 1/outcomes, outcomes*o.Probability
	}
	return p
}

func twoState(flip float64) *model.System {
	p := fromMatrices([][]float64{{1 - flip, flip}, {flip, 1 - flip}}, [][]float64{{1, 1}, {-1, -1}},
		[][]float64{{1}, {2}}, 0.9, 0)
	return must(model.NewSystem(p, algorithm.TD{}, model.Setup{}))
}

// randomProblem has rewards by transition and dense features, or tabular ones for
// the dimension 0. Reward noise differs by outcome, and some have none.
func randomProblem(states, successors, dimension int, std float64) *model.Problem {
	random := rand.New(rand.NewPCG(1, uint64(states)))
	p := &model.Problem{States: states}
	for from := range states {
		jumps := append([]int{0}, random.Perm(states - 1)[:successors-1]...)
		total := 0.0
		for i, jump := range jumps {
			o := model.Outcome{
				From: from, To: (from + 1 + jump + min(i, 1)) % states, Probability: 0.5 + random.Float64(),
				Reward: random.NormFloat64(), RewardStd: std * float64(random.IntN(3)), Discount: 0.9,
			}
			p.Outcomes, total = append(p.Outcomes, o), total+o.Probability
		}
		for i := range successors {
			p.Outcomes[from*successors+i].Probability /= total
		}
	}
	if dimension > 0 {
		p.Features = mat.NewDense(states, dimension, nil)
		draw := func(int, int, float64) float64 { return random.NormFloat64() / math.Sqrt(float64(dimension)) }
		p.Features.Apply(draw, p.Features)
	}
	return p
}

func withLaw(p *model.Problem, law model.RewardNoise) *model.Problem {
	p.Noise = law
	return p
}

// fromState starts the chain in one state, and θ at 0.
func fromState(p *model.Problem, state int) *model.System {
	start := make([]float64, p.States)
	start[state] = 1
	return must(model.NewSystem(p, algorithm.TD{}, model.Setup{Start: start}))
}

func stationary(p *model.Problem) *model.System {
	return must(model.NewSystem(p, algorithm.TD{}, model.Setup{}))
}

func parse(s *model.System, texts ...string) (tests []*observable.Test) {
	for _, text := range texts {
		tests = append(tests, must(observable.New(text, s)))
	}
	return tests
}

// newSpec records the usual steps, with a piece of at most stride·α.
func newSpec(
	s *model.System, process model.Process, alpha float64, steps int, stride float64, tests ...string,
) job.Spec {
	return job.Spec{
		System: s, Process: process, Alpha: alpha, Seed: 1,
		Mesh: model.NewMesh(model.RecordedSteps(steps), stride), Tests: parse(s, tests...),
	}
}

func kernel() *vec.Kernel { return must(vec.Select("auto")) }

// jobOf returns the job that a plan would make of a spec, but on the spec's own mesh. A floor takes only what it needs.
func jobOf(spec job.Spec) job.Job {
	if spec.Floor {
		spec = method.Discretize(job.Spec{
			System: spec.System.Base, Process: spec.Process, Alpha: spec.Alpha, Seed: spec.Seed, Tests: spec.Tests,
			Floor: true,
		}, nil)
	}
	j := job.Job{Spec: spec}
	j.Method, _ = method.Choose(spec)
	if spec.TakesLaws() {
		j.Pilot = method.Pilot(spec)
	}
	return j
}

func pathCost(spec job.Spec) float64 {
	_, quote := method.Choose(jobOf(spec).Spec)
	return quote.PathCost
}

func build(spec job.Spec) *sim.Simulator {
	return must(sim.New(context.Background(), jobOf(spec), nil, kernel()))
}

func run(tb testing.TB, spec job.Spec, paths int) *sim.Sums {
	tb.Helper()
	return must(build(spec).Run(tb.Context(), 0, paths))
}

// A shape is a problem that calls for one way to step.
type shape struct {
	name    string
	process model.Process
	engine  job.Engine
	system  *model.System
}

// shapes covers every way to step, every width of a fold, and every law of reward noise.
func shapes() []shape {
	episodic := fromMatrices( // 0 is transient, and the third feature repeats the first
		[][]float64{{0.5, 0.5, 0, 0}, {0, 0, 1, 0}, {0, 0.4, 0, 0.6}, {0, 0, 1, 0}},
		[][]float64{{3, -2, 0, 0}, {0, 0, 1, 0}, {0, -1, 0, 2}, {0, 0, 0, 0}},
		[][]float64{{1, 1, 1}, {1, 0, 1}, {0.5, 1, 0.5}, {0, -1, 0}}, 0.8, 0.3)
	tabular := fromState(randomProblem(41, 2, 0, 0.5), 0)
	pairs := randomProblem(40, 2, 32, 0)
	pairs.Features.Apply(func(s, i int, v float64) float64 {
		if i == s%32 || i == (3*s+1)%32 {
			return 1 + v
		}
		return 0
	}, pairs.Features)
	return []shape{
		{"three states", model.TD, job.Folded, threeState(nil)},
		{"fixed start", model.TD, job.Folded, threeState([]float64{0, 0, 1})},
		{"one feature", model.TD, job.Folded, twoState(0.3)},
		{"two-point noise", model.TD, job.Folded, fromState(withLaw(randomProblem(6, 2, 4, 1), model.TwoPoint), 1)},
		{"six features", model.TD, job.Folded, stationary(randomProblem(7, 2, 6, 0))},
		{"periodic and deficient", model.TD, job.Folded, fromState(episodic, 0)},
		{"wide", model.TD, job.Dense, fromState(withLaw(randomProblem(20, 3, 9, 1), model.Normal), 2)},
		{"tabular", model.TD, job.Sparse, fromState(randomProblem(24, 2, 0, 0.5), 0)},
		{"two features a state", model.TD, job.General, stationary(pairs)},
		{"three states", model.SDE, job.KickTable, threeState(nil)},
		{"three states", diffusion.IID, job.KickTable, threeState(nil)},
		{"three states", diffusion.OU, job.KickTable, threeState(nil)},
		{"fixed start", diffusion.Corrected, job.KickTable, threeState([]float64{0, 0, 1})},
		{"periodic and deficient", model.SDE, job.KickTable, fromState(episodic, 0)},
		{"tabular", model.SDE, job.KickTable, fromState(randomProblem(26, 2, 0, 0.5), 0)},
		{"many states", model.SDE, job.MatrixFree, tabular},
		{"many states", diffusion.IID, job.MatrixFree, tabular},
		{"many states", diffusion.OU, job.KickTable, tabular},
	}
}
