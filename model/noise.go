package model

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Noise is the covariance field of a diffusion.
type Noise struct {
	// Markov is the long-run covariance, that of the martingale increments
	// Ξₑ = Gₑ + W(s′) − W(s). Otherwise it is the one-step covariance, that of Gₑ.
	Markov bool
	// Frozen is the covariance at θ*, whatever θ is.
	Frozen bool

	system *System
	modes  func() []*mat.Dense
}

func newNoise(s *System, markov, frozen bool) *Noise {
	n := &Noise{Markov: markov, Frozen: frozen, system: s}
	n.modes = sync.OnceValue(n.findModes)
	return n
}

// Noise returns the noise of a model: nil for ODE, and that of SDE for TD.
func (s *System) Noise(model Process) *Noise { return s.noises[model] }

// An errorTable holds TD errors at several points x at once, one per column.
type errorTable struct {
	means   *mat.Dense                 // by state
	outcome func(dst []float64, e int) // stores the row of outcome e
}

// errorsAt has the single column x = (1, e).
func (s *System) errorsAt(e []float64) errorTable {
	deltas := s.TDErrors(e)
	return errorTable{column(s.stateMeans(deltas)), func(dst []float64, e int) { dst[0] = deltas[e] }}
}

// errorMaps has the unit vectors for its columns, so a row is the map x ↦ δₑ.
func (s *System) errorMaps() errorTable {
	var means mat.Dense
	means.Augment(column(s.stateMeans(s.Residual)), s.slopes)
	return errorTable{&means, func(dst []float64, e int) {
		dst[0] = s.Residual[e]
		s.slope(dst[1:], s.Outcomes[e])
	}}
}

// meanUpdates returns the table φ(s) ⊗ δ̄(s) of each state's mean update.
func (s *System) meanUpdates(deltas errorTable) *mat.Dense {
	_, k := deltas.means.Dims()
	updates := mat.NewDense(s.N, s.D*k, nil)
	for state := range s.N {
		row := updates.RawRowView(state)
		for j, delta := range deltas.means.RawRowView(state) {
			for i, phi := range s.Features.RawRowView(state) {
				row[i*k+j] = phi * delta
			}
		}
	}
	return updates
}

// Poisson returns the N×D table W(s)x at x = (1, e), where W is the centred
// solution of W − PW = Ḡ.
func (s *System) Poisson(e []float64) *mat.Dense {
	return s.solvePoisson(s.meanUpdates(s.errorsAt(e)))
}

// PoissonMaps returns W itself: row s holds the D×(D+1) matrix W(s), row by row.
func (s *System) PoissonMaps() *mat.Dense { return s.poissonMaps() }

// Covariance returns the covariance of the noise at θ* + e,
//
//	Γ(θ) = Σₑ πₑ[ξₑξₑᵀ + σₑ²φ(s)φ(s)ᵀ],
//
// where ξₑ is Ξₑx or Gₑx. Γ may be singular.
func (n *Noise) Covariance(e []float64) *mat.SymDense {
	return n.CovarianceUnder(e, n.system.Stationary)
}

// CovarianceUnder is Covariance with other weights on the states in place of μ.
func (n *Noise) CovarianceUnder(e, law []float64) *mat.SymDense {
	if n.Frozen {
		e = make([]float64, n.system.D)
	}
	return n.secondMoment(n.system.errorsAt(e), law)
}

// secondMoment returns E ξξᵀ for ξ = φ(s) ⊗ (δₑ − δ̄(s)) + uₑ. For one-step noise uₑ
// is ḡ(s), the state's centred mean update; for Markov noise it is
// w(s′) − E[w(s′) | s] = w(s′) − w(s) + ḡ(s). No outcome's ξξᵀ is formed.
func (n *Noise) secondMoment(deltas errorTable, law []float64) *mat.SymDense {
	s := n.system
	g := s.meanUpdates(deltas)
	s.centre(g)
	if !n.Markov {
		moment := product(scaleRows(g, law).T(), g)
		s.addErrorTerms(moment, deltas, nil, law)
		return symmetricPart(moment)
	}

	// Σ πₑuₑuₑᵀ = Σ πₑΔwΔwᵀ − Σ μḡḡᵀ, and the first sum is wᵀLw for the graph's Laplacian L.
	w := s.solvePoisson(mat.DenseCopyOf(g))
	_, width := w.Dims()
	laplacian := mat.NewDense(s.N, width, nil)
	weights, jump := make([]float64, s.N), make([]float64, width)
	for state, weight := range law {
		outcomes := s.outcomesFrom(state)
		if weight == 0 || !slices.ContainsFunc(outcomes, func(o Outcome) bool { return o.To != outcomes[0].To }) {
			continue // a sure successor has uₑ = 0, which the two sums would give only to rounding
		}
		weights[state] = weight
		for _, o := range outcomes {
			floats.SubTo(jump, w.RawRowView(o.To), w.RawRowView(state))
			floats.AddScaled(laplacian.RawRowView(o.To), weight*o.Probability, jump)
			floats.AddScaled(laplacian.RawRowView(state), -weight*o.Probability, jump)
		}
	}
	moment := product(laplacian.T(), w)
	moment.Sub(moment, product(scaleRows(g, weights).T(), g))
	s.addErrorTerms(moment, deltas, w, law)
	return symmetricPart(moment)
}

// addErrorTerms adds the terms of secondMoment that hold φ(s) ⊗ (δₑ − δ̄(s)): its
// square, the reward noise, and twice its product with w(s′) unless w is nil.
func (s *System) addErrorTerms(moment *mat.Dense, deltas errorTable, w *mat.Dense, law []float64) {
	_, k := deltas.means.Dims()
	delta, jump := make([]float64, k), make([]float64, s.D*k)
	spread, partner := mat.NewDense(k, k, nil), mat.NewDense(k, s.D*k, nil)
	for state, weight := range law {
		if weight == 0 {
			continue
		}
		spread.Zero()
		partner.Zero()
		for e, o := range s.outcomesFrom(state) {
			deltas.outcome(delta, s.First[state]+e)
			floats.Sub(delta, deltas.means.RawRowView(state))
			spread.RawRowView(0)[0] += o.Probability * o.RewardStd * o.RewardStd
			if w != nil {
				floats.SubTo(jump, w.RawRowView(o.To), w.RawRowView(state))
			}
			for j, v := range delta {
				floats.AddScaled(spread.RawRowView(j), o.Probability*v, delta)
				floats.AddScaled(partner.RawRowView(j), 2*o.Probability*v, jump)
			}
		}
		features := s.Features.RawRowView(state)
		for j := range k {
			row := partner.RawRowView(j)
			for l, v := range spread.RawRowView(j) {
				for i, phi := range features {
					row[i*k+l] += phi * v
				}
			}
			for i, phi := range features {
				if phi != 0 {
					floats.AddScaled(moment.RawRowView(i*k+j), weight*phi, row)
				}
			}
		}
	}
}

// SameNoise reports whether two models have the same covariance at every θ. Both
// are quadratic in θ, so one point in general position decides.
func (s *System) SameNoise(a, b Process) bool {
	size := 1 + floats.Norm(s.Initial, 2) + floats.Norm(s.Residual, math.Inf(1))/math.Sqrt(s.NormA)
	e := make([]float64, s.D)
	for i := range e {
		e[i] = size * math.Sin(float64((i+1)*(i+1)))
	}
	first, second := s.Noise(a).Covariance(e), s.Noise(b).Covariance(e)
	var difference mat.Dense
	difference.Sub(first, second)
	return mat.Norm(&difference, 1) <= 1e-10*mat.Norm(first, 1)
}

// EffectiveDimension returns d_eff = tr Γ/‖Γ‖₂, or 0 if Γ is 0.
func EffectiveDimension(gamma mat.Symmetric) float64 {
	if largest := slices.Max(Eigenvalues(gamma)); largest > 0 {
		return mat.Trace(gamma) / largest
	}
	return 0
}
