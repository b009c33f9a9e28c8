// Package budget divides one variant's budget among the claims. Every share is set here, and every price elsewhere.
// Amounts are in the unit of package cost, so no clock is read.
//
// First each claim is tested on a small [Allowance]. What is left then goes to the unresolved ones, which are tested
// again one at a time: first those whose price is known, and then those that need more paths, the cheapest first.
// Begin with [Divide].
package budget

import (
	"cmp"
	"math"
	"slices"

	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/runner/claims/internal/finding"
	"github.com/tdsde/tdsde/runner/experiment"
)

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

// An Attempt is the latest test of a claim.
type Attempt struct {
	Claim int // its place among the claims
	Allowance
	Finding finding.Finding
}

// Final reports whether the claim is settled, or no larger allowance would help.
func (a *Attempt) Final() bool { return a.Finding.Outcome != finding.Unresolved || a.Lacking == 0 }

// needs returns the allowance that is likely to settle the claim.
func (a *Attempt) needs() float64 { return max(a.Spent+a.Lacking, leastRaise*a.Limit) }

// Divide has some claims tested, round by round, until the total can settle no more. The function test fills in the
// findings of one round. Divide returns the last attempt at each claim, and what all the rounds spent.
func Divide(total float64, claims int, test func(round []*Attempt) error) (all []*Attempt, spent float64, err error) {
	for claim := range claims {
		all = append(all, &Attempt{Claim: claim, Allowance: Allowance{Limit: firstShare * total, Total: total}})
	}
	for round := all; round != nil; round = nextRound(all, total-spent) {
		if err := test(round); err != nil {
			return nil, 0, err
		}
		for _, a := range round {
			spent += a.Spent
		}
	}
	advise(all, spent)
	return all, spent, nil
}

// Waiting returns the attempts that a larger allowance is likely to settle, the cheapest first.
func Waiting(all []*Attempt) []*Attempt {
	waiting := slices.DeleteFunc(slices.Clone(all), (*Attempt).Final)
	slices.SortStableFunc(waiting, func(a, b *Attempt) int { return cmp.Compare(a.needs(), b.needs()) })
	return waiting
}

// nextRound returns the attempt whose turn it is, with its new allowance, or nil if what is left is of no use.
func nextRound(all []*Attempt, left float64) []*Attempt {
	waiting := Waiting(all)
	turn := slices.IndexFunc(waiting, func(a *Attempt) bool { return !a.Guessed && a.needs() <= left })
	if turn < 0 { // a run spends little on a verdict that it cannot afford, so it may try on less than its guess
		turn = slices.IndexFunc(waiting, func(a *Attempt) bool { return a.Guessed && leastRaise*a.Limit < left })
	}
	if turn < 0 {
		return nil
	}
	next := waiting[turn]
	next.Allowance = Allowance{Limit: min(left, spare*next.needs()), Total: next.Total}
	return []*Attempt{next}
}

// advise names, in each waiting attempt's finding, a budget under which its turn would come.
func advise(all []*Attempt, spent float64) {
	queued := 0.0 // the needs of this attempt and of those before it
	for _, a := range Waiting(all) {
		queued += a.needs()
		if advised, ok := experiment.BudgetFor(max(spent+adviceMargin*queued, 2*a.Total)); ok {
			a.Finding.BudgetNeeded = new(advised.Seconds())
			a.Finding.Note("To settle it, set budget: %s, of which it may use far less.",
				experiment.BudgetText(advised))
		} else if !math.IsInf(queued, 1) {
			a.Finding.Note("To settle it would take about %s on one core.", cost.Roughly(a.needs()))
		}
	}
}
