// Package propagate follows the recursion's moments over a run of any length.
//
// It takes single steps until the moments lie in a subspace that a step keeps them in, and from there a
// propagator covers any number of steps by doubling. Once the chain has mixed there is a slow subspace, with one
// dimension for each monomial. A chain that is periodic, or mixes too slowly to wait for, needs the whole space.
//
// A [Plan] prices those ways, and a [Solution] takes the cheapest. Begin with solution.go, and go on
// to subspace.go. slow.go finds the slow subspace, and propagator.go takes moments into and out of one.
package propagate

import (
	"math"

	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/exact/internal/discrete"
	"github.com/tdsde/tdsde/model/exact/internal/linear"
	"github.com/tdsde/tdsde/model/exact/internal/poly"
	"github.com/tdsde/tdsde/model/exact/internal/quota"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

const (
	// ShortRun is the length up to which a run is always taken step by step.
	ShortRun = 1024
	// VisitsPerDoubling is how many steps are worth a look while the number of steps doubles.
	VisitsPerDoubling = 128
	// Work of up to cheap is never refused, and within it the slow subspace is preferred to the whole space.
	cheap = 2e8
)

// A Plan has the costs of the three ways to follow the moments. That of a closed way is +Inf.
type Plan struct {
	Stepping, Slow, Whole float64 // every step; doubling in the slow subspace; and in the whole space

	equations *discrete.Equations
	cut       discrete.Truncation
	alpha     float64
	last      int
	// doubled are the equations that a propagator doubles: the same, or those of [rankone.Update.Centred].
	doubled                   *discrete.Equations
	slowIsLikely, needsNewton bool
}

// NewPlan prices the steps up to last.
func NewPlan(q *discrete.Equations, cut discrete.Truncation, alpha float64, last int) Plan {
	s := q.System
	p := Plan{Slow: math.Inf(1), Whole: math.Inf(1), equations: q, cut: cut, alpha: alpha, last: last, doubled: q}
	p.Stepping = float64(last+1) * q.StepCost(cut)
	if s.ByEpisode {
		p.Stepping *= discrete.StepsPerEpisode(s)
	}
	p.Stepping += q.TraceSetupCost(cut.TraceDegree)
	if s.ByEpisode || !s.Schedule.Constant() || last <= ShortRun {
		return p
	}
	// From θ* the mean is too small to cost a cumulant any digits.
	if poly.HasCumulants(cut.Degree) && linalg.Largest(s.Initial) > 0 {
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
	size := (q.Sites(p.cut.TraceDegree) + 1) * p.doubled.Moments(p.cut.Degree)
	visits := float64(q.System.Mixing().Period) * p.doublingVisits()
	matrix := q.TransitionCost(p.cut.TraceDegree) + p.doubled.OperatorCost(p.cut, size)
	p.Whole = matrix + linear.DoublingCost(size, p.last, visits)
}

func (p *Plan) priceSlowSubspace() {
	// The subspace is likely to be found while degree·α·τ_corr·‖A‖ is under slowEnough. Plain iteration
	// finds it while the same with maxₑ‖Âₑ‖ is under plainSlowEnough, and Newton's method beyond.
	const slowEnough, plainSlowEnough = 4, 12
	const plainProducts, newtonProducts = 12, 60 // with D, in a typical search
	q, traceDegree := p.equations, p.cut.TraceDegree
	mixing := q.System.Mixing().Scale
	whileMixing := p.alpha * float64(p.cut.Degree) * mixing
	p.slowIsLikely = whileMixing*q.Speed() <= slowEnough
	p.needsNewton = whileMixing*q.StepNorm() > plainSlowEnough

	n, sites := p.doubled.Moments(p.cut.Degree), q.Sites(traceDegree)
	products, matricesKept := float64(plainProducts), 8.0
	if p.needsNewton {
		products = newtonProducts
		matricesKept += linalg.Directions(sites * n * n)
	}
	product := p.doubled.OperatorCost(p.cut, n) + q.PoissonCost(traceDegree, n*n) +
		linalg.ProductCost(sites*n, n, n) + 16*cost.Stream*sites*n*n
	search := q.TransitionCost(traceDegree) + products*product

	singleSteps := stepsToMix(mixing)
	if q.System.AverageFrom > 0 { // clearing the sums takes the moments out of the subspace
		singleSteps *= 2
	}
	doubling := linear.DoublingCost(n, p.last, p.doublingVisits())
	p.Slow = quota.IfFits(matricesKept*sites*n*n, search+singleSteps*q.StepCost(p.cut)+doubling)
}

// stepsToMix returns how many steps the moments usually take to reach the slow subspace, given τ_corr.
func stepsToMix(mixing float64) float64 { return 7*mixing + 32 }

// Cost is that of the cheapest way that is likely to work.
func (p Plan) Cost() float64 {
	if p.slowIsLikely {
		return min(p.Stepping, p.Whole, p.Slow)
	}
	return min(p.Stepping, p.Whole)
}

// Visits returns about how many steps are looked at.
func (p Plan) Visits() float64 {
	if p.Cost() < p.Stepping {
		return p.doublingVisits()
	}
	return float64(p.last)
}

func (p Plan) doublingVisits() float64 {
	return VisitsPerDoubling * (2 + math.Log2(float64(p.last)/VisitsPerDoubling))
}
