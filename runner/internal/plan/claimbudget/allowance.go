package claimbudget

import "math"

// An Allowance is what one test of a claim may spend.
type Allowance struct {
	Limit, Spent float64
	// Lacking is what more it would take to make the whole measurement.
	Lacking float64
	// Guessed says that Lacking is the cautious guess of a run, which often settles its verdicts on far less.
	Guessed bool
	// Total is the budget of all the claims together.
	Total float64
}

// Left returns what has not been spent.
func (a *Allowance) Left() float64 { return max(0, a.Limit-a.Spent) }

// Buy pays for some work if it can, and otherwise counts its price as lacking.
func (a *Allowance) Buy(price float64) bool {
	if price <= a.Left() {
		a.Spent += price
		return true
	}
	a.Lacking += price
	return false
}

// BuyOptional is Buy for work on which no outcome turns. That gets only a small part of the budget, and never lacks.
func (a *Allowance) BuyOptional(price float64) bool {
	return price <= min(a.Left()/2, firstShare*a.Total) && a.Buy(price)
}

// BuySamples returns how many of the wanted samples a share of what is left pays for, or 0 if too few.
func (a *Allowance) BuySamples(each, wanted, share float64) int {
	const fewest = 256 // whose standard errors are worth having
	count := math.Floor(min(wanted, share*a.Left()/each))
	if count >= fewest {
		a.Spent += count * each
		return int(count)
	}
	a.Lacking += fewest * each / share
	return 0
}

// ForChecks returns what may go, uncounted, on the guards of a measurement, such as which moments are stable.
func (a *Allowance) ForChecks() float64 { return a.Limit / 8 }

// The shares of what is left that a measurement may take.
const (
	All        = 1.0
	FirstOfTwo = 0.4      // of two alike, which are made one after the other
	OnePart    = 0.5      // of a claim whose other parts are still to come
	CrossCheck = 1.0 / 16 // paths that only check exact values
)

// Overrun is how many times its price an exact calculation may cost.
const Overrun = 4
