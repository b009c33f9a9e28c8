package observe

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/reason"
	"github.com/tdsde/tdsde/runner/tables"
)

// An estimate is treated as a sum of the martingale increments of single transitions, each drawn at its own rate.
// A transition that moves the test far and is hardly ever drawn then takes the error bar away.

// increments holds how far each transition moves one test, as a share of the largest.
type increments struct {
	falling []increment // by size
	ofStart []float64   // what starting in each state does, on the same scale
	largest float64     // per unit of α
}

type increment struct {
	transition int
	size       float64
}

// hasNoise reports whether chance moves the test at all.
func (in increments) hasNoise() bool { return in.largest > 0 }

// mostIncrementWork bounds tests × transitions × coordinates. Past it, every test is taken to read all coordinates.
const mostIncrementWork = 1e9

// rankIncrements returns those of each floor test.
func rankIncrements(v *plan.Variant) map[*observable.Test]increments {
	gradients := []model.Gradient{nil} // nil reads all coordinates alike, as the squared error does
	work := len(v.FloorTests) * len(v.System.Update.Transitions) * v.System.Base.D
	if work <= mostIncrementWork {
		for _, test := range v.Tests {
			gradients = append(gradients, test.Gradient)
		}
	}
	sizes := v.System.IncrementSizes(gradients...)

	ofAll := rank(sizes[0])
	byTest := map[*observable.Test]increments{}
	for _, test := range v.FloorTests {
		byTest[test] = ofAll
	}
	for i, own := range sizes[1:] {
		byTest[v.Tests[i]] = rank(own)
	}
	return byTest
}

func rank(sizes model.IncrementSizes) increments {
	in := increments{ofStart: sizes.ByState, largest: vec.Largest(sizes.ByTransition)}
	in.falling = make([]increment, len(sizes.ByTransition))
	for transition, size := range sizes.ByTransition {
		in.falling[transition] = increment{transition, size / in.largest}
	}
	slices.SortStableFunc(in.falling, func(a, b increment) int { return cmp.Compare(b.size, a.size) })
	floats.Scale(1/in.largest, in.ofStart)
	return in
}

func (c *Cell) findOccupancy() [][]float64 {
	const mostTransitions = 1 << 52 // so that the count fits an int
	transitions := make([]int, len(c.Steps))
	for step := range transitions {
		transitions[step] = int(min(c.Transitions(step), mostTransitions))
	}
	return c.System.Occupancy(transitions)
}

// rareOutcomes returns rareOutcome by recorded step.
func (s Sample) rareOutcomes(test *observable.Test, withStarts bool) []reason.Reason {
	// The last iterate of a stable recursion forgets a transition after this many steps.
	system, memory := s.System, math.Inf(1)
	if system.Stable && system.Iterate == model.Last && system.Schedule.Constant() && !test.Running {
		memory = 1 / (s.Alpha * system.DecayRate)
	}
	doubts := make([]reason.Reason, len(s.Steps))
	for step := 1; step < len(doubts); step++ {
		remembered := min(s.Transitions(step), memory)
		doubts[step] = s.rareOutcome(test, s.occupancy()[step], remembered, withStarts)
		if !doubts[step].Given() && system.StationaryStart { // then outcomes only get less rare
			break
		}
	}
	return doubts
}

// rareOutcome names the outcome that matters to a test and has hardly been sampled, if there is one. The estimate
// rests on so many steps of each path, from states with the given law. On a slow chain a change of state is rare, but
// paths that start in different states show its effect. Those count as outcomes too if withStarts.
func (s Sample) rareOutcome(test *observable.Test, law []float64, steps float64, withStarts bool) reason.Reason {
	ranked, transitions := s.increments()[test], s.System.Update.Transitions
	if !ranked.hasNoise() {
		return reason.None
	}
	timesInOnePath := func(in increment) float64 {
		t := &transitions[in.transition]
		return steps * law[t.From] * t.Probability
	}

	// The error's spread σ comes from the increments of the last relaxation time.
	variance := 0.0
	for _, in := range ranked.falling {
		variance += timesInOnePath(in) * in.size * in.size
	}
	relaxations := s.Alpha * s.System.Rate() * steps
	spread := math.Sqrt(variance * min(1, 1/relaxations))

	// An increment j moves the p-th power of something of size σ by about j(σ + j)ᵖ⁻¹.
	atom := func(probability, size float64) estimators.Atom {
		effect := size
		for range test.Degree - 1 {
			effect *= spread + size
		}
		return estimators.Atom{Probability: probability, Size: effect}
	}
	paths := float64(s.Paths())
	atoms := func(yield func(estimators.Atom) bool) {
		for _, in := range ranked.falling {
			if !yield(atom(timesInOnePath(in), in.size)) {
				return
			}
		}
		for state, size := range ranked.ofStart {
			probability := s.System.Stationary[state]
			counts := withStarts && paths*probability > estimators.FewestEvents
			if counts && !yield(atom(probability, size)) {
				return
			}
		}
	}

	culprit, undrawn := estimators.Undrawn(atoms, paths)
	if !undrawn {
		return reason.None
	}
	place := slices.IndexFunc(ranked.falling, func(in increment) bool {
		return atom(timesInOnePath(in), in.size) == culprit
	})
	blamed := ranked.falling[max(place, 0)] // the largest, if the culprit is a start
	return s.hardlySampled(transitions[blamed.transition], paths*culprit.Probability)
}

// hardlySampled words the doubt of a transition that is expected so many times in all the paths.
func (s Sample) hardlySampled(t model.Transition, times float64) reason.Reason {
	source := s.System.Source
	name := func(state int) string { return source.Problem.StateName(source.UserState[state]) }
	outcome := source.Outcomes[t.Outcome]
	needed := reason.BadLuck * estimators.FewestEvents * float64(s.Paths()) / times
	return noErrorBar(tables.ReasonRareOutcome,
		"the transition from state %s to %s matters but is hardly sampled, about %.2g times in all the paths; "+
			"it would take some %s paths",
		name(outcome.From), name(outcome.To), times, reason.Paths(needed))
}
