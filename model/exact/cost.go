package exact

import (
	"math"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
)

// within returns the cost, or +Inf if the numbers kept pass the memory limit.
func within(numbers, price float64) float64 {
	if !(8*numbers <= memoryLimit) {
		return math.Inf(1)
	}
	return price
}

// moments returns the number of monomials up to a degree.
func (f *frame) moments(degree int) float64 { return countMonomials(f.dim, degree) }

// width returns the number of monomials of exactly a degree.
func (f *frame) width(degree int) float64 { return f.moments(degree) - f.moments(degree-1) }

// tables returns how many numbers the monomials of a degree and the slopes take.
func (f *frame) tables(degree int) float64 {
	return f.moments(degree)*(4+1.5*float64(degree)) + 2*f.tally.branches*f.tally.slopes
}

// sweepCost is that of a contraction or a derivative, per entry of its vector,
// at every degree from the given one down.
func (f *frame) sweepCost(degree int) float64 {
	return cost.Gather*countMonomials(f.dim+1, degree-1) + cost.Loop*float64(degree-1)
}

// jumpCost is that of sending every branch.
func (f *frame) jumpCost(degree int) float64 {
	t := f.tally
	series := (t.slopes+1)*f.sweepCost(degree) + t.writes*f.sweepCost(degree-1) + 4*cost.Loop*float64(degree)
	deposit := cost.Stream*f.moments(degree) + t.writes*(cost.Gather*f.moments(degree-1)+1) + 3*cost.Loop
	return t.branches*series + t.deposits*deposit
}

// recursionCost is that of TD's moments at steps 0 … last.
func (f *frame) recursionCost(degree, last int) float64 {
	t := f.tally
	perState := float64(f.dim)*(f.sweepCost(degree)+1) + 2*cost.Stream*f.moments(degree) + 8*cost.Loop
	step := f.jumpCost(degree) + (t.groups+1)*perState + 3*t.branches*(t.slopes+1)
	return within(3*t.states*f.moments(degree)+f.tables(degree), float64(last+1)*step)
}

// chainNoiseCost returns the costs of building and applying a chainNoise.
func (f *frame) chainNoiseCost() (build, apply float64) {
	t, d := f.tally, float64(f.dim)
	perBranch := (t.slopes + 2) * (cost.Gather*d + cost.Stream*t.states + 2*cost.Loop)
	perState := t.states*(t.writes+2) + 2*d*t.writes
	build = within(t.branches*t.states, (t.outcomes*cost.Stream+t.branches)*t.states)
	return build, (t.branches+t.states)*perBranch + t.states*perState
}

// tabulatedNoiseCost returns the costs of building and applying tabulatedNoise.
func (f *frame) tabulatedNoiseCost(n *model.Noise) (build, apply float64) {
	width := float64(f.dim * (f.dim + 1))
	build = cost.Stream*(n.ModesCost()+min(width, 2*f.tally.outcomes)*width*width) + 2*width*width
	return build, width / 2 * (cost.Stream*f.moments(2) + cost.Loop)
}

// tabulates reports whether the noise is best applied as a table. In few
// dimensions it always is, because the modes keep a noise that is tiny beside
// the updates themselves, which chainNoise would lose by subtraction.
func (f *frame) tabulates(n *model.Noise) bool {
	const typicalUses = 500
	tableBuild, tableApply := f.tabulatedNoiseCost(n)
	chainBuild, chainApply := f.chainNoiseCost()
	return f.dim <= 4 || f.traceDim > 0 || tableBuild+typicalUses*tableApply <= chainBuild+typicalUses*chainApply
}

// noiseCost returns the costs of building a model's noise and applying it at a degree.
func (f *frame) noiseCost(name model.Process, degree int) (build, apply float64) {
	n := f.system.Noise(name)
	switch {
	case n == nil || degree < 2:
		return 0, 0
	case n.Frozen:
		d := float64(f.system.D)
		build = cost.Stream * d * (4*f.tally.outcomes + f.tally.states*(f.tally.states+3*d))
	case f.tabulates(n):
		build, apply = f.tabulatedNoiseCost(n)
	default:
		build, apply = f.chainNoiseCost()
	}
	return build, f.moments(degree-2) * (apply + 8*cost.Gather*f.moments(2))
}

// driftCost is that of applying a model's drift once.
func (f *frame) driftCost(name model.Process, degree int) float64 {
	d := float64(f.dim)
	entries := d * d
	if name != model.Corrected {
		entries = min(entries, f.tally.branches*f.tally.slopes*f.tally.writes)
	}
	return (entries+2*d)*(cost.Gather*f.moments(degree-1)+min(cost.Loop, 2*float64(degree-1))) + 3*cost.Loop*d
}

// seriesCost is that of a model's moments up to a time.
func (f *frame) seriesCost(name model.Process, alpha float64, degree int, time float64) float64 {
	rate := float64(degree) * f.system.NormA
	if name == model.Corrected {
		rate *= 1 + alpha*f.system.NormA/2
	}
	build, noise := f.noiseCost(name, degree)
	term := 2*f.driftCost(name, degree) + noise + 6*f.moments(degree)
	numbers := (2*taylorTerms+float64(degree*degree))*f.moments(degree) + f.tables(degree)
	return within(float64(len(model.Models))*numbers, build+taylorTerms*(1+time*rate/1.5)*term)
}

// modelsCost is that of the request's models on its tests of one degree.
func (f *frame) modelsCost(r Request, degree int) float64 {
	const readoutCost = 15
	perStep := 0.0
	for _, t := range r.Tests {
		if t.Polynomial && degreeOf(t) == degree {
			perStep += readoutCost
		}
	}
	total := 0.0
	for _, name := range r.Models {
		total += f.seriesCost(name, r.Alpha, degree, float64(r.last())*r.Alpha) + float64(r.last())*perStep
	}
	return total
}

func (f *frame) solveCost(r Request, degree int) float64 {
	return f.recursionCost(degree, r.last()) + f.modelsCost(r, degree)
}
