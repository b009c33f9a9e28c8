package dynamics

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/linalg"
)

// A cayleyTransform turns AX + XAᵀ = Q into X = UXUᵀ + RQRᵀ, with U = (A + p)⁻¹(A − p) and R = √(2p)(A + p)⁻¹ for a
// shift p > 0. Since A is stable U contracts, so X = Σₖ UᵏRQRᵀUᵏᵀ. Each of the powers U, U², U⁴, … doubles the number
// of terms summed (Smith, 1968).
type cayleyTransform struct {
	r      *mat.Dense
	powers []*mat.Dense
}

func (r *Restriction) findCayley() cayleyTransform {
	const negligible, mostPowers = 1e-9, 64
	shift := math.Sqrt(r.DecayRate) * math.Sqrt(r.NormA) // between the slowest rate and the fastest
	shifted, U := mat.DenseCopyOf(r.a), mat.DenseCopyOf(r.a)
	R := mat.NewDense(r.Rank, r.Rank, nil)
	for i := range r.Rank {
		shifted.RawRowView(i)[i] += shift
		U.RawRowView(i)[i] -= shift
		R.Set(i, i, math.Sqrt(2*shift))
	}
	lu, _ := linalg.Factorise(shifted) // its eigenvalues have real parts above the shift
	lu.Solve(U)
	lu.Solve(R)
	c := cayleyTransform{r: R}
	for mat.Norm(U, 1) > negligible && len(c.powers) < mostPowers {
		c.powers = append(c.powers, U)
		U = linalg.Product(U, U)
	}
	return c
}

// Lyapunov solves AX + XAᵀ = Q on the span. A must be Stable.
func (r *Restriction) Lyapunov(q mat.Symmetric) *mat.SymDense {
	return r.solveLyapunov(q, func(m, x *mat.Dense) *mat.Dense { return linalg.Product(linalg.Product(m, x), m.T()) })
}

// LyapunovTransposed solves AᵀX + XA = Q on the span. A must be Stable.
func (r *Restriction) LyapunovTransposed(q mat.Symmetric) *mat.SymDense {
	return r.solveLyapunov(q, func(m, x *mat.Dense) *mat.Dense { return linalg.Product(linalg.Product(m.T(), x), m) })
}

func (r *Restriction) solveLyapunov(q mat.Symmetric, conjugate func(m, x *mat.Dense) *mat.Dense) *mat.SymDense {
	c := r.cayley()
	x := conjugate(c.r, r.reduce(q))
	for _, power := range c.powers {
		x.Add(x, conjugate(power, x))
	}
	return r.expand(x)
}
