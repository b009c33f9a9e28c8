// Package readout turns the moments of the error e into the values of tests.
//
// A test is applied to the iterate: the last θ, its running average, or the extrapolation 2·(the average at α) − (the
// average at 2α). So e holds one or two copies of the recursion and, for an average, their running sum. The iterate is
// a weighted sum of those parts.
//
// A [Recording] says at which steps values are wanted, and what the weights are there. A [Reader] takes the moments to
// a mean, a variance or a skewness, and [Sizes] estimate the rounding error of the last two. Begin with reader.go.
package readout

import (
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact/internal/linear"
)

// A Recording is the steps of a run at which values are wanted.
type Recording struct {
	System *model.System
	Alpha  float64 // the first, under a schedule
	Steps  []int   // increasing
}

// Last returns the run's last step.
func (r Recording) Last() int { return r.Steps[len(r.Steps)-1] }

// Horizon returns the run's steps, for an ODE whose solution is asked for at so many of them.
func (r Recording) Horizon(visits float64) linear.Horizon {
	return linear.Horizon{Alpha: r.Alpha, Schedule: r.System.Schedule, Last: r.Last(), Visits: visits}
}

// A Stretch is a range of steps in which the iterate has the same weights, up to a scale. A run has one, and with an
// average a second, which starts with the sum cleared.
type Stretch struct {
	From, To int
	Weights  model.Readout
	Averaged bool
}

// Stretches returns the run's stretches, in order.
func (r Recording) Stretches() []Stretch {
	s, last := r.System, r.Last()
	first := Stretch{To: last, Weights: s.Readout(r.Alpha, 0, last)}
	if s.Iterate == model.Last || s.AverageStart(last) >= last {
		return []Stretch{first}
	}
	first.To = s.AverageStart(last)
	onlySum := make(model.Readout, len(first.Weights))
	onlySum[len(onlySum)-1] = 1
	return []Stretch{first, {From: first.To, To: last, Weights: onlySum, Averaged: true}}
}

// Scale returns the factor from a stretch's weights to the iterate at a step. An average's sum gains α·e at each step.
func (r Recording) Scale(s Stretch, step int) float64 {
	if s.Averaged {
		return 1 / (r.Alpha * float64(step-s.From))
	}
	return 1
}

// A Trajectory gives a state at steps that do not decrease, as a [linear.Solution] does.
type Trajectory interface {
	At(step int) []float64
	BeginAverage(step int)
}

// Follow calls visit for each recorded step, with its index in Steps, its stretch, and the trajectory's state there.
func (r Recording) Follow(t Trajectory, visit func(place int, s Stretch, x []float64)) {
	place := 0
	for _, s := range r.Stretches() {
		if s.Averaged {
			t.BeginAverage(s.From)
		}
		for ; place < len(r.Steps) && r.Steps[place] <= s.To; place++ {
			visit(place, s, t.At(r.Steps[place]))
		}
	}
}
