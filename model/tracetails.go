package model

import (
	"errors"
	"math"
	"slices"
)

func (l *traceLaw) hasMoment(order float64) bool {
	if l == nil {
		return true
	}
	expands := false
	for e := range l.chain.transitions {
		expands = expands || l.LargestShare(e) > 1
	}
	if !expands { // every moment then decays at least as the mean does
		return true
	}
	_, converges := l.recurrentSeries(func(e int) float64 { return math.Pow(l.LargestShare(e), order) })
	return converges
}

// TraceHasMoment reports whether the trace's stationary law has a finite moment of that order.
// Γ needs order 2. It is true without a trace.
func (s *System) TraceHasMoment(order float64) bool { return s.trace.hasMoment(order) }

// ErrNoCovariance is the System.NoNoise of a recursion that has no Γ at any cost.
var ErrNoCovariance = errors.New("the trace has no finite variance under this behaviour, so Γ does not exist")

// whyNoNoise returns why Γ cannot be had for an x of length d, or nil.
func (l *traceLaw) whyNoNoise(d int) error {
	if l == nil {
		return nil
	}
	if !l.hasMoment(2) {
		return ErrNoCovariance
	}
	transitions, x, y := float64(len(l.chain.transitions)), float64(d), float64(l.size)
	if transitions*y*x*(x+y)+l.chain.PoissonWork(d)*(x*x+y*y) > maxTraceWork {
		return errors.New("with a trace, Γ is too costly at this size")
	}
	return nil
}

// TraceIsUnbounded reports whether all of the trace survives some recurrent cycle of transitions, or more than all.
// That is so off policy where the ratios are large, and with no discount. A run that keeps to the cycle
// then has a trace of any size.
func (s *System) TraceIsUnbounded() bool {
	type key struct{}
	return s.trace != nil && Derived(s.Base, key{}, s.trace.isUnbounded)
}

// isUnbounded follows the paths of largest product into each state (Bellman and Ford). Those stop
// growing unless there is such a cycle, and then their last transitions soon form one.
func (l *traceLaw) isUnbounded() bool {
	const lift = 1 + 4*sameTolerance // so that a product of exactly 1 grows too
	largest, from := slices.Repeat([]float64{1}, l.chain.N), slices.Repeat([]int{-1}, l.chain.N)
	for grown := true; grown; {
		grown = false
		for e, t := range l.chain.transitions {
			product := largest[t.From] * l.LargestShare(e) * lift
			if l.chain.flow(e) > 0 && product > largest[t.To]*(1+sameTolerance) {
				largest[t.To], from[t.To], grown = product, t.From, true
			}
		}
		if hasCycle(from) || math.IsInf(slices.Max(largest), 1) {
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
