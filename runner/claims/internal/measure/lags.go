package measure

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/runner/claims/internal/finding"
)

// Noise is the paper's g = H(θ, z) − h(θ) at one θ, along the leading axes of Γ(θ). On an outcome from the state s it
// is δφ(s) − h, with δ the TD error. It is built from that definition, and shares nothing with the Poisson equation.
type Noise struct {
	Gamma *mat.Dense // Γ(θ) from the Poisson equation, along the same axes

	study    *Study
	axes     int
	g        *mat.Dense // by outcome, at its mean reward
	features *mat.Dense // φ, by state
}

// NoiseAt returns the noise at θ* + e.
func (s *Study) NoiseAt(e []float64) (*Noise, error) {
	const mostAxes = 8
	gamma := s.Gamma(e)
	axes, _, err := principalAxes(gamma)
	if err != nil {
		return nil, err
	}
	n := &Noise{Gamma: new(mat.Dense), study: s, axes: min(s.D, mostAxes), features: new(mat.Dense)}
	basis := mat.NewDense(n.axes, s.D, slices.Concat(axes[:n.axes]...))
	n.Gamma.Product(basis, gamma, basis.T())
	n.features.Mul(s.Source.Features, basis.T())

	n.g = mat.NewDense(len(s.Source.Outcomes), n.axes, nil)
	h := make([]float64, n.axes)
	tdError := s.Update.Terms[0]
	for i, o := range s.Source.Outcomes {
		delta := tdError.Constant[i] + s.Update.DotParts(e, tdError.Read, i, nil)
		update := floats.ScaleTo(n.g.RawRowView(i), delta, n.features.RawRowView(o.From))
		floats.AddScaled(h, s.Stationary[o.From]*o.Probability, update)
	}
	for i := range s.Source.Outcomes {
		floats.Sub(n.g.RawRowView(i), h)
	}
	return n, nil
}

// SumLags returns C₀ + Σₘ(Cₘ + Cₘᵀ), which is eq. (7), and tr C₀.
//
// With ḡ(s) the mean of g given the state, Cₘ = E[g·(Pᵐ⁻¹ḡ)(s′)ᵀ] for m ≥ 1. A reward's own noise adds to C₀ alone.
func (n *Noise) SumLags(ctx context.Context) (sum *mat.Dense, oneStep float64, err error) {
	s := n.study
	byState := mat.NewDense(s.N, n.axes, nil)
	for i, o := range s.Source.Outcomes {
		floats.AddScaled(byState.RawRowView(o.From), o.Probability, n.g.RawRowView(i))
	}
	future, err := n.sumPowers(ctx, byState)
	if err != nil {
		return nil, 0, err
	}
	sum = mat.NewDense(n.axes, n.axes, nil)
	for i, o := range s.Source.Outcomes {
		pi := s.Stationary[o.From] * o.Probability
		g := n.g.RawRowView(i)
		phi := n.features.RawRowView(o.From)
		later := future.RawRowView(o.To)
		oneStep += pi * (floats.Dot(g, g) + o.RewardStd*o.RewardStd*floats.Dot(phi, phi))
		for axis := range n.axes {
			row := sum.RawRowView(axis)
			floats.AddScaled(row, pi*(g[axis]+later[axis]), g)               // C₀ + ΣCₘᵀ
			floats.AddScaled(row, pi*g[axis], later)                         // ΣCₘ
			floats.AddScaled(row, pi*o.RewardStd*o.RewardStd*phi[axis], phi) // the reward's noise
		}
	}
	return sum, oneStep, nil
}

// sumPowers returns Σₘ Pᵐ·term for a centred term, which it overwrites.
// On a periodic chain the series oscillates, and Euler's ½Σₘ((I + P)/2)ᵐ·term gives its mean value.
func (n *Noise) sumPowers(ctx context.Context, term *mat.Dense) (*mat.Dense, error) {
	const lagsPerMixing = 8 // about how many times τ_corr the lags take to become negligible
	s := n.study
	mixing := s.Mixing()
	lagPrice := float64(len(s.Source.Outcomes)+4*s.N+16) * (2*cost.Loop + cost.Stream*float64(n.axes))
	negligible := 1e-11 * mat.Norm(n.g, math.Inf(1)) / mixing.Scale
	stay := 0.0
	if mixing.Period > 1 {
		stay = 0.5
	}
	sum, next := mat.NewDense(s.N, n.axes, nil), mat.NewDense(s.N, n.axes, nil)
	for mat.Norm(term, math.Inf(1)) > negligible {
		if !s.Budget.Buy(lagPrice) || ctx.Err() != nil {
			s.Budget.Lacking += lagPrice * lagsPerMixing * mixing.Scale
			return nil, finding.Undecidable(
				"The budget does not cover a sum over the lags, whose cost grows with the mixing time.")
		}
		sum.Add(sum, term)
		next.Scale(stay, term)
		for _, o := range s.Source.Outcomes {
			floats.AddScaled(next.RawRowView(o.From), (1-stay)*o.Probability, term.RawRowView(o.To))
		}
		term, next = next, term
	}
	sum.Scale(1-stay, sum)
	return sum, nil
}
