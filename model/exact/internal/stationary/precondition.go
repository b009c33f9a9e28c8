package stationary

import (
	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// sweeps is how many steps of the recursion take the place of Z, where the updates outpace the mixing.
const sweeps = 16

// OutpacesMixing reports whether the updates change the moments of a degree faster than the chain mixes, so that Z is a
// poor preconditioner. It is false for an equation so small that GMRES solves it without restarting.
func (p Dynamics) OutpacesMixing(degree int) bool {
	const slowEnough = 4 // for degree·α·‖A‖·τ_corr
	isSmall := p.Counts.States*p.MomentsOf(degree) <= linalg.MostDirections
	if !p.Process.Discrete() || p.HasTrace() || isSmall {
		return false
	}
	return p.Alpha*float64(degree)*p.System.NormA*p.System.Mixing().Scale >= slowEnough
}

// improve sets dst to a better X than x, and to x itself if that is the solution. A nil y is 0. As a rule dst is the
// right side of the last formula of [Equation].
func (q *Equation) improve(dst, x, y []float64) {
	if !q.dynamics.OutpacesMixing(q.Monomials.Degree) {
		q.Change(q.r, x)
		linalg.AddScaled(q.r, 1, y)
		q.Transition.ImprovePoisson(dst, q.r, x)
		q.addSlowPart(dst, q.r, x)
		return
	}
	// Take damped steps X ← X + (1 − lazy)·(L₀X + DX + Y − X). Without the damping, X could go round a cycle of a
	// periodic chain and so pass for a solution.
	const lazy = 0.1
	residual := q.r
	copy(dst, x)
	for range sweeps {
		q.Step(residual, dst)
		linalg.AddScaled(residual, 1, y)
		floats.Sub(residual, dst)
		linalg.AddScaled(dst, 1-lazy, residual)
	}
	q.addSlowPart(dst, residual, nil)
}

// addSlowPart adds Law ⊗ (SΣr + Σx) to dst.
func (q *Equation) addSlowPart(dst, r, x []float64) {
	clear(q.sum)
	q.Transition.AddSum(q.sum, 1/q.dynamics.Alpha, r)
	q.invertMean(q.sum)
	q.Transition.AddSum(q.sum, 1, x)
	q.Transition.AddAlongLaw(dst, 1, q.sum)
}

// factorisesMean reports whether the mean dynamics of a degree are small enough for an LU factorisation.
func (p Dynamics) factorisesMean(degree int) bool { return degree == 1 || p.MomentsOf(degree) <= 250 }

// meanInverse returns invertMean. It inverts what e′ = Ae does to the monomials of the top degree: by LU, as a Lyapunov
// equation or, where both are too costly, on the diagonal alone.
func (q *Equation) meanInverse() func(x []float64) {
	p, m := q.dynamics, q.Monomials
	if p.factorisesMean(m.Degree) {
		p.Process, p.Alpha = diffusion.ODE, 1
		matrix := linalg.MatrixOf(q.Width, p.modelChange(m))
		matrix.Scale(-1, matrix)
		factors, _ := linalg.Factorise(matrix)
		return func(x []float64) { factors.Solve(linalg.Column(x)) }
	}
	if m.Degree == 2 {
		return func(x []float64) {
			solution := p.System.Lyapunov(p.Expand(linalg.Unpack(p.Dim, x)))
			linalg.Pack(x[:0], p.Reduce(solution))
		}
	}
	// A monomial decays at the sum of the rates Aᵢᵢ of its factors.
	a, rates := p.Reduce(p.System.A), make([]float64, m.Len())
	for k := 1; k < len(rates); k++ {
		parent, i := m.Factors(k)
		rates[k] = rates[parent] + a.At(i, i)
	}
	return func(x []float64) { floats.Div(x, m.Part(rates, m.Degree)) }
}
