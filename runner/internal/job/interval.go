package job

import (
	"iter"
	"math"

	"github.com/tdsde/tdsde/model"
)

// MaxUnits is the most units in an interval. It keeps their count exact in a float64.
const MaxUnits = 1 << 53

// An Interval leads from one recorded step to the next. Its counts are floats so that
// the cost of a run that is far too long can still be stated.
type Interval struct {
	From, Steps float64
	Units       float64
	Kicks       int // of a diffusion, in a unit; 0 for the recursion
	// StretchUnits is the length of its stretches. The last may be shorter.
	StretchUnits int
}

// A Stretch is some units of an interval.
type Stretch struct {
	In           *Interval
	First, Units int
}

// Intervals returns those of the job's paths, cut into stretches.
func (j Job) Intervals() []Interval {
	intervals := j.Spec.intervals(burnIn)
	for i := range intervals {
		intervals[i].StretchUnits = j.Method.Stretches[min(i, len(j.Method.Stretches)-1)]
	}
	return intervals
}

// RoughIntervals returns intervals that have no stretches yet, for a price. They take
// a floor to have its usual burn-in, since the true one needs powers of a matrix.
func (spec Spec) RoughIntervals() []Interval { return spec.intervals(usualBurnIn) }

func (spec Spec) intervals(burnIn func(Spec) float64) []Interval {
	if spec.Floor {
		return floorIntervals(spec, burnIn(spec))
	}
	steps := spec.Mesh.Steps
	intervals := make([]Interval, 0, len(steps))
	for i := range len(steps) - 1 {
		pieces := 1
		if i < len(spec.Mesh.Pieces) {
			pieces = max(1, spec.Mesh.Pieces[i])
		}
		length := steps[i+1] - steps[i]
		intervals = append(intervals, newInterval(spec, float64(steps[i]), float64(length), float64(pieces)))
	}
	return intervals
}

// newInterval returns an interval in which a diffusion takes so many pieces.
func newInterval(spec Spec, from, steps, pieces float64) Interval {
	switch {
	case spec.Process.Discrete():
		return Interval{From: from, Steps: steps, Units: steps}
	case spec.Radius > 0:
		return Interval{From: from, Steps: steps, Units: steps, Kicks: 2 * max(1, int(pieces/steps))}
	}
	return Interval{From: from, Steps: steps, Units: 2 * pieces, Kicks: 1}
}

// End returns the step at which the interval ends.
func (in *Interval) End() float64 { return in.From + in.Steps }

// Stretches yields the interval's stretches in order.
func (in *Interval) Stretches() iter.Seq[Stretch] {
	return func(yield func(Stretch) bool) {
		for first := 0; first < int(in.Units); first += in.StretchUnits {
			if !yield(Stretch{in, first, min(in.StretchUnits, int(in.Units)-first)}) {
				return
			}
		}
	}
}

// CountStretches returns how many stretches a path has.
func CountStretches(intervals []Interval) (count float64) {
	for _, in := range intervals {
		count += math.Ceil(in.Units / float64(in.StretchUnits))
	}
	return count
}

// From returns the step at which the stretch begins.
func (s Stretch) From() float64 { return s.In.From + float64(s.First)*s.In.Steps/s.In.Units }

// Steps returns the stretch's length in steps.
func (s Stretch) Steps() float64 { return float64(s.Units) * s.In.Steps / s.In.Units }

// ToMiddle returns the steps from the stretch's start to the middle of its noise. A lone kick is at its Gauss node.
func (s Stretch) ToMiddle() float64 {
	if s.Units*s.In.Kicks != 1 {
		return s.Steps() / 2
	}
	nodes := [2]float64{2 * model.GaussNode, 1 - 2*model.GaussNode} // within each half of a piece
	return s.Steps() * nodes[s.First%2]
}
