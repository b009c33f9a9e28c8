package weakerror

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model/observable"
)

// The weak error is the largest gap over all steps, and only some are recorded. Between them the gap is a smooth curve,
// which the neighbouring steps bound, plus a transient from the chain's first state, which the theory gives at every
// step. In this file, step is a place among the recorded steps, and k counts all steps.

// rises returns, for each recorded step from the first that counts, how much larger than there the gap can be before
// the next one.
func (p *pair) rises(test, first int, gaps []estimators.Estimate) []float64 {
	steps := p.td.Steps[first:]
	rises := make([]float64, len(gaps))
	for i := range len(steps) - 1 {
		if steps[i+1] == steps[i]+1 {
			continue
		}
		here, next := gaps[i], gaps[i+1]
		smooth := concaveBound(steps, gaps, i) - max(here.Stderr, next.Stderr) // noise alone makes corners
		withTransient := p.transient(test, first+i).largestGap(steps[i], steps[i+1], here.Mean, next.Mean)
		atEnds := max(math.Abs(here.Mean), math.Abs(next.Mean))
		if top := max(smooth, withTransient); top > atEnds {
			rises[i] = top - math.Abs(here.Mean)
		}
	}
	return rises
}

// concaveBound returns the largest |gap| that a concave curve can reach between the i-th step and the next. It lies
// under the line through the two steps before, and under that through the two after, however sharply it turns.
func concaveBound(steps []int, gaps []estimators.Estimate, i int) float64 {
	sign := math.Copysign(1, gaps[i].Mean+gaps[i+1].Mean)
	from, to := sign*gaps[i].Mean, sign*gaps[i+1].Mean

	// slope returns that from the j-th step to the next, with this interval as the unit of time.
	width := float64(steps[i+1] - steps[i])
	slope := func(j int) float64 {
		return sign * (gaps[j+1].Mean - gaps[j].Mean) * width / float64(steps[j+1]-steps[j])
	}
	var before, after float64
	switch hasBefore, hasAfter := i > 0, i+2 < len(steps); {
	case hasBefore && hasAfter:
		before, after = slope(i-1), slope(i+1)
	case hasBefore: // at an end, the curve is taken to go on bending as it did
		before, after = slope(i-1), 2*slope(i)-slope(i-1)
	case hasAfter:
		before, after = 2*slope(i)-slope(i+1), slope(i+1)
	}
	if before <= 0 || after >= 0 { // it does not turn here
		return max(from, to)
	}
	crossing := (to - after - from) / (before - after) // of the two lines
	crossing = min(max(crossing, 0), 1)
	return min(from+before*crossing, to-after*(1-crossing))
}

// changesAbruptly reports whether most of the paths cross a probability's threshold between two recorded steps.
func changesAbruptly(steps []int, probabilities []estimators.Estimate) bool {
	for i := range len(steps) - 1 {
		change := math.Abs(probabilities[i+1].Mean - probabilities[i].Mean)
		if steps[i+1] > steps[i]+1 && change > 0.5 {
			return true
		}
	}
	return false
}

// A transient is what the chain's first state adds to a gap until the chain has mixed. It comes from the solution
// W(s)x of the Poisson equation in the state s at the point x, whose mean tends to 0 as the law of Sₖ settles.
type transient struct {
	length int // the steps for which it is known
	at     func(k int) float64
}

// transient returns that of a test, as it is where the recursion's mean stands at a recorded step.
// For a mean it is −α∇φ·E[W(Sₖ)]x, and for a variance of order α².
func (p *pair) transient(i, step int) transient {
	alpha := p.td.Alpha
	switch test := p.td.Tests[i]; {
	case test.Kind == observable.Variance:
		byStep := p.variant.VarianceTransient[i]()
		return transient{len(byStep), func(k int) float64 { return alpha * alpha * byStep[k] }}
	case test.Kind == observable.Mean && p.variant.MeanTransient() != nil:
		gradient, byStep := test.Gradient(p.td.MeanError(step)), p.meanTransient(step)
		return transient{len(byStep), func(k int) float64 { return -alpha * floats.Dot(gradient, byStep[k]) }}
	}
	return transient{}
}

// meanTransient returns E[W(Sₖ)]x by k, with x the mean at a recorded step, or at an earlier one where that is costly.
// On a chain that is nearly periodic it lasts until the mean has come a long way.
func (p *pair) meanTransient(step int) [][]float64 {
	const (
		forgetting = 4   // it has died out after this many times the chain's correlation time
		mostWork   = 2e7 // at one stepsize
	)
	system, atStart := p.td.System.Base, p.variant.MeanTransient()
	mixing := system.Mixing()
	diedOut := mixing.Period == 1 && float64(p.td.Steps[step]) > forgetting*mixing.Scale
	if diedOut || len(atStart) == 1 {
		return atStart
	}

	workPerK := system.N*system.D + len(system.Update.Transitions)
	work := float64(len(atStart)*workPerK) + system.PoissonWork(system.D)
	stride := 1 + int(work*float64(len(p.td.Steps))/mostWork)
	step -= step % stride
	if step == 0 {
		return atStart
	}
	if p.transients[step] == nil {
		p.transients[step] = system.MeanTransient(p.td.MeanError(step))
	}
	return p.transients[step]
}

// largestGap returns the largest |gap| between the steps from and to, given the gaps there.
func (t transient) largestGap(from, to int, gapFrom, gapTo float64) (top float64) {
	// slack is the share by which the transient may change as the mean moves between two recorded steps.
	// A default run takes the mean through about 4/‖A‖ of time in 64 of them.
	const slack = 4.0 / 64
	switch {
	case t.length == 0:
		return 0
	case to >= t.length: // it is taken to go on swinging as it did in its last eighth
		least, most := math.Inf(1), math.Inf(-1)
		for k := min(from, t.length*7/8); k < t.length; k++ {
			least, most = min(least, t.at(k)), max(most, t.at(k))
		}
		return max(math.Abs(gapFrom), math.Abs(gapTo)) + most - least
	}
	smoothFrom, smoothTo := gapFrom-t.at(from), gapTo-t.at(to)
	for k := from + 1; k < to; k++ {
		along := float64(k-from) / float64(to-from)
		smooth, added := (1-along)*smoothFrom+along*smoothTo, t.at(k)
		top = max(top, math.Abs(smooth+added)+slack*math.Abs(added))
	}
	return top
}
