package markov

import (
	"math"

	"github.com/tdsde/tdsde/model/internal/numeric"
)

// A chain of over maxMixingStates is followed from sampledStarts of them only.
const (
	maxMixingStates = 1200
	sampledStarts   = 64
)

// Mixing says how fast the chain of observations Z = (S, S′, R) forgets its
// start, by its total-variation profile ϱ on the recurrent states. Z lags the
// states by a step: ϱ(m) = ϱ_S(m − 1).
type Mixing struct {
	TauCorr float64 // 1 + 4Σ ϱ(m); +Inf for a periodic chain
	TMix    int     // the least m with ϱ(m) ≤ 1/4; 0 for a periodic chain
	Period  int
	// Known is false when the chain is too large to follow from every state, or TooSlow.
	Known bool
	// TooSlow says that the chain has not mixed after 2⁶¹ steps.
	TooSlow bool
	// Scale is always finite: τ_corr, that of (I + P)/2 for a periodic chain, or
	// an estimate from some of the states.
	Scale float64
}

// Mixing returns the chain's mixing, which is found when it is first asked for.
func (c *Chain) Mixing() Mixing { return c.mixing() }

func (c *Chain) findMixing() Mixing {
	n := len(c.Recurrent)
	transitions := c.recurrentTransitions()
	m := Mixing{Period: period(n, transitions)}
	if m.Period > 1 {
		transitions = lazy(n, transitions)
	}
	starts := n
	if n > maxMixingStates {
		starts = sampledStarts
	}
	tau, tMix := sumProfile(newProfile(transitions, Select(c.Stationary, c.Recurrent), starts))
	m.Scale = tau
	m.TooSlow = starts == n && tMix == 0
	if m.Period > 1 {
		m.TauCorr = math.Inf(1)
		m.Known = true
	} else {
		m.TauCorr, m.TMix = tau, tMix
		m.Known = starts == n && !m.TooSlow
	}
	return m
}

// lazy turns the transitions of P into those of (I + P)/2, which has no period.
func lazy(states int, transitions []Transition) []Transition {
	for e := range transitions {
		transitions[e].Probability /= 2
	}
	for state := range states {
		transitions = append(transitions, Transition{From: state, To: state, Probability: 0.5})
	}
	return transitions
}

// isMixed allows for a distance that is 1/4 but for rounding.
func isMixed(distance float64) bool { return distance <= 0.25+1e-12 }

// sumProfile returns τ_corr and t_mix, which is 0 if the chain was not seen to mix.
//
// Σϱ is split into a head, over the steps taken, and a tail. Within a stride, and in the tail, ϱ is taken to fall
// geometrically, at the rate of the last stride. The sum ends when head plus tail has stopped changing.
func sumProfile(p *profile) (tau float64, tMix int) {
	const (
		negligible    = 1e-12 // a distance
		stridesAtRest = 8     // how many in a row must leave the sum as it was
	)
	distance := largestDistance(p.excess)
	if isMixed(distance) {
		tMix = 1
	}
	head, tail := distance, 0.0
	for atRest := 0; atRest < stridesAtRest && distance > negligible && p.affordsMore(); {
		previous, previousSum := distance, head+tail
		p.advance()
		distance = largestDistance(p.excess)

		// ϱ falls by the factor e^−rate a step. A plateau gets the least rate that can show.
		stride := float64(p.stride)
		rate := max(math.Log1p((previous-distance)/distance), numeric.Epsilon) / stride
		tail = 0
		if distance > 0 {
			head += previous * -math.Expm1(-rate*stride) / math.Expm1(rate)
			tail = distance / math.Expm1(rate)
		}
		if tMix == 0 && isMixed(distance) {
			tMix = 1 + p.firstMixedStep(distance, rate)
		}

		changed := math.Abs(head+tail-previousSum) > p.tolerance()*previousSum
		if changed || tMix == 0 {
			atRest = 0
		} else {
			atRest++
		}
	}
	steps := float64(p.steps)
	if distance <= negligible { // its rate of decay is rounding
		tail = min(tail, distance*steps)
	}
	if tMix == 0 { // an estimate that ended on a plateau is held to the time that a random walk would take
		n := float64(len(p.stationary))
		tail = min(tail, n*n+steps)
	}
	return 1 + 4*(head+tail), tMix
}
