package exact

import (
	"context"
	"math"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
)

// A comparison follows the recursion and its models side by side, on tests of one degree.
// It keeps nothing for a step that is not recorded.
type comparison struct {
	Request
	ctx       context.Context
	frame     *frame
	recursion *recursion
	leap      *leap // nil if every step is taken
	leaping   bool
	mustLeap  bool       // the budget does not allow for every step
	work      *allowance // pays for the steps of a leap that comes later than was priced
	stepCost  float64
	visits    []leapVisit // scratch
	law       *snapshot
	motions   []*motion // by model
	courses   []course
	// stepsPerCheck is how often ctx is asked.
	stepsPerCheck int

	stretch stretch
	reader  *splitReader
	// By process, with the recursion first, and then by test.
	readings [][]reading
	curves   [][]Curve
	peaks    [][]peak // by model
	recorded int      // how many steps have been
	rounding *rounding
	sizes    momentSizes // at the last recorded step
	rareFrom int         // the step from which a truncated trace leaves the recursion's values unknown
}

// compare runs a comparison, or says why it cannot. Once ctx has ended the result means nothing.
func compare(ctx context.Context, plan recursionPlan, r Request, work *allowance) (*comparison, Reason) {
	f, cut := plan.frame, plan.cut
	l, price := plan.newLeap(ctx)
	// The plan's cost is paid, but the way that it hoped for may have failed.
	if extra := price - plan.cost(); extra > 0 && price > cheapLeap && !work.spend(extra) {
		return nil, overBudget(cut.degree, work.spent+extra, 0)
	}
	c := &comparison{
		Request: r, ctx: ctx, frame: f, recursion: newRecursion(f, cut, r.Alpha), leap: l,
		law: newSnapshot(newMonomials(f.dim, cut.degree)), rounding: newRounding(f, r), work: work, stepCost: f.stepCost(cut),
	}
	c.stepsPerCheck, c.rareFrom = 1+int(1e7/c.stepCost), neverRare
	c.mustLeap = l != nil && plan.stepping > max(price+work.left, cheapLeap)
	for _, process := range r.Models {
		m := f.modelMotion(process, c.law.monomials, r.Alpha)
		c.motions, c.courses = append(c.motions, m), append(c.courses, m.follow(ctx, r.run(plan.visits())))
		c.peaks = append(c.peaks, make([]peak, len(r.Tests)))
	}
	for range 1 + len(r.Models) {
		curves := make([]Curve, len(r.Tests))
		for t := range curves {
			curves[t].Values = unknowns(len(r.Steps))
		}
		c.curves, c.readings = append(c.curves, curves), append(c.readings, make([]reading, len(r.Tests)))
	}
	for _, s := range r.stretches() {
		if why := c.cross(s); why != Known {
			return nil, Reason{Kind: why, Degree: cut.degree}
		}
	}
	return c, Reason{}
}

// cross takes the steps of a stretch: one by one at first, and by leaps once the moments allow that.
// It returns why it gave up, if it did.
func (c *comparison) cross(s stretch) Kind {
	c.stretch, c.reader = s, newSplitReader(c.frame, c.law.monomials, c.Tests, s.copies)
	if s.averaged {
		c.beginAverage()
	} else {
		c.visit(0)
	}
	distance := math.Inf(1)
	for step := s.from; step < s.to; step++ {
		if c.canLeap(step-s.from, &distance) {
			c.leapFrom(step)
			break
		}
		if c.leap != nil && float64(step-s.from) > stepsBeforeLeap(c.leap.mixing) && !c.work.spend(c.stepCost) {
			return TooCostly
		}
		if c.hasGivenUp(step) || !c.takeStep(step) {
			return NotConverged
		}
		if len(c.Models) > 0 || step+1 == c.Steps[c.recorded] {
			c.visit(step + 1)
		}
	}
	return Known
}

// hasGivenUp reports whether ctx has ended, or a leap that the budget counts on will never come.
func (c *comparison) hasGivenUp(step int) bool {
	if c.mustLeap && float64(step-c.stretch.from) > longestMixing*(c.leap.mixing+1) {
		return true
	}
	return step%c.stepsPerCheck == 0 && c.ctx.Err() != nil
}

func (c *comparison) beginAverage() {
	if c.leaping {
		c.leap.handBack(c.recursion, c.stretch.from)
		c.leaping = false
	}
	c.recursion.clearSums()
	for i, m := range c.motions {
		m.beginAverage(c.courses[i], c.stretch.from)
	}
}

func (c *comparison) takeStep(step int) (ok bool) {
	c.rounding.steps++
	c.recursion.alpha = c.System.Schedule.Stepsize(c.Alpha, step)
	if c.System.ByEpisode {
		return c.recursion.episode(c.ctx, int(longEpisodes*c.frame.stepsPerEpisode()))
	}
	c.recursion.step()
	return true
}

// visit looks at a step for every peak, and records it if it is due.
func (c *comparison) visit(step int) {
	c.read(step)
	for i := range c.Models {
		for t := range c.Tests {
			c.see(step, i, t)
		}
	}
	if c.recorded < len(c.Steps) && step == c.Steps[c.recorded] {
		c.record(step)
	}
}

func (c *comparison) read(step int) {
	if c.leaping {
		c.leap.observe(c.law, step)
	} else {
		c.recursion.observe(c.law)
	}
	scale := c.stretch.scale(c.Alpha, step)
	for t, r := range c.reader.readouts {
		c.readings[0][t] = r.of(c.law, scale)
	}
	for i, course := range c.courses {
		course.read(c.reader.parts, c.reader.vectors, step)
		for t := range c.Tests {
			c.readings[1+i][t] = c.reader.reading(t, scale)
		}
	}
}

// findRounding gives the readings of the variances and skewnesses their rounding errors. It comes after read.
func (c *comparison) findRounding(step int) {
	if !isCentred(c.law.degree) {
		return
	}
	sizes := c.frame.momentSizes(c.law, c.Alpha)
	if c.stretch.averaged { // an average keeps the rounding of all that it has taken in
		sizes.include(c.sizes)
	}
	if c.leap == nil || !c.leaping && !c.stretch.averaged { // no leap has been taken
		sizes.shared = min(1, c.Alpha*stepNormOf(c.System))
	}
	c.sizes = sizes
	for i, readings := range c.readings {
		if i > 0 && !c.Models[i-1].Random() {
			continue
		}
		own := sizes
		if i > 0 {
			own = sizes.ofModel(c.frame, c.Models[i-1], c.System.Schedule.Elapsed(c.Alpha, step))
		}
		for t, test := range c.Tests {
			if test.Kind != observable.Mean {
				readings[t] = readings[t].withRounding(test, c.System.Iterate, own)
			}
		}
	}
}

func (c *comparison) see(step, model, test int) {
	if step >= c.Tests[test].FirstStep(c.last()) {
		c.peaks[model][test].see(step, c.readings[0][test], c.readings[1+model][test])
	}
}

func (c *comparison) record(step int) {
	c.findRounding(step)
	for i, process := range append([]model.Process{model.TD}, c.Models...) {
		for t, r := range c.readings[i] {
			switch curve := &c.curves[i][t]; {
			case curve.Reason.Kind == Overflow:
			case r.noSpread && r.rounding == 0:
				curve.Reason = Reason{Kind: NoSpread, Process: process}
			case !finite(r.value) && !r.noSpread:
				curve.Reason = Reason{Kind: Overflow, Process: process, Step: step}
			case r.noSpread || r.isLost(c.Tests[t].Kind):
				curve.Reason = Reason{Kind: FewDigits}
			default:
				curve.Values[c.recorded] = r.value
			}
			if i > 0 && step >= c.Tests[t].FirstStep(c.last()) {
				p := &c.peaks[i-1][t]
				p.rounding = max(p.rounding, r.rounding+c.readings[0][t].rounding)
			}
		}
	}
	c.rounding.observe(c.law)
	c.recorded++
}

// report puts the results of a test at its place in a solution.
func (c *comparison) report(s *Solution, test, place int) {
	own := &c.curves[0][test]
	for i, step := range c.Steps {
		if step >= c.rareFrom {
			own.Values[i], own.Reason = math.NaN(), Reason{Kind: RareRuns}
		}
	}
	s.Means[model.TD][place] = *own
	for i, process := range c.Models {
		s.Means[process][place], s.Errors[process][place] = c.curves[1+i][test], c.weakError(i, test)
	}
}

func (c *comparison) weakError(i, test int) WeakError {
	p, own, other := c.peaks[i][test], c.curves[0][test], c.curves[1+i][test]
	switch {
	case own.Reason.Kind == RareRuns:
		return WeakError{Max: math.NaN(), Reason: own.Reason}
	case p.noSpread:
		without := c.Models[i]
		if finite(other.Values[len(c.Steps)-1]) {
			without = model.TD
		}
		return WeakError{Max: math.NaN(), Reason: Reason{Kind: NoSpread, Process: without}}
	case finite(p.size):
		return c.rounding.judge(c.Tests[test], p, own.Values)
	case own.Reason.Kind == Overflow:
		return WeakError{Max: math.NaN(), Reason: own.Reason}
	case other.Reason.Kind == Overflow:
		return WeakError{Max: math.NaN(), Reason: other.Reason}
	}
	return WeakError{Max: math.NaN(), Reason: Reason{Kind: Overflow, Process: c.Models[i], Step: c.last()}}
}
