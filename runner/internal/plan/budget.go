package plan

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/runner/experiment"
)

// A variant has one budget for all that it leaves to auto. These are the shares of it that each kind of work may take,
// in the order in which they are served. What they leave is a [Remainder].
const (
	// Which moments stay bounded decides what has an error bar, so that comes first. Each process has a share for
	// that, and the recursion and the SDE have one more each to search for their stability limits.
	limitShare                                   = 1.0 / 8
	recursionStabilityShare, modelStabilityShare = 1.0 / 8, 1.0 / 40
	// A job's survey of its rare paths may take this much, or as much as the job itself.
	surveyShare = 1.0 / 64

	// The first paths of the recursion and the SDE. Where no later stage can follow, they get twice as much.
	firstPathsShare = 1.0 / 8
	// Those of a run of so many steps that has no models. It has no small differences to resolve.
	rankedPathsShare = 1.0 / 16
	// The first paths of each other model.
	otherPathsShare = 1.0 / 64
	// The fewest paths that are worth having may take this much, for all the processes together.
	fewestPathsShare = 2.0 / 3

	// The exact moments. Where no paths wait for what is left, they get twice as much.
	momentsShare = 1.0 / 4
	// In a run of so many steps they may cost as much as its paths, or else this much.
	leastRankedShare = 1.0 / 128
	// Beside paths, moments that are too few for a verdict serve only the self-check, and each may take this much.
	selfCheckShare = 1.0 / 32

	// The rest settles no verdict. Each of these has this share: the integrator's bias, the predicted covariance
	// and the exact stationary values. The last get a quarter of it beside paths that leave the floor out.
	extraShare = 1.0 / 16
	// The simulated floors may cost as much as the paths beside them, between these shares.
	leastFloorShare, mostFloorShare = 1.0 / 32, 1.0 / 8
)

// A Purchase is a calculation that the budget may or may not cover.
type Purchase struct {
	Price float64
	// Allowance is the cost at which it is given up, since a price is only an estimate. It is 0 if it was not bought.
	Allowance float64
}

// Cost returns the price if the work was bought, and otherwise 0.
func (p Purchase) Cost() float64 {
	if p.Allowance > 0 {
		return p.Price
	}
	return 0
}

const (
	// leastOverrun is how many times its price a purchase may cost, at the least.
	leastOverrun = 2
	// leastCheckCost is what a check that keeps a result honest may cost, however small the budget.
	leastCheckCost = 0.05 * cost.Second
	// unlimited is the allowance of what the experiment asks for outright.
	unlimited = 1e9 * cost.Second
)

// share returns the cost that is a share of the budget.
func (v *Variant) share(share float64) float64 { return share * cost.Of(v.Budget) }

// buy takes the cheapest of some calculations, as far as a share of the budget goes, and divides the share among them.
func (v *Variant) buy(offers []*Purchase, share float64) {
	byPrice := func(a, b *Purchase) int { return cmp.Compare(a.Price, b.Price) }
	offers = slices.SortedStableFunc(slices.Values(offers), byPrice)
	limit, total := min(v.left, v.share(share)), 0.0
	for i, offer := range offers {
		if !(total+offer.Price <= limit) {
			offers = offers[:i]
			break
		}
		total += offer.Price
	}
	for _, offer := range offers {
		offer.Allowance = max(1, offer.Price) * max(leastOverrun, limit/max(1, total)) // not 0, even if it is free
	}
	v.left -= total
}

// Left returns what the planned work leaves of the budget.
func (v *Variant) Left() float64 { return max(0, v.left) }

// RivalsBudget returns what one model's predicted variances may cost. They are found only when a rival has the
// expected order on a test, to be compared with the SDE's.
func (v *Variant) RivalsBudget() float64 { return max(v.share(extraShare), leastCheckCost) }

// StoppingBudget returns what a precision may spend, at one stepsize, on finding out which errors are 0.
func (v *Variant) StoppingBudget() float64 { return v.share(selfCheckShare) }

// RoundBudget returns a round budget that is at least a cost. It reports false if that is over the limit.
func RoundBudget(needed float64) (budget time.Duration, ok bool) {
	if !(needed < cost.Of(experiment.MaxBudget)) {
		return 0, false
	}
	wanted, unit := cost.Duration(needed), time.Second
	for _, larger := range []time.Duration{time.Minute, time.Hour} {
		if wanted > larger {
			unit = larger
		}
	}
	count := max(1, float64(wanted)/float64(unit))
	digit := math.Pow(10, math.Floor(math.Log10(count)))
	return time.Duration(math.Ceil(count/digit)*digit) * unit, true
}
