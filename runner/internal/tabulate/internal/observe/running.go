package observe

import (
	"math"

	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/reason"
	"github.com/tdsde/tdsde/runner/tables"
)

// An auc is the mean of a function X over the steps so far, and each path has it from the recorded steps alone.

// stretchMeans returns, by recorded step, the mean of X over the steps since the one before.
func (s Sample) stretchMeans(test int) []float64 {
	means, sumBefore := make([]float64, len(s.Steps)), 0.0
	for step := 1; step < len(means) && !s.unusable(step).Given(); step++ {
		sum := float64(s.Steps[step]) * s.Sums.Test(step, test).Mean
		means[step], sumBefore = (sum-sumBefore)/s.stretchLength(step), sum
	}
	return means
}

func (s Sample) stretchLength(step int) float64 { return float64(s.Steps[step] - s.Steps[step-1]) }

// skippingErrors estimates, by recorded step, how far the auc is from the mean over every step. Over n steps the
// trapezoid rule is off by (n² − 1)/12 times the change in the slope of X. Where those errors cancel, the estimate of
// their sum is unsure, so it never falls.
func (s Sample) skippingErrors(means []float64) []float64 {
	slopeAt := func(step int) float64 {
		return 2 * (means[step+1] - means[step]) / (s.stretchLength(step) + s.stretchLength(step+1))
	}
	errors := make([]float64, len(means))
	var sum, largest float64
	for step := 2; step < len(errors); step++ {
		if n := s.stretchLength(step); step+1 < len(errors) && !s.unusable(step+1).Given() {
			sum += (n*n - 1) / 12 * (slopeAt(step) - slopeAt(step-1))
		}
		largest = max(largest, math.Abs(sum))
		errors[step] = largest / float64(s.Steps[step])
	}
	return errors
}

// runningShapes is given the shapes of X. The auc has their mean, weighted by what each stretch adds to it.
func (s Sample) runningShapes(test *observable.Test, shapes []shape, means []float64) {
	var area, weighted float64
	for step := 1; step < len(shapes); step++ {
		added := s.stretchLength(step) * math.Abs(means[step]+test.Offset)
		area, weighted = area+added, weighted+added*shapes[step].kurtosis
		if area > 0 {
			shapes[step].kurtosis = weighted / area
		}
		shapes[step].pathsDiffer = shapes[step].pathsDiffer || shapes[step-1].pathsDiffer
	}
}

// doubtPhases doubts an auc from the first step that it skips, if the steps that it skips may be of another phase.
func (s Sample) doubtPhases(doubts []reason.Reason) {
	if !s.Process.Discrete() || s.System.StationaryStart || s.System.ByEpisode || s.System.Mixing().Period == 1 {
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
