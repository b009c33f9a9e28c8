package model_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	. "github.com/tdsde/tdsde/model" //nolint:revive // the tests read as if inside the package
	"github.com/tdsde/tdsde/model/algorithm"
)

func TestModesDoNotDependOnRounding(t *testing.T) {
	modesOf := func(nudge float64) (entries []float64) {
		p := chainOf([][]float64{{0.5, 0.25, 0.25}, {0.25, 0.5, 0.25}, {0.25, 0.25, 0.5}}, byState(1, 1, 1), 0.9)
		for e := range p.Outcomes { // the states are alike, so many pivots are tied
			p.Outcomes[e].Probability *= 1 + nudge*math.Sin(float64(e))
		}
		modes, _ := solve(t, p, Setup{}).Noise(SDE).Modes()
		for _, mode := range modes {
			entries = append(entries, flat(mode)...)
		}
		return entries
	}
	for _, nudge := range []float64{1e-15, -1e-15, 3e-15} {
		near(t, "B", modesOf(nudge), 1e-12, modesOf(0)...)
	}
}

func TestLargeChainsMeetTheirEquations(t *testing.T) {
	t.Parallel()
	const n = 900
	r := rand.New(rand.NewPCG(3, 3))
	randomTable := func(columns int) *mat.Dense {
		m := mat.NewDense(n, columns, nil)
		m.Apply(func(int, int, float64) float64 { return r.NormFloat64() }, m)
		return m
	}
	for name, next := range map[string]func(s int) [3]int{
		"quick": func(s int) [3]int { return [3]int{r.IntN(n), r.IntN(n), (s + 1) % n} },
		"slow":  func(s int) [3]int { return [3]int{max(s-1, 0), min(s+1, n-1), s} },
	} {
		p := &Problem{States: n, Features: randomTable(2)}
		for s := range n {
			for i, to := range next(s) {
				probability := [3]float64{0.49, 0.5, 0.01}[i] // so that some states are very rare
				p.Outcomes = append(p.Outcomes,
					Outcome{From: s, To: to, Probability: probability, Reward: r.NormFloat64(), Discount: 0.99})
			}
		}
		s := solve(t, p, Setup{})
		values, g := s.Source.TrueValues(), randomTable(1)
		w, mean := flat(s.SolvePoisson(mat.DenseCopyOf(g))), floats.Dot(s.Stationary, flat(g))
		inflow, backup, poisson := make([]float64, n), make([]float64, n), slices.Clone(w)
		for _, o := range p.Outcomes {
			inflow[o.To] += s.Stationary[o.From] * o.Probability / s.Stationary[o.To]
			backup[o.From] += o.Probability * (o.Reward + o.Discount*values[o.To])
			poisson[o.From] -= o.Probability * w[o.To]
		}
		floats.AddConst(mean, poisson)
		near(t, name+": μP/μ", inflow, 1e-11, slices.Repeat([]float64{1}, n)...)
		near(t, name+": r + γPV", backup, 1e-11, values...)
		near(t, name+": w − Pw + μg", poisson, 1e-9, flat(g)...)
		wide := randomTable(40)
		wide.SetCol(7, flat(g))
		near(t, name+": one of many right sides", mat.Col(nil, 7, s.SolvePoisson(wide)), 1e-11, w...)
		h := randomTable(1)
		near(t, name+": gᵀZᵀh", []float64{floats.Dot(flat(g), flat(s.SolvePoissonTransposed(mat.DenseCopyOf(h))))},
			1e-8, floats.Dot(w, flat(h)))
	}
}

func TestStabilityIsReadFromA(t *testing.T) {
	own := func(b []float64, a ...float64) *Problem {
		p := chainOf([][]float64{{1}}, byState(0), 0)
		p.Recursion = &Recursion{A: []*mat.Dense{mat.NewDense(2, 2, a)}, B: mat.NewDense(1, 2, b)}
		return p
	}
	for name, c := range map[string]struct {
		problem       *Problem
		rate          float64
		first, second float64 // θ*
	}{
		"stable":        {own([]float64{2, 3}, 2, 0, 0, 1), 1, 1, 3},
		"unstable":      {own([]float64{2, 3}, 2, 0, 0, -1), -1, 1, -3},
		"rotation":      {own([]float64{0, 0}, 0, 1, -1, 0), 0, 0, 0},
		"singular":      {own([]float64{2, 2}, 1, 1, 1, 1), 0, 0, 2},
		"unlike scales": {own([]float64{1, 0}, 1, 0, 1e-30, 1e-30), 1e-30, 1, -1},
	} {
		s := solveWith(t, c.problem, algorithm.Linear{}, Setup{Initial: []float64{3, 5}})
		near(t, name+": θ*", s.ThetaStar, 1e-12, c.first, c.second)
		if math.Abs(s.DecayRate-c.rate) > 1e-9*math.Abs(c.rate) || s.Stable != (c.rate > 0) ||
			(s.Sigma() != nil) != s.Stable {
			t.Errorf("%s: ω = %g, stable %t", name, s.DecayRate, s.Stable)
		}
	}
	if _, err := NewSystem(own([]float64{1, 2}, 1, 1, 1, 1), algorithm.Linear{}, Setup{}); err == nil {
		t.Error("a recursion with no fixed point was solved")
	}
}
