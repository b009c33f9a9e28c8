package model_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	. "github.com/tdsde/tdsde/model" //nolint:revive // the tests read as if inside the package
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// chainOf builds a problem from a transition matrix and a reward function.
func chainOf(p [][]float64, reward func(from, to int) float64, discount float64, features ...[]float64) *Problem {
	problem := &Problem{States: len(p)}
	for from, row := range p {
		for to, probability := range row {
			if probability > 0 {
				problem.Outcomes = append(problem.Outcomes,
					Outcome{From: from, To: to, Probability: probability, Reward: reward(from, to), Discount: discount})
			}
		}
	}
	if features != nil {
		problem.Features = mat.NewDense(len(p), len(features[0]), slices.Concat(features...))
	}
	return problem
}

func byState(rewards ...float64) func(int, int) float64 {
	return func(from, _ int) float64 { return rewards[from] }
}

func threeState() *Problem {
	rewards := [][]float64{{1, 0, 2}, {0, -1, 0.5}, {1, 0, 3}}
	p := chainOf([][]float64{{0.7, 0.2, 0.1}, {0.1, 0.7, 0.2}, {0.3, 0.1, 0.6}},
		func(from, to int) float64 { return rewards[from][to] }, 0.6, []float64{1, 0}, []float64{0, 1},
		[]float64{0.8, -0.6})
	for e := range p.Outcomes {
		p.Outcomes[e].RewardStd = 0.5
	}
	return p
}

func twoState(flip float64) *Problem {
	return chainOf([][]float64{{1 - flip, flip}, {flip, 1 - flip}}, byState(1, -1), 0.9, []float64{1}, []float64{2})
}

func solve(t *testing.T, p *Problem, setup Setup) *System {
	t.Helper()
	return solveWith(t, p, algorithm.TD{}, setup)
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
	if !slices.EqualFunc(got, want, func(g, w float64) bool { return math.Abs(g-w) <= tolerance*max(1, math.Abs(w)) }) {
		t.Fatalf("%s = %v, want %v", name, got, want)
	}
}

func flat(m mat.Matrix) []float64 { return mat.DenseCopyOf(m).RawMatrix().Data }

// These values, like those of reference_test.go, were computed beforehand by another program.
func TestThreeStateMatchesReference(t *testing.T) {
	s := solve(t, threeState(), Setup{Initial: []float64{-1, 1}})
	gamma, sigma := s.Noise(SDE).Covariance([]float64{0, 0}), s.Sigma()
	modes, _ := s.Noise(SDE).Modes()
	near(t, "μ", s.Stationary, 1e-11, 0.384615384615, 0.346153846154, 0.269230769231)
	near(t, "A", flat(s.A), 1e-11, 0.276123076923, -0.127938461538, -0.107630769231, 0.297415384615)
	near(t, "b", s.Forcing, 1e-11, 0.798461538462, -0.546923076923)
	near(t, "θ*", s.ThetaStar, 1e-11, 2.45054225879, -0.952100473697)
	near(t, "Γ", flat(gamma), 1e-11, 1.86799494215, -1.08946793591, -1.08946793591, 1.19587051557)
	near(t, "Σ", flat(sigma), 1e-11, 2.92811165834, -0.980770511799, -0.980770511799, 1.65551010013)
	near(t, "V", s.Source.TrueValues(), 1e-11, 1.938209076175, -0.043152350081, 3.822325769854)
	near(t, "q and d_eff", []float64{float64(len(modes)), EffectiveDimension(gamma)}, 1e-10, 6, 1.14663274473)
	near(t, "τ_corr and t_mix", []float64{s.Mixing().TauCorr, float64(s.Mixing().TMix)}, 1e-10, 7.05165812636, 3)
	near(t, "ω", []float64{s.DecayRate}, 1e-10, 0.168941154228)
	near(t, "the values' bias and variance", []float64{s.ApproximationError(), s.ValueVariance(sigma)},
		1e-10, 0.835409385832, 2.61774273098)
	near(t, "A⁻¹Cx*", linalg.Apply(s.A, []float64{-0.79404085413, 0.101383611201}), 1e-10,
		mat.Col(nil, 0, s.Correction())[1:]...)
	if s.SameNoise(SDE, diffusion.IID) || s.SameNoise(SDE, diffusion.OU) || s.ExactFeatures() {
		t.Error("the rivals cannot be told from the SDE")
	}
}

func TestBoyanChain(t *testing.T) {
	outcomes := []Outcome{{From: 1, To: 0, Probability: 1, Reward: -2, Discount: 1}}
	features := mat.NewDense(13, 4, nil)
	features.Apply(func(s, i int, _ float64) float64 { return max(0, 1-math.Abs(float64(s-12+4*i))/4) }, features)
	for s := 2; s <= 12; s++ {
		for _, to := range []int{s - 1, s - 2} {
			outcomes = append(outcomes, Outcome{From: s, To: to, Probability: 0.5, Reward: -3, Discount: 1})
		}
	}
	restart := make([]float64, 13)
	restart[12] = 1
	outcomes = EndEpisodes(outcomes, func(i int) bool { return outcomes[i].To == 0 }, restart)
	s := solve(t, &Problem{States: 13, Features: features, Outcomes: outcomes}, Setup{})
	modes, _ := s.Noise(SDE).Modes()
	near(t, "θ*", s.ThetaStar, 1e-12, -24, -16, -8, 0)
	near(t, "tr Γ and q", []float64{mat.Trace(s.Noise(SDE).Covariance(make([]float64, 4))), float64(len(modes))}, 1e-6,
		0.650009, 9)
	if !s.ExactFeatures() || !math.IsNaN(s.Source.TrueValues()[0]) || !math.IsNaN(s.Values()[0]) {
		t.Error("want exact features, and no value on the terminal state")
	}
}

func TestMixingOfTwoStates(t *testing.T) {
	t.Parallel()
	for _, flip := range []float64{0.5, 0.9, 0.1, 0.003, 1e-5, 1e-9, 1e-14, 1e-17} {
		m := solve(t, twoState(flip), Setup{}).Mixing()
		gap := 2 * min(flip, 1-flip) // ϱ_S(m) = (1 − gap)ᵐ/2
		near(t, "τ_corr", []float64{m.TauCorr}, 1e-6, 1+2/gap)
		near(t, "t_mix", []float64{float64(m.TMix)}, 1e-6, 1+max(1, math.Ceil(math.Log(0.5)/math.Log1p(-gap))))
	}
	if m := solve(t, twoState(1e-30), Setup{}).Mixing(); m.Known || !m.TooSlow {
		t.Errorf("a chain that takes 3e29 steps to mix: %+v", m)
	}
	if m := solve(t, twoState(1), Setup{}).Mixing(); m.Period != 2 || !math.IsInf(m.TauCorr, 1) || m.Scale != 3 {
		t.Errorf("periodic chain: %+v", m)
	}
}

func TestPaperStepsize(t *testing.T) {
	alpha0 := func(flip float64) float64 { return solve(t, twoState(flip), Setup{}).Bounds().Alpha0 }
	near(t, "α₀", []float64{alpha0(0.5) / 0.0266, alpha0(0.003) / 9.9e-5}, 0.01, 1, 1)
}

func TestLargeRewardsKeepTheirNoise(t *testing.T) {
	p := [][]float64{{0.9, 0.1}, {0.2, 0.8}}
	reward := func(offset float64) func(int, int) float64 {
		return func(_, to int) float64 { return offset + float64(1-2*to) }
	}
	small, large := solve(t, chainOf(p, reward(0), 0.9), Setup{}), solve(t, chainOf(p, reward(1e8), 0.9), Setup{})
	near(t, "Σ", flat(large.Sigma()), 1e-6, flat(small.Sigma())...)
}

func TestDeterministicProblemHasNoNoise(t *testing.T) {
	cycle := [][]float64{{0, 1, 0}, {0, 0, 1}, {1, 0, 0}}
	for _, features := range [][][]float64{nil, {{0, 0}, {2, 1}, {0, 1}}} {
		s := solve(t, chainOf(cycle, byState(1, 0, 1), 0.9, features...), Setup{})
		modes, _ := s.Noise(SDE).Modes()
		floor, residuals := mat.Trace(s.Sigma()), s.Update.Terms[0].Constant
		if floor != 0 || len(modes) != 0 || floats.Norm(residuals[1:], 1) != 0 {
			t.Errorf("floor %g with %d modes and the TD errors %v, want none", floor, len(modes), residuals)
		}
	}
}

func TestDependentFeaturesKeepTheValues(t *testing.T) {
	plain, doubled := threeState(), threeState()
	doubled.Features = mat.NewDense(3, 4, []float64{1, 0, 1, 0, 0, 1, 0, 0, 0.8, -0.6, 0.8, 0})
	a, b := solve(t, plain, Setup{}), solve(t, doubled, Setup{Initial: []float64{3, 0, 1, 7}})
	near(t, "values", b.Values(), 1e-12, a.Values()...)
	near(t, "rank and the part of θ₀ that stays",
		[]float64{float64(b.Rank), b.ThetaStar[0] - b.ThetaStar[2], b.ThetaStar[3]}, 1e-12, 2, 2, 7)
}

func TestRareStatesKeepTheirDigits(t *testing.T) {
	const n = 12
	p := make([][]float64, n)
	for s := range p {
		p[s] = make([]float64, n)
		p[s][min(s+1, n-1)] += 1e-3
		p[s][max(s-1, 0)] += 1 - 1e-3
	}
	s := solve(t, chainOf(p, func(from, _ int) float64 { return float64(from) }, 0.9), Setup{})
	near(t, "μ's last ratio", []float64{s.Stationary[n-2] / s.Stationary[n-1]}, 1e-12, 999)
	near(t, "θ*", s.ThetaStar, 1e-10, s.Source.TrueValues()...)
}

func TestClosedClasses(t *testing.T) {
	p := chainOf([][]float64{{0, 0.5, 0.5, 0, 0}, {0, 1, 0, 0, 0}, {0, 0, 0, 1, 0}, {0, 0, 1, 0, 0}, {0, 0, 1, 0, 0}},
		byState(1, 2, 3, 4, 5), 0.5)
	for _, start := range [][]float64{nil, {1, 0, 0, 0, 0}} {
		var classes *ClosedClassesError
		_, err := NewSystem(p, algorithm.TD{}, Setup{Start: start})
		if !errors.As(err, &classes) || !strings.Contains(err.Error(), "{1} and {2, 3}") {
			t.Errorf("start %v: %v", start, err)
		}
	}
	s := solve(t, p, Setup{Start: []float64{0, 0, 0, 0, 1}})
	near(t, "μ", s.Stationary, 1e-15, 0.5, 0.5, 0)
	near(t, "θ*", s.ThetaStar, 1e-14, 20.0/3, 22.0/3)
}

func TestProblemsWithoutAnAnswerAreRefused(t *testing.T) {
	half := [][]float64{{0.5, 0.5}, {0.5, 0.5}}
	for want, p := range map[string]*Problem{
		"discount 1":      chainOf(half, byState(1, 0), 1),
		"sum to 1.8":      chainOf([][]float64{{0.9, 0.9}, {0.5, 0.5}}, byState(1, 0), 0.5),
		"not finite":      chainOf(half, byState(math.NaN(), 0), 0.5),
		"never left":      chainOf([][]float64{{0.5, 0.5}, {0, 0}}, byState(1, 0), 0.5),
		"nothing to lear": chainOf(half, byState(1, 0), 0.5, []float64{0}, []float64{0}),
		"too large":       chainOf(half, byState(1e300, 0), 0.5),
	} {
		if _, err := NewSystem(p, algorithm.TD{}, Setup{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestRecordedSteps(t *testing.T) {
	for _, last := range []int{0, 1, 3, 90, 91, 1000, 16384, 1e9 + 7} {
		steps := RecordedSteps(last)
		ordered := slices.IsSorted(steps) && len(slices.Compact(slices.Clone(steps))) == len(steps)
		if !ordered || steps[0] != 0 || steps[len(steps)-1] != last || len(steps) > 120 || len(steps) < min(last, 45) {
			t.Errorf("last %d: %v", last, steps)
		}
		for k := 1; k <= last; k *= 2 {
			if !slices.Contains(steps, k) {
				t.Errorf("last %d: step %d is missing", last, k)
			}
		}
	}
}
