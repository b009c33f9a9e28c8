package tabulate

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/inspect"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/tables"
)

// A wish is the paths that are likely to settle one open verdict.
type wish struct {
	key   seriesKey
	paths plan.Stage
	cost  float64 // of those that are not yet done
	// minor says that the verdict is not on the SDE, and that no rival waits to be ruled out by it.
	minor bool
}

// NeedPaths returns the stage to run after a complete one, which is the same if no more paths are wanted. It settles
// the open simulated verdicts, cheapest first, and leaves those alone that the budget is not likely to settle.
// It comes after Conclude.
func (r *Results) NeedPaths(sums Sums, stage plan.Stage) plan.Stage {
	unspent := r.LimitsCost() - inspect.LimitsCost(r.Inspection)
	left := r.Left() + unspent - r.deepeningSpent - r.AddedCost(stage, r.FirstStage())
	minorLeft := plan.MinorVerdictShare*cost.Of(r.Budget) - r.minorSpent
	hoped, next := stage, stage
	for _, w := range r.wishes(r.allSeries(sums), stage, left) {
		both := joined(hoped, w.paths)
		added := r.AddedCost(both, hoped)
		if added > left || w.minor && added > minorLeft {
			continue
		}
		hoped, left = both, left-added
		// A verdict often comes sooner than planned, so the paths grow by rounds.
		grown := maps.Clone(next)
		for j, paths := range w.paths {
			grown[j] = max(grown[j], min(paths, mostGrowth*stage[j]))
		}
		if w.minor {
			minorLeft, r.minorSpent = minorLeft-added, r.minorSpent+r.AddedCost(grown, next)
		}
		next = grown
	}
	return next
}

// joined returns the stage that has the paths of both.
func joined(stage, other plan.Stage) plan.Stage {
	both := maps.Clone(stage)
	for j, paths := range other {
		both[j] = max(both[j], paths)
	}
	return both
}

// wishes returns those of the open simulated verdicts that cost no more than a limit, in the order in which they are granted.
func (r *Results) wishes(all []series, stage plan.Stage, limit float64) (wishes []wish) {
	ruledOut := map[model.Process]bool{}
	for _, s := range all {
		if s.judgeSimulated().verdict == estimators.Inconsistent || s.judgeExact().verdict == estimators.Inconsistent {
			ruledOut[s.key.model] = true
		}
	}
	for _, s := range all {
		if j := s.judgeSimulated(); j.settled() || !j.moot.none() {
			continue
		}
		canRuleOut := s.key.model.Model().Rival && !ruledOut[s.key.model] && s.expected != paperOrder
		if paths := s.cheapestToSettle(stage, limit); paths != nil {
			wishes = append(wishes, wish{s.key, paths, r.AddedCost(paths, stage), s.key.model != model.SDE && !canRuleOut})
		}
	}
	slices.SortStableFunc(wishes, func(a, b wish) int { return cmp.Compare(a.cost, b.cost) })
	isMinor := func(w wish) bool { return w.minor }
	minor := slices.DeleteFunc(slices.Clone(wishes), func(w wish) bool { return !isMinor(w) })
	return append(slices.DeleteFunc(wishes, isMinor), minor...)
}

// cheapestToSettle returns the cheapest paths that are likely to settle a verdict, or nil if none within the limit
// are. It tries each run of neighbouring stepsizes, at each relative precision of their weak errors.
// Without a limit it is for advice, and errs on the side of more.
func (s series) cheapestToSettle(have plan.Stage, limit float64) (best plan.Stage) {
	const coarsest, finest = 0.5, 0.005
	sizes, _ := s.likelySizes(math.IsInf(limit, 1))
	for from := range s.points {
		for to := from + estimators.MinPoints; to <= min(from+estimators.MaxPoints, len(s.points)); to++ {
			for precision := coarsest; precision > finest; precision /= math.Sqrt2 {
				paths := plan.Stage{}
				for i := from; i < to; i++ {
					s.points[i].reachNoise(paths, precision*sizes[i])
				}
				added := s.AddedCost(paths, have)
				if added > limit {
					break
				}
				if added > 0 && s.grown(sizes, func(j *plan.Job) float64 { return float64(paths[j]) }).judgeSimulated().settled() {
					best, limit = paths, added
					break
				}
			}
		}
	}
	return best
}

// A side is the paths of one of the two processes behind a weak error.
type side struct {
	job   *plan.Job
	paths int
	share float64 // of the error's variance
}

// varianceWith returns the share of a weak error's variance that is left when its jobs have more paths.
func (p comparison) varianceWith(paths func(*plan.Job) float64) (left float64) {
	for _, s := range p.sides {
		left += s.share * min(1, float64(s.paths)/paths(s.job))
	}
	return left
}

// reachNoise puts into a stage the paths that bring a weak error's noise down to a size. It
// doubles, again and again, those of the process that removes the more variance for its cost.
func (p comparison) reachNoise(stage plan.Stage, noise float64) {
	if p.peak == nil || !(noise > 0) || len(p.sides) == 0 {
		return
	}
	for _, s := range p.sides {
		stage[s.job] = s.paths
	}
	gain := func(s side) float64 {
		paths := float64(stage[s.job])
		return s.share * float64(s.paths) / paths / (paths * s.job.PathCost)
	}
	wanted := noise * noise / (p.peak.Noise * p.peak.Noise)
	for p.varianceWith(func(j *plan.Job) float64 { return float64(stage[j]) }) > wanted {
		best := slices.MaxFunc(p.sides, func(a, b side) int { return cmp.Compare(gain(a), gain(b)) })
		if stage[best.job] > experiment.MaxPaths/2 {
			return
		}
		stage[best.job] *= 2
	}
}

// Precise reports whether more paths would improve no weak error that misses the experiment's precision
// at a stepsize, given by its index in Cells. Without any weak error to go by, all the paths are run.
func (r *Results) Precise(cell int, sums Sums) bool {
	c := r.cells[cell]
	td, compared := c.observe(model.TD, sums), false
	for _, process := range c.Models {
		other := c.observe(process, sums)
		if td.sums == nil || other.sums == nil {
			continue
		}
		compared = true
		for test := range c.Tests {
			p := compare(td, other, test)
			if c.theory.forStopping != nil {
				p.exact = c.theory.forStopping.Errors[process][test]
			}
			if !p.meets(c.Precision) {
				return false
			}
		}
	}
	return compared
}

// meets reports whether a weak error has a precision, or is as near to it as paths can bring it.
// No number of them can measure one that is known to be 0.
func (p comparison) meets(precision float64) bool {
	switch {
	case p.exact.Vanishing || p.exact.Reason.Kind == exact.LostInRounding:
		return true
	case p.peak == nil:
		return p.noPeak.code != tables.ReasonRareOutcome
	}
	wanted := precision * p.peak.Value
	return p.peak.HalfWidth() <= wanted || p.peak.Noise <= wanted/4 || p.peak.High <= 4*p.rounding
}
