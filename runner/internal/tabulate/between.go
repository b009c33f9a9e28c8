package tabulate

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model/observable"
)

// rises returns, for each recorded step, how much larger than there the gap can be before the next one.
// The gap is a smooth curve, which its neighbours bound, less the pull of the chain's start, which the theory gives.
// It is given the gaps from the first step that counts.
func (o observation) rises(test, first int, gaps []estimators.Estimate) []float64 {
	steps, rises := o.steps[first:], make([]float64, len(gaps))
	for i := range len(steps) - 1 {
		if steps[i+1] == steps[i]+1 {
			continue
		}
		here, next := gaps[i], gaps[i+1]
		ends, noise := max(math.Abs(here.Mean), math.Abs(next.Mean)), max(here.Stderr, next.Stderr)
		smooth := max(ends, tent(steps, gaps, i)-noise)
		rough := o.pullOn(test, first+i).between(steps[i], steps[i+1], here.Mean, next.Mean)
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
type pull struct {
	steps int
	at    func(step int) float64
}

// pullOn returns that on a test, as it is where the recursion's mean stands at a recorded step.
func (o observation) pullOn(i, step int) pull {
	switch test := o.Tests[i]; {
	case test.Kind == observable.Variance:
		swings := o.startSwing[i]()
		return pull{len(swings), func(k int) float64 { return o.alpha * o.alpha * swings[k] }}
	case test.Kind == observable.Mean && o.startPull() != nil:
		gradient, vectors := test.Gradient(o.meanAt(step)), o.pullAt(step)
		return pull{len(vectors), func(k int) float64 { return -o.alpha * floats.Dot(gradient, vectors[k]) }}
	}
	return pull{}
}

func (o observation) meanAt(step int) []float64 {
	mean := make([]float64, o.System.Base.D)
	for i := range mean {
		mean[i], _, _ = o.sums.Coordinate(step, i)
	}
	return mean
}

// pullAt returns the pull on θ at the mean of a recorded step, or of an earlier one where that is costly. On a
// chain that is nearly periodic the pull lasts until the mean has come a long way.
func (o observation) pullAt(step int) [][]float64 {
	s, first := o.System.Base, o.startPull()
	if float64(o.steps[step]) > forgetting*s.Mixing().Scale && s.Mixing().Period == 1 || len(first) == 1 {
		return first
	}
	work := float64(len(first)*(s.N*s.D+len(s.Update.Transitions))) + s.PoissonWork(s.D)
	step -= step % (1 + int(work*float64(len(o.steps))/mostPullWork))
	if step == 0 {
		return first
	}
	if o.pulls[step] == nil {
		o.pulls[step] = s.StartPull(o.meanAt(step))
	}
	return o.pulls[step]
}

// between returns the largest |gap| between two steps, given the gaps there.
func (p pull) between(from, to int, first, last float64) (top float64) {
	if p.steps == 0 {
		return 0
	}
	if to >= p.steps { // the pull is taken to swing as it did at the end
		least, most := math.Inf(1), math.Inf(-1)
		for k := min(from, p.steps*7/8); k < p.steps; k++ {
			least, most = min(least, p.at(k)), max(most, p.at(k))
		}
		return max(math.Abs(first), math.Abs(last)) + most - least
	}
	first, last = first-p.at(from), last-p.at(to)
	for k := from + 1; k < to; k++ {
		x, pulled := float64(k-from)/float64(to-from), p.at(k)
		top = max(top, math.Abs((1-x)*first+x*last+pulled)+pullDrift*math.Abs(pulled))
	}
	return top
}
