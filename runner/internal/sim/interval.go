package sim

import "iter"

// An interval leads from one recorded step to the next. Its counts are floats so that
// the cost of a run that is far too long can still be stated.
type interval struct {
	from, steps float64
	units       float64
	substeps    int // of a diffusion, in a unit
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

func meshIntervals(spec Spec) []interval {
	var intervals []interval
	mesh := spec.Mesh
	for i := range len(mesh.Steps) - 1 {
		gap, substeps := mesh.Steps[i+1]-mesh.Steps[i], 1
		// One substep is exact for a model without noise, unless an average is taken under a schedule.
		inexact := spec.hasKicks() || !spec.System.Schedule.Constant()
		if inexact && !spec.Process.Discrete() && i < len(mesh.Substeps) {
			substeps = max(1, mesh.Substeps[i])
		}
		in := interval{from: float64(mesh.Steps[i]), steps: float64(gap), units: float64(substeps), substeps: 1}
		if spec.Process.Discrete() || spec.Radius > 0 {
			in.units, in.substeps = in.steps, max(1, substeps/max(1, gap))
		}
		intervals = append(intervals, in)
	}
	return intervals
}
