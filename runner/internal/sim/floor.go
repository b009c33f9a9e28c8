package sim

import (
	"math"

	"gonum.org/v1/gonum/floats"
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
		return interval{from: from, steps: steps, units: max(1, math.Ceil(steps/stride)), substeps: 1}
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

// floorStride returns the steps in a unit, h/α. Splitting biases the floor by (h‖A‖)²/6. A kick is also only
// an Euler step for the part of the noise that grows with e, which adds about hν/2 if that part grows at the rate ν.
func floorStride(spec Spec) float64 {
	s, p := spec.System, spec.Process
	switch {
	case p.Discrete() || s.Rank == 0 || s.NoNoise != nil:
		return 1
	case !p.Random():
		return math.Inf(1)
	}
	growth := 0.0
	if !p.Frozen() { // past ‖A‖/2 the floor's estimate has no variance
		growth = min(spec.Alpha*noiseGrowth(s, p), s.NormA/2)
	}
	return min(floorSubstep/s.NormA, 2*splittingBias/growth) / spec.Alpha
}

// noiseGrowth returns ν/α: the floor that the noise 𝓝Γ(θ*) would give, over the floor of Γ(θ*). Here 𝓝G is the
// part of Γ(θ* + e) that is quadratic in e, averaged over an e of covariance G. A bound stands in where that is costly.
func noiseGrowth(s *model.System, p model.Process) float64 {
	noise := s.Noise(p)
	d := float64(s.D)
	if !s.Stable || 2*d*noise.CovarianceCost()+100*d*d*d > growthWork {
		return s.Mixing().Scale * s.NormA * s.StepNorm()
	}
	type key struct{ markov bool }
	return model.Derived(s, key{p.Markov()}, func() float64 {
		factor, atStar := noise.FrozenFactor(), noise.Covariance(make([]float64, s.D))
		if factor == nil {
			return 0
		}
		quadratic := mat.NewSymDense(s.D, nil)
		for l := range factor.RawMatrix().Cols {
			for _, side := range []float64{1, -1} {
				e := mat.Col(nil, l, factor)
				floats.Scale(side/s.NormA, e) // to the unit of e
				quadratic.AddSym(quadratic, noise.Covariance(e))
				quadratic.AddSym(quadratic, scaled(-1, atStar))
			}
		}
		floorOf := func(gamma mat.Symmetric) float64 { return mat.Trace(s.Lyapunov(gamma)) }
		return max(0, floorOf(quadratic)/floorOf(atStar)) * s.NormA * s.NormA / 2
	})
}
