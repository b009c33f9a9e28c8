package exact

import (
	"context"
	"slices"

	"github.com/tdsde/tdsde/model"
)

// A run by episode is followed on a chain with one more state for each that an episode can start in.
// A path waits there, with no update, from the end of its episode until all others have ended theirs.

// waitingStates returns the states that episodes start in, in order.
func waitingStates(s *model.System) (starts []int) {
	for _, t := range s.Update.Transitions {
		if t.Ends {
			starts = append(starts, t.To)
		}
	}
	slices.Sort(starts)
	return slices.Compact(starts)
}

// addWaitingStates appends them to a frame that has all of the system's.
func (f *frame) addWaitingStates(starts []int) {
	for _, number := range starts {
		stay := branch{probability: 1, transition: noTransition, targets: []target{{len(f.states), 1, 1}}}
		wait := group{probability: 1, nextTrace: make([]affineRow, f.traceDim), branches: []branch{stay}, targets: stay.targets}
		f.states = append(f.states, state{number: number, groups: []group{wait}})
	}
}

// stepsPerEpisode estimates how many steps leave only rounding of the paths in their episode.
func (f *frame) stepsPerEpisode() float64 {
	const meanLengths = 36 // e⁻³⁶ is rounding
	ends := 0.0
	for _, t := range f.system.Update.Transitions {
		if t.Ends {
			ends += f.system.Stationary[t.From] * t.Probability
		}
	}
	return meanLengths / ends
}

// episode takes steps until every path has ended its episode, and then starts the next. It reports false
// if the long episodes do not stop mattering, as when their moments grow faster than their chance falls.
func (r *recursion) episode(ctx context.Context, mostSteps int) bool {
	running, waiting := r.system.N, r.states[r.system.N:]
	peaks := make([]float64, r.degree+1)
	for step := 0; !r.hasFaded(r.moments[:running], peaks, step); step++ {
		if step > mostSteps || (step%256 == 0 && ctx.Err() != nil) {
			return false
		}
		r.step()
	}
	for _, moments := range r.moments[:running] {
		clear(moments)
	}
	for i, st := range waiting {
		r.moments[st.number], r.moments[running+i] = r.moments[running+i], r.moments[st.number]
	}
	return true
}

// hasFaded reports whether the moments of each degree are rounding beside their peak, which it updates.
func (r *recursion) hasFaded(moments [][]float64, peaks []float64, step int) bool {
	faded := true
	for degree := range peaks {
		size := 0.0
		for _, row := range moments {
			size += largest(row[r.first(degree)*r.lanes : r.length(degree)])
		}
		peaks[degree] = max(peaks[degree], size)
		// The chance of the paths fades first, and until then the peaks are looked for only now and then.
		if size > epsilon*peaks[degree] && step%16 != 0 {
			return false
		}
		faded = faded && !(size > epsilon*peaks[degree])
	}
	return faded
}
