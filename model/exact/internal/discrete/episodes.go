package discrete

import (
	"context"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/internal/numeric"
	"github.com/tdsde/tdsde/model/vec"
)

// StepsPerEpisode estimates after how many steps the chance that an episode is still going on is below rounding error.
func StepsPerEpisode(s *model.System) float64 {
	const meanLengths = 36 // e⁻³⁶ is about the machine epsilon
	return meanLengths * s.EpisodeLength()
}

// Episode takes steps until every path has ended its episode and reached a waiting state of [rankone.Whole], and then
// starts the next. It reports false if the long episodes do not stop mattering, as when their moments grow
// faster than their chance falls, or if ctx ends.
func (r *Stepper) Episode(ctx context.Context, alpha float64) bool {
	const patience = 100 // times the steps that an episode is expected to need
	mostSteps := int(patience * StepsPerEpisode(r.System))
	n, peaks := r.System.N, make([]float64, r.monomials.Degree+1)
	for step := 0; !r.areNegligible(r.moments[:n], peaks, step); step++ {
		cancelled := step%256 == 0 && ctx.Err() != nil
		if step > mostSteps || cancelled {
			return false
		}
		r.Step(alpha)
	}
	running, waiting := r.moments[:n], r.moments[n:]
	clearRows(running)
	for i, state := range r.States[n:] {
		running[state.Number], waiting[i] = waiting[i], running[state.Number]
	}
	return true
}

// areNegligible reports whether the moments of each degree are below the rounding error of their peak, which it
// updates.
func (r *Stepper) areNegligible(moments [][]float64, peaks []float64, step int) bool {
	negligible := true
	for degree := range peaks {
		size := 0.0
		for _, row := range moments {
			size += vec.Largest(r.monomials.Part(row, degree))
		}
		peaks[degree] = max(peaks[degree], size)
		if size > numeric.Epsilon*peaks[degree] {
			negligible = false
			// The answer is known. The peaks of the higher degrees need not be exact, so they are seldom updated.
			if step%16 != 0 {
				break
			}
		}
	}
	return negligible
}
