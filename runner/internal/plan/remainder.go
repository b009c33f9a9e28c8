package plan

import (
	"fmt"

	"github.com/tdsde/tdsde/model/exact"
)

const (
	// Of what the planned work leaves, the exact verdicts may take this much before the paths have theirs.
	deepeningShare = 1.0 / 4
	// A stepsize below the grid is costly if it takes more than this share of the budget for all of them.
	costlyShare = 1.0 / 6
	// More paths for minor verdicts, which are not on the SDE and rule out no rival, may take this share of the budget.
	minorVerdictShare = 1.0 / 32
	// usualLeftShare is about the least that a large budget leaves, since few shares are then taken in full.
	usualLeftShare = 1.0 / 2
)

// A Remainder is what a variant's planned work leaves of its budget. It goes to the verdicts that are still open: to
// stepsizes below the grid for the exact ones, and to more paths for the simulated ones.
type Remainder struct {
	variant                   *Variant
	onStepsizes, onMinorPaths float64 // spent so far
}

// NewRemainder returns the variant's, before any of it is spent.
func (v *Variant) NewRemainder() *Remainder { return &Remainder{variant: v} }

func (r *Remainder) stepsizesShare() float64 {
	if r.variant.AddsPaths() {
		return deepeningShare
	}
	return 1
}

// ForStepsizes returns what may yet be spent below the grid.
func (r *Remainder) ForStepsizes() float64 {
	return r.stepsizesShare()*r.variant.Left() - r.onStepsizes
}

// IsCostly reports whether a price is much to pay for one of those stepsizes.
func (r *Remainder) IsCostly(price float64) bool {
	return price > costlyShare*(r.stepsizesShare()*r.variant.Left())
}

// PriceOf returns the price of exact moments at a stepsize below the grid.
func (r *Remainder) PriceOf(request exact.Request) float64 {
	return recall(r.variant, describe(request), func() float64 { return exact.SolveCost(request) })
}

// SpendOnStepsize notes what such a request has cost.
func (r *Remainder) SpendOnStepsize(request exact.Request, spent float64) {
	r.onStepsizes += recall(r.variant, "spent on "+describe(request), func() float64 { return spent })
}

func describe(request exact.Request) string {
	var tests []string
	for _, test := range request.Tests {
		tests = append(tests, test.Name)
	}
	return fmt.Sprintf("moments of %v with %v at %v within %v", tests, request.Models, request.Alpha, request.Budget)
}

// ForPaths returns what may be spent on paths beyond a stage, in all and for minor verdicts. onLimits is what the
// searches for the stability limits have cost, which is often less than was set aside.
func (r *Remainder) ForPaths(done Stage, onLimits float64) (all, minor float64) {
	v := r.variant
	onLimits = recall(v, fmt.Sprintf("spent on limits within %v", LimitBudget(v.Variant)), func() float64 {
		return onLimits
	})
	unspent := v.LimitsCost() - onLimits
	all = v.Left() + unspent - r.onStepsizes - v.AddedCost(done, v.FirstStage())
	return all, v.share(minorVerdictShare) - r.onMinorPaths
}

// SpendOnMinorPaths notes the cost of paths that have been granted for a minor verdict.
func (r *Remainder) SpendOnMinorPaths(cost float64) { r.onMinorPaths += cost }

// BudgetForStepsizes returns a budget under which so much more could be spent below the grid.
func (r *Remainder) BudgetForStepsizes(more float64) float64 {
	return (r.onStepsizes + more) / r.stepsizesShare() / usualLeftShare
}

// BudgetForPaths returns a budget under which so much could be spent on paths beyond a stage.
func (r *Remainder) BudgetForPaths(done Stage, more float64, minor bool) float64 {
	if minor {
		return (r.onMinorPaths + more) / minorVerdictShare
	}
	return (r.variant.AddedCost(done, r.variant.FirstStage()) + more) / usualLeftShare
}
