package model

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/internal/markov"
	"github.com/tdsde/tdsde/model/internal/numeric"
)

// findTrueValues solves V = r + γPV under the target policy.
func (p *Problem) findTrueValues() []float64 {
	if p.Recursion != nil {
		return numeric.NaNs(p.States)
	}
	undefined := p.statesWithoutValue()
	bellman, converges := markov.Discounted(p.States, transitionsOf(p.Outcomes), func(e int) float64 {
		if o := p.Outcomes[e]; !undefined[o.From] {
			return p.ratio(o) * o.Discount
		}
		return 0
	})
	if !converges {
		return numeric.NaNs(p.States)
	}
	values := make([]float64, p.States)
	for _, o := range p.Outcomes {
		values[o.From] += o.Probability * p.ratio(o) * o.Reward
	}
	bellman.Solve(linalg.Column(values))
	for state := range values {
		if undefined[state] {
			values[state] = math.NaN()
		}
	}
	return values
}

// statesWithoutValue marks the states from which the target cannot reach a discount
// below 1, and those that bootstrap from them.
func (p *Problem) statesWithoutValue() []bool {
	var discounting, endless []int
	backward := make(markov.Graph, p.States)
	for _, o := range p.Outcomes {
		if o.Probability*p.ratio(o) == 0 {
			continue
		}
		if o.Discount < 1 {
			discounting = append(discounting, o.From)
		}
		if o.Discount > 0 {
			backward.Link(o.To, o.From)
		}
	}
	marked := make([]bool, p.States)
	backward.Reach(marked, discounting...)
	for state, ends := range marked {
		if !ends {
			endless = append(endless, state)
		}
	}
	clear(marked)
	backward.Reach(marked, endless...)
	return marked
}

// Values returns φ(s)ᵀθ* on the user's states. It is NaN on a terminal one, and without features.
func (s *System) Values() []float64 {
	p := s.Source
	values := numeric.NaNs(p.Problem.States)
	if p.Features == nil {
		return values
	}
	fitted := linalg.Apply(p.UserFeatures, s.ThetaStar[:s.Width])
	for _, o := range p.Problem.Outcomes {
		values[o.From] = fitted[o.From]
	}
	return values
}

// ExactFeatures reports whether Φθ* is the true value function: every recurrent state's mean TD error is 0.
func (s *System) ExactFeatures() bool {
	p := s.Source
	if p.Features == nil {
		return false
	}
	values := linalg.Apply(p.Features, s.ThetaStar[:s.Width])
	means := make([]float64, p.N)
	largest := 0.0
	for _, o := range p.Outcomes {
		delta := o.Ratio * (o.Reward + (o.Discount*values[o.To] - values[o.From]))
		means[o.From] += o.Probability * delta
		largest = max(largest, math.Abs(delta))
	}
	tolerance := s.residualRounding() + numeric.SameTolerance*largest
	return !slices.ContainsFunc(p.Recurrent, func(state int) bool { return math.Abs(means[state]) > tolerance })
}

// ApproximationError returns Σ μ(s)(φ(s)ᵀθ* − V(s))², or NaN without features.
func (s *System) ApproximationError() float64 {
	if s.ExactFeatures() {
		return 0
	}
	p := s.Source
	values, truth := s.Values(), p.TrueValues()
	total := 0.0
	for _, state := range p.Recurrent {
		miss := values[p.UserState[state]] - truth[p.UserState[state]]
		total += p.Stationary[state] * miss * miss
	}
	return total
}

// ValueVariance returns tr(ΦᵀDΦ·Σ): the variance of the values, averaged under μ, when x has
// the covariance Σ. It is NaN without features.
func (s *System) ValueVariance(sigma mat.Symmetric) float64 {
	p := s.Source
	if p.Features == nil {
		return math.NaN()
	}
	spread := linalg.Product(p.Features, mat.DenseCopyOf(sigma).Slice(0, s.Width, 0, s.Width))
	total := 0.0
	for state, weight := range p.Stationary {
		total += weight * floats.Dot(spread.RawRowView(state), p.Features.RawRowView(state))
	}
	return total
}
