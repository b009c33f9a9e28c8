package tabulate

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/tables"
)

// A jump is a transition, with how far it moves a test as a share of the largest.
type jump struct {
	transition int
	size       float64
}

// A jumpRanking holds the jumps of one test.
type jumpRanking struct {
	falling []jump
	starts  []float64 // the size of starting in each state
	unit    float64   // the largest jump, per unit of α
}

// hasNoise reports whether chance moves the test at all.
func (j jumpRanking) hasNoise() bool { return j.unit > 0 }

func (r *Results) rankJumps() map[*observable.Test]jumpRanking {
	tests := append([]*observable.Test{r.sqerr()}, r.Tests...)
	gradients := make([]model.Gradient, 1)
	if len(tests)*len(r.System.Update.Transitions)*r.System.Base.D <= mostJumpWork {
		for _, test := range r.Tests {
			gradients = append(gradients, test.Gradient)
		}
	}
	rankings := map[*observable.Test]jumpRanking{}
	for i, sizes := range r.System.Jumps(gradients...) {
		falling, unit := make([]jump, len(sizes.ByTransition)), largest(sizes.ByTransition)
		for transition, size := range sizes.ByTransition {
			falling[transition] = jump{transition, size / unit}
		}
		slices.SortStableFunc(falling, func(a, b jump) int { return cmp.Compare(b.size, a.size) })
		floats.Scale(1/unit, sizes.ByState)
		rankings[tests[i]] = jumpRanking{falling, sizes.ByState, unit}
	}
	for _, test := range tests[len(gradients):] {
		rankings[test] = rankings[r.sqerr()]
	}
	return rankings
}

func (c *cell) findOccupancy() [][]float64 {
	transitions := make([]int, len(c.steps))
	for step := range transitions {
		transitions[step] = int(min(c.plan.Transitions(step), mostExactSteps))
	}
	return c.System.Occupancy(transitions)
}

// rareOutcomes returns, by recorded step, the outcome that matters to a test and has hardly been sampled, if there is one.
// On a slow chain a change of state is rare, but paths that start in different states show its effect, if their starts count.
func (s sample) rareOutcomes(test *observable.Test, startsCount bool) []reason {
	system, memory := s.System, math.Inf(1)
	if system.Stable && system.Iterate == model.Last && system.Schedule.Constant() {
		memory = 1 / (s.alpha * system.DecayRate)
	}
	rareAt := func(step int) reason {
		return s.hardlySampled(test, s.occupancy()[step], min(s.plan.Transitions(step), memory), startsCount)
	}
	doubts := make([]reason, len(s.steps))
	for step := 1; step < len(doubts); step++ {
		doubts[step] = rareAt(step)
		if doubts[step].none() && system.StationaryStart { // then outcomes only get less rare
			break
		}
	}
	return doubts
}

// averagedSteps returns over how many steps a floor is averaged, at the least.
func (c *cell) averagedSteps() float64 {
	return math.Ceil(averagedRelaxations / (c.alpha * c.System.DecayRate))
}

// hardlySampled looks at an estimate that rests on so many transitions of each path, from states with the given law.
// It takes the estimate for a sum of the jumps, each of which comes at its own rate.
func (s sample) hardlySampled(test *observable.Test, law []float64, counted float64, startsCount bool) reason {
	ranking, transitions := s.jumps()[test], s.System.Update.Transitions
	if !ranking.hasNoise() {
		return reason{}
	}
	due := func(j jump) float64 { // in one path
		return counted * law[transitions[j.transition].From] * transitions[j.transition].Probability
	}
	variance := 0.0
	for _, j := range ranking.falling {
		variance += due(j) * j.size * j.size
	}
	// A jump j moves the p-th power of something of size σ by about j(σ + j)ᵖ⁻¹.
	spread := math.Sqrt(variance * min(1, 1/(s.alpha*s.System.Rate()*counted)))
	effectOf := func(size float64) float64 {
		effect := size
		for range test.Degree - 1 {
			effect *= spread + size
		}
		return effect
	}
	atomOf := func(j jump) estimators.Atom { return estimators.Atom{Probability: due(j), Size: effectOf(j.size)} }
	paths := float64(s.paths())
	culprit, undrawn := estimators.Undrawn(func(yield func(estimators.Atom) bool) {
		for _, j := range ranking.falling {
			if !yield(atomOf(j)) {
				return
			}
		}
		for state, size := range ranking.starts {
			start := estimators.Atom{Probability: s.System.Stationary[state], Size: effectOf(size)}
			if startsCount && paths*start.Probability > estimators.FewestEvents && !yield(start) {
				return
			}
		}
	}, paths)
	if !undrawn {
		return reason{}
	}
	rarest := slices.IndexFunc(ranking.falling, func(j jump) bool { return atomOf(j) == culprit })
	return s.rareReason(transitions[ranking.falling[max(rarest, 0)].transition], paths*culprit.Probability)
}

func (s sample) rareReason(t model.Transition, due float64) reason {
	source := s.System.Source
	o := source.Outcomes[t.Outcome]
	from, to := source.Problem.StateName(source.UserState[o.From]), source.Problem.StateName(source.UserState[o.To])
	return noErrorBar(tables.ReasonRareOutcome,
		"the outcome from state %s to %s matters but is hardly sampled, about %.2g times in all the paths; "+
			"it would take some %s paths",
		from, to, due, pathsText(badLuck*estimators.FewestEvents*float64(s.paths())/due))
}
