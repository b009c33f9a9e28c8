package model

import (
	"fmt"
	"slices"

	"github.com/tdsde/tdsde/model/internal/markov"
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

// wrap returns the update on the chain that the sampling makes of the source's.
func (s Sampling) wrap(u *Update, source *Chain) *Update {
	if s == (Sampling{}) {
		return u
	}
	sampled := *u
	var origins []int
	sampled.Transitions, origins = s.transitions(source)

	numbers, rows := newSelector[float64](origins), newSelector[int32](origins)
	selectParts := func(parts []Part) []Part {
		parts = slices.Clone(parts)
		for i, p := range parts {
			parts[i].Row, parts[i].Weights = rows(p.Row), numbers(p.Weights)
		}
		return parts
	}
	sampled.Terms = nil
	for _, t := range u.Terms {
		t.Constant, t.Noise = numbers(t.Constant), numbers(t.Noise)
		t.Read, t.Write = selectParts(t.Read), selectParts(t.Write)
		sampled.Terms = append(sampled.Terms, t)
	}
	return &sampled
}

// transitions returns those of the chain that the sampling makes, and the number of each one's origin in the source.
func (s Sampling) transitions(source *Chain) (transitions []Transition, origins []int) {
	add := func(e, from, to int, probability float64) {
		if probability > 0 {
			transitions = append(transitions, Transition{From: from, To: to, Probability: probability, Outcome: e})
			origins = append(origins, e)
		}
	}
	for e, t := range source.Transitions() {
		switch {
		case s.Independent:
			add(e, 0, 0, source.Frequency(e))
		case t.To == t.From:
			add(e, t.From, t.To, t.Probability)
		default:
			add(e, t.From, t.From, s.Stay*t.Probability)
			add(e, t.From, t.To, (1-s.Stay)*t.Probability)
		}
	}
	return transitions, origins
}

// newSelector returns a function that picks a column's entries at the origins. Columns that were shared stay shared.
func newSelector[T any](origins []int) func(column []T) []T {
	done := map[*T][]T{}
	return func(column []T) []T {
		if column == nil {
			return nil
		}
		key := &column[0]
		if done[key] == nil {
			done[key] = markov.Select(column, origins)
		}
		return done[key]
	}
}
