package model

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A Gradient gives that of a test at θ* + e.
type Gradient func(e []float64) []float64

// JumpSizes returns, by test and transition, how far the transition moves what the test reads, per unit of α and
// in the long run: the length of the martingale increment Ξₑx with the reward's noise, at θ₀ or θ*, whichever
// is larger. Coordinates are weighted so that the one that the test reads most counts as 1. A nil test reads all alike.
// A trace is taken as empty.
func (s *System) JumpSizes(tests ...Gradient) [][]float64 {
	base := s.Base
	weights, sizes := make([][]float64, len(tests)), make([][]float64, len(tests))
	for i, test := range tests {
		weights[i], sizes[i] = base.sensitivity(test), make([]float64, len(base.Update.Transitions))
	}
	for _, e := range [][]float64{base.Initial, make([]float64, base.D)} {
		base.eachJump(e, func(transition int, squares []float64) {
			for i := range tests {
				sizes[i][transition] = max(sizes[i][transition], math.Sqrt(floats.Dot(weights[i], squares)))
			}
		})
	}
	return sizes
}

// sensitivity returns each coordinate's squared weight in a test, which reads some directly and
// others through the mean dynamics, over the time 1/‖A‖₂.
func (s *System) sensitivity(test Gradient) []float64 {
	const hops = 4
	weights, size := make([]float64, s.D), floats.Norm(s.Initial, math.Inf(1))
	if test != nil {
		for i := range weights {
			weights[i] = size * (1 + math.Sin(float64(i+1))/4) // in general position
			if size == 0 {
				weights[i] = 1 + math.Sin(float64(i+1))/4
			}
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

// eachJump visits each transition with the mean squares of its increment at θ* + e, by coordinate.
func (s *System) eachJump(e []float64, visit func(transition int, squares []float64)) {
	u := s.Update
	var w *mat.Dense
	if s.NoNoise == nil {
		w = s.Poisson(e)
	}
	jump, noise, mean, trace := make([]float64, s.D), make([]float64, s.D), make([]float64, s.D), make([]float64, s.Width)
	move := func(transition int) {
		clear(jump)
		clear(noise)
		if w != nil {
			copy(jump, w.RawRowView(u.Transitions[transition].To))
		}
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
