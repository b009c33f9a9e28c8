package model

import (
	"fmt"
	"slices"
)

// Sampling says in which order the outcomes come. It changes the mixing and nothing
// else: A, b and θ* stay. Its zero value follows the chain.
type Sampling struct {
	// Independent draws each outcome afresh from its stationary law.
	Independent bool
	// Stay is the chance of returning to s after an outcome, in place of going on to s′.
	Stay float64
}

// String names the sampling: markov, iid, or as in stay=0.9.
func (s Sampling) String() string {
	switch {
	case s.Independent:
		return "iid"
	case s.Stay > 0:
		return fmt.Sprintf("stay=%g", s.Stay)
	}
	return "markov"
}

// wrap returns the update on the chain that the sampling makes. law is μ.
func (s Sampling) wrap(u *Update, law []float64) *Update {
	if s == (Sampling{}) {
		return u
	}
	var transitions []Transition
	var origins []int
	add := func(e, from, to int, probability float64) {
		if probability > 0 {
			transitions = append(transitions, Transition{From: from, To: to, Probability: probability, Outcome: e})
			origins = append(origins, e)
		}
	}
	for e, t := range u.Transitions {
		switch {
		case s.Independent:
			add(e, 0, 0, law[t.From]*t.Probability)
		case t.To == t.From:
			add(e, t.From, t.To, t.Probability)
		default:
			add(e, t.From, t.From, s.Stay*t.Probability)
			add(e, t.From, t.To, (1-s.Stay)*t.Probability)
		}
	}
	numbers, rows := newGatherer[float64](origins), newGatherer[int32](origins)
	sampled := *u
	sampled.Transitions, sampled.Terms = transitions, nil
	for _, t := range u.Terms {
		t = Term{numbers(t.Constant), numbers(t.Noise), slices.Clone(t.Read), slices.Clone(t.Write)}
		for _, parts := range [][]Part{t.Read, t.Write} {
			for i, p := range parts {
				parts[i].Row, parts[i].Weights = rows(p.Row), numbers(p.Weights)
			}
		}
		sampled.Terms = append(sampled.Terms, t)
	}
	return &sampled
}

// newGatherer returns a function that picks a column's entries at the origins. Columns that were shared stay shared.
func newGatherer[T any](origins []int) func(column []T) []T {
	done := map[*T][]T{}
	return func(column []T) []T {
		if column == nil {
			return nil
		}
		if done[&column[0]] == nil {
			gathered := make([]T, len(origins))
			for e, origin := range origins {
				gathered[e] = column[origin]
			}
			done[&column[0]] = gathered
		}
		return done[&column[0]]
	}
}
