package model

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// A cayleyTransform turns AX + XAᵀ = Q into X = UXUᵀ + RQRᵀ, with
// U = (A + p)⁻¹(A − p) and R = √(2p)(A + p)⁻¹. Since A is stable U contracts, and
// each of the powers U, U², U⁴, … doubles the number of terms summed (Smith's method).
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
	f, _ := factorise(shifted) // positive definite
	f.solve(u)
	f.solve(r)
	c := cayleyTransform{r: r}
	for ; mat.Norm(u, 1) > 1e-9 && len(c.powers) < 64; u = product(u, u) {
		c.powers = append(c.powers, u)
	}
	return c
}

// Lyapunov solves AX + XAᵀ = Q on the span of the features.
func (s *System) Lyapunov(q mat.Symmetric) *mat.SymDense {
	return s.solveLyapunov(q, func(m, x *mat.Dense) *mat.Dense { return product(product(m, x), m.T()) })
}

// LyapunovTransposed solves AᵀX + XA = Q on the span of the features.
func (s *System) LyapunovTransposed(q mat.Symmetric) *mat.SymDense {
	return s.solveLyapunov(q, func(m, x *mat.Dense) *mat.Dense { return product(product(m.T(), x), m) })
}

func (s *System) solveLyapunov(q mat.Symmetric, conjugate func(m, x *mat.Dense) *mat.Dense) *mat.SymDense {
	c := s.cayley()
	x := conjugate(c.r, s.reduce(q))
	for _, u := range c.powers {
		x.Add(x, conjugate(u, x))
	}
	return symmetricPart(s.expand(x))
}

// symmetricPart returns (M + Mᵀ)/2, in the storage of m.
func symmetricPart(m *mat.Dense) *mat.SymDense {
	n, _ := m.Dims()
	data := m.RawMatrix().Data
	for i := range n {
		for j := range i {
			mean := (data[i*n+j] + data[j*n+i]) / 2
			data[i*n+j], data[j*n+i] = mean, mean
		}
	}
	return mat.NewSymDense(n, data)
}

// Sigma returns the Σ with AΣ + ΣAᵀ = Γ(θ*). To first order the stationary
// covariance of θ is αΣ, and the error floor is α·tr Σ.
func (s *System) Sigma() *mat.SymDense {
	return s.Lyapunov(s.Noise(SDE).Covariance(make([]float64, s.D)))
}

// Eigenvalues returns those of a symmetric matrix, in ascending order.
func Eigenvalues(m mat.Symmetric) []float64 {
	var eigen mat.EigenSym
	if !eigen.Factorize(m, false) {
		return []float64{math.NaN()}
	}
	return eigen.Values(nil)
}
