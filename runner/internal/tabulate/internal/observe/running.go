package observe

import (
	"math"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/reason"
	"github.com/tdsde/tdsde/runner/tables"
)

// An auc is the mean of a function X over the steps so far, and each path has it from the recorded steps alone.

// A stretch is the steps after one recorded step and up to a later one.
type stretch struct {
	end          int // the place of the later one
	length, mean float64
}

// stretches divides the usable steps of an auc at the recorded steps that are multiples of a period.
func (s Sample) stretches(test, period int) (all []stretch) {
	var start, sumBefore float64
	for step := 1; step < len(s.Steps) && !s.unusable(step).Given(); step++ {
		if k := float64(s.Steps[step]); s.Steps[step]%period == 0 {
			sum := k * s.Sums.Test(step, test).Mean
			all = append(all, stretch{step, k - start, (sum - sumBefore) / (k - start)})
			start, sumBefore = k, sum
		}
	}
	return all
}

// A skipping is how far an auc may be from the mean over every step, beside the mean size of X.
type skipping struct{ error, size float64 }

// skippings estimates those by recorded step. Over n steps the trapezoid rule is off by (n² − 1)/12 times the change in
// the slope of X. Where those errors cancel, the estimate of their sum is unsure, so it never falls.
func (s Sample) skippings(test int) []skipping {
	period := min(s.System.Phases(), 2) // a stretch must not see the swing between the phases
	stretches, byStep := s.stretches(test, period), make([]skipping, len(s.Steps))
	slopeAfter := func(i int) float64 {
		a, b := stretches[i], stretches[i+1]
		return 2 * (b.mean - a.mean) / (a.length + b.length)
	}
	var sum, largest, size float64
	for i, here := range stretches {
		n := here.length
		size += n * math.Abs(here.mean+s.Tests[test].Offset)
		if i > 0 && n > float64(period) {
			if i+1 < len(stretches) {
				sum += (n*n - 1) / 12 * (slopeAfter(i) - slopeAfter(i-1))
			}
			largest = max(largest, math.Abs(sum), growthError(stretches[i-1], here))
		}
		for step := here.end; step < min(here.end+1+period, len(byStep)); step++ {
			k := float64(s.Steps[here.end])
			byStep[step] = skipping{largest / k, size / k}
		}
	}
	return byStep
}

// growthError is the error of a stretch's sum if X grows exponentially, which no later slope is needed to see.
func growthError(before, here stretch) float64 {
	if !(here.mean/before.mean > 1) {
		return 0
	}
	exponent := math.Log(here.mean/before.mean) * 2 * here.length / (before.length + here.length)
	return min(1, exponent*exponent/12) * here.length * math.Abs(here.mean)
}

// widen adds the error of skipping steps to that of the paths, and doubts an estimate in which it is large.
func (skipped skipping) widen(e *estimators.Estimate) (doubt reason.Reason) {
	const most = 0.005
	if skipped.error > max(most*skipped.size, e.Stderr) {
		doubt = noErrorBar(tables.ReasonNoErrorBar, "the test changes too fast between the recorded steps; set record")
	}
	e.Stderr = math.Hypot(e.Stderr, skipped.error)
	return doubt
}

// runningShapes is given the shapes of X. The auc has their mean, weighted by what each stretch adds to it.
func (s Sample) runningShapes(test int, shapes []shape) {
	var area, weighted float64
	for _, here := range s.stretches(test, 1) {
		step, added := here.end, here.length*math.Abs(here.mean+s.Tests[test].Offset)
		area, weighted = area+added, weighted+added*shapes[step].kurtosis
		if area > 0 {
			shapes[step].kurtosis = weighted / area
		}
		shapes[step].pathsDiffer = shapes[step].pathsDiffer || shapes[step-1].pathsDiffer
	}
}

// doubtPhases doubts an auc from the first step that it skips, if it has more phases than the recorded steps allow for.
func (s Sample) doubtPhases(doubts []reason.Reason) {
	if !s.Process.Discrete() || s.System.Phases() <= 2 {
		return
	}
	for step, k := range s.Steps {
		if k > step {
			doubts[step] = doubts[step].Or(noErrorBar(tables.ReasonNoErrorBar,
				"the chain is periodic, and the recorded steps may miss some of its phases; "+
					"set record: {every: 1}, or start: stationary"))
		}
	}
}
