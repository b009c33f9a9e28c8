package model

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/numeric"
)

// A Gradient gives that of a test at θ* + e.
type Gradient func(e []float64) []float64

// IncrementSizes holds the lengths of the noise's martingale increments, per unit of α, at θ₀ or at θ*, whichever gives
// more. They say how far chance moves what a test reads in the long run. Coordinates are weighted so that the one that
// the test reads most counts as 1. A trace is taken as empty.
type IncrementSizes struct {
	ByTransition []float64 // the length of Ξₑx, with the reward's noise
	ByState      []float64 // the length of W(s)x, which is what starting in s adds
}

// IncrementSizes returns those of each test. A nil test reads all coordinates alike.
func (s *System) IncrementSizes(tests ...Gradient) []IncrementSizes {
	base := s.Base
	weights, sizes := make([][]float64, len(tests)), make([]IncrementSizes, len(tests))
	for i, test := range tests {
		weights[i] = base.squaredWeights(test)
		sizes[i].ByTransition = make([]float64, len(base.Update.Transitions))
		sizes[i].ByState = make([]float64, base.N)
	}
	length := func(test int, squares []float64) float64 { return math.Sqrt(floats.Dot(weights[test], squares)) }

	squares := make([]float64, base.D)
	for _, e := range [][]float64{base.Initial, make([]float64, base.D)} {
		w := mat.NewDense(base.N, base.D, nil)
		if base.NoNoise == nil {
			w = base.Poisson(e)
		}
		for state := range base.N {
			floats.MulTo(squares, w.RawRowView(state), w.RawRowView(state))
			for i, own := range sizes {
				own.ByState[state] = max(own.ByState[state], length(i, squares))
			}
		}
		base.eachIncrement(e, w, func(transition int, squares []float64) {
			for i, own := range sizes {
				own.ByTransition[transition] = max(own.ByTransition[transition], length(i, squares))
			}
		})
	}
	return sizes
}

// squaredWeights returns each coordinate's squared weight in a test, which reads some directly and
// others through the mean dynamics, over the time 1/‖A‖₂.
func (s *System) squaredWeights(test Gradient) []float64 {
	const hops = 4 // from one coordinate to another, by an entry of A
	weights := make([]float64, s.D)
	if test != nil {
		size := cmp.Or(floats.Norm(s.Initial, math.Inf(1)), 1)
		e := make([]float64, s.D)
		for i := range e {
			e[i] = size * (1 + math.Sin(float64(i+1))/4) // in general position
		}
		for i, derivative := range test(e) {
			weights[i] = math.Abs(derivative)
		}
	}
	if floats.Max(weights) == 0 {
		weights = numeric.Ones(s.D)
	}
	for range hops {
		reached := slices.Clone(weights)
		for i, weight := range weights {
			for j, a := range s.A.RawRowView(i) {
				reached[j] = max(reached[j], weight*math.Abs(a)/s.Rate())
			}
		}
		weights = reached
	}
	floats.Scale(1/floats.Max(weights), weights)
	return floats.MulTo(weights, weights, weights)
}

// eachIncrement visits each transition with the mean squares of its increment at θ* + e, by coordinate. w is W there.
// The increment is Hₑx + W(s′)x less the mean of that given s, plus the reward's noise.
func (s *System) eachIncrement(e []float64, w *mat.Dense, visit func(transition int, squares []float64)) {
	u := s.Update
	step, rewardNoise := make([]float64, s.D), make([]float64, s.D)
	z := make([]float64, s.Width)
	findStep := func(transition int) {
		copy(step, w.RawRowView(u.Transitions[transition].To))
		clear(rewardNoise)
		if u.Trace != nil {
			floats.ScaleTo(z, u.Trace.Ratio[transition], u.Rows.RawRowView(int(u.Trace.Row[transition])))
		}
		for _, t := range u.Terms {
			coefficient := t.ConstantAt(transition) + u.DotParts(e, t.Read, transition, z)
			u.AddParts(step, coefficient, t.Write, transition, z)
			if t.Noise != nil {
				u.AddParts(rewardNoise, t.Noise[transition], t.Write, transition, z)
			}
		}
	}
	mean, squares := make([]float64, s.D), make([]float64, s.D)
	for state := range s.N {
		first, end := s.First[state], s.First[state+1]
		clear(mean)
		for transition := first; transition < end; transition++ {
			findStep(transition)
			floats.AddScaled(mean, u.Transitions[transition].Probability, step)
		}
		for transition := first; transition < end; transition++ {
			findStep(transition)
			for i, v := range step {
				deviation := v - mean[i]
				squares[i] = deviation*deviation + rewardNoise[i]*rewardNoise[i]
			}
			visit(transition, squares)
		}
	}
}
