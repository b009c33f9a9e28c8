package model

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// Sigma returns the Σ with AΣ + ΣAᵀ = Γ(θ*), or nil if A is not stable or there is no Γ.
// To first order the stationary covariance of Base's x is αΣ, and the error floor is α·tr Σ over θ.
func (s *System) Sigma() *mat.SymDense { return s.Base.fromGamma(s.Lyapunov) }

// AverageCovariance returns A⁻¹Γ(θ*)A⁻ᵀ on the span, or nil as Sigma does. It is the limit of k
// times the covariance of the average of k steps.
func (s *System) AverageCovariance() *mat.SymDense { return s.Base.fromGamma(s.ConjugateByInverse) }

// fromGamma returns solve(Γ(θ*)), or nil if the recursion has no stationary covariance.
func (s *System) fromGamma(solve func(mat.Symmetric) *mat.SymDense) *mat.SymDense {
	if !s.Stable || s.NoNoise != nil {
		return nil
	}
	return solve(s.Noise(SDE).Covariance(make([]float64, s.D)))
}

// Eigenvalues returns those of a symmetric matrix, in ascending order.
func Eigenvalues(m mat.Symmetric) []float64 {
	var eigen mat.EigenSym
	if !eigen.Factorize(m, false) {
		return []float64{math.NaN()}
	}
	return eigen.Values(nil)
}

// EffectiveDimension returns d_eff = tr Γ/‖Γ‖₂, or 0 if Γ is 0.
func EffectiveDimension(gamma mat.Symmetric) float64 {
	if largest := slices.Max(Eigenvalues(gamma)); largest > 0 {
		return mat.Trace(gamma) / largest
	}
	return 0
}
