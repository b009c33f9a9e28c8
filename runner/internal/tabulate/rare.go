package tabulate

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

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
}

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
		rankings[tests[i]] = jumpRanking{falling, sizes.ByState}
	}
	for _, test := range tests[len(gradients):] {
		rankings[test] = rankings[r.sqerr()]
	}
	return rankings
}

// transitionsBy returns about how many transitions a path has made by a recorded step.
func (c *cell) transitionsBy(step int) float64 {
	if c.System.ByEpisode {
		return math.Ceil(float64(c.steps[step]) * c.System.EpisodeLength())
	}
	return float64(c.steps[step])
}

func (c *cell) findOccupancy() [][]float64 {
	transitions := make([]int, len(c.steps))
	for step := range transitions {
		transitions[step] = int(min(c.transitionsBy(step), mostExactSteps))
	}
	return c.System.Occupancy(transitions)
}

// rareOutcomes returns, by recorded step, the outcome that matters to a test and has hardly been sampled, if there is one.
func (s sample) rareOutcomes(test *observable.Test) []reason {
	type question struct {
		test  *observable.Test
		paths int
	}
	doubts, asked := s.rarities.Load(question{test, s.paths()})
	if !asked {
		doubts = s.findRareOutcomes(test)
		s.rarities.Store(question{test, s.paths()}, doubts)
	}
	return doubts.([]reason)
}

func (s sample) findRareOutcomes(test *observable.Test) []reason {
	system, memory := s.System, math.Inf(1)
	if system.Stable && system.Iterate == model.Last && system.Schedule.Constant() {
		memory = 1 / (s.alpha * system.DecayRate)
	}
	rareAt := func(step int) reason {
		return s.hardlySampled(test, s.occupancy()[step], min(s.transitionsBy(step), memory))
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

// hardlySampled looks at an estimate that rests on so many transitions of each path, from states with the given law.
// The largest jumps, up to a few events, can be missed or miscounted. That matters if their effect is large beside
// the noise of the rest.
func (s sample) hardlySampled(test *observable.Test, law []float64, counted float64) reason {
	ranking, transitions := s.jumps()[test], s.System.Update.Transitions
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
	paths := float64(s.paths())
	few := min(fewEvents, rareShare*paths*counted)
	var events, missed, rest, most float64
	var culprit jump
	for _, j := range ranking.falling {
		count, effect := paths*due(j), effectOf(j.size)
		events += count
		if events > few {
			rest += count * effect * effect
			continue
		}
		miss := count * min(1, events) * effect * effect // what is not due even once is missed by its mean
		missed += miss
		if miss > most {
			most, culprit = miss, j
		}
	}
	// On a slow chain a change of state is rare, but paths that start in different states show its effect.
	for state, size := range ranking.starts {
		if count := paths * s.System.Stationary[state]; s.System.StationaryStart && count > fewEvents {
			rest += count * effectOf(size) * effectOf(size)
		}
	}
	if !(missed > mattering*mattering*rest) {
		return reason{}
	}
	return s.rareReason(transitions[culprit.transition], paths*due(culprit))
}

func (s sample) rareReason(t model.Transition, due float64) reason {
	source := s.System.Source
	o := source.Outcomes[t.Outcome]
	from, to := source.Problem.StateName(source.UserState[o.From]), source.Problem.StateName(source.UserState[o.To])
	return because(tables.ReasonRareOutcome,
		"no error bar: the outcome from state %s to %s matters but is hardly sampled, about %.2g times in all the paths; "+
			"it would take some %s paths",
		from, to, due, pathsText(2*fewEvents*float64(s.paths())/due))
}
