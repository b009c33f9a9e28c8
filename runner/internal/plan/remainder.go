package plan

import (
	"fmt"
	"maps"

	"github.com/tdsde/tdsde/model/exact"
)

const (
	// Of what the planned work leaves, the exact verdicts may take this much before the paths have theirs.
	deepeningShare = 1.0 / 4
	// A stepsize below the grid is costly if it takes more than this share of the budget for all of them.
	costlyShare = 1.0 / 6
	// More paths for minor verdicts, which are not on the SDE and rule out no rival, may take this share of the budget.
	minorVerdictShare = 1.0 / 32
	// The price of a stepsize has levelled off if it grows by less than this factor as α halves.
	levelGrowth = 1.5
	// mostGrowth is the most by which paths grow in one round, since a verdict often comes sooner than forecast.
	mostGrowth = 4
	// usualLeftShare is about the least that a large budget leaves, since few shares are then taken in full.
	usualLeftShare = 1.0 / 2
)

// A Remainder is what a variant's planned work leaves of its budget. It goes to the verdicts that are still open: to
// stepsizes below the grid for the exact ones, and to more paths for the simulated ones.
type Remainder struct {
	variant                   *Variant
	onStepsizes, onMinorPaths float64 // spent so far
	skippedLast               bool    // of the stepsizes below the grid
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

// BuysStepsize decides on the next stepsize below the grid, given its price and that of half of it.
//
// To skip one does not end the search: a smaller stepsize can cost less, once one matrix takes the moments
// over many steps. Where all are costly alike, skipping every other one reaches further.
func (r *Remainder) BuysStepsize(price, priceOfHalf float64) bool {
	unaffordable := price > r.ForStepsizes()
	costly := price > costlyShare*(r.stepsizesShare()*r.variant.Left())
	level := priceOfHalf < levelGrowth*price
	alternating := costly && level && !r.skippedLast
	r.skippedLast = unaffordable || alternating
	return !r.skippedLast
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

// ForPaths returns what may be spent on paths beyond a stage. onLimits is what the searches
// for the stability limits have cost, which is often less than was set aside.
func (r *Remainder) ForPaths(done Stage, onLimits float64) float64 {
	v := r.variant
	onLimits = recall(v, fmt.Sprintf("spent on limits within %v", LimitBudget(v.Variant)), func() float64 {
		return onLimits
	})
	unspent := v.LimitsCost() - onLimits
	return v.Left() + unspent - r.onStepsizes - v.AddedCost(done, v.FirstStage())
}

// A Proposal is the paths that are likely to settle one open verdict.
type Proposal struct {
	Paths Stage
	// Minor says that the verdict is not on the SDE, and that no rival waits to be ruled out by it.
	Minor bool
}

// Grant returns the stage that follows a complete one. It grants each proposal in turn that ForPaths still covers.
// The budget is reserved for all of a proposal's paths, of which the next stage may run only some.
func (r *Remainder) Grant(proposals []Proposal, done Stage, onLimits float64) Stage {
	v := r.variant
	left := r.ForPaths(done, onLimits)
	minorLeft := v.share(minorVerdictShare) - r.onMinorPaths
	reserved, next := done, done
	for _, p := range proposals {
		both := reserved.union(p.Paths)
		added := v.AddedCost(both, reserved)
		overMinorShare := p.Minor && added > minorLeft
		if added > left || overMinorShare {
			continue
		}
		reserved = both
		left -= added

		grown := maps.Clone(next)
		for job, paths := range p.Paths {
			grown[job] = max(grown[job], min(paths, mostGrowth*done[job]))
		}
		if p.Minor {
			minorLeft -= added
			r.onMinorPaths += v.AddedCost(grown, next)
		}
		next = grown
	}
	return next
}

// BudgetForStepsizes returns a budget under which so much more could be spent below the grid.
func (r *Remainder) BudgetForStepsizes(more float64) float64 {
	return (r.onStepsizes + more) / r.stepsizesShare() / usualLeftShare
}

// BudgetToGrant returns a budget under which the last of some proposals would be granted, if its paths and those of the
// proposals before it cost so many times their forecast.
func (r *Remainder) BudgetToGrant(proposals []Proposal, done Stage, overrun float64) float64 {
	minor := proposals[len(proposals)-1].Minor
	granted := done
	for _, p := range proposals {
		if p.Minor == minor { // each kind has a share of its own
			granted = granted.union(p.Paths)
		}
	}
	more := overrun * r.variant.AddedCost(granted, done)
	if minor {
		return (r.onMinorPaths + more) / minorVerdictShare
	}
	return (r.variant.AddedCost(done, r.variant.FirstStage()) + more) / usualLeftShare
}
