// Package propagate follows the recursion's moments over a run of any length.
//
// As in package discrete, the moments are a table with a row for each site (a state of the chain, with a monomial of
// the trace if there is one). A step multiplies them by L = L₀ + D, where L₀ moves the chain and D, of order α, is what
// the updates add. There are three ways to follow them:
//
//   - take every step;
//   - take single steps until the chain has mixed. The moments then lie in the slow subspace, an invariant subspace of
//     L with one dimension for each monomial. There a propagator covers any number of steps by repeated squaring, which
//     is called doubling;
//   - double in the whole space, if the chain is periodic or mixes too slowly to wait for.
//
// A [Plan] prices those ways, and a [Solution] takes the cheapest. Begin with solution.go, and go on to subspace.go.
// slow.go finds the slow subspace, and propagator.go takes moments into and out of a subspace.
package propagate

import (
	"math"

	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/exact/internal/discrete"
	"github.com/tdsde/tdsde/model/exact/internal/linear"
	"github.com/tdsde/tdsde/model/exact/internal/poly"
	"github.com/tdsde/tdsde/model/exact/internal/quota"
	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/vec"
)

const (
	// ShortRun is the length up to which a run is always taken step by step.
	ShortRun = 1024
	// VisitsPerDoubling is at how many steps a propagator is read between step n and step 2n.
	VisitsPerDoubling = 128
	// A cost of up to cheap, about a quarter of a second, is never refused.
	cheap = 2e8
)

// A Plan has the costs of the three ways to follow the moments. A way that cannot be used costs +Inf.
type Plan struct {
	Stepping, Slow, Whole float64 // every step; doubling in the slow subspace; and in the whole space

	equations *discrete.Equations
	trunc     discrete.Truncation
	alpha     float64
	last      int
	// doubled are the equations that a propagator doubles: the same, or those of [rankone.Update.Centred].
	doubled      *discrete.Equations
	slowIsLikely bool // the slow subspace will probably be found
	needsNewton  bool // plain iteration will probably not find it
}

// NewPlan prices the steps up to last.
func NewPlan(q *discrete.Equations, trunc discrete.Truncation, alpha float64, last int) Plan {
	s := q.System
	p := Plan{Slow: math.Inf(1), Whole: math.Inf(1), equations: q, trunc: trunc, alpha: alpha, last: last, doubled: q}
	p.Stepping = float64(last+1) * q.StepCost(trunc)
	if s.ByEpisode {
		p.Stepping *= discrete.StepsPerEpisode(s)
	}
	p.Stepping += q.TraceSetupCost(trunc.TraceDegree)
	if s.ByEpisode || !s.Schedule.Constant() || last <= ShortRun {
		return p
	}
	// A variance or a skewness keeps its digits only if the moments are taken about the mean path. A run that starts at
	// θ* needs no such centring, since its mean stays small.
	if poly.HasCumulants(trunc.Degree) && vec.Largest(s.Initial) > 0 {
		p.doubled = discrete.New(q.Centred(alpha))
	}
	p.priceWholeSpace()
	if s.Mixing().Period == 1 {
		p.priceSlowSubspace()
	}
	return p
}

func (p *Plan) priceWholeSpace() {
	q := p.equations
	size := (q.Sites(p.trunc.TraceDegree) + 1) * p.doubled.Moments(p.trunc.Degree)
	visits := float64(q.System.Mixing().Period) * p.doublingVisits()
	matrix := q.TransitionCost(p.trunc.TraceDegree) + p.doubled.OperatorCost(p.trunc, size)
	p.Whole = matrix + linear.DoublingCost(size, p.last, visits)
}

func (p *Plan) priceSlowSubspace() {
	// The subspace exists if the moments change little while the chain mixes. It is likely to be found while
	// degree·α·τ_corr·‖A‖ is under slowEnough. Plain iteration finds it while the same with the largest single update
	// in place of A is under plainSlowEnough, and Newton's method beyond.
	const slowEnough, plainSlowEnough = 4, 12
	const plainProducts, newtonProducts = 12, 60 // how often a typical search applies D
	q, traceDegree := p.equations, p.trunc.TraceDegree
	mixing := q.System.Mixing().Scale
	whileMixing := p.alpha * float64(p.trunc.Degree) * mixing
	p.slowIsLikely = whileMixing*q.DriftNorm() <= slowEnough
	p.needsNewton = whileMixing*q.StepNorm() > plainSlowEnough

	n, sites := p.doubled.Moments(p.trunc.Degree), q.Sites(traceDegree)
	products, matricesKept := float64(plainProducts), 8.0
	if p.needsNewton {
		products = newtonProducts
		matricesKept += linalg.Directions(sites * n * n)
	}
	// An iteration applies D to n columns, solves their Poisson equation, multiplies by R, and makes some passes.
	product := p.doubled.OperatorCost(p.trunc, n) + q.PoissonCost(traceDegree, n*n) +
		linalg.ProductCost(sites*n, n, n) + 16*cost.Stream*sites*n*n
	search := q.TransitionCost(traceDegree) + products*product

	singleSteps := stepsToMix(mixing)
	if q.System.AverageFrom > 0 { // clearing the sums takes the moments out of the subspace
		singleSteps *= 2
	}
	doubling := linear.DoublingCost(n, p.last, p.doublingVisits())
	p.Slow = quota.IfFits(matricesKept*sites*n*n, search+singleSteps*q.StepCost(p.trunc)+doubling)
}

// stepsToMix returns how many steps the moments usually take to reach the slow subspace, given τ_corr. That is about
// four relaxation times of the chain, so 7·τ_corr steps shrink the distance by about e⁻²⁸, or 1e-12.
func stepsToMix(mixing float64) float64 { return 7*mixing + 32 }

// Cost is the cost of the cheapest way that is likely to work.
func (p Plan) Cost() float64 {
	if p.slowIsLikely {
		return min(p.Stepping, p.Whole, p.Slow)
	}
	return min(p.Stepping, p.Whole)
}

// Visits returns at about how many steps the moments are read.
func (p Plan) Visits() float64 {
	if p.Cost() < p.Stepping {
		return p.doublingVisits()
	}
	return float64(p.last)
}

func (p Plan) doublingVisits() float64 {
	return VisitsPerDoubling * (2 + math.Log2(float64(p.last)/VisitsPerDoubling))
}
