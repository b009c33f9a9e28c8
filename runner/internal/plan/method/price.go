package method

import (
	"math"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/internal/job"
	"github.com/tdsde/tdsde/runner/internal/sim/flow"
	"github.com/tdsde/tdsde/runner/internal/sim/lanes"
)

// pathCost is the price of one path on the AVX2 kernel, once the simulator is set up.
func (c *candidate) pathCost() float64 {
	if !c.spec.Process.Random() { // its one path is part of the set-up
		return c.sumsCost() / float64(c.blockPaths)
	}
	path := c.stepsCost() + c.recordingCost()
	if c.controlled() {
		path += job.CountStretches(c.intervals) * c.stretchCost()
	}
	return path + (c.sumsCost()+c.kickFlowsCost())/float64(c.blockPaths)
}

// blockCost is that of the work which the paths of a block share.
func (c *candidate) blockCost() float64 {
	switch {
	case !c.spec.Process.Random():
		return c.sumsCost()
	case c.controlled():
		return c.sumsCost() + c.kickFlowsCost() + job.CountStretches(c.intervals)*c.sharedStretchCost()
	}
	return c.sumsCost() + c.kickFlowsCost()
}

// costWithSetUp is the cost of a path with its share of the set-up.
func (c *candidate) costWithSetUp() float64 { return c.pathCost() + c.setUpCost()/setUpPaths }

func (c *candidate) stepsCost() (total float64) {
	for i := range c.intervals {
		in := &c.intervals[i]
		total += max(in.Units, float64(c.offer.Depth)) * c.unitCost(in) // a short draw costs as much as a full one
	}
	return total
}

func (c *candidate) unitCost(in *job.Interval) float64 {
	step, width := c.offer.Step, float64(c.spec.System.Width)
	if c.controlled() {
		step += c.offer.ControlStep
	}
	if c.spec.Process.Discrete() {
		return step
	}
	unit := float64(in.Kicks) * (step + c.flowCost)
	if c.spec.Radius > 0 {
		unit += c.flowCost + cost.Scalar + 3*width*cost.LaneOp
	}
	return unit
}

// stretchCost is what the control variate costs a path for each stretch.
func (c *candidate) stretchCost() float64 {
	return c.flowCost + c.offer.ControlStretch + c.sharedStretchCost()/float64(c.blockPaths)
}

// sharedStretchCost is what it costs a whole block, beside that.
func (c *candidate) sharedStretchCost() float64 {
	shared := c.offer.Linearize + c.meanCost()
	if !c.spec.System.Schedule.Constant() {
		shared += flow.MakeCost(c.spec)
	}
	return shared
}

// meanCost is the price of moving the mean path x̄ by a flow, in plain Go.
func (c *candidate) meanCost() float64 { return 20*cost.Loop + c.flowCost*cost.Scalar/cost.LaneFMA }

// recordingCost is the price of all the recorded steps of a path.
func (c *candidate) recordingCost() float64 {
	d := float64(c.spec.System.Base.D)
	eachStep := c.offer.Read + 3*d*cost.LaneOp // reading x, checking it, and copying the iterate out
	if !c.spec.Process.Discrete() {
		eachStep += c.flowCost // the drift after the last kick
	}
	if c.control == job.QuadraticControl && c.spec.HasTest(job.IsCurved) {
		eachStep += c.flowCost + d*cost.LaneOp // bringing Y to the recorded step
	}
	for _, test := range c.spec.Tests {
		eachStep += c.testCost(test)
	}
	if c.spec.Covariance {
		eachStep += 2 * cost.LaneOp * (d + float64(job.CovarianceEntries(c.spec.System.Base.D)))
	}
	start := 30*cost.Loop + 10*float64(c.spec.System.D)*cost.Scalar // seeding, and making and collecting the memory
	return start + eachStep*float64(len(c.intervals)+1)
}

// testCost is the price of recording one test of one path at one step.
func (c *candidate) testCost(test *observable.Test) float64 {
	d, operations := float64(c.spec.System.D), float64(test.Operations())
	plain := operations*cost.Scalar + 3*cost.LaneOp
	switch {
	case test.Kind == observable.Law:
		const binning = 4 * 24 * cost.Scalar // at each quarter of the run
		return plain + binning/float64(len(c.intervals)+1)
	case c.spec.Floor:
		return plain + 2*cost.Scalar // adding to the time averages
	case !c.controlled() || test.Kind.Distributional():
		return plain
	case c.control == job.QuadraticControl && job.IsCurved(test):
		bothTerms := 4*cost.LaneOp + d*(cost.LaneFMA+2*cost.LaneOp) + lanes.OperatorCost(d*d, operations)
		return plain + bothTerms
	}
	linearTerm := 4*cost.LaneOp + d*cost.LaneFMA
	return plain + linearTerm
}

// sumsCost is what a block costs however few its paths are: calls of the kernel, and merging its sums.
func (c *candidate) sumsCost() float64 {
	sums := float64(2*len(c.spec.Tests) + 1)
	if c.spec.Covariance {
		sums += float64(c.spec.System.Base.D + job.CovarianceEntries(c.spec.System.Base.D))
	}
	return float64(len(c.intervals)+1) * sums * 20 * cost.Loop
}

// kickFlowsCost is what a block pays under a schedule, where each kick of a diffusion has a flow of its own.
func (c *candidate) kickFlowsCost() float64 {
	if c.spec.Process.Discrete() || c.spec.System.Schedule.Constant() {
		return 0
	}
	count := 0.0
	for _, in := range c.intervals {
		count += 1 + in.Units*float64(in.Kicks)
	}
	return count * flow.MakeCost(c.spec)
}

func (c *candidate) setUpCost() float64 {
	total := 2e4*cost.Loop + c.offer.SetUp
	if c.controlled() || !c.spec.Process.Discrete() {
		total += distinctFlows * flow.MakeCost(c.spec)
	}
	if c.control == job.QuadraticControl && c.spec.Process.Discrete() {
		total += c.unmixedCost()
	}
	if !c.spec.Process.Random() {
		total += vec.Lanes*(c.stepsCost()+c.recordingCost()) + c.kickFlowsCost()
	}
	if c.controlled() {
		d, each := float64(c.spec.System.Base.D), 100*cost.Loop+c.meanCost()
		if c.control == job.QuadraticControl {
			each += 6 * d * d * cost.Scalar
		}
		total += job.CountStretches(c.intervals)*c.stretchSetUp() + float64(len(c.intervals)*len(c.spec.Tests))*each
	}
	return total
}

// distinctFlows is about how many different lengths the intervals and the stretches of a run have.
const distinctFlows = 16

// stretchSetUp is the price of following x̄, and perhaps the covariance of Y, over one stretch.
func (c *candidate) stretchSetUp() float64 {
	d := float64(c.spec.System.D)
	total := c.meanCost()
	if c.control == job.QuadraticControl {
		total += 2*math.Ceil(d/vec.Lanes)*vec.Lanes*c.flowCost + 6*d*d*cost.Scalar + c.covarianceCost()
	}
	return total
}

// covarianceCost is the price of Γ at one point.
func (c *candidate) covarianceCost() float64 {
	s := c.spec.NoiseSystem()
	noise, work := s.Noise(c.spec.Process), float64(s.D*s.D)
	if !noise.Frozen {
		work = noise.FieldCost(job.CountStretches(c.intervals))
	}
	return 600*cost.Loop + work*cost.Stream
}

// unmixedCost is the price of the recursion's first steps, whose noise does not yet have the covariance Γ.
func (c *candidate) unmixedCost() float64 {
	s := c.spec.NoiseSystem()
	steps, work := s.UnmixedSteps()
	length := float64(c.spec.Mesh.Length())
	share := min(1, steps/max(1, length))
	covariances := math.Ceil(share * job.CountStretches(c.intervals))
	return (share*length*work + covariances*s.Noise(model.TD).CovarianceCost()) * cost.Stream
}
