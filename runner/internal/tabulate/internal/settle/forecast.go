package settle

import (
	"cmp"
	"math"
	"slices"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/reason"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/weakerror"
	"github.com/tdsde/tdsde/runner/internal/verdict"
)

// The forecast says what the interval of each weak error would become with more paths, and judges those intervals.

// likelySizes returns the true weak errors at the stable stepsizes, as far as they can be told, and whether they are
// all exact. One that is not known is extrapolated from the best measured, and kept within its own interval.
// A cautious guess, for advice that must work, takes the best measured to be as small as it may be.
func likelySizes(series weakerror.Series, cautious bool) (sizes []float64, allExact bool) {
	// It goes by the expected order, unless the fitted one is clearly lower.
	order := series.Order
	if fit := series.Simulated().Fit; fit != nil && fit.High < verdict.LeastOrder(order) {
		order = fit.Order
	}
	best := bestMeasured(series.Stable)

	sizes, allExact = make([]float64, len(series.Stable)), true
	for i, c := range series.Stable {
		switch {
		case c.Peak == nil:
		case !math.IsNaN(c.Exact.Max):
			sizes[i] = c.Exact.Max
		default:
			anchor := best.Peak.Value - best.Peak.Lift // noise raises a maximum
			if cautious {
				anchor = best.Peak.Value / reason.BadLuck
			}
			extrapolated := max(anchor, best.Peak.Low) * math.Pow(c.Alpha/best.Alpha, order)
			sizes[i] = min(max(extrapolated, c.Peak.Low), c.Peak.High)
			allExact = false
		}
	}
	return sizes, allExact
}

// bestMeasured returns the comparison whose peak has the largest Low/High.
func bestMeasured(all []weakerror.Comparison) (best weakerror.Comparison) {
	for _, c := range all {
		if c.Peak == nil {
			continue
		}
		if best.Peak == nil || c.Peak.Low*best.Peak.High > best.Peak.Low*c.Peak.High {
			best = c
		}
	}
	return best
}

// wouldSettle reports whether the simulated verdict is likely to be settled once the jobs have so many paths.
func wouldSettle(series weakerror.Series, sizes []float64, paths func(*plan.Job) float64) bool {
	series.Errors = slices.Clone(series.Errors)
	for i, c := range series.Stable {
		if len(c.Sources) > 0 {
			grown := c.Peak.Grown(sizes[i], 1/varianceLeft(c.Sources, paths))
			series.Errors[i].Simulated = weakerror.Resolved(&grown, c.Alpha)
		}
	}
	return series.Simulated().Settled()
}

// varianceLeft returns the share of a weak error's variance that is left once its jobs have so many paths.
func varianceLeft(sources []weakerror.NoiseSource, paths func(*plan.Job) float64) (left float64) {
	for _, source := range sources {
		left += source.Share * min(1, float64(source.Paths)/paths(source.Job))
	}
	return left
}

func pathsOf(stage plan.Stage) func(*plan.Job) float64 {
	return func(job *plan.Job) float64 { return float64(stage[job]) }
}

// cheapestToSettle returns the cheapest paths that are likely to settle a verdict, or nil if none within the limit
// are. It tries each range of neighbouring stepsizes, at each relative precision of their weak errors.
// Without a limit it is for advice, and errs on the side of more.
func (s *Settler) cheapestToSettle(series weakerror.Series, done plan.Stage, limit float64) (best plan.Stage) {
	const coarsest, finest = 0.5, 0.005
	sizes, _ := likelySizes(series, math.IsInf(limit, 1))
	for first := range series.Stable {
		lastEnd := min(first+estimators.MaxPoints, len(series.Stable))
		for end := first + estimators.MinPoints; end <= lastEnd; end++ {
			for precision := coarsest; precision > finest; precision /= math.Sqrt2 {
				paths := plan.Stage{}
				for i := first; i < end; i++ {
					reachNoise(paths, series.Stable[i], precision*sizes[i])
				}
				added := s.AddedCost(paths, done)
				if added > limit {
					break
				}
				if added > 0 && wouldSettle(series, sizes, pathsOf(paths)) {
					best, limit = paths, added // only cheaper ones are of interest now
					break
				}
			}
		}
	}
	return best
}

// reachNoise puts into a stage the paths that bring a weak error's noise down to a size. It
// doubles, again and again, those of the process that removes the more variance for its cost.
func reachNoise(stage plan.Stage, c weakerror.Comparison, noise float64) {
	if len(c.Sources) == 0 || !(noise > 0) {
		return
	}
	for _, source := range c.Sources {
		stage[source.Job] = source.Paths
	}
	gain := func(source weakerror.NoiseSource) float64 {
		paths := float64(stage[source.Job])
		variance := source.Share * float64(source.Paths) / paths
		return variance / (paths * source.Job.PathCost)
	}
	byGain := func(a, b weakerror.NoiseSource) int { return cmp.Compare(gain(a), gain(b)) }

	wanted := noise * noise / (c.Peak.Noise * c.Peak.Noise) // as a share of the present variance
	for varianceLeft(c.Sources, pathsOf(stage)) > wanted {
		best := slices.MaxFunc(c.Sources, byGain)
		if stage[best.Job] > experiment.MaxPaths/2 {
			return
		}
		stage[best.Job] *= 2
	}
}

// evenPathsToSettle returns how many paths at every stepsize are likely to settle the simulated
// verdict, or 0 if no number is. It also reports whether that goes by the exact errors.
func evenPathsToSettle(series weakerror.Series) (paths float64, byExact bool) {
	sizes, byExact := likelySizes(series, false)
	settles := func(paths float64) bool {
		return wouldSettle(series, sizes, func(*plan.Job) float64 { return paths })
	}
	for _, c := range series.Stable {
		paths = max(paths, float64(c.Paths))
	}
	for paths *= 2; paths > 0 && paths <= experiment.MaxPaths/4; paths *= 2 {
		// A verdict that more paths would take back is luck.
		if settles(paths) && settles(4*paths) {
			return reason.RoundUp(reason.BadLuck * paths), byExact
		}
	}
	return 0, byExact
}
