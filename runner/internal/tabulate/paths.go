package tabulate

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/tables"
)

// An allocation is the paths of the recursion and the SDE in each cell.
type allocation map[*cell]float64

// NeedPaths returns, by cell, the paths that the recursion and the SDE should have after the next round: those
// that they have, times a power of two. It settles the open simulated verdicts on the SDE, cheapest first, and
// leaves those alone that the budget is not likely to settle. It comes after the Tasks.
func (r *Results) NeedPaths(sums Sums, budget float64) []int {
	have, comparisons := allocation{}, make([][]comparison, len(r.Tests))
	for _, c := range r.cells {
		td := c.observe(model.TD, sums)
		have[c] = float64(td.paths())
		if r.fitsOrders() && slices.Contains(r.Models, model.SDE) {
			sde := c.observe(model.SDE, sums)
			for test := range r.Tests {
				comparisons[test] = append(comparisons[test], compare(td, sde, test))
			}
		}
	}
	var wishes []allocation
	for test, all := range comparisons {
		s := r.newSeries(seriesKey{model.SDE, test}, all)
		if !s.judgeSimulated().settled() {
			wishes = append(wishes, s.cheapestToSettle(have, budget))
		}
	}
	slices.SortStableFunc(wishes, func(a, b allocation) int { return cmp.Compare(r.extraCost(a, have), r.extraCost(b, have)) })
	granted := have
	for _, wish := range wishes {
		if both := granted.with(wish); r.extraCost(both, have) <= budget {
			granted = both
		}
	}
	paths := make([]int, len(r.cells))
	for i, c := range r.cells {
		paths[i] = int(granted[c])
	}
	return paths
}

// with returns the allocation that grants both.
func (a allocation) with(other allocation) allocation {
	both := allocation{}
	for c, paths := range a {
		both[c] = max(paths, other[c])
	}
	return both
}

// extraCost returns the cost of the paths that are wanted and not yet done.
func (r *Results) extraCost(wanted, have allocation) (total float64) {
	for _, c := range r.cells {
		if wanted[c] > have[c] {
			total += (wanted[c] - have[c]) * (c.plan.Job(model.TD, false).PathCost + c.plan.Job(model.SDE, false).PathCost)
		}
	}
	return total
}

// cheapestToSettle returns a round towards the cheapest allocation that is likely to settle a verdict, or nil if
// none within the budget is. It tries each run of neighbouring stepsizes, at each relative precision of their weak errors.
func (s series) cheapestToSettle(have allocation, budget float64) (best allocation) {
	const coarsest, finest = 0.5, 0.005
	sizes, _ := s.likelySizes()
	for from := range s.points {
		for to := from + estimators.MinPoints; to <= min(from+estimators.MaxPoints, len(s.points)); to++ {
			for precision := coarsest; precision > finest; precision /= math.Sqrt2 {
				wish := s.allocate(sizes, from, to, precision)
				cost := s.extraCost(wish, have)
				if cost > budget {
					break
				}
				if cost > 0 && s.grown(sizes, func(i int) float64 { return wish[s.points[i].cell] }).judgeSimulated().settled() {
					best, budget = wish, cost
					break
				}
			}
		}
	}
	for c, paths := range best {
		best[c] = min(paths, mostGrowth*have[c])
	}
	return best
}

// allocate doubles the paths at some of the stepsizes until the noise of each is a share of its weak error.
func (s series) allocate(sizes []float64, from, to int, precision float64) allocation {
	wish := allocation{}
	for i := from; i < to; i++ {
		if p := s.points[i]; p.peak != nil && sizes[i] > 0 {
			excess := p.peak.Noise / (precision * sizes[i])
			wish[p.cell] = float64(p.paths) * math.Exp2(math.Ceil(math.Log2(max(excess*excess, 1))))
		}
	}
	return wish
}

// Precise reports whether more paths would improve no weak error that misses the experiment's precision
// at a stepsize, given by its index in Cells. Without any weak error to go by, all the paths are run.
// Calls for different stepsizes may run at the same time.
func (r *Results) Precise(ctx context.Context, cell int, sums Sums) (bool, error) {
	c := r.cells[cell]
	td, compared := c.observe(model.TD, sums), false
	for _, process := range c.Models {
		other := c.observe(process, sums)
		if td.sums == nil || other.sums == nil {
			continue
		}
		compared = true
		for test := range c.Tests {
			if compare(td, other, test).meets(c.Precision) {
				continue
			}
			if vanishing, err := c.vanishing(ctx, process, test); !vanishing {
				return false, err
			}
		}
	}
	return compared, nil
}

// meets reports whether a weak error has a precision, or is as near to it as paths can bring it.
func (p comparison) meets(precision float64) bool {
	if p.peak == nil {
		return p.noPeak.code != tables.ReasonRareOutcome
	}
	wanted := precision * p.peak.Value
	return p.peak.HalfWidth() <= wanted || p.peak.Noise <= wanted/4 || p.peak.High <= 4*p.rounding
}

// vanishing reports whether a weak error is known to be 0, so that no number of
// paths can measure it. The budget is fixed, or the cap would move the stop.
func (c *cell) vanishing(ctx context.Context, process model.Process, test int) (bool, error) {
	if c.Radius > 0 {
		return false, nil
	}
	if c.theory.forStopping == nil {
		solution, err := exact.Solve(ctx, c.plan.ExactRequest(plan.SmallBudget))
		if err != nil {
			return false, err
		}
		c.theory.forStopping = solution
	}
	known := c.theory.forStopping.Errors[process][test]
	return known.Vanishing || known.Reason.Kind == exact.LostInRounding, nil
}
