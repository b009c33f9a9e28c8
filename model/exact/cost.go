package exact

import (
	"math"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// within returns the price, or +Inf if the numbers kept pass the memory limit.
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

// traceSites returns the number of the trace's monomials up to a degree, and sites that for all the states.
func (f *frame) traceSites(traceDegree int) float64 { return countMonomials(f.traceDim, traceDegree) }

func (f *frame) sites(traceDegree int) float64 { return f.tally.states * f.traceSites(traceDegree) }

// tables returns how many numbers the monomials of a degree and the slopes take.
func (f *frame) tables(degree int) float64 {
	return f.moments(degree)*(4+1.5*float64(degree)) + f.tally.branches*(2*f.tally.slopes+8*f.tally.terms)
}

// entryCost is that of a contraction or a derivative that gives so many monomials, per entry of its vector.
func entryCost(monomials, lanes float64) float64 {
	switch {
	case lanes > 1:
		return monomials * (2*cost.Loop + cost.Stream*lanes)
	case monomials > 1:
		return cost.Loop + cost.Gather*monomials
	}
	return cost.Gather
}

// jumpCost is that of sending every branch, for so many columns of moments.
func (f *frame) jumpCost(cut truncation, columns float64) float64 {
	t, lanes := f.tally, columns*f.traceSites(cut.traceDegree)
	// With a trace, a term has entries for each coordinate of y, and the moments are weighted by each.
	reads, writes := t.slopes/t.terms+1+4*float64(f.traceDim), t.writes/t.terms
	series := 0.0
	for n := 1; n <= cut.degree; n++ { // each way to pick n of the terms takes a contraction and a derivative
		picks, entries := countMonomials(int(t.terms)-1, n), reads+writes
		if n == 1 {
			entries = reads
		}
		series += picks * (entries*entryCost(f.moments(cut.degree-n), lanes) + 5*cost.Loop)
	}
	all := f.moments(cut.degree) * lanes
	carry, update := cost.Stream*all+2*cost.Loop, t.writes*(entryCost(f.moments(cut.degree-1), lanes)+1)+2*cost.Loop*t.terms
	total, traceStep := t.branches*series+t.carries*carry+t.deposits*update, 0.0
	if f.traceDim > 0 {
		traceStep = f.traceStepEntries(cut.traceDegree)
		single, together := f.traceStepCosts(cut.traceDegree, f.moments(cut.degree)*columns)
		total += t.branches*min(single, together) + t.deposits*carry
	}
	return within(3*t.states*all+f.tables(cut.degree)+4*t.groups*traceStep, total)
}

// stepCost is that of a step of the recursion, which also centres each group's moments.
func (f *frame) stepCost(cut truncation) float64 {
	t, lanes := f.tally, f.traceSites(cut.traceDegree)
	centring := 2*cost.Stream*f.moments(cut.degree)*lanes + 8*cost.Loop
	for degree := range cut.degree {
		centring += float64(f.dim) * (entryCost(f.moments(degree), lanes) + 1)
	}
	return f.jumpCost(cut, 1) + (t.groups+1)*centring + 3*t.branches*(t.slopes+4*t.terms)
}

// mixerCost is that of making a mixer.
func (f *frame) mixerCost(traceDegree int) float64 {
	sites := f.sites(traceDegree)
	if f.traceDim == 0 {
		return f.tally.outcomes + sites*sites
	}
	return within(3*sites*sites, 2*linalg.ProductCost(sites, sites, sites)+30*sites*sites)
}

// relaxCost is that of a mixer's relax, on a table of a width.
func (f *frame) relaxCost(traceDegree int, width float64) float64 {
	sites := f.sites(traceDegree)
	if f.traceDim > 0 {
		return linalg.ProductCost(sites, sites, width)
	}
	return cost.Stream * (f.system.PoissonWork(int(min(width, 1<<30))) + 8*sites) * width
}

// chainNoiseCost returns the costs of building and applying a chainNoise.
func (f *frame) chainNoiseCost() (build, apply float64) {
	t, d, terms := f.tally, float64(f.dim), float64(len(f.system.Update.Terms))
	means, slopes, writes := t.groups*terms, t.slopes/t.terms, t.writes/t.terms
	perRead := (slopes + 2) * (cost.Gather*d + cost.Stream*means + 2*cost.Loop)
	perMean := means*(writes+2) + 2*d*writes
	build = within(t.branches*means, t.outcomes*cost.Stream*t.states+t.branches*means)
	return build, (t.branches*terms+means)*perRead + means*perMean
}

// tabulatedNoiseCost returns the costs of building and applying tabulatedNoise.
func (f *frame) tabulatedNoiseCost(n *model.Noise) (build, apply float64) {
	if !n.AffordsModes() {
		return math.Inf(1), math.Inf(1)
	}
	width := float64(f.dim * (f.dim + 1))
	build = linalg.ProductCost(width, min(width, 2*f.tally.outcomes), width) + 8*width*width // the modes are part of solving the problem
	return build, width / 2 * (cost.Stream*f.moments(2) + cost.Loop)
}

// tabulates reports whether the noise is best applied as a table. In few dimensions it always is, because
// the modes keep a noise that is tiny beside the updates themselves, which chainNoise would lose by
// subtraction. With a trace there is no other way.
func (f *frame) tabulates(n *model.Noise) bool {
	const typicalUses, fewDimensions = 500, 4
	tableBuild, tableApply := f.tabulatedNoiseCost(n)
	chainBuild, chainApply := f.chainNoiseCost()
	return f.traceDim > 0 || (f.system.Base.D <= fewDimensions && finite(tableBuild)) ||
		tableBuild+typicalUses*tableApply <= chainBuild+typicalUses*chainApply
}

// noiseCost returns the costs of building a model's noise and applying it at a degree.
func (f *frame) noiseCost(process model.Process, degree int) (build, apply float64) {
	if !process.Random() || degree < 2 || f.system.NoNoise != nil {
		return 0, 0
	}
	switch n := f.system.Noise(process); {
	case n.Frozen:
		build = cost.Stream * n.CovarianceCost()
	case f.tabulates(n):
		build, apply = f.tabulatedNoiseCost(n)
	default:
		build, apply = f.chainNoiseCost()
	}
	return build, f.moments(degree-2) * (apply + 8*cost.Gather*f.moments(2))
}

// driftCost is that of applying a model's drift once.
func (f *frame) driftCost(process model.Process, degree int) float64 {
	d, t := float64(f.dim), f.tally
	entries := d * d
	if !process.CorrectsDrift() && f.traceDim == 0 {
		entries = min(entries, t.branches*t.slopes*t.writes/t.terms)
	}
	return (entries+2*d)*entryCost(f.moments(degree-1), 1) + 3*cost.Loop*d
}

// modelSize returns the size of a model's motion, and the cost of building it.
func (f *frame) modelSize(process model.Process, degree int, alpha float64) (size motionSize, build float64) {
	size = motionSize{length: 2 * f.moments(degree), rate: float64(degree) * f.speed()}
	if process.CorrectsDrift() {
		size.rate *= 1 + alpha*f.speed()/2
	}
	build, noise := f.noiseCost(process, degree)
	size.applyCost = 2*f.driftCost(process, degree) + noise
	return size, within(float64(len(diffusion.Models()))*(float64(degree*degree)*f.moments(degree)+f.tables(degree)), build)
}

// modelCost is that of a model's moments over a run.
func (f *frame) modelCost(process model.Process, degree int, r run) float64 {
	size, build := f.modelSize(process, degree, r.alpha)
	return build + size.cost(r)
}
