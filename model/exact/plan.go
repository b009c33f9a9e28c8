package exact

import (
	"math"

	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// A recursionPlan has the costs of the ways to follow the recursion's moments over a run.
type recursionPlan struct {
	*frame
	cut                   truncation
	alpha                 float64
	last                  int
	space                 *frame  // the frame of a leap
	stepping, slow, whole float64 // +Inf if a way is closed
	slowIsLikely          bool    // to converge
	needsNewton           bool
}

func (f *frame) planRecursion(cut truncation, alpha float64, last int) recursionPlan {
	step, s := f.stepCost(cut), f.system
	p := recursionPlan{frame: f, cut: cut, alpha: alpha, last: last, space: f}
	p.stepping, p.slow, p.whole = float64(last+1)*step, math.Inf(1), math.Inf(1)
	if s.ByEpisode {
		p.stepping *= f.stepsPerEpisode()
	}
	p.stepping += f.substitutionCost(cut.traceDegree)
	if s.ByEpisode || !s.Schedule.Constant() || last <= fewestLeapt {
		return p
	}
	if isCentred(cut.degree) && largest(s.Initial) > 0 { // from θ* the mean is too small to cost the variance any digits
		p.space = f.centred(alpha)
	}
	mixing, n, sites := s.Mixing(), p.space.moments(cut.degree), f.sites(cut.traceDegree)
	size := (sites + 1) * n
	p.whole = f.mixerCost(cut.traceDegree) + p.space.jumpCost(cut, size) + doublingCost(size, last, float64(mixing.Period)*leapVisits(last))
	if mixing.Period == 1 {
		turn := p.space.jumpCost(cut, n) + f.relaxCost(cut.traceDegree, n*n) + linalg.ProductCost(sites*n, n, n) + 16*cost.Stream*sites*n*n
		lead, turns, pace := stepsBeforeLeap(mixing.Scale), float64(typicalSlowTurns), alpha*float64(cut.degree)*mixing.Scale
		if s.AverageFrom > 0 {
			lead *= 2
		}
		p.slowIsLikely, p.needsNewton = pace*f.speed() <= slowEnough, pace*stepNormOf(s) > plainSlowEnough
		vectors := 8.0
		if p.needsNewton {
			turns, vectors = typicalNewtonProducts, vectors+linalg.Directions(sites*n*n)
		}
		p.slow = within(vectors*sites*n*n, f.mixerCost(cut.traceDegree)+turns*turn+lead*step+doublingCost(n, last, leapVisits(last)))
	}
	return p
}

// stepsBeforeLeap returns how many steps the moments usually take to reach the slow subspace.
func stepsBeforeLeap(mixing float64) float64 { return typicalMixing*mixing + 32 }

// cost estimates the time of the cheapest way that is likely to work.
func (p recursionPlan) cost() float64 {
	if p.slowIsLikely {
		return min(p.stepping, p.whole, p.slow)
	}
	return min(p.stepping, p.whole)
}

// visits returns about how many steps are looked at.
func (p recursionPlan) visits() float64 {
	if p.cost() < p.stepping {
		return leapVisits(p.last)
	}
	return float64(p.last)
}

func leapVisits(last int) float64 {
	return visitsPerDoubling * (2 + math.Log2(float64(last)/visitsPerDoubling))
}
