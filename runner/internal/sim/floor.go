package sim

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/internal/sim/recursion"
)

// The floor's paths start at θ*, burn in for five relaxation times, and are then
// averaged over four times as long.
const (
	burnInRelaxations = 5
	windowRatio       = 4
	floorSamples      = 128 // about three in the time that ‖e‖² remembers
)

// usualBurnIn returns the burn-in in steps. The mean dynamics relax in 1/(αλ) steps.
// At a large α, TD takes longer: its coordinates wait for the chain to visit them,
// and single steps overshoot.
func usualBurnIn(spec Spec) float64 {
	s := spec.System
	if s.Rank == 0 {
		return 1
	}
	steps := burnInRelaxations / (spec.Alpha * s.DecayRate)
	if spec.Process == model.TD {
		steps *= 1 + spec.Alpha*(s.Mixing().Scale*s.NormA+largestRowSquare(s))
	}
	const absurd = 1e100
	if !(steps > 0 && steps < absurd) {
		return absurd
	}
	return math.Ceil(steps)
}

// burnIn doubles the usual burn-in, up to six times, until the mean dynamics have
// forgotten their start. λ says too little when A is far from normal, or when α is
// so large that TD overshoots.
func burnIn(spec Spec, drift *mat.Dense) float64 {
	s, steps := spec.System, usualBurnIn(spec)
	if s.Rank == 0 || steps > maxUnits || spec.Process == model.ODE {
		return steps
	}
	var memory, left mat.Dense
	if spec.Process == model.TD { // (I + αF)^steps
		left.Scale(spec.Alpha, drift)
		for i := range s.D + 1 {
			left.Set(i, i, left.At(i, i)+1)
		}
		memory.Pow(&left, int(steps))
	} else {
		memory.CloneFrom(model.Flow(drift, steps*spec.Alpha))
	}
	const forgotten = 0.1 // its square, over the window, is a bias below 0.1%
	for range 6 {
		left.Reset()
		left.Mul(memory.Slice(1, s.D+1, 1, s.D+1), s.Basis)
		if mat.Norm(&left, 2) <= forgotten {
			break
		}
		memory.Mul(&memory, &memory)
		steps *= 2
	}
	return steps
}

// floorIntervals returns the burn-in, then the gaps between the samples.
func floorIntervals(spec Spec, burnIn float64) []interval {
	gap := math.Ceil(windowRatio * burnIn / floorSamples)
	if gap > recursion.MaxDepth { // whole folds
		gap = recursion.MaxDepth * math.Round(gap/recursion.MaxDepth)
	}
	stride := floorStride(spec)
	over := func(steps float64) interval { return interval{steps, max(1, math.Ceil(steps/stride)), 1} }
	intervals := []interval{over(burnIn)}
	if spec.Process == model.ODE { // it rests at θ*
		return intervals
	}
	return append(intervals, slices.Repeat([]interval{over(gap)}, int(math.Ceil(windowRatio*burnIn/gap)))...)
}

// floorStride returns h/α. Splitting biases the floor by (h‖A‖)²/6, and by up to
// r·h‖A‖ where the part of the noise that grows with e makes the share r of it. That
// share is under ½ wherever the floor's estimate has a variance.
func floorStride(spec Spec) float64 {
	s := spec.System
	share := spec.Alpha * s.NormA * largestRowSquare(s) / s.DecayRate
	switch spec.Process {
	case model.TD:
		return 1
	case model.ODE:
		return math.Inf(1)
	case model.OU:
		share = 0
	case model.SDE, model.Corrected:
		share *= s.Mixing().Scale
	}
	if s.Rank == 0 {
		return 1
	}
	const bias = 0.002
	return min(1.0/16, bias/min(share, 0.5)) / s.NormA / spec.Alpha
}
