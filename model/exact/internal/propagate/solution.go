package propagate

import (
	"context"
	"math"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact/internal/discrete"
	"github.com/tdsde/tdsde/model/exact/internal/poly"
	"github.com/tdsde/tdsde/model/exact/internal/quota"
	"github.com/tdsde/tdsde/model/exact/internal/reason"
	"github.com/tdsde/tdsde/model/internal/numeric"
)

// A Solution gives the recursion's moments over a run. Its user calls Step until StartDoubling
// reports true, and may then Observe any later step.
type Solution struct {
	Plan
	work       *quota.Allowance
	stepper    *discrete.Stepper
	stepCost   float64
	propagator *propagator // nil if every step is taken
	mustDouble bool        // the allowance does not cover every step

	doubling bool // the propagator has taken over
	averaged bool // an average has begun
	// from is the step since which the moments have been nearing the subspace, and distance is how near they last were.
	from     int
	distance float64
}

// Start begins at step 0, or says why it cannot. The plan's Cost is already paid, and work pays for anything more.
func (p Plan) Start(work *quota.Allowance) (*Solution, reason.Reason) {
	propagator, price := p.choose(work.Context)
	extra := price - p.Cost() // the way that the plan hoped for may have failed
	if extra > 0 && price > cheap && !work.Spend(extra) {
		return nil, reason.OverBudget(p.trunc.Degree, work.Spent+extra, 0)
	}
	return &Solution{
		Plan:       p,
		work:       work,
		stepper:    p.equations.NewStepper(p.trunc, p.alpha),
		stepCost:   p.equations.StepCost(p.trunc),
		propagator: propagator,
		mustDouble: propagator != nil && p.Stepping > max(price+work.Left, cheap),
		distance:   math.Inf(1),
	}, reason.Reason{}
}

// choose returns the propagator to use, or nil if every step is to be taken, and the cost of that way. A cheap slow
// subspace is preferred to a cheaper whole space, since the moments are then read at every step until the chain has
// mixed.
func (p Plan) choose(ctx context.Context) (*propagator, float64) {
	if p.Slow < p.Stepping && p.Slow < max(p.Whole, cheap) {
		if slow, found := p.findSlowSubspace(ctx); found {
			return p.newPropagator(slow, p.equations.System.Mixing().Scale), p.Slow
		}
	}
	if p.Whole < p.Stepping {
		return p.newPropagator(p.wholeSpace(), 0), p.Whole
	}
	return nil, p.Stepping
}

// Step goes from a step or an episode to the next. It returns why it gave up, if it did.
func (s *Solution) Step(step int) reason.Kind {
	const longestMixing = 200 // times τ_corr, after which the moments are taken never to reach the subspace
	if s.propagator != nil {
		waited, mixing := float64(step-s.from), s.propagator.mixing
		if waited > stepsToMix(mixing) && !s.work.Spend(s.stepCost) { // the plan counted no more steps than that
			return reason.TooCostly
		}
		if s.mustDouble && waited > longestMixing*(mixing+1) {
			return reason.NotConverged
		}
	}
	ctx, stepsPerCheck := s.work.Context, 1+int(1e7/s.stepCost) // about every 10 ms
	if step%stepsPerCheck == 0 && ctx.Err() != nil {
		return reason.NotConverged
	}
	system := s.equations.System
	alpha := system.Schedule.Stepsize(s.alpha, step)
	if !system.ByEpisode {
		s.stepper.Step(alpha)
	} else if !s.stepper.Episode(ctx, alpha) {
		return reason.NotConverged
	}
	return reason.Known
}

// StartDoubling hands over to the propagator at a step, if the moments are ready, and reports whether it did.
func (s *Solution) StartDoubling(step int) bool {
	s.doubling = s.propagator != nil && s.hasReachedSubspace(step)
	if s.doubling {
		s.propagator.takeOver(s.stepper, step)
	}
	return s.doubling
}

// hasReachedSubspace reports whether the distance from the subspace is down to rounding error, or is small and has
// stopped falling. Measuring it is costly, so that is done only about four times in τ_corr steps, and at most every
// 16th.
func (s *Solution) hasReachedSubspace(step int) bool {
	const reached, nearlyReached = 1e-13, 1e-9
	mixing := s.propagator.mixing
	if interval := int(model.PowerOfTwoBelow(16 + mixing/4)); (step-s.from)%interval != 0 {
		return false
	}
	if mixing == 0 {
		return true
	}
	before := s.distance
	s.distance = s.propagator.distanceOf(s.stepper)
	onlyRoundingIsLeft := s.distance <= nearlyReached && s.distance >= before
	return s.distance <= reached || onlyRoundingIsLeft || !numeric.Finite(s.distance)
}

// BeginAverage clears an average's sum at a step. That takes the moments out of the subspace, so single steps follow.
func (s *Solution) BeginAverage(step int) {
	if s.doubling {
		s.propagator.handBack(s.stepper, step)
	}
	s.stepper.ClearSums()
	s.doubling, s.averaged = false, true
	s.from, s.distance = step, math.Inf(1)
}

// Observe sets a law to the moments at a step, which must be the current one unless the solution is doubling.
func (s *Solution) Observe(law *poly.Law, step int) {
	if s.doubling {
		s.propagator.observe(law, step)
	} else {
		s.stepper.Observe(law)
	}
}

// MayHaveDoubled reports whether the moments may have been through the propagator, which mixes their rounding errors.
func (s *Solution) MayHaveDoubled() bool { return s.propagator != nil && (s.doubling || s.averaged) }
