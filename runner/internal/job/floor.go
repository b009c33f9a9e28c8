package job

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/vec"
)

// The floor's paths start at θ*, burn in, and are then averaged over a window. Their relaxation time is 1/ω, where ω
// is the least real part of an eigenvalue of A.
const (
	burnInRelaxations = 5
	windowRatio       = 4 // to the burn-in
	WindowRelaxations = windowRatio * burnInRelaxations
	floorSamples      = 128 // in the window: about three in the correlation time 1/(2ω) of ‖θ − θ*‖²
	// The burn-in is doubled until the mean dynamics shrink any error by the factor forgotten over it.
	// A variance then starts short by the square of that, which over the window is a bias below 0.05%.
	forgotten     = 0.1
	mostDoublings = 6
	longestBurnIn = 1e100
)

// MaxDepth is the most steps that one draw of any engine takes. Every depth divides it.
const MaxDepth = vec.MaxWeights

// usualBurnIn returns the burn-in in steps. The mean dynamics relax in 1/(αω) steps.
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
// ω says too little when A is far from normal, or when α is so large that the recursion overshoots.
func burnIn(spec Spec) float64 {
	s, steps := spec.System, usualBurnIn(spec)
	if s.Rank == 0 || steps > MaxUnits || !spec.Process.Random() {
		return steps
	}
	memory := meanMap(spec, steps)
	for range mostDoublings {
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

// meanMap returns what some steps of the mean dynamics do to θ − θ*: (I − αA)^steps for the recursion.
func meanMap(spec Spec, steps float64) *mat.Dense {
	s := spec.System
	exponent := s.Generator(spec.Process, spec.Alpha).Exponent(s.Schedule.Span(spec.Alpha, 0, 1))
	step := exponent.Slice(1, 1+s.D, 1, 1+s.D).(*mat.Dense) // −αA, or the model's own drift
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

// floorIntervals returns the burn-in, then those from one sample to the next.
func floorIntervals(spec Spec, burnIn float64) []Interval {
	spacing := math.Ceil(windowRatio * burnIn / floorSamples)
	if spacing > MaxDepth { // so that every draw of the folded engine has its full depth
		spacing = MaxDepth * math.Round(spacing/MaxDepth)
	}
	over := func(from, steps float64) Interval {
		return newInterval(spec, from, steps, max(1, math.Ceil(steps/spec.FloorStride)))
	}
	intervals := []Interval{over(0, burnIn)}
	if !spec.Process.Random() { // it rests at θ*
		return intervals
	}
	for sample := range int(math.Ceil(windowRatio * burnIn / spacing)) {
		intervals = append(intervals, over(burnIn+float64(sample)*spacing, spacing))
	}
	return intervals
}
