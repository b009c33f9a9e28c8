// Package claimbudget divides one variant's budget among the claims of reproduce. Every share is set here, and every
// price elsewhere. Amounts are in the unit of package cost, so no clock is read.
//
// First each claim is tested on a small [Allowance]. What is left then goes to the unresolved ones, which are tested
// again one at a time: first those whose price is known, and then those that need more paths, the cheapest first.
// Begin with [Divide].
package claimbudget

import (
	"cmp"
	"slices"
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
	Unresolved bool
	// Advised is a budget under which the claim's turn would come, if it still waits at the end.
	Advised float64
}

// Final reports whether the claim is settled, or no larger allowance would help.
func (a *Attempt) Final() bool { return !a.Unresolved || a.Lacking == 0 }

// Needs returns the allowance that is likely to settle the claim.
func (a *Attempt) Needs() float64 { return max(a.Spent+a.Lacking, leastRaise*a.Limit) }

// Divide has some claims tested, round by round, until the total can settle no more. The function test makes the
// attempts of one round. Divide returns the last attempt at each claim, and what all the rounds spent.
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
	slices.SortStableFunc(waiting, func(a, b *Attempt) int { return cmp.Compare(a.Needs(), b.Needs()) })
	return waiting
}

// nextRound returns the attempt whose turn it is, with its new allowance, or nil if what is left is of no use.
func nextRound(all []*Attempt, left float64) []*Attempt {
	waiting := Waiting(all)
	turn := slices.IndexFunc(waiting, func(a *Attempt) bool { return !a.Guessed && a.Needs() <= left })
	if turn < 0 { // a run spends little on a verdict that it cannot afford, so it may try on less than its guess
		turn = slices.IndexFunc(waiting, func(a *Attempt) bool { return a.Guessed && leastRaise*a.Limit < left })
	}
	if turn < 0 {
		return nil
	}
	next := waiting[turn]
	next.Allowance = Allowance{Limit: min(left, spare*next.Needs()), Total: next.Total}
	return []*Attempt{next}
}

// advise gives each waiting attempt a budget under which its turn would come.
func advise(all []*Attempt, spent float64) {
	queued := 0.0 // the needs of this attempt and of those before it
	for _, a := range Waiting(all) {
		queued += a.Needs()
		a.Advised = max(spent+adviceMargin*queued, 2*a.Total)
	}
}
