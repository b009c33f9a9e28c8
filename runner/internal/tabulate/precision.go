package tabulate

import (
	"context"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/runner/internal/plan"
)

// Precise reports whether a stepsize, by its index in Cells, has met the precision.
// Calls for different stepsizes may run at the same time.
func (r *Results) Precise(ctx context.Context, cell int, sums Sums) (bool, error) {
	return r.cells[cell].with(sums).precise(ctx)
}

// precise reports whether more paths would improve no weak error that misses the
// precision. Without any weak error to go by, all the paths are run.
func (c *cell) precise(ctx context.Context) (bool, error) {
	td, compared := c.observe(model.TD), false
	for _, name := range c.Models {
		other := c.observe(name)
		if td.sums == nil || other.sums == nil {
			continue
		}
		compared = true
		for test := range c.Tests {
			peak, ok := c.peak(td, other, test)
			if !ok || peak.HalfWidth() <= c.Precision*peak.Value || peak.High <= 4*c.rounding(test, td, other) {
				continue
			}
			if vanishing, err := c.vanishing(ctx, name, test); !vanishing {
				return false, err
			}
		}
	}
	return compared, nil
}

// vanishing reports whether a weak error is known to be 0, so that no number of
// paths can measure it. The budget is fixed, or the cap would move the stop.
func (c *cell) vanishing(ctx context.Context, name model.Process, test int) (bool, error) {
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
	return c.theory.forStopping.Errors[name][test].Vanishing, nil
}
