package sim

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/internal/vec"
)

// Every choice in this package is made by a fixed model of cost, never by a clock.
// These are its prices, in nanoseconds a path on the AVX2 kernel. They are part of
// the StreamVersion.
const (
	fmaCost    = 0.04 // one multiply-add of a matrix product
	rowCost    = 0.08 // one operation on a row
	normalCost = 0.6
	scalarCost = 0.4 // one multiply-add in plain Go
)

const (
	maxBlock  = 1024
	blockTime = 2e8 // the time that a block should not exceed
	pauseTime = 4e6 // the longest that a tile runs without a look at the context
	// setupPaths is the number of paths over which set-up is taken to be spread.
	setupPaths = 4096
)

// An interval leads from one recorded step to the next. It is crossed in units,
// after each of which a path may stop: TD steps, or a diffusion's substeps, or
// with a radius its whole steps of several substeps.
type interval struct {
	steps, units float64
	substeps     int // in a unit
}

// A method is a way to step, with its prices.
type method struct {
	kind  methodKind
	depth int     // the TD steps in one table lookup
	step  float64 // for one TD step or substep
	// The control variate's: for each step and each stretch of a path, and for each
	// stretch of a block.
	steer, collect, aim float64
}

type methodKind int

const (
	recursionSteps methodKind = iota
	noKicks
	frozenKicks
	modeKicks
	choleskyKicks
	outcomeKicks
)

// A plan is all that can be said of a Spec without building tables.
type plan struct {
	spec      Spec
	intervals []interval
	method    method
	// roughness is about the share of the variance that the control variate leaves,
	// for α = 1.
	roughness float64
}

func newPlan(spec Spec) plan {
	p := plan{spec: spec, roughness: max(spec.System.NormA, largestRowSquare(spec.System)/2)}
	if spec.Process == model.TD {
		p.method = tdMethod(spec)
	} else {
		p.method = kickMethods(spec, noiseRankBound(spec))[0]
	}
	if spec.Floor {
		p.intervals = floorIntervals(spec, usualBurnIn(spec))
	} else {
		p.intervals = meshIntervals(spec)
	}
	return p
}

func meshIntervals(spec Spec) []interval {
	var intervals []interval
	for i := range len(spec.Mesh.Steps) - 1 {
		gap, substeps := spec.Mesh.Steps[i+1]-spec.Mesh.Steps[i], 1
		if spec.Process != model.TD && spec.Process != model.ODE && i < len(spec.Mesh.Substeps) {
			substeps = spec.Mesh.Substeps[i]
		}
		if spec.Process == model.TD || spec.Radius > 0 {
			intervals = append(intervals, interval{float64(gap), float64(gap), max(1, substeps/max(1, gap))})
		} else {
			intervals = append(intervals, interval{float64(gap), float64(substeps), 1})
		}
	}
	return intervals
}

// BlockPaths returns how many paths to give one call of Run: a power of two from 64
// to 1024, such that a block takes at most about 0.2 s where that is possible.
func BlockPaths(spec Spec) int {
	return newPlan(spec.normalised()).block()
}

func (p plan) block() int {
	cost := p.recordingCost()
	for _, in := range p.intervals {
		cost += in.units * p.unitCost(in)
	}
	paths := maxBlock
	for paths > vec.Lanes && float64(paths)*cost > blockTime && p.spec.Process != model.ODE {
		paths /= 2
	}
	return paths
}

// Cost returns about how many nanoseconds a path takes on the AVX2 kernel.
func Cost(spec Spec) float64 {
	p := newPlan(spec.normalised())
	cost, block := p.recordingCost(), p.block()
	for _, in := range p.intervals {
		cost += in.units * p.unitCost(in)
		if p.spec.VarianceReduction {
			cost += math.Ceil(in.units/float64(p.stretch(in, block))) * p.stretchCost(block)
		}
	}
	if spec.Process == model.ODE {
		cost *= float64(vec.Lanes) / maxBlock
	}
	return cost
}

func (p plan) unitCost(in interval) float64 {
	d, cost := float64(p.spec.System.D), p.method.step
	if p.spec.VarianceReduction {
		cost += p.method.steer
	}
	cost *= float64(in.substeps)
	switch {
	case p.spec.Radius == 0:
	case p.spec.Process == model.TD: // the ball is looked at only near its edge
		cost += d * rowCost
	default:
		cost += scalarCost + p.flowCost() + 3*d*rowCost
	}
	return cost
}

func (p plan) flowCost() float64 {
	d := float64(p.spec.System.D)
	return d * ((d+1)*fmaCost + rowCost)
}

func (p plan) stretchCost(block int) float64 {
	return p.flowCost() + p.method.collect + p.method.aim/float64(block)
}

func (p plan) recordingCost() float64 {
	d, tests := float64(p.spec.System.D), float64(len(p.spec.Tests))
	cost := d*scalarCost + tests*(1+d*rowCost)
	if p.spec.Process != model.TD {
		cost += p.flowCost()
	}
	if p.spec.VarianceReduction {
		cost += tests * (4*rowCost + d*fmaCost)
	}
	if p.spec.Covariance {
		cost += 2 * rowCost * (d + float64(CovarianceEntries(p.spec.System.D)))
	}
	return cost * float64(len(p.intervals)+1)
}

// stretch returns how many units to take at a time: a power of two.
//
// The control variate freezes θ̄ and its weights at a stretch's midpoint, so a
// stretch of the time t leaves about (t‖A‖)²/24 of the variance, beside what no linear
// term can remove. The length is the greatest for which that variance times the cost is
// near its least.
func (p plan) stretch(in interval, block int) int {
	unit := p.unitCost(in)
	longest := p.method.depth
	for float64(2*longest)*unit*vec.Lanes <= pauseTime {
		longest *= 2
	}
	if !p.spec.VarianceReduction {
		return longest
	}
	overhead := p.stretchCost(block) + p.spreadCost()/setupPaths
	best, least := 0, math.Inf(1)
	for n := p.method.depth; n <= longest; n *= 2 {
		frozen := float64(n) * in.steps / in.units * p.spec.Alpha * p.spec.System.NormA
		work := (unit + overhead/float64(n)) * (p.spec.Alpha*p.roughness + frozen*frozen/24)
		if best == 0 || work < 1.15*least && frozen <= 1 {
			best, least = n, min(least, work)
		}
	}
	return best
}

// spreadCost is the price of one stretch in the recursion for the control
// variate's own variance.
func (p plan) spreadCost() float64 {
	if !hasVariance(p.spec) {
		return 0
	}
	s := p.spec.System
	n, d := float64(s.N), float64(s.D)
	return 5000 + scalarCost*d*(20*float64(len(s.Update.Transitions))+n*n+2*n*d+2*d*d)
}

func largestRowSquare(s *model.System) (largest float64) {
	for row := range s.Update.Rows.RawMatrix().Rows {
		largest = max(largest, floats.Dot(s.Update.Rows.RawRowView(row), s.Update.Rows.RawRowView(row)))
	}
	return largest
}

func hasVariance(spec Spec) bool {
	for _, test := range spec.Tests {
		if test.Kind == observable.Variance {
			return true
		}
	}
	return false
}
