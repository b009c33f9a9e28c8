package integrator

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestASplittingSharesOutTheStepsizes(t *testing.T) {
	const alpha, from, steps = 0.25, 300, 700
	for _, schedule := range []Schedule{{}, {Power: 0.7, Steps: 10}, {Power: 0.5, Time: 2}, {Power: 1, Steps: 1}} {
		var time, squares float64
		for k := from; k < from+steps; k++ {
			stepsize := schedule.Stepsize(alpha, k)
			time, squares = time+stepsize, squares+stepsize*stepsize
		}
		for _, pieces := range []int{1, 3, 700, 1500} {
			s := Splitting{Schedule: schedule, Alpha: alpha, From: from, Steps: steps, Pieces: pieces}
			drifted, kicked := s.Drift(s.Kicks()).Time, 0.0
			for i := range s.Kicks() {
				drifted, kicked = drifted+s.Drift(i).Time, kicked+s.Kick(i)
			}
			if math.Abs(drifted/time-1) > 1e-11 || math.Abs(kicked/squares-1) > 1e-11 {
				t.Errorf("%+v in %d pieces: drifts for %g, not %g, or kicks by %g, not %g", schedule, pieces, drifted,
					time, kicked, squares)
			}
		}
	}
}

func TestElapsedTimeIsTheSumOfTheStepsizes(t *testing.T) {
	for _, schedule := range []Schedule{
		{}, {Power: 0.7, Time: 2}, {Power: 1, Steps: 1}, {Power: 0.5, Steps: 0.25}, {Power: 1, Steps: 1e9},
	} {
		var stepsizes []float64
		for k := range 20_001 {
			if k < 300 || k%1000 == 0 {
				got, want := schedule.Elapsed(0.125, k), floats.SumCompensated(stepsizes)
				if !(math.Abs(got-want) <= 1e-14*max(1, want)) {
					t.Fatalf("%v: the time at step %d is %v, want %v", schedule, k, got, want)
				}
			}
			stepsizes = append(stepsizes, schedule.Stepsize(0.125, k))
		}
	}
}
