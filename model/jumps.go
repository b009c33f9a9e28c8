package model

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A Gradient gives that of a test at θ* + e.
type Gradient func(e []float64) []float64

// Jumps says how far chance moves what a test reads, per unit of α and in the long run, at θ₀ or θ*, whichever is
// farther. Coordinates are weighted so that the one that the test reads most counts as 1. A trace is taken as empty.
type Jumps struct {
	ByTransition []float64 // the length of the martingale increment Ξₑx, with the reward's noise
	ByState      []float64 // the length of W(s)x, which is what starting in s adds
}

// Jumps returns those of each test. A nil test reads all coordinates alike.
func (s *System) Jumps(tests ...Gradient) []Jumps {
	base := s.Base
	weights, jumps := make([][]float64, len(tests)), make([]Jumps, len(tests))
	for i, test := range tests {
		weights[i], jumps[i] = base.sensitivity(test), Jumps{make([]float64, len(base.Update.Transitions)), make([]float64, base.N)}
	}
	for _, e := range [][]float64{base.Initial, make([]float64, base.D)} {
		w, squares := mat.NewDense(base.N, base.D, nil), make([]float64, base.D)
		if base.NoNoise == nil {
			w = base.Poisson(e)
		}
		for state := range base.N {
			floats.MulTo(squares, w.RawRowView(state), w.RawRowView(state))
			for i, j := range jumps {
				j.ByState[state] = max(j.ByState[state], math.Sqrt(floats.Dot(weights[i], squares)))
			}
		}
		base.eachIncrement(e, w, func(transition int, squares []float64) {
			for i, j := range jumps {
				j.ByTransition[transition] = max(j.ByTransition[transition], math.Sqrt(floats.Dot(weights[i], squares)))
			}
		})
	}
	return jumps
}

// sensitivity returns each coordinate's squared weight in a test, which reads some directly and
// others through the mean dynamics, over the time 1/‖A‖₂.
func (s *System) sensitivity(test Gradient) []float64 {
	const hops = 4
	weights, size := make([]float64, s.D), floats.Norm(s.Initial, math.Inf(1))
	if test != nil {
		for i := range weights {
			weights[i] = cmp.Or(size, 1) * (1 + math.Sin(float64(i+1))/4) // in general position
		}
		weights = test(weights)
	}
	for i, w := range weights {
		weights[i] = math.Abs(w)
	}
	if floats.Max(weights) == 0 {
		floats.AddConst(1, weights)
	}
	for range hops {
		reached := make([]float64, s.D)
		for i, w := range weights {
			for j, a := range s.A.RawRowView(i) {
				reached[j] = max(reached[j], w*math.Abs(a)/s.Rate())
			}
			reached[i] = max(reached[i], w)
		}
		weights = reached
	}
	floats.Scale(1/floats.Max(weights), weights)
	return floats.MulTo(weights, weights, weights)
}

// eachIncrement visits each transition with the mean squares of its increment at θ* + e, by coordinate. w is W there.
func (s *System) eachIncrement(e []float64, w *mat.Dense, visit func(transition int, squares []float64)) {
	u := s.Update
	jump, noise, mean, trace := make([]float64, s.D), make([]float64, s.D), make([]float64, s.D), make([]float64, s.Width)
	move := func(transition int) {
		copy(jump, w.RawRowView(u.Transitions[transition].To))
		clear(noise)
		if u.Trace != nil {
			floats.ScaleTo(trace, u.Trace.Ratio[transition], u.Rows.RawRowView(int(u.Trace.Row[transition])))
		}
		for _, t := range u.Terms {
			u.AddParts(jump, t.ConstantAt(transition)+u.DotParts(e, t.Read, transition, trace), t.Write, transition, trace)
			if t.Noise != nil {
				u.AddParts(noise, t.Noise[transition], t.Write, transition, trace)
			}
		}
	}
	for state := range s.N {
		clear(mean)
		for transition := s.First[state]; transition < s.First[state+1]; transition++ {
			move(transition)
			floats.AddScaled(mean, u.Transitions[transition].Probability, jump)
		}
		for transition := s.First[state]; transition < s.First[state+1]; transition++ {
			move(transition)
			for i, v := range jump {
				jump[i] = (v-mean[i])*(v-mean[i]) + noise[i]*noise[i]
			}
			visit(transition, jump)
		}
	}
}
