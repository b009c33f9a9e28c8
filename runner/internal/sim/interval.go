package sim

import (
	"iter"

	"github.com/tdsde/tdsde/model"
)

// An interval leads from one recorded step to the next. Its counts are floats so that
// the cost of a run that is far too long can still be stated.
type interval struct {
	from, steps float64
	units       float64
	kicks       int // of a diffusion, in a unit; 0 for the recursion
	// stretchUnits is the length of its stretches. The last may be shorter.
	stretchUnits int
}

// A stretch is some units of an interval.
type stretch struct {
	in           *interval
	first, units int
}

func (in *interval) end() float64 { return in.from + in.steps }

func (in *interval) stretches() iter.Seq[stretch] {
	return func(yield func(stretch) bool) {
		for first := 0; first < int(in.units); first += in.stretchUnits {
			if !yield(stretch{in, first, min(in.stretchUnits, int(in.units)-first)}) {
				return
			}
		}
	}
}

func (s stretch) from() float64 { return s.in.from + float64(s.first)*s.in.steps/s.in.units }

func (s stretch) steps() float64 { return float64(s.units) * s.in.steps / s.in.units }

// toMiddle returns the steps from the stretch's start to the middle of its noise. A lone kick is at its Gauss node.
func (s stretch) toMiddle() float64 {
	if s.units*s.in.kicks != 1 {
		return s.steps() / 2
	}
	return s.steps() * [2]float64{2 * model.GaussNode, 1 - 2*model.GaussNode}[s.first%2]
}

// newInterval returns an interval in which a diffusion takes so many pieces.
func newInterval(spec Spec, from, steps, pieces float64) interval {
	switch {
	case spec.Process.Discrete():
		return interval{from: from, steps: steps, units: steps}
	case spec.Radius > 0:
		return interval{from: from, steps: steps, units: steps, kicks: 2 * max(1, int(pieces/steps))}
	}
	return interval{from: from, steps: steps, units: 2 * pieces, kicks: 1}
}

func meshIntervals(spec Spec) []interval {
	mesh := spec.Mesh
	intervals := make([]interval, 0, len(mesh.Steps))
	for i := range len(mesh.Steps) - 1 {
		pieces := 1
		if i < len(mesh.Pieces) {
			pieces = max(1, mesh.Pieces[i])
		}
		intervals = append(intervals, newInterval(spec, float64(mesh.Steps[i]), float64(mesh.Steps[i+1]-mesh.Steps[i]), float64(pieces)))
	}
	return intervals
}
