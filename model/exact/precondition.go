package exact

import (
	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// The preconditioner of a balance.

// sweeps returns how many steps of the recursion take the place of Z. Where the updates
// outpace the chain's mixing, Z no longer describes the fast part.
func (p dynamics) sweeps(degree int) int {
	const steps = 16
	small := p.tally.states*p.width(degree) <= linalg.MostDirections // GMRES then ends without restarting
	if !p.process.Discrete() || p.hasTrace() || small {
		return 0
	}
	if p.alpha*float64(degree)*p.system.NormA*p.system.Mixing().Scale < slowEnough {
		return 0
	}
	return steps
}

// improve sets dst to a better X than x, and to x itself if that is the solution.
// A nil y is 0.
func (b *balance) improve(dst, x, y []float64) {
	if sweeps := b.sweeps(b.degree); sweeps > 0 {
		copy(dst, x)
		for range sweeps {
			// Staying put now and then keeps a periodic chain from adding solutions.
			const lazy = 0.1
			b.topEffect(b.change, dst, true)
			addScaled(b.change, 1, y)
			floats.Sub(b.change, dst)
			addScaled(dst, 1-lazy, b.change)
		}
		b.addSlowPart(dst, b.change, nil)
		return
	}
	b.topEffect(b.change, x, false)
	addScaled(b.change, 1, y)
	b.setFastPart(dst, b.change, x)
	b.addSlowPart(dst, b.change, x)
}

// setFastPart sets dst to Zᵀr or, on a large chain, to something nearer to that than x is.
func (b *balance) setFastPart(dst, r, x []float64) {
	steps := 0
	if b.jump != nil {
		steps = b.smoothingSteps(float64(b.width))
	}
	if steps == 0 {
		b.relax(dst, r)
		return
	}
	copy(dst, x)
	b.smooth(dst, r, steps, true)
	clear(b.total)
	b.addTotal(b.total, 1, dst)
	b.spread(dst, -1, b.total)
}

// addSlowPart adds μ(SΣr + Σx) to dst.
func (b *balance) addSlowPart(dst, r, x []float64) {
	clear(b.total)
	b.addTotal(b.total, 1/b.alpha, r)
	b.slow(b.total)
	b.addTotal(b.total, 1, x)
	b.spread(dst, 1, b.total)
}

// slowSolver inverts the mean dynamics on the top degree: by LU, as a Lyapunov
// equation or, where both are too costly, on the diagonal alone.
func (b *balance) slowSolver() func(x []float64) {
	if b.degree == 1 || b.width <= denseSlowWidth {
		flow := newDynamics(b.frame, diffusion.ODE, 1).balance(b.degree)
		solve := inverse(matrixOf(b.width, func(dst, x []float64) {
			flow.topEffect(dst, x, false)
			floats.Scale(-1, dst)
		}))
		return func(x []float64) { solve(linalg.Column(x)) }
	}
	if b.degree == 2 {
		return func(x []float64) { pack(x[:0], b.lyapunov(unpack(b.frame.dim, x))) }
	}
	a, rates := b.reduce(b.system.A), make([]float64, b.count())
	for k := 1; k < len(rates); k++ {
		rates[k] = rates[b.parent[k]] + a.At(int(b.last[k]), int(b.last[k]))
	}
	return func(x []float64) { floats.Div(x, rates[b.first(b.degree):]) }
}
