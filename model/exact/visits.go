package exact

import (
	"cmp"
	"slices"

	"github.com/tdsde/tdsde/model"
)

// canLeap reports whether the moments have reached the leap's subspace after so many steps, or have stopped
// nearing it because only rounding is left. It looks now and then, and keeps the last distance that it saw.
func (c *comparison) canLeap(steps int, distance *float64) bool {
	if c.leap == nil || steps%int(model.PowerOfTwoBelow(16+c.leap.mixing/4)) != 0 {
		return false
	}
	if c.leap.mixing == 0 {
		return true
	}
	before := *distance
	*distance = c.leap.distanceOf(c.recursion)
	return *distance <= forgotten || (*distance <= nearlyForgotten && *distance >= before) || !finite(*distance)
}

// leapFrom crosses the rest of the stretch, in strides that grow with its age.
func (c *comparison) leapFrom(step int) {
	c.leap.takeOver(c.recursion, step)
	c.leaping = true
	for _, peaks := range c.peaks {
		for t := range peaks {
			peaks[t].samples = 0
		}
	}
	for step < c.stretch.to && c.ctx.Err() == nil {
		age := step - c.stretch.from
		stride := int(model.PowerOfTwoBelow(float64(max(1, age/visitsPerDoubling))))
		next := min(c.stretch.to, step+stride-age%stride)
		for _, v := range c.visitsUpTo(step, next) {
			c.makeVisit(v)
		}
		for _, peaks := range c.peaks {
			for t := range peaks {
				peaks[t].addSample()
			}
		}
		step = next
	}
}

// A leapVisit is a step that a leap looks at.
type leapVisit struct {
	step int
	// phase marks a step of the next sample.
	phase bool
	// A step near the turning point of one gap counts for that alone, which keeps the others' bits.
	alone       bool
	model, test int
}

// visitsUpTo returns those after one sample and up to the next, in order.
func (c *comparison) visitsUpTo(step, next int) []leapVisit {
	visits := c.visits[:0]
	add := func(v leapVisit) {
		if v.step > step && v.step <= next {
			visits = append(visits, v)
		}
	}
	for i := c.recorded; i < len(c.Steps) && c.Steps[i] < next; i++ {
		add(leapVisit{step: c.Steps[i]})
	}
	for phase := range c.leap.phases {
		add(leapVisit{step: next - phase, phase: true})
	}
	for i, peaks := range c.peaks {
		for t := range peaks {
			add(leapVisit{step: c.Tests[t].FirstStep(c.last()), alone: true, model: i, test: t})
			turn, turns := peaks[t].turningPoint(next)
			for k := turn - c.leap.phases; turns && k <= turn+c.leap.phases; k++ {
				add(leapVisit{step: k, alone: true, model: i, test: t})
			}
		}
	}
	slices.SortStableFunc(visits, func(a, b leapVisit) int { return cmp.Compare(a.step, b.step) })
	c.visits = visits
	return visits
}

func (c *comparison) makeVisit(v leapVisit) {
	if v.alone {
		c.read(v.step)
		c.see(v.step, v.model, v.test)
		return
	}
	c.visit(v.step)
	for i := 0; v.phase && i < len(c.peaks); i++ {
		for t := range c.peaks[i] {
			c.peaks[i][t].seePhase(v.step, c.readings[0][t], c.readings[1+i][t])
		}
	}
}
