// Package method chooses how a simulation is done, and says what that costs. [Discretize] gives a diffusion its
// integrator's steps, by a rule of accuracy. [Choose] picks the engine, the control variates and the lengths of
// blocks and stretches, by the prices that the engines offer and never by a clock. Begin with Choose.
package method

import (
	"cmp"
	"errors"
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/internal/job"
	"github.com/tdsde/tdsde/runner/internal/sim/flow"
	"github.com/tdsde/tdsde/runner/internal/sim/kick"
	"github.com/tdsde/tdsde/runner/internal/sim/recursion"
)

// When control variates are used.
const (
	// setUpPaths is the number of paths over which set-up is taken to be spread.
	setUpPaths = 16384
	// They are kept if they take at most cheapControl times as long as plain paths, or
	// if they reach the same error controlMargin times sooner. The margin is for the model of their variance.
	cheapControl  = 1.6
	controlMargin = 1.75
	// The covariance of the control variate Y is followed if that takes at most so many times as long again.
	affordableCovariance = 3
)

// Choose returns the method that simulates a spec the soonest, and its cost.
func Choose(spec job.Spec) (job.Method, job.Quote) {
	best := bestControl(spec)
	chosen := best.method()
	if spec.Radius > 0 && chosen.Controlled() {
		chosen.Plain = new(newCandidate(spec, job.NoControl).method())
	}
	quote := job.Quote{PathCost: best.pathCost(), SetUpCost: best.setUpCost(), BlockCost: best.blockCost()}
	if spec.TakesLaws() && spec.Process.Discrete() { // the models share its bins
		pilot := newCandidate(spec.PilotSpec(), job.NoControl)
		quote.SetUpCost += pilot.setUpCost() + job.PilotPaths*pilot.pathCost()
	}
	return chosen, quote
}

// Pilot returns the method of the paths from which the bins of a spec's laws are chosen.
func Pilot(spec job.Spec) job.Method { return newCandidate(spec.PilotSpec(), job.NoControl).method() }

// A candidate is one way to simulate a spec, worked out far enough to be priced.
type candidate struct {
	spec       job.Spec
	control    job.Control
	offer      job.Offer
	intervals  []job.Interval
	blockPaths int
	flowCost   float64 // of moving one path by a flow
}

// newCandidate returns the cheapest engine under a control, with the blocks and stretches that suit it.
func newCandidate(spec job.Spec, control job.Control) *candidate {
	c := &candidate{spec: spec, control: control, intervals: spec.RoughIntervals(), flowCost: flow.MoveCost(spec)}
	var offers []job.Offer
	if spec.Process.Discrete() {
		offers = recursion.Offers(recursion.SpecOf(spec, c.controlled()))
	} else {
		offers = kick.Offers(spec)
	}
	c.offer = slices.MinFunc(offers, func(a, b job.Offer) int { return cmp.Compare(a.OwnStep, b.OwnStep) })
	c.chooseBlock()
	c.chooseStretches()
	return c
}

func (c *candidate) controlled() bool { return c.control != job.NoControl }

func (c *candidate) method() job.Method {
	stretches := []int{c.offer.Depth} // a run of no steps has no interval
	for i, in := range c.intervals {
		stretches = append(stretches[:i], in.StretchUnits)
	}
	// The last length stands for all later intervals, so its repeats are dropped.
	for last := len(stretches) - 1; last > 0 && stretches[last] == stretches[last-1]; last-- {
		stretches = stretches[:last]
	}
	return job.Method{
		Engine:     c.offer.Engine,
		Depth:      c.offer.Depth,
		Control:    c.control,
		BlockPaths: c.blockPaths,
		Stretches:  stretches,
	}
}

// bestControl returns the candidate with as much of the control variate as pays.
func bestControl(spec job.Spec) *candidate {
	plain := newCandidate(spec, job.NoControl)
	if !mayControl(spec) {
		return plain
	}
	linear := newCandidate(spec, job.LinearControl)
	if mayFollowCovariance(spec) {
		quadratic := newCandidate(spec, job.QuadraticControl)
		affordable := quadratic.costWithSetUp() <= affordableCovariance*linear.costWithSetUp()
		if affordable && quadratic.beats(plain) {
			return quadratic
		}
	}
	if spec.HasTest(job.IsMean) && linear.beats(plain) {
		return linear
	}
	return plain
}

// beats reports whether a candidate's control variates cost little, or reach the same error sooner than plain paths.
func (c *candidate) beats(plain *candidate) bool {
	slowdown := c.costWithSetUp() / plain.costWithSetUp()
	return slowdown <= cheapControl || controlMargin*slowdown*c.varianceLeft() <= 1
}

// mayControl reports whether there is a control variate with a variance, and a test that it helps.
func mayControl(spec job.Spec) bool {
	s := spec.System
	exists := spec.Process.Random() && !s.ByEpisode && !errors.Is(s.NoNoise, model.ErrNoCovariance)
	helps := spec.HasTest(job.IsMean) || spec.HasTest(job.NeedsCovariance)
	return spec.VarianceReduction && exists && helps && len(spec.Mesh.Steps) > 1
}

// mayFollowCovariance reports whether some test needs the covariance of Y. A model follows it only if the
// recursion does, since its gap from the recursion is no sharper than the blunter of the two.
func mayFollowCovariance(spec job.Spec) bool {
	if !spec.HasTest(job.NeedsCovariance) || spec.System.NoNoise != nil {
		return false
	}
	if spec.Process.Discrete() {
		return true
	}
	spec.Process = model.TD
	return bestControl(spec).control == job.QuadraticControl
}
