package model_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
)

// withOneFeature solves TD(0) with φ = 1 and no discount, under which θ* is the mean reward.
func withOneFeature(t *testing.T, states int, outcomes []model.Outcome, setup model.Setup) *model.System {
	t.Helper()
	features := mat.NewDense(states, 1, slices.Repeat([]float64{1}, states))
	s, err := model.NewSystem(&model.Problem{States: states, Outcomes: outcomes, Features: features}, algorithm.TD{},
		setup)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestIncrementsAreTheRewardsLessTheirMean(t *testing.T) {
	outcomes := []model.Outcome{{Probability: 1 - 1e-4}, {Probability: 1e-4, Reward: 1000}}
	sizes := withOneFeature(t, 1, outcomes, model.Setup{}).IncrementSizes(nil)[0].ByTransition
	if math.Abs(sizes[0]-0.1) > 1e-9 || math.Abs(sizes[1]-999.9) > 1e-9 {
		t.Errorf("their sizes are %v, want 0.1 and 999.9", sizes)
	}
}

func TestRecordedStepsHoldWhatTheRunNeeds(t *testing.T) {
	const states, last = 77, 100_003
	var cycle []model.Outcome
	for s := range states {
		cycle = append(cycle,
			model.Outcome{From: s, To: (s + 1) % states, Probability: 1, Reward: math.Copysign(1, float64(36-s))})
	}
	start := make([]float64, states)
	start[0] = 1
	s := withOneFeature(t, states, cycle, model.Setup{Start: start, Iterate: model.Average, AverageFrom: 0.3})
	steps := s.RecordedSteps(last)
	// The rewards turn negative at step 37, when θ is farthest ahead of its smooth course.
	for _, k := range []int{0, 3, 15, 37, 25_001, 30_000, 50_002, 75_003, last} {
		if !slices.Contains(steps, k) {
			t.Errorf("step %d is not among %v", k, steps)
		}
	}
	if !slices.IsSorted(steps) || len(steps) > 130 || !slices.Equal(s.RecordedSteps(2), []int{0, 1, 2}) {
		t.Errorf("got %v, and %v for two steps", steps, s.RecordedSteps(2))
	}
	if shares := s.Occupancy([]int{0, 4}); shares[1][3] != 0.25 || shares[1][4] != 0 {
		t.Errorf("after four steps the occupancy is %v", shares[1])
	}
}
