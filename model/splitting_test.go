package model_test

import (
	"math"
	"testing"

	"github.com/tdsde/tdsde/model"
)

func TestASplittingSharesOutTheStepsizes(t *testing.T) {
	const alpha, from, steps = 0.25, 300, 700
	for _, schedule := range []model.Schedule{{}, {Power: 0.7, Steps: 10}, {Power: 0.5, Time: 2}, {Power: 1, Steps: 1}} {
		var time, squares float64
		for k := from; k < from+steps; k++ {
			stepsize := schedule.Stepsize(alpha, k)
			time, squares = time+stepsize, squares+stepsize*stepsize
		}
		for _, pieces := range []int{1, 3, 700, 1500} {
			s := model.Splitting{Schedule: schedule, Alpha: alpha, From: from, Steps: steps, Pieces: pieces}
			drifted, kicked := s.Drift(s.Kicks()).Time, 0.0
			for i := range s.Kicks() {
				drifted, kicked = drifted+s.Drift(i).Time, kicked+s.Kick(i)
			}
			if math.Abs(drifted/time-1) > 1e-11 || math.Abs(kicked/squares-1) > 1e-11 {
				t.Errorf("%+v in %d pieces: drifts for %g, not %g, or kicks by %g, not %g", schedule, pieces, drifted, time, kicked, squares)
			}
		}
	}
}
