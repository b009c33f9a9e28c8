// Package rankone writes out a system's update in the form that the moment equations use. Let e be the error from the
// fixed point, and x = (1, e). Each transition of the chain applies a sum of terms of rank one,
//
//	e ← e + αHx,  Hx = Σⱼ (cⱼ + σⱼz + vⱼ·e)·uⱼ,
//
// where z is the reward's noise, of mean 0 and variance 1. A term reads the number cⱼ + σⱼz + vⱼ·e, and writes it along
// the vector uⱼ. TD(0) has one term, which reads the TD error and writes along φ(s). The vectors are sparse, and the
// transitions from a state that apply the same H are merged into one [Map].
//
// An algorithm with an eligibility trace carries a vector y from step to step. Then each term is affine in y.
//
// For an average, e also holds the running sum of the iterates. For an extrapolation it holds two copies of the
// recursion, at α and 2α, before that sum.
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

// An Update is a system's update, on the states and coordinates that a computation needs. It is safe for concurrent
// use.
type Update struct {
	System   *model.System
	Dim      int // of e
	TraceDim int // of y
	States   []State
	Counts   Counts
	// FindTerms fills in every Reads, Writes and NextTrace, which are empty until it is called. Cost estimates do
	// without them.
	FindTerms func()

	basis *mat.Dense // the system's e is basis times this one; nil if they are the same
}

// A State is a state of the chain, with the transitions that leave it.
type State struct {
	Number int     // in the system
	Weight float64 // μ(s), its stationary probability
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
	Std    float64       // σ
	Traced []poly.Affine // what each coordinate of y adds, per unit; nil if nothing
}

// A Write is the vector u of a term.
type Write struct {
	Vector linalg.Sparse
	Traced []linalg.Sparse // what each coordinate of y adds, per unit; nil if nothing
	// ToSum says that the term adds to an average's sum. It then keeps the first stepsize under a schedule, so that all
	// steps have the same weight in the average.
	ToSum bool
}

// A Target is where transitions lead: the states First … First+Count−1, each reached with the same Probability. It is
// called a range if Count is over 1.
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

// newUpdate adds a waiting state for each of starts, the sorted states in which an episode can start.
func newUpdate(s *model.System, basis *mat.Dense, onlyRecurrent bool, starts []int) *Update {
	u := &Update{System: s, Dim: s.D, basis: basis}
	if basis != nil {
		u.Dim = s.Rank
	}
	place := make([]int, s.N) // of each of the system's states, in u.States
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

// addWaitingState adds a state that leads only to itself, with no update, and that resets the trace to 0.
func (u *Update) addWaitingState(number int) {
	itself := []Target{{len(u.States), 1, 1}}
	stay := Map{Probability: 1, Targets: itself, transition: noTransition}
	wait := Group{Probability: 1, NextTrace: make([]poly.Affine, u.TraceDim), Maps: []Map{stay}, Targets: itself}
	u.States = append(u.States, State{Number: number, Groups: []Group{wait}})
}

// AllGroups yields each group with the index of its state.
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

// MeanRead returns Σ p·(c + v·e) for one term, over the maps of a group and their probabilities p.
func (u *Update) MeanRead(g *Group, term int) poly.Affine {
	mean := make([]float64, 1+u.Dim)
	for _, h := range g.Maps {
		h.Reads[term].AddTo(mean, h.Probability)
	}
	return poly.AffineOf(mean)
}
