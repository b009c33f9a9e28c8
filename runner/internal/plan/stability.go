package plan

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/runner/experiment"
)

// A stability finds out which moments of one process stay bounded, within that process's share of the budget.
// What it can settle depends on what it was asked before, so only the planner asks, and in a fixed order.
type stability struct {
	variant       *Variant
	system        *model.System
	process       model.Process
	budget, spent float64
	found         map[moment]exact.Stability
	// stableUpTo holds, by degree, a stepsize under which all are stable.
	stableUpTo map[int]float64

	// unstableFrom holds, by degree, the least lastingStepsize of the grid at which it is known to be unstable.
	unstableFrom map[int]float64
	limit        float64 // see ExceededLimit
}

type moment struct {
	alpha  float64
	degree int
}

func (v *Variant) newStability(process model.Process) *stability {
	share := modelStabilityShare
	if process.Discrete() {
		share = recursionStabilityShare
	}
	return &stability{
		variant:      v,
		system:       v.System.Base,
		process:      process,
		budget:       v.share(share),
		found:        map[moment]exact.Stability{},
		stableUpTo:   map[int]float64{},
		unstableFrom: map[int]float64{},
		limit:        math.NaN(),
	}
}

// of returns the stability of a degree at a stepsize. One question may take two thirds of what is left.
func (s *stability) of(alpha float64, degree int) exact.Stability {
	for higher, upTo := range s.stableUpTo {
		if higher >= degree && alpha <= upTo {
			return exact.Stability{Stable: true, Known: true}
		}
	}
	found, asked := s.found[moment{alpha, degree}]
	if !asked {
		allowance := (s.budget - s.spent) * 2 / 3
		question := fmt.Sprintf("stability of degree %d of %s at %v within %v", degree, s.process, alpha, allowance)
		found = recall(s.variant, question, func() exact.Stability {
			return exact.StableWithin(s.system, s.process, alpha, degree, allowance)
		})
		s.found[moment{alpha, degree}] = found
		s.spent += found.Spent
	}
	// Stability that is lost can come back at a larger stepsize, but only one whose updates overshoot.
	if found.Stable && alpha*s.system.StepNorm() <= 1 {
		s.stableUpTo[degree] = alpha
	}
	return found
}

// findUnstableMoments goes down the grid for each degree that an error bar needs, until it is stable.
func (v *Variant) findUnstableMoments(s *stability) {
	if !v.System.Stable || v.Radius > 0 || !s.process.Random() || !v.simulates(s.process) {
		return // where the mean itself grows, that says nothing of the tails
	}
	var degrees []int
	for _, test := range v.FloorTests {
		degrees = append(degrees, 2*test.Degree)
	}
	for _, degree := range slices.Compact(slices.Sorted(slices.Values(degrees))) {
		for _, c := range v.Cells {
			found := s.of(c.lastingStepsize(), degree)
			if found.Stable {
				break
			}
			if found.Known {
				s.unstableFrom[degree] = c.lastingStepsize()
			}
		}
	}
}

// lastingStepsize returns the largest stepsize that is in use at the end of the run.
func (c *Cell) lastingStepsize() float64 {
	return c.Variant.System.Iterate.Fastest() * c.Variant.System.Schedule.Stepsize(c.Alpha, c.Steps[len(c.Steps)-1])
}

// UnstableMoments reports whether a simulated process's moments of a degree are known to be unstable. Only
// twice the degree of a test is ever known.
func (c *Cell) UnstableMoments(process model.Process, degree int) bool {
	from, found := c.Variant.stabilities[process].unstableFrom[degree]
	return found && c.lastingStepsize() >= from
}

// LimitBudget returns what the search for one stability limit may cost.
func LimitBudget(v *experiment.Variant) float64 { return limitShare * cost.Of(v.Budget) }

// LimitsCost is what the plan sets aside for the searches for the limits of the recursion and the SDE.
func (v *Variant) LimitsCost() (total float64) {
	for _, process := range []model.Process{model.TD, model.SDE} {
		if process.Discrete() || v.System.NoNoise == nil {
			budget := LimitBudget(v.Variant)
			total += recall(v, fmt.Sprintf("limit of %s within %v", process, budget), func() float64 {
				return exact.StabilityLimitCost(v.System.Base, process, 2, budget)
			})
		}
	}
	return total
}

// findLimit finds the mean-square stability limit of a model other than the SDE, but only if the
// grid is known to be past it.
func (v *Variant) findLimit(ctx context.Context, s *stability) {
	if s.process.Discrete() || s.process == model.SDE || !v.System.Stable {
		return
	}
	if found := s.of(v.System.Iterate.Fastest()*v.Stepsizes[0], 2); found.Known && !found.Stable {
		limit, spent := exact.StabilityLimitWithin(ctx, s.system, s.process, 2, s.budget)
		s.limit = limit
		s.spent += recall(v, fmt.Sprintf("search for the limit of %s within %v", s.process, s.budget),
			func() float64 { return spent })
	}
}

// ExceededLimit returns the mean-square stability limit of a model other than the SDE if the grid is
// past it, and otherwise NaN.
func (v *Variant) ExceededLimit(process model.Process) float64 { return v.stabilities[process].limit }
