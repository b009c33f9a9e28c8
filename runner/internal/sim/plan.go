package sim

import (
	"errors"
	"math"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/model/vec"
)

// A controlLevel says how much of the control variate is used.
type controlLevel int

const (
	noControl controlLevel = iota
	// linearControl subtracts the term ∇φ·Y from the means.
	linearControl
	// quadraticControl also follows the covariance of Y, which variances and the quadratic term need.
	quadraticControl
)

// A plan is all that can be said of a Spec without building tables. Every choice in
// it is made by the model of cost, and never by a clock.
type plan struct {
	spec       Spec
	level      controlLevel
	prices     prices
	intervals  []interval
	blockPaths int
	flowCost   float64 // of moving one path by a flow
}

// newPlan uses as much of the control variate as pays.
func newPlan(spec Spec) *plan {
	plain := planAt(spec, noControl)
	if !mayControl(spec) {
		return plain
	}
	linear := planAt(spec, linearControl)
	if mayFollowCovariance(spec) {
		quadratic := planAt(spec, quadraticControl)
		if quadratic.sharedCost() <= affordableCovariance*linear.sharedCost() && quadratic.beats(plain) {
			return quadratic
		}
	}
	if spec.hasTest(isMean) && linear.beats(plain) {
		return linear
	}
	return plain
}

// beats reports whether a plan's control variates cost little, or reach the same error sooner than plain paths.
func (p *plan) beats(plain *plan) bool {
	slowdown := p.sharedCost() / plain.sharedCost()
	return slowdown <= cheapControl || controlMargin*slowdown*p.varianceLeft() <= 1
}

// mayFollowCovariance reports whether some test needs V. A model follows it only if the
// recursion does, since its gap from the recursion is no sharper than the blunter of the two.
func mayFollowCovariance(spec Spec) bool {
	if !spec.hasTest(needsCovariance) || spec.System.NoNoise != nil {
		return false
	}
	if spec.Process.Discrete() {
		return true
	}
	spec.Process = model.TD
	return newPlan(spec).level == quadraticControl
}

// mayControl reports whether there is a control variate with a variance, and a test that it helps.
func mayControl(spec Spec) bool {
	s := spec.System
	exists := spec.Process.Random() && !s.ByEpisode && !errors.Is(s.NoNoise, model.ErrNoCovariance)
	helps := spec.hasTest(isMean) || spec.hasTest(needsCovariance)
	return spec.VarianceReduction && exists && helps && len(spec.Mesh.Steps) > 1
}

func isMean(t *observable.Test) bool { return t.Kind == observable.Mean }

// isCurved reports whether a test gets the quadratic term. Near a kink that would do harm.
func isCurved(t *observable.Test) bool { return isMean(t) && t.Polynomial && t.Degree > 1 }

func needsCovariance(t *observable.Test) bool { return t.Kind == observable.Variance || isCurved(t) }

func planAt(spec Spec, level controlLevel) *plan {
	p := &plan{spec: spec, level: level, flowCost: flowCost(spec)}
	if spec.Process.Discrete() {
		p.prices = recursionPrices(spec, level)
	} else {
		p.prices = diffusionPrices(spec)
	}
	if spec.Floor {
		p.layOut(floorIntervals(spec, usualBurnIn(spec)))
	} else {
		p.layOut(meshIntervals(spec))
	}
	return p
}

// layOut sets the intervals, and chooses the length of a block and of the stretches.
func (p *plan) layOut(intervals []interval) {
	p.intervals = intervals
	path := p.stepsCost() + p.recordingCost()
	if p.blockPaths == 0 {
		p.blockPaths = maxBlock
		for p.blockPaths > vec.Lanes && float64(p.blockPaths)*path > blockTime && p.spec.Process.Random() {
			p.blockPaths /= 2
		}
	}
	overhead := p.stretchCost() + p.stretchSetUp()/setUpPaths
	for i := range intervals {
		intervals[i].stretchUnits = p.chooseStretch(&intervals[i], overhead)
	}
}

// chooseStretch returns how many units to take at a time: a power of two. With control variates
// it is the most for which the variance that they leave, times the cost, is near its least.
func (p *plan) chooseStretch(in *interval, overhead float64) int {
	unit, longest := p.unitCost(in), p.prices.depth
	for float64(2*longest)*unit*vec.Lanes <= pauseTime && 2*longest*in.kicks <= maxPrepared {
		longest *= 2
	}
	if p.level == noControl {
		return longest
	}
	best, least := p.prices.depth, math.Inf(1)
	for units := best; units <= longest; units *= 2 {
		if p.turn(in, float64(units)) > 1 {
			break
		}
		work := (unit + overhead/float64(units)) * p.varianceLeftBy(in, float64(units))
		if work < stretchSlack*least {
			best, least = units, min(least, work)
		}
	}
	return best
}

// fastest returns the stepsize of the fastest copy at the start of an interval.
func (p *plan) fastest(in *interval) float64 {
	return math.Ldexp(p.spec.System.Schedule.Stepsize(p.spec.Alpha, int(in.from)), p.spec.copies()-1)
}

// turn returns how far the mean dynamics turn in so many units: t‖A‖.
func (p *plan) turn(in *interval, units float64) float64 {
	return units * in.steps / in.units * p.fastest(in) * p.spec.System.NormA
}

// varianceLeftBy returns the share of a variance that stretches of so many units leave. No linear term can remove one
// part. Weights that are frozen at the middle of a stretch leave another (t‖A‖)²/24, unless it is one kick.
func (p *plan) varianceLeftBy(in *interval, units float64) float64 {
	s := p.spec.System
	nonlinear := p.fastest(in) * max(s.NormA, s.Base.StepNorm()/2)
	if units*float64(in.kicks) == 1 {
		return nonlinear
	}
	turn := p.turn(in, units)
	return nonlinear + turn*turn/24
}

// varianceLeft returns about what share of a test's variance the control variate leaves at the end of a run.
func (p *plan) varianceLeft() float64 {
	in := &p.intervals[len(p.intervals)-1]
	return p.varianceLeftBy(in, min(in.units, float64(in.stretchUnits)))
}

// stretchCount returns how many stretches a path has.
func (p *plan) stretchCount() (count float64) {
	for _, in := range p.intervals {
		count += math.Ceil(in.units / float64(in.stretchUnits))
	}
	return count
}
