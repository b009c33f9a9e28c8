package exact

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// A dynamics is the recursion or a model at one stepsize, in a recurrentFrame.
type dynamics struct {
	*frame
	process     model.Process
	alpha       float64
	gain        float64 // multiplies a model's covariance
	traceDegree int
}

func newDynamics(f *frame, process model.Process, alpha float64) dynamics {
	return dynamics{frame: f, process: process, alpha: alpha, gain: 1}
}

// hasTrace reports whether the moments are truncated. A model's never are.
func (p dynamics) hasTrace() bool { return p.traceDim > 0 && p.process.Discrete() }

// A balance is the equation of the stationary moments of one degree,
//
//	X = PᵀX + Δ(X) + Y,
//
// where P moves between states, Δ is the O(α) effect of the updates, and Y comes
// from the lower degrees. A model has one state, and Δ is α times its generator.
//
// Its fast part is solved by the fundamental matrix Z, and its slow part by S,
// the inverse of the mean dynamics. With R = Δ(X) + Y it becomes
//
//	X = ZᵀR + μ(SΣR + ΣX),
//
// whose matrix is close to the identity however small α is and however slowly P mixes.
type balance struct {
	dynamics
	*monomials
	*mixer
	jump      *jump
	generator *generator
	slow      func(x []float64) // overwrites x with αSx
	width     int               // how many monomials have exactly the degree
	// Scratch.
	moments, changes [][]float64
	change, total    []float64
}

func (p dynamics) balance(degree int) *balance {
	m := newMonomials(p.dim, degree)
	b := &balance{dynamics: p, monomials: m, width: m.count() - m.first(degree)}
	if p.process.Discrete() {
		b.jump, b.mixer = newJump(p.frame, truncation{degree, p.traceDegree}, 1, p.alpha), p.mixer(p.traceDegree)
		b.moments, b.changes = b.jump.newMoments(), b.jump.newMoments()
	} else {
		b.generator, b.mixer = newGenerator(p.frame, m, p.system.Diffusion(p.process, p.alpha)), oneSite()
		b.generator.strength *= p.gain
		b.moments, b.changes = table(1, m.count()), table(1, m.count())
	}
	b.change, b.total = make([]float64, b.unknowns()), make([]float64, b.width)
	return b
}

func (b *balance) unknowns() int { return len(b.law) * b.width }

// effect sets dst to the top degree of Δ(moments) or, with carry, of the recursion's whole step. The moments are
// a table by site of the monomials from first on, and the others stay as they were, at first 0.
func (b *balance) effect(dst, moments []float64, first int, carry bool) {
	top := b.first(b.degree)
	if b.jump == nil {
		copy(b.moments[0][first:], moments)
		b.generator.apply(b.changes[0], b.moments[0])
		floats.ScaleTo(dst, b.alpha, b.changes[0][top:])
		return
	}
	b.jump.load(b.moments, moments, first)
	b.jump.apply(b.changes, b.moments, carry)
	b.jump.store(dst, b.changes, top)
}

// topEffect is effect on moments whose lower degrees are 0.
func (b *balance) topEffect(dst, x []float64, carry bool) { b.effect(dst, x, b.first(b.degree), carry) }

// forcing returns the Y that comes from the moments of the lower degrees, a table by site whose top degree is 0.
func (b *balance) forcing(moments []float64) []float64 {
	y := make([]float64, b.unknowns())
	b.effect(y, moments, 0, false)
	for _, row := range b.moments {
		clear(row)
	}
	return y
}

// A goal says how a balance is to be solved.
type goal struct {
	tolerance float64     // of the residual
	guesses   [][]float64 // solutions of nearby balances
	work      *allowance
}

// solve returns the X for a Y.
func (b *balance) solve(y []float64, g goal) (x []float64, ok bool) {
	build, apply := b.balanceCost(b.degree)
	if !g.work.spend(build) {
		return nil, false
	}
	b.slow = b.slowSolver()
	right := make([]float64, len(y))
	b.improve(right, make([]float64, len(y)), y)
	solver := linalg.GMRES{
		Tolerance: g.tolerance, Guesses: g.guesses,
		Apply: func(dst, x []float64) {
			b.improve(dst, x, nil)
			floats.SubTo(dst, x, dst)
		},
		Spend: func(products, multiplyAdds float64) bool {
			return g.work.spend(products*apply + cost.Stream*multiplyAdds)
		},
	}
	return solver.Solve(right)
}

// balanceCost returns the costs of setting up a balance and of applying it once.
func (p dynamics) balanceCost(degree int) (build, apply float64) {
	d, states, width := float64(p.dim), 1.0, p.width(degree)
	if p.process.Discrete() {
		jump := p.jumpCost(truncation{degree, p.traceDegree}, 1)
		states = p.sites(p.traceDegree)
		apply = jump + p.poissonCost(p.traceDegree, width)
		if p.hasTrace() && p.mixers[p.traceDegree] == nil {
			build = p.mixerCost(p.traceDegree)
		}
		if sweeps := p.sweeps(degree); sweeps > 0 {
			apply = float64(sweeps) * (jump + 6*cost.Stream*states*width)
		}
	} else {
		build, apply = p.noiseCost(p.process, degree)
		apply += p.driftCost(p.process, degree)
	}
	switch {
	case degree == 1 || width <= denseSlowWidth:
		build += width * (p.driftCost(diffusion.ODE, degree) + cost.LaneFMA*width*width + 10*width)
		apply += 3 * width * width
	case degree == 2: // Smith's method doubles its terms until they span ‖A‖/λ
		_, doublings := math.Frexp(p.system.NormA / p.system.DecayRate)
		apply += linalg.ProductCost(d, d, d)*float64(10+doublings) + 30*d*d
	}
	build += 1e4 + 10*states*p.moments(degree)
	numbers := (linalg.Directions(states*width)+12)*states*p.moments(degree) + p.tables(degree)
	return within(numbers, build), apply + 500 + 3*states*width
}

// solveCost estimates the time of solving a balance.
func (p dynamics) solveCost(degree int) float64 {
	build, apply := p.balanceCost(degree)
	iterations := 25.0
	if degree > 2 && p.width(degree) > denseSlowWidth { // the slow part is only scaled
		iterations = 100
	}
	return build + iterations*apply
}
