package exact

import "context"

// An allowance stops a search by the work that it has done, never by the clock.
type allowance struct {
	ctx         context.Context
	left, spent float64    // by the cost estimates
	whole       *allowance // the one that this is a part of, if any
}

func newAllowance(ctx context.Context, limit float64) *allowance {
	return &allowance{ctx: ctx, left: limit}
}

// part returns an allowance for a share of what is left.
func (a *allowance) part(share float64) *allowance { return a.upTo(share * a.left) }

// upTo returns an allowance for no more than a limit of what is left.
func (a *allowance) upTo(limit float64) *allowance {
	return &allowance{ctx: a.ctx, left: min(limit, a.left), whole: a}
}

func (a *allowance) affords(price float64) bool {
	return price <= a.left && finite(price) && a.ctx.Err() == nil
}

func (a *allowance) spend(price float64) bool {
	if !a.affords(price) {
		return false
	}
	for ; a != nil; a = a.whole {
		a.left -= price
		a.spent += price
	}
	return true
}
