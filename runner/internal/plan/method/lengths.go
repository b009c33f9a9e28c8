package method

import (
	"math"

	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/internal/job"
)

const (
	maxBlock  = 1024
	blockTime = 2e8 // the cost that a block should not exceed
	pauseTime = 4e6 // the most that a tile costs without a look at the context
	// maxPrepared bounds the kicks of a diffusion's stretch, whose flows are listed beforehand.
	maxPrepared = 256
	// stretchSlack is how far from the least work a longer stretch may be, and still be chosen.
	stretchSlack = 1.15
)

// chooseBlock halves a block, down to one tile, until it takes no more than blockTime.
func (c *candidate) chooseBlock() {
	c.blockPaths = maxBlock
	if !c.spec.Process.Random() { // one path stands for all
		return
	}
	pathCost := c.stepsCost() + c.recordingCost()
	for c.blockPaths > vec.Lanes && float64(c.blockPaths)*pathCost > blockTime {
		c.blockPaths /= 2
	}
}

func (c *candidate) chooseStretches() {
	// No stretch has a length yet, so the set-up of one is priced as if there were very many.
	overhead := c.stretchCost() + c.stretchSetUp()/setUpPaths
	for i := range c.intervals {
		in := &c.intervals[i]
		if c.controlled() {
			in.StretchUnits = c.bestStretch(in, overhead)
		} else {
			in.StretchUnits = c.longestStretch(in)
		}
	}
}

// longestStretch returns the most units that may be taken at a time: a power of two.
func (c *candidate) longestStretch(in *job.Interval) int {
	unitCost, units := c.unitCost(in), c.offer.Depth
	for float64(2*units)*unitCost*vec.Lanes <= pauseTime && 2*units*in.Kicks <= maxPrepared {
		units *= 2
	}
	return units
}

// bestStretch returns the most units for which the variance that the control variates leave, times the cost of a
// unit, is near its least. overhead is what each stretch costs a path.
func (c *candidate) bestStretch(in *job.Interval, overhead float64) int {
	unitCost, longest := c.unitCost(in), c.longestStretch(in)
	best, leastWork := c.offer.Depth, math.Inf(1)
	for units := best; units <= longest; units *= 2 {
		if c.driftOver(in, float64(units)) > 1 {
			break
		}
		work := (unitCost + overhead/float64(units)) * c.varianceLeftBy(in, float64(units))
		if work < stretchSlack*leastWork {
			best, leastWork = units, min(leastWork, work)
		}
	}
	return best
}

// fastestStepsize returns that of the fastest copy at the start of an interval.
func (c *candidate) fastestStepsize(in *job.Interval) float64 {
	return c.spec.FastestStepsize(int(in.From))
}

// driftOver returns t‖A‖ for the time t of so many units: how far the mean dynamics change x in them, relative to x.
func (c *candidate) driftOver(in *job.Interval, units float64) float64 {
	steps := units * in.Steps / in.Units
	return steps * c.fastestStepsize(in) * c.spec.System.NormA
}

// varianceLeftBy returns the share of a variance that stretches of so many units leave. The part of second order in the
// noise, about α‖A‖, stays. Weights held at the middle of a stretch leave another (t‖A‖)²/24, unless it is one kick.
func (c *candidate) varianceLeftBy(in *job.Interval, units float64) float64 {
	s := c.spec.System
	nonlinear := c.fastestStepsize(in) * max(s.NormA, s.Base.StepNorm()/2)
	if units*float64(in.Kicks) == 1 {
		return nonlinear
	}
	drift := c.driftOver(in, units)
	return nonlinear + drift*drift/24
}

// varianceLeft returns about what share of a test's variance the control variate leaves at the end of a run.
func (c *candidate) varianceLeft() float64 {
	last := &c.intervals[len(c.intervals)-1]
	return c.varianceLeftBy(last, min(last.Units, float64(last.StretchUnits)))
}
