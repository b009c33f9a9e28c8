package sim

import (
	"math"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/model/vec"
)

// The prices of one way to step. They are for one path, unless they say otherwise.
type prices struct {
	depth int     // the steps that one draw takes
	step  float64 // one step of the recursion, or one kick
	read  float64 // bringing x up to date

	// What the control variate adds: to a step, to a stretch, and to a stretch of a whole block.
	controlStep, controlStretch, linearize float64

	setUp float64 // for all paths
}

// Cost returns about how many nanoseconds a path takes on the AVX2 kernel, once it is set up.
func Cost(spec Spec) float64 { return newPlan(spec.normalised()).pathCost() }

// A Quote is all that a planner needs to know of a Spec.
type Quote struct {
	PathCost  float64
	SetUpCost float64 // of New
	// BlockPaths is how many paths to give one call of Run: a power of two from 64
	// to 1024, such that a block takes at most about 0.2 s where that is possible.
	BlockPaths int
	blockCost  float64 // the part of a whole block's cost that does not grow with its paths
}

// CostOf returns that of some paths. They run in tiles of vec.Lanes, and a short block pays all of a block's own work.
func (q Quote) CostOf(paths int) float64 {
	lanes, block := math.Ceil(float64(paths)/vec.Lanes)*vec.Lanes, float64(q.BlockPaths)
	return lanes*q.PathCost + (math.Ceil(lanes/block)-lanes/block)*q.blockCost
}

// QuoteFor prices a Spec.
func QuoteFor(spec Spec) Quote {
	spec = spec.normalised()
	p := newPlan(spec)
	q := Quote{PathCost: p.pathCost(), SetUpCost: p.setUpCost(), BlockPaths: p.blockPaths, blockCost: p.blockCost()}
	if spec.takesLaws() && (spec.Bins == nil || spec.Process.Discrete()) {
		pilot := newPlan(pilotSpec(spec))
		q.SetUpCost += pilot.setUpCost() + pilotPaths*pilot.pathCost()
	}
	return q
}

func (p *plan) pathCost() float64 {
	if !p.spec.Process.Random() { // its one path is part of the set-up
		return p.sumsCost() / float64(p.blockPaths)
	}
	path := p.stepsCost() + p.recordingCost()
	if p.level > noControl {
		path += p.stretchCount() * p.stretchCost()
	}
	return path + (p.sumsCost()+p.kickFlowsCost())/float64(p.blockPaths)
}

// blockCost is that of the work which the paths of a block share.
func (p *plan) blockCost() float64 {
	switch {
	case !p.spec.Process.Random():
		return p.sumsCost()
	case p.level > noControl:
		return p.sumsCost() + p.kickFlowsCost() + p.stretchCount()*p.sharedStretchCost()
	}
	return p.sumsCost() + p.kickFlowsCost()
}

// sharedCost is the cost of a path with its share of the set-up.
func (p *plan) sharedCost() float64 { return p.pathCost() + p.setUpCost()/setUpPaths }

func (p *plan) stepsCost() (total float64) {
	for i := range p.intervals {
		in := &p.intervals[i]
		total += max(in.units, float64(p.prices.depth)) * p.unitCost(in) // a short draw costs as much as a full one
	}
	return total
}

func (p *plan) unitCost(in *interval) float64 {
	step, width := p.prices.step, float64(p.spec.System.Width)
	if p.level > noControl {
		step += p.prices.controlStep
	}
	if p.spec.Process.Discrete() {
		return step
	}
	unit := float64(in.kicks) * (step + p.flowCost)
	if p.spec.Radius > 0 {
		unit += p.flowCost + cost.Scalar + 3*width*cost.LaneOp
	}
	return unit
}

// flowCost is the price of moving one path by a flow of the usual length.
func flowCost(spec Spec) float64 {
	const usualNorm = 0.1
	d, terms := float64(spec.System.D), seriesTerms(usualNorm, flowTolerance(spec))
	return min(matrixCost(d, float64(spec.System.Moving())), seriesCost(terms, d, driftEntries(spec)))
}

// driftEntries counts the entries of a process's drift that are not 0.
func driftEntries(spec Spec) float64 {
	s := spec.System
	if spec.Process.CorrectsDrift() {
		return float64(s.D * s.Moving())
	}
	type key struct{}
	return model.Derived(s, key{}, func() float64 { return float64(countNonzero(elements(s.A))) })
}

// stretchCost is what the control variate costs a path for each stretch.
func (p *plan) stretchCost() float64 {
	return p.flowCost + p.prices.controlStretch + p.sharedStretchCost()/float64(p.blockPaths)
}

// sharedStretchCost is what it costs a whole block, beside that.
func (p *plan) sharedStretchCost() float64 {
	shared := p.prices.linearize + p.meanCost()
	if !p.spec.System.Schedule.Constant() {
		shared += p.newFlowCost()
	}
	return shared
}

// meanCost is the price of moving x̄ by a flow, in plain Go.
func (p *plan) meanCost() float64 { return 20*cost.Loop + p.flowCost*cost.Scalar/cost.LaneFMA }

// recordingCost is the price of all the recorded steps of a path.
func (p *plan) recordingCost() float64 {
	d := float64(p.spec.System.Base.D)
	each := p.prices.read + 3*d*cost.LaneOp
	if !p.spec.Process.Discrete() {
		each += p.flowCost
	}
	if p.level == quadraticControl && p.spec.hasTest(isCurved) {
		each += p.flowCost + d*cost.LaneOp
	}
	for _, test := range p.spec.Tests {
		each += p.testCost(test)
	}
	if p.spec.Covariance {
		each += 2 * cost.LaneOp * (d + float64(CovarianceEntries(p.spec.System.Base.D)))
	}
	start := 30*cost.Loop + 10*float64(p.spec.System.D)*cost.Scalar // seeding, and making and collecting the memory
	return start + each*float64(len(p.intervals)+1)
}

// testCost is the price of recording one test of one path at one step.
func (p *plan) testCost(test *observable.Test) float64 {
	d, operations := float64(p.spec.System.D), float64(test.Operations())
	total := operations*cost.Scalar + 3*cost.LaneOp
	switch {
	case test.Kind == observable.Law:
		total += 4 * 24 * cost.Scalar / float64(len(p.intervals)+1)
	case p.spec.Floor:
		total += 2 * cost.Scalar
	case p.level == noControl || test.Kind.Distributional():
	case p.level == quadraticControl && isCurved(test):
		total += 4*cost.LaneOp + d*(cost.LaneFMA+2*cost.LaneOp) + operatorCost(d*d, operations)
	default:
		total += 4*cost.LaneOp + d*cost.LaneFMA
	}
	return total
}

// sumsCost is what a block costs however few its paths are: calls of the kernel, and merging its sums.
func (p *plan) sumsCost() float64 {
	sums := float64(2*len(p.spec.Tests) + 1)
	if p.spec.Covariance {
		sums += float64(p.spec.System.Base.D + CovarianceEntries(p.spec.System.Base.D))
	}
	return float64(len(p.intervals)+1) * sums * 20 * cost.Loop
}

// kickFlowsCost is what a block pays under a schedule, where each kick of a diffusion has a flow of its own.
func (p *plan) kickFlowsCost() float64 {
	if p.spec.Process.Discrete() || p.spec.System.Schedule.Constant() {
		return 0
	}
	count := 0.0
	for _, in := range p.intervals {
		count += 1 + in.units*float64(in.kicks)
	}
	return count * p.newFlowCost()
}

// newFlowCost is the price of one exponential: a few passes over its matrix and, unless
// it stays a series, about a dozen products by that.
func (p *plan) newFlowCost() float64 {
	d, moving := float64(p.spec.System.D), float64(p.spec.System.Moving())
	total := 400*cost.Loop + 8*d*d*cost.Scalar
	if p.flowCost < matrixCost(d, moving) {
		return total
	}
	return total + math.Ceil((1+moving)/vec.Lanes)*vec.Lanes*(p.flowCost+12*operatorCost(d*d, driftEntries(p.spec)))
}

func (p *plan) setUpCost() float64 {
	total := 2e4*cost.Loop + p.prices.setUp
	if p.level > noControl || !p.spec.Process.Discrete() {
		total += distinctFlows * p.newFlowCost()
	}
	if p.level == quadraticControl && p.spec.Process.Discrete() {
		total += p.unmixedCost()
	}
	if !p.spec.Process.Random() {
		total += vec.Lanes*(p.stepsCost()+p.recordingCost()) + p.kickFlowsCost()
	}
	if p.level > noControl {
		d, each := float64(p.spec.System.Base.D), 100*cost.Loop+p.meanCost()
		if p.level == quadraticControl {
			each += 6 * d * d * cost.Scalar
		}
		total += p.stretchCount()*p.stretchSetUp() + float64(len(p.intervals)*len(p.spec.Tests))*each
	}
	return total
}

// distinctFlows is about how many different lengths the intervals and the stretches of a run have.
const distinctFlows = 16

// stretchSetUp is the price of following x̄, and perhaps the covariance of Y, over one stretch.
func (p *plan) stretchSetUp() float64 {
	d := float64(p.spec.System.D)
	total := p.meanCost()
	if p.level == quadraticControl {
		total += 2*math.Ceil(d/vec.Lanes)*vec.Lanes*p.flowCost + 6*d*d*cost.Scalar + p.covarianceCost()
	}
	return total
}

// covarianceCost is the price of Γ at one point.
func (p *plan) covarianceCost() float64 {
	s := noiseSystem(p.spec)
	noise, work := s.Noise(p.spec.Process), float64(s.D*s.D)
	if !noise.Frozen {
		work = noise.FieldCost(p.stretchCount())
	}
	return 600*cost.Loop + work*cost.Stream
}

// unmixedCost is the price of the recursion's first steps, whose noise does not yet have the covariance Γ.
func (p *plan) unmixedCost() float64 {
	s := noiseSystem(p.spec)
	steps, work := s.UnmixedSteps()
	share := min(1, steps/float64(max(1, p.spec.Mesh.Length())))
	return (share*float64(p.spec.Mesh.Length())*work + math.Ceil(share*p.stretchCount())*s.Noise(model.TD).CovarianceCost()) * cost.Stream
}
