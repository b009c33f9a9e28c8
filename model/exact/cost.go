package exact

import (
	"fmt"
	"math"

	"github.com/tdsde/tdsde/model"
)

// Times are in nanoseconds on one core of a current x86 processor.
const (
	loopCost    = 2.5  // starting a short loop
	gatherCost  = 0.7  // a multiply-add through an index
	streamCost  = 0.25 // a multiply-add along a vector
	month       = 2.6e15
	memoryLimit = 1 << 30 // bytes
)

// within returns the cost, or +Inf if the numbers kept pass the memory limit.
func within(numbers, cost float64) float64 {
	if !(8*numbers <= memoryLimit) {
		return math.Inf(1)
	}
	return cost
}

// overBudget returns why moments of a degree are not computed, or "" if they are.
func overBudget(degree int, cost, budget float64) string {
	switch {
	case math.IsInf(cost, 1):
		return fmt.Sprintf("exact moments of degree %d would need more than 1 GiB of memory", degree)
	case cost > budget && cost > month:
		return fmt.Sprintf("exact moments of degree %d would take months", degree)
	case cost > budget:
		return fmt.Sprintf("exact moments of degree %d would take about %s; set exact: true to compute them", degree, duration(cost))
	}
	return ""
}

func duration(nanoseconds float64) string {
	switch seconds := nanoseconds / 1e9; {
	case seconds < 10:
		return fmt.Sprintf("%.2g s", seconds)
	case seconds < 300:
		return fmt.Sprintf("%.0f s", seconds)
	case seconds < 36000:
		return fmt.Sprintf("%.0f min", seconds/60)
	default:
		return fmt.Sprintf("%.0f h", seconds/3600)
	}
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
	return gatherCost*countMonomials(f.dim+1, degree-1) + loopCost*float64(degree-1)
}

// jumpCost is that of sending every branch.
func (f *frame) jumpCost(degree int) float64 {
	t := f.tally
	series := (t.slopes+1)*f.sweepCost(degree) + t.features*f.sweepCost(degree-1) + 4*loopCost*float64(degree)
	deposit := streamCost*f.moments(degree) + t.features*(gatherCost*f.moments(degree-1)+1) + 3*loopCost
	return t.branches*series + t.deposits*deposit
}

// recursionCost is that of TD's moments at steps 0 … last.
func (f *frame) recursionCost(degree, last int) float64 {
	t := f.tally
	perState := float64(f.dim)*(f.sweepCost(degree)+1) + 2*streamCost*f.moments(degree) + 8*loopCost
	step := f.jumpCost(degree) + (t.states+1)*perState + 3*t.branches*(t.slopes+1)
	return within(3*t.states*f.moments(degree)+f.tables(degree), float64(last+1)*step)
}

// chainNoiseCost returns the costs of building and applying a chainNoise.
func (f *frame) chainNoiseCost() (build, apply float64) {
	t, d := f.tally, float64(f.dim)
	perBranch := (t.slopes + 2) * (gatherCost*d + streamCost*t.states + 2*loopCost)
	perState := t.states*(t.features+2) + 2*d*t.features
	build = within(t.branches*t.states, (t.outcomes*streamCost+t.branches)*t.states)
	return build, (t.branches+t.states)*perBranch + t.states*perState
}

// tabulatedNoiseCost returns the costs of building and applying tabulatedNoise.
func (f *frame) tabulatedNoiseCost(n *model.Noise) (build, apply float64) {
	width := float64(f.dim * (f.dim + 1))
	build = streamCost*(n.ModesCost()+min(width, 2*f.tally.outcomes)*width*width) + 2*width*width
	return build, width / 2 * (streamCost*f.moments(2) + loopCost)
}

// tabulates reports whether the noise is best applied as a table. In few
// dimensions it always is, because the modes keep a noise that is tiny beside
// the updates themselves, which chainNoise would lose by subtraction.
func (f *frame) tabulates(n *model.Noise) bool {
	const typicalUses, mostDimensions = 500, 32
	if f.system.D > mostDimensions {
		return false
	}
	tableBuild, tableApply := f.tabulatedNoiseCost(n)
	chainBuild, chainApply := f.chainNoiseCost()
	return f.dim <= 4 || tableBuild+typicalUses*tableApply <= chainBuild+typicalUses*chainApply
}

// noiseCost returns the costs of building a model's noise and applying it at a degree.
func (f *frame) noiseCost(name model.Process, degree int) (build, apply float64) {
	n := f.system.Noise(name)
	switch {
	case n == nil || degree < 2:
		return 0, 0
	case n.Frozen:
		d := float64(f.system.D)
		build = streamCost * d * (4*f.tally.outcomes + f.tally.states*(f.tally.states+3*d))
	case f.tabulates(n):
		build, apply = f.tabulatedNoiseCost(n)
	default:
		build, apply = f.chainNoiseCost()
	}
	return build, f.moments(degree-2) * (apply + 8*gatherCost*f.moments(2))
}

// driftCost is that of applying a model's drift once.
func (f *frame) driftCost(name model.Process, degree int) float64 {
	d := float64(f.dim)
	entries := d * d
	if name != model.Corrected {
		entries = min(entries, f.tally.branches*f.tally.slopes*f.tally.features)
	}
	return (entries+2*d)*(gatherCost*f.moments(degree-1)+min(loopCost, 2*float64(degree-1))) + 3*loopCost*d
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
