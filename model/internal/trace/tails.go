package trace

import (
	"math"
	"slices"

	"github.com/tdsde/tdsde/model/internal/numeric"
)

// HasMoment reports whether the trace has a finite stationary moment of that order.
func (l *Law) HasMoment(order float64) bool {
	if l == nil || !l.expands() { // every moment then decays at least as the mean does
		return true
	}
	_, converges := l.recurrentSurvival(func(e int) float64 { return math.Pow(l.LargestShare(e), order) })
	return converges
}

// expands reports whether some transition multiplies a part of the trace by more than 1.
func (l *Law) expands() bool {
	for e := range l.chain.Transitions() {
		if l.LargestShare(e) > 1 {
			return true
		}
	}
	return false
}

// IsUnbounded reports whether the product of the shares around some recurrent cycle is 1 or more.
func (l *Law) IsUnbounded() bool { return l != nil && l.unbounded() }

// findUnbounded follows the paths of largest product into each state (Bellman and Ford). Those stop
// growing unless there is such a cycle, and then their last transitions soon form one.
func (l *Law) findUnbounded() bool {
	const lift = 1 + 4*numeric.SameTolerance // so that a product of exactly 1 grows too
	largest := numeric.Ones(l.chain.N)
	predecessor := slices.Repeat([]int{-1}, l.chain.N)
	for grown := true; grown; {
		grown = false
		for e, t := range l.chain.Transitions() {
			product := largest[t.From] * l.LargestShare(e) * lift
			if l.chain.Frequency(e) > 0 && product > largest[t.To]*(1+numeric.SameTolerance) {
				largest[t.To] = product
				predecessor[t.To] = t.From
				grown = true
			}
		}
		if hasCycle(predecessor) || math.IsInf(slices.Max(largest), 1) {
			return true
		}
	}
	return false
}

// hasCycle is given each state's one neighbour, or −1.
func hasCycle(next []int) bool {
	walk := make([]int, len(next)) // 1 + the start from which a state was first reached
	for start := range next {
		s := start
		for ; s >= 0 && walk[s] == 0; s = next[s] {
			walk[s] = 1 + start
		}
		if s >= 0 && walk[s] == 1+start {
			return true
		}
	}
	return false
}
