package tabulate

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model/observable"
)

// rises returns, for each recorded step, how much larger than there the gap can be before the next one.
// The gap is a smooth curve, which its neighbours bound, less the pull of the chain's start, which the theory gives.
func (c *cell) rises(test int, steps []int, gaps []estimators.Estimate) []float64 {
	pull, rises := c.pullOn(test), make([]float64, len(steps))
	for i := range len(steps) - 1 {
		if steps[i+1] == steps[i]+1 {
			continue
		}
		here, next := gaps[i], gaps[i+1]
		ends, noise := max(math.Abs(here.Mean), math.Abs(next.Mean)), max(here.Stderr, next.Stderr)
		smooth := max(ends, tent(steps, gaps, i)-noise)
		rough := pull.between(steps[i], steps[i+1], here.Mean, next.Mean)
		if top := max(smooth, rough); top > ends {
			rises[i] = top - math.Abs(here.Mean)
		}
	}
	return rises
}

// tent returns the largest |gap| that a concave curve can reach between the i-th step and the next. It lies under the
// line through the two steps before, and under that through the two after, however sharply it turns.
func tent(steps []int, gaps []estimators.Estimate, i int) float64 {
	sign := math.Copysign(1, gaps[i].Mean+gaps[i+1].Mean)
	from, to, width := sign*gaps[i].Mean, sign*gaps[i+1].Mean, float64(steps[i+1]-steps[i])
	// rise returns that of the line from the j-th step to the next, over the width.
	rise := func(j int) float64 {
		return sign * (gaps[j+1].Mean - gaps[j].Mean) * width / float64(steps[j+1]-steps[j])
	}
	var before, after float64
	switch hasBefore, hasAfter := i > 0, i+2 < len(steps); {
	case hasBefore && hasAfter:
		before, after = rise(i-1), rise(i+1)
	case hasBefore: // at an end, the curve is taken to go on bending as it did
		before, after = rise(i-1), 2*rise(i)-rise(i-1)
	case hasAfter:
		before, after = 2*rise(i)-rise(i+1), rise(i+1)
	}
	if before <= 0 || after >= 0 {
		return max(from, to)
	}
	meeting := min(max((to-after-from)/(before-after), 0), 1)
	return min(from+before*meeting, to-after*(1-meeting))
}

// leaps reports whether most of the paths cross a probability's threshold between two recorded steps.
func leaps(steps []int, probabilities []estimators.Estimate) bool {
	for i := range len(steps) - 1 {
		if steps[i+1] > steps[i]+1 && math.Abs(probabilities[i+1].Mean-probabilities[i].Mean) > largestLeap {
			return true
		}
	}
	return false
}

// A pull is what the chain's start adds to a gap at each step, for as long as the chain is followed.
type pull []float64

func (c *cell) pullOn(i int) (p pull) {
	switch test := c.Tests[i]; test.Kind {
	case observable.Mean:
		gradient := test.Gradient(c.System.Base.Initial)
		for _, vector := range c.startPull() {
			p = append(p, -c.alpha*floats.Dot(gradient, vector))
		}
	case observable.Variance:
		for _, swing := range c.startSwing[i]() {
			p = append(p, c.alpha*c.alpha*swing)
		}
	}
	return p
}

// between returns the largest |gap| between two steps, given the gaps there.
func (p pull) between(from, to int, first, last float64) (top float64) {
	if to >= len(p) { // the pull is taken to swing as it did at the end
		swing := 0.0
		if tail := p[min(from, len(p)*7/8):]; len(tail) > 0 {
			swing = floats.Max(tail) - floats.Min(tail)
		}
		return max(math.Abs(first), math.Abs(last)) + swing
	}
	for k := from + 1; k < to; k++ {
		x := float64(k-from) / float64(to-from)
		top = max(top, math.Abs((1-x)*(first-p[from])+x*(last-p[to])+p[k]))
	}
	return top
}
