package compare

import (
	"cmp"
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact/internal/propagate"
)

// While the recursion doubles, only some steps are read. The gaps are sampled at strides that grow with the steps since
// the stretch began. In between they are read at the recorded steps, and where the samples predict a turning point.

// A visit is a step to read.
type visit struct {
	step int
	// inSample marks a step of the next sample. On a periodic chain a sample has one for each phase.
	inSample bool
	// only, if not nil, is the one gap that the step counts for. So a weak error does not depend on which other tests
	// and models are asked for.
	only *gap
}

// sampleFrom follows the rest of the stretch by doubling. A stride is a power of two and ends at a multiple of itself,
// so that successive steps differ in few binary digits, which is what doubling pays for.
func (c *comparison) sampleFrom(step int) {
	for _, g := range c.gaps {
		g.samples = 0
	}
	for step < c.stretch.To && c.ctx.Err() == nil {
		age := step - c.stretch.From
		stride := int(model.PowerOfTwoBelow(float64(max(1, age/propagate.VisitsPerDoubling))))
		next := min(c.stretch.To, step+stride-age%stride)
		for _, v := range c.visitsBetween(step, next) {
			c.makeVisit(v)
		}
		for _, g := range c.gaps {
			g.addSample()
		}
		step = next
	}
}

// visitsBetween returns the visits after one sample and up to the next, in order.
func (c *comparison) visitsBetween(step, next int) []visit {
	period := c.System.Mixing().Period
	c.visits = c.visits[:0]
	add := func(v visit) {
		if v.step > step && v.step <= next {
			c.visits = append(c.visits, v)
		}
	}
	for i := c.recorded; i < len(c.Steps) && c.Steps[i] < next; i++ {
		add(visit{step: c.Steps[i]})
	}
	for phase := range period {
		add(visit{step: next - phase, inSample: true})
	}
	for _, g := range c.gaps {
		add(visit{step: g.firstStep, only: g})
		if turn, turns := g.turningPoint(next); turns {
			for near := turn - period; near <= turn+period; near++ {
				add(visit{step: near, only: g})
			}
		}
	}
	slices.SortStableFunc(c.visits, func(a, b visit) int { return cmp.Compare(a.step, b.step) })
	return c.visits
}

func (c *comparison) makeVisit(v visit) {
	if v.only != nil {
		c.read(v.step)
		v.only.updatePeak(v.step)
		return
	}
	c.examine(v.step)
	if v.inSample {
		for _, g := range c.gaps {
			g.updateSample(v.step)
		}
	}
}
