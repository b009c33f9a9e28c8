package model

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Rate returns ‖A‖₂, how fast the mean of θ can move, or 1 if it cannot move at all.
func (s *System) Rate() float64 {
	if s.Base.NormA > 0 {
		return s.Base.NormA
	}
	return 1
}

// StepNorm returns the largest ‖Âₑ‖₂ of a transition: how fast one step can move x, where ‖A‖₂
// says how fast the mean step does. It is exact for one term, and otherwise right to a small
// factor. A trace counts with its mean in each state.
func (s *System) StepNorm() float64 { return s.stepNorm() }

func (s *System) findStepNorm() float64 {
	u := s.mean.Update
	sum := make([]float64, s.D)
	squaredLength := func(parts []Part, e int) float64 {
		clear(sum)
		u.AddParts(sum, 1, parts, e, nil)
		return floats.Dot(sum, sum)
	}
	largest := 0.0
	for e := range u.Transitions {
		total := 0.0
		for _, t := range u.Terms {
			total += squaredLength(t.Write, e) * squaredLength(t.Read, e)
		}
		largest = max(largest, total)
	}
	if common := s.given.Common; common != nil {
		return math.Sqrt(largest) + mat.Norm(common, 2)
	}
	return math.Sqrt(largest)
}

// NaturalHorizon returns the power of two nearest 4/‖A‖₂, by when the weak error has usually
// peaked. The time that θ takes to converge, 1/ω, can be thousands of times longer.
func (s *System) NaturalHorizon() float64 {
	return PowerOfTwoBelow(min(max(4*math.Sqrt2/s.Rate(), 1e-300), 1e300))
}

// EpisodeLength returns the mean number of transitions in an episode, which is +Inf if none ends.
func (s *System) EpisodeLength() float64 {
	ends := 0.0
	for e, t := range s.Update.Transitions {
		if t.Ends {
			ends += s.Frequency(e)
		}
	}
	return 1 / ends
}
