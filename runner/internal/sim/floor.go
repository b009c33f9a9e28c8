package sim

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/internal/sim/recursion"
)

// usualBurnIn returns the burn-in in steps. The mean dynamics relax in 1/(αλ) steps.
// At a large α the recursion takes longer: its coordinates wait for the chain to visit them,
// and single steps overshoot.
func usualBurnIn(spec Spec) float64 {
	s := spec.System
	if s.Rank == 0 {
		return 1
	}
	steps := burnInRelaxations / (spec.Alpha * s.DecayRate)
	if spec.Process.Discrete() {
		steps *= 1 + spec.Alpha*(s.Mixing().Scale*s.NormA+s.StepNorm())
	}
	if !(steps > 0 && steps < longestBurnIn) {
		return longestBurnIn
	}
	return math.Ceil(steps)
}

// burnIn doubles the usual burn-in until the mean dynamics have forgotten their start.
// λ says too little when A is far from normal, or when α is so large that the recursion overshoots.
func burnIn(spec Spec) float64 {
	s, steps := spec.System, usualBurnIn(spec)
	if s.Rank == 0 || steps > maxUnits || !spec.Process.Random() {
		return steps
	}
	memory := meanMap(spec, steps)
	for range burnInDoubling {
		var left mat.Dense
		left.Mul(memory, s.Basis)
		if mat.Norm(&left, 2) <= forgotten {
			break
		}
		memory.Mul(memory, memory)
		steps *= 2
	}
	return steps
}

// meanMap returns what some steps of the mean dynamics do to e: (I − αA)^steps for the recursion.
func meanMap(spec Spec, steps float64) *mat.Dense {
	s := spec.System
	step := s.Generator(spec.Process, spec.Alpha).Exponent(s.Schedule.Span(spec.Alpha, 0, 1)).Slice(1, 1+s.D, 1, 1+s.D).(*mat.Dense)
	if !spec.Process.Discrete() {
		return model.Flow(step, steps)
	}
	for i := range s.D {
		step.Set(i, i, step.At(i, i)+1)
	}
	var power mat.Dense
	power.Pow(step, int(steps))
	return &power
}

// floorIntervals returns the burn-in, then the gaps between the samples.
func floorIntervals(spec Spec, burnIn float64) []interval {
	gap := math.Ceil(windowRatio * burnIn / floorSamples)
	if gap > recursion.MaxDepth { // whole folds
		gap = recursion.MaxDepth * math.Round(gap/recursion.MaxDepth)
	}
	stride := floorStride(spec)
	over := func(from, steps float64) interval {
		return newInterval(spec, from, steps, max(1, math.Ceil(steps/stride)))
	}
	intervals := []interval{over(0, burnIn)}
	if !spec.Process.Random() { // it rests at θ*
		return intervals
	}
	for sample := range int(math.Ceil(windowRatio * burnIn / gap)) {
		intervals = append(intervals, over(burnIn+float64(sample)*gap, gap))
	}
	return intervals
}
