package model

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/linalg"
)

// A cayleyTransform turns AX + XAᵀ = Q into X = UXUᵀ + RQRᵀ, with
// U = (A + p)⁻¹(A − p) and R = √(2p)(A + p)⁻¹. Since A is stable U contracts, and
// each of the powers U, U², U⁴, … doubles the number of terms summed (Smith, 1968).
type cayleyTransform struct {
	r      *mat.Dense
	powers []*mat.Dense
}

func (s *System) findCayley() cayleyTransform {
	shift := math.Sqrt(s.DecayRate) * math.Sqrt(s.NormA)
	shifted, u, r := mat.DenseCopyOf(s.reducedA), mat.DenseCopyOf(s.reducedA), mat.NewDense(s.Rank, s.Rank, nil)
	for i := range s.Rank {
		shifted.Set(i, i, shifted.At(i, i)+shift)
		u.Set(i, i, u.At(i, i)-shift)
		r.Set(i, i, math.Sqrt(2*shift))
	}
	f, _ := linalg.Factorise(shifted) // its eigenvalues have real parts above the shift
	f.Solve(u)
	f.Solve(r)
	c := cayleyTransform{r: r}
	for ; mat.Norm(u, 1) > 1e-9 && len(c.powers) < 64; u = linalg.Product(u, u) {
		c.powers = append(c.powers, u)
	}
	return c
}

// Lyapunov solves AX + XAᵀ = Q on the span. A must be Stable, and the system its own Base.
func (s *System) Lyapunov(q mat.Symmetric) *mat.SymDense {
	return s.solveLyapunov(q, func(m, x *mat.Dense) *mat.Dense { return linalg.Product(linalg.Product(m, x), m.T()) })
}

// LyapunovTransposed solves AᵀX + XA = Q on the span of the features.
func (s *System) LyapunovTransposed(q mat.Symmetric) *mat.SymDense {
	return s.solveLyapunov(q, func(m, x *mat.Dense) *mat.Dense { return linalg.Product(linalg.Product(m.T(), x), m) })
}

func (s *System) solveLyapunov(q mat.Symmetric, conjugate func(m, x *mat.Dense) *mat.Dense) *mat.SymDense {
	c := s.cayley()
	x := conjugate(c.r, s.reduce(q))
	for _, u := range c.powers {
		x.Add(x, conjugate(u, x))
	}
	return linalg.SymmetricPart(s.expand(x))
}

// Sigma returns the Σ with AΣ + ΣAᵀ = Γ(θ*), or nil if A is not stable or there is no Γ.
// To first order the stationary covariance of Base's x is αΣ, and the error floor is α·tr Σ over θ.
func (s *System) Sigma() *mat.SymDense {
	s = s.Base
	if !s.Stable || s.NoNoise != nil {
		return nil
	}
	return s.Lyapunov(s.Noise(SDE).Covariance(make([]float64, s.D)))
}

// AverageCovariance returns A⁻¹Γ(θ*)A⁻ᵀ on the span, or nil as Sigma does. It is the limit of k
// times the covariance of the average of k steps.
func (s *System) AverageCovariance() *mat.SymDense {
	s = s.Base
	if !s.Stable || s.NoNoise != nil {
		return nil
	}
	a, half := invert(s.reducedA), s.reduce(s.Noise(SDE).Covariance(make([]float64, s.D)))
	a.solve(half)
	whole := mat.DenseCopyOf(half.T())
	a.solve(whole)
	return linalg.SymmetricPart(s.expand(whole))
}

// Eigenvalues returns those of a symmetric matrix, in ascending order.
func Eigenvalues(m mat.Symmetric) []float64 {
	var eigen mat.EigenSym
	if !eigen.Factorize(m, false) {
		return []float64{math.NaN()}
	}
	return eigen.Values(nil)
}
