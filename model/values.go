package model

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// TrueValues returns the value function V on the user's states. It is NaN on a
// terminal state, and on one from which undiscounted rewards may go on for ever.
func (s *System) TrueValues() []float64 { return s.trueValues() }

func (s *System) findTrueValues() []float64 {
	p := s.Problem
	undefined := p.statesWithoutValue()
	system := identity(p.States)
	values := make([]float64, p.States)
	for _, o := range p.Outcomes {
		if !undefined[o.From] {
			system.RawRowView(o.From)[o.To] -= o.Probability * o.Discount
			values[o.From] += o.Probability * o.Reward
		}
	}
	f, err := factorise(system)
	if err != nil {
		return slices.Repeat([]float64{math.NaN()}, p.States)
	}
	f.solve(column(values))
	for state := range values {
		if undefined[state] {
			values[state] = math.NaN()
		}
	}
	return values
}

// statesWithoutValue marks the states that cannot reach a discount below 1, and
// those that bootstrap from them.
func (p *Problem) statesWithoutValue() []bool {
	var discounting, endless []int
	for _, o := range p.Outcomes {
		if o.Probability > 0 && o.Discount < 1 {
			discounting = append(discounting, o.From)
		}
	}
	_, backward := graphs(p.States, slices.DeleteFunc(slices.Clone(p.Outcomes), func(o Outcome) bool { return o.Discount == 0 }))
	marked := make([]bool, p.States)
	backward.reach(marked, discounting...)
	for state, ends := range marked {
		if !ends {
			endless = append(endless, state)
		}
	}
	clear(marked)
	backward.reach(marked, endless...)
	return marked
}

// Values returns φ(s)ᵀθ* on the user's states, and NaN on a terminal one.
func (s *System) Values() []float64 {
	fitted := apply(s.UserFeatures, s.ThetaStar)
	values := slices.Repeat([]float64{math.NaN()}, len(fitted))
	for _, o := range s.Problem.Outcomes {
		values[o.From] = fitted[o.From]
	}
	return values
}

// ApproximationError returns Σ μ(s)(φ(s)ᵀθ* − V(s))².
func (s *System) ApproximationError() float64 {
	if s.ExactFeatures() {
		return 0
	}
	values, truth := s.Values(), s.TrueValues()
	total := 0.0
	for _, state := range s.recurrent {
		miss := values[s.UserState[state]] - truth[s.UserState[state]]
		total += s.Stationary[state] * miss * miss
	}
	return total
}

// ValueVariance returns tr(ΦᵀDΦ·Σ): the variance of the values, averaged under
// μ, when θ has the covariance Σ.
func (s *System) ValueVariance(sigma mat.Symmetric) float64 {
	spread := product(s.Features, mat.DenseCopyOf(sigma))
	total := 0.0
	for state, weight := range s.Stationary {
		total += weight * floats.Dot(spread.RawRowView(state), s.Features.RawRowView(state))
	}
	return total
}
