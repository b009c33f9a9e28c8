package claims

import (
	"cmp"
	"math"
	"slices"

	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/runner/experiment"
)

// The claims share a variant's budget. First each is tested on a small part of it. What is left then goes to the unresolved
// ones, which are tested again: first those whose price is known, and then those that need more paths, the cheapest first.

// An allowance is what one test of a claim may spend, by the model of cost. No clock is read.
type allowance struct {
	limit, spent float64
	// lacking is what more it would take to make the whole measurement.
	lacking float64
	// guessed says that this is the safe guess of a run, which often settles its verdicts on far less.
	guessed bool
}

func (a *allowance) left() float64 { return max(0, a.limit-a.spent) }

// buy pays for some work if it can.
func (a *allowance) buy(price float64) bool {
	if !(price <= a.left()) {
		a.lacking += price
		return false
	}
	a.spent += price
	return true
}

// buySamples returns how many of the wanted samples a share of what is left pays for, or 0 if not even the fewest.
func (a *allowance) buySamples(each, wanted, share float64) int {
	count := math.Floor(min(wanted, share*a.left()/each))
	if !(count >= fewestSamples) {
		count = 0
		a.lacking += fewestSamples * each / share
	}
	a.spent += count * each
	return int(count)
}

// spareForAside returns what may go on a calculation on which no outcome turns.
func (s *study) spareForAside() float64 { return min(s.left()/2, firstShare*cost.Of(s.variant.Budget)) }

// fewestSamples is the least number whose standard errors are worth having.
const fewestSamples = 256

// An attempt is the latest test of a claim.
type attempt struct {
	claim
	position int
	finding  finding
	allowance
}

// needs returns the allowance that is likely to settle the claim, or 0 if it is settled or none would help.
func (a *attempt) needs() float64 {
	if a.finding.outcome != unresolved || a.lacking == 0 {
		return 0
	}
	return max(a.spent+a.lacking, leastRaise*a.limit)
}

const (
	// firstShare is each claim's share of the budget at first. Together they have half.
	firstShare = 1.0 / 32
	// leastRaise is the least by which an allowance grows, since a claim that is tested again starts afresh.
	leastRaise = 1.5
	// spare is the room that an allowance has over its need.
	spare = 1.25
	// adviceMargin is for the half of a larger budget that the first tests may take, and for the spare.
	adviceMargin = 2 * spare
)

// waiting returns the attempts that a larger allowance is likely to settle, the cheapest first.
func waiting(attempts []*attempt) []*attempt {
	open := slices.DeleteFunc(slices.Clone(attempts), func(a *attempt) bool { return a.needs() == 0 })
	slices.SortStableFunc(open, func(a, b *attempt) int { return cmp.Compare(a.needs(), b.needs()) })
	return open
}

// nextRound returns the attempt whose turn it is, with its new allowance, or none if what is left is of no use.
func nextRound(attempts []*attempt, left float64) []*attempt {
	open := waiting(attempts)
	next := slices.IndexFunc(open, func(a *attempt) bool { return !a.guessed && a.needs() <= left })
	if next < 0 { // a run spends little on a verdict that it cannot afford
		next = slices.IndexFunc(open, func(a *attempt) bool { return a.guessed && leastRaise*a.limit < left })
	}
	if next < 0 {
		return nil
	}
	open[next].allowance = allowance{limit: min(left, spare*open[next].needs())}
	return open[next:][:1]
}

// advise names, in each unresolved claim, a budget under which its turn would come.
func advise(attempts []*attempt, spent, budget float64) {
	total := 0.0
	for _, a := range waiting(attempts) {
		total += a.needs()
		needed, ok := experiment.BudgetFor(max(spent+adviceMargin*total, 2*budget))
		if ok {
			a.finding.budgetNeeded = new(needed.Seconds())
			a.finding.note("To settle it, set budget: %s, of which it may use far less.", experiment.BudgetText(needed))
		} else if !math.IsInf(total, 1) {
			a.finding.note("To settle it would take about %s on one core.", cost.Roughly(a.needs()))
		}
	}
}
