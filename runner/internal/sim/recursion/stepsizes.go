package recursion

import "github.com/tdsde/tdsde/model"

// stepsizes gives αₖ. The schedule's power takes half as long as a small step of a whole tile, so the
// latest are kept for the other tiles of the block, which take the same steps next.
type stepsizes struct {
	alpha    float64
	schedule model.Schedule
	kept     []float64 // αₖ, at k mod mostKept, for the last steps before end
	end      int
}

// mostKept is more steps than a tile takes before the next has its turn.
const mostKept = 1 << 16

func (s *stepsizes) at(k int) float64 {
	switch {
	case s.schedule.Constant():
		return s.alpha
	case k == s.end:
		if len(s.kept) < mostKept {
			s.kept = append(s.kept, 0)
		}
		s.kept[k%mostKept] = s.schedule.Stepsize(s.alpha, k)
		s.end++
	case k > s.end || k < s.end-mostKept:
		return s.schedule.Stepsize(s.alpha, k)
	}
	return s.kept[k%mostKept]
}
