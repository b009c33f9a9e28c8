package tabulate

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model/observable"
)

// rises returns, for each recorded step, how much larger than there the gap can be before the next one.
// The gap is a smooth curve, whose bulge its neighbours show, less the pull of the chain's start, which the theory gives.
func (c *cell) rises(test int, steps []int, gaps []estimators.Estimate) []float64 {
	pull, rises := c.pullOn(test), make([]float64, len(steps))
	for i := range len(steps) - 1 {
		if steps[i+1] == steps[i]+1 {
			continue
		}
		here, next := gaps[i], gaps[i+1]
		ends, noise := max(math.Abs(here.Mean), math.Abs(next.Mean)), max(here.Stderr, next.Stderr)
		smooth := ends + max(riseMargin*(bulge(steps, gaps, i)-ends)-noise, 0)
		rough := pull.between(steps[i], steps[i+1], here.Mean, next.Mean)
		if top := max(smooth, rough); top > ends {
			rises[i] = top - math.Abs(here.Mean)
		}
	}
	return rises
}

// bulge returns the largest |gap| between the i-th step and the next, on the lower of the
// two parabolas that also pass through the step before and the step after.
func bulge(steps []int, gaps []estimators.Estimate, i int) float64 {
	width, from, to := float64(steps[i+1]-steps[i]), gaps[i].Mean, gaps[i+1].Mean
	lowest := math.Inf(1)
	for _, third := range []int{i - 1, i + 2} {
		if third < 0 || third >= len(steps) {
			continue
		}
		// The parabola is from + (to − from)x + bend·x(x − 1), with x from 0 to 1.
		x := float64(steps[third]-steps[i]) / width
		bend := (gaps[third].Mean - from - (to-from)*x) / (x * (x - 1))
		top := max(math.Abs(from), math.Abs(to))
		if vertex := 0.5 - (to-from)/(2*bend); vertex > 0 && vertex < 1 {
			top = max(top, math.Abs(from+(to-from)*vertex+bend*vertex*(vertex-1)))
		}
		lowest = min(lowest, top)
	}
	if math.IsInf(lowest, 1) {
		return 0
	}
	return lowest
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
