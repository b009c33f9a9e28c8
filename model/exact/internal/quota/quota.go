// Package quota holds a computation to the time and the memory that it is allowed. Both are estimated by counting, and
// never measured, so every machine stops at the same point. A price is a cost of package cost, in nanoseconds.
package quota

import (
	"context"
	"math"

	"github.com/tdsde/tdsde/model/internal/numeric"
)

// IfFits returns the price of a computation that keeps so many float64s, or +Inf if they take over 1 GiB.
func IfFits(numbers, price float64) float64 {
	if 8*numbers <= 1<<30 {
		return price
	}
	return math.Inf(1)
}

// An Allowance is the work that a computation may do. It affords nothing once its context has ended.
type Allowance struct {
	Context     context.Context
	Left, Spent float64
	whole       *Allowance // the one that this is a part of, if any
}

// New returns an allowance of which nothing is spent.
func New(ctx context.Context, limit float64) *Allowance { return &Allowance{Context: ctx, Left: limit} }

// UpTo returns a part of what is left. What the part spends, the whole does too.
func (a *Allowance) UpTo(limit float64) *Allowance {
	return &Allowance{Context: a.Context, Left: min(limit, a.Left), whole: a}
}

// Affords reports whether Spend would succeed.
func (a *Allowance) Affords(price float64) bool {
	return price <= a.Left && numeric.Finite(price) && a.Context.Err() == nil
}

// Spend pays a price, or reports that it cannot.
func (a *Allowance) Spend(price float64) bool {
	if !a.Affords(price) {
		return false
	}
	for ; a != nil; a = a.whole {
		a.Left -= price
		a.Spent += price
	}
	return true
}
