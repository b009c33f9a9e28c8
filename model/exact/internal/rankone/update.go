// Package rankone writes out a system's update in the form that the moment equations read:
//
//	e ← e + αHx,  Hx = Σⱼ (cⱼ + σⱼz + vⱼ·e)·uⱼ,  x = (1, e),
//
// with sparse vectors u and v, and with the transitions that apply the same H merged into one.
// A trace makes c, v and u affine in y, the part of the trace that is carried to the next step.
//
// Begin with [Update]. merge.go merges the transitions and terms.go writes out their terms. counts.go has the sizes
// that costs depend on, coordinates.go goes to and from the system's coordinates, and centred.go adds the mean path.
package rankone

import (
	"iter"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact/internal/poly"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// An Update is a system's, in the states and coordinates that a computation needs. It is safe for concurrent use.
type Update struct {
	System   *model.System
	Dim      int // of e
	TraceDim int // of y
	States   []State
	Counts   Counts
	// FindTerms fills in the reads, the writes and the trace's steps. Cost estimates do without them.
	FindTerms func()

	basis *mat.Dense // the system's e is basis times this one; nil if they are the same
}

// A State is one of the chain's.
type State struct {
	Number int     // in the system
	Weight float64 // μ
	Groups []Group
}

// A Group is the transitions from a state whose terms write along the same vectors u,
// and which move the trace alike. With TD(0) a state has one.
type Group struct {
	Probability float64
	Writes      []Write       // by term
	NextTrace   []poly.Affine // y after the step, as a function of y before it
	Maps        []Map
	Targets     []Target // of all the maps together
}

// A Map is one H, with the transitions of a group that apply it. They differ only in where they lead.
type Map struct {
	Probability float64
	Reads       []Read // by term
	Targets     []Target

	transition int // the first of them, or noTransition
}

// noTransition marks the map of a state in which paths only wait.
const noTransition = -1

// A Read is the factor c + σz + v·e of a term. At most one term of a map has a σ.
type Read struct {
	poly.Affine
	Std    float64
	Traced []poly.Affine // what each coordinate of y adds, per unit; nil if nothing
}

// A Write is the vector u of a term.
type Write struct {
	Vector linalg.Sparse
	Traced []linalg.Sparse // as in a Read
	// ToSum says that it feeds an average's sum, and so keeps the first stepsize under a schedule.
	ToSum bool
}

// A Target is the range of states First … First+Count−1, each reached with one probability.
type Target struct {
	First, Count int
	Probability  float64
}

// Whole returns the update on every state and coordinate.
//
// A run by episode has one more state for each that an episode can start in. A path waits there, with
// no update, from the end of its episode until all others have ended theirs.
func Whole(s *model.System) *Update {
	type key struct{}
	return model.Derived(s, key{}, func() *Update {
		var starts []int
		for _, t := range s.Update.Transitions {
			if s.ByEpisode && t.Ends {
				starts = append(starts, t.To)
			}
		}
		slices.Sort(starts)
		return newUpdate(s, nil, false, slices.Compact(starts))
	})
}

// Recurrent returns the last iterate's update on the recurrent states and the span of their updates.
// That is where the iterate stays if it starts at θ*, with S₀ stationary.
func Recurrent(s *model.System) *Update {
	s = s.Base
	var basis *mat.Dense
	if s.Rank < s.D {
		basis = s.Basis
	}
	if basis == nil && !s.ByEpisode && !slices.Contains(s.Stationary, 0) {
		return Whole(s)
	}
	type key struct{}
	return model.Derived(s, key{}, func() *Update { return newUpdate(s, basis, true, nil) })
}

// newUpdate gives a waiting state to each of the starts, which are in order.
func newUpdate(s *model.System, basis *mat.Dense, onlyRecurrent bool, starts []int) *Update {
	u := &Update{System: s, Dim: s.D, basis: basis}
	if basis != nil {
		u.Dim = s.Rank
	}
	place := make([]int, s.N)
	for number, weight := range s.Stationary {
		place[number] = len(u.States)
		if weight > 0 || !onlyRecurrent {
			u.States = append(u.States, State{Number: number, Weight: weight})
		}
	}
	u.mergeTransitions(func(t model.Transition) int {
		if i, waits := slices.BinarySearch(starts, t.To); waits && t.Ends {
			return s.N + i
		}
		return place[t.To]
	})

	terms := newTermWriter(u)
	u.TraceDim = terms.traceDim()
	u.Counts = terms.count()
	u.FindTerms = sync.OnceFunc(terms.fill)
	for _, number := range starts {
		u.addWaitingState(number)
	}
	return u
}

func (u *Update) addWaitingState(number int) {
	itself := []Target{{len(u.States), 1, 1}}
	stay := Map{Probability: 1, Targets: itself, transition: noTransition}
	wait := Group{Probability: 1, NextTrace: make([]poly.Affine, u.TraceDim), Maps: []Map{stay}, Targets: itself}
	u.States = append(u.States, State{Number: number, Groups: []Group{wait}})
}

// AllGroups yields each group with the place of its state.
func (u *Update) AllGroups(yield func(state int, g *Group) bool) {
	for s, state := range u.States {
		for i := range state.Groups {
			if !yield(s, &state.Groups[i]) {
				return
			}
		}
	}
}

// Successors yields each state among some targets, with its probability.
func Successors(targets []Target) iter.Seq2[int, float64] {
	return func(yield func(to int, probability float64) bool) {
		for _, t := range targets {
			for to := t.First; to < t.First+t.Count; to++ {
				if !yield(to, t.Probability) {
					return
				}
			}
		}
	}
}

// MeanRead returns Σ pₑ(c + v·e) for one term of a group.
func (u *Update) MeanRead(g *Group, term int) poly.Affine {
	mean := make([]float64, 1+u.Dim)
	for _, h := range g.Maps {
		h.Reads[term].AddTo(mean, h.Probability)
	}
	return poly.AffineOf(mean)
}
