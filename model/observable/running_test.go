package observable

import (
	"math"
	"math/rand/v2"
	"testing"
)

// Each phase of X is linear in the step, so skipping steps loses nothing once all the phases have been seen.
func TestRunningMeanOfLinearPhases(t *testing.T) {
	r := rand.New(rand.NewPCG(23, 0))
	for trial := range 100 {
		period, slope := 1+trial%5, r.NormFloat64()
		x := func(step int) float64 { return float64(step%period*(step%period)) + slope*float64(step) }
		byPhase, plain := NewRunningMean(period), NewRunningMean(1)
		step := 0
		for range 10 {
			for range 2 * period {
				byPhase.Add(step, x(step))
				plain.Add(step, x(step))
				step++
			}
			step += r.IntN(50)
		}
		for range period {
			byPhase.Add(step, x(step))
			plain.Add(step, x(step))
			step++
		}
		want := 0.0
		for k := 1; k <= step; k++ {
			want += x(k) / float64(step)
		}
		if got := byPhase.At(step, x(step)); math.Abs(got-want) > 1e-9 {
			t.Fatalf("period %d: got %g, want %g", period, got, want)
		}
		if period == 5 && math.Abs(plain.At(step, x(step))-want) < 1e-9 { // the control
			t.Fatal("the phases make no difference")
		}
	}
}
