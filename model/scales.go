package model

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// How small a stepsize must be for the leading term of a weak error to lead. These were
// set by scripts/study, on queues, rare rewards, slow chains and small radii.
const (
	// mixingsPerRelaxation is how many times τ_corr must fit into the steps in which the mean moves.
	mixingsPerRelaxation = 32
	// largestMixedStep bounds α·τ_corr·maxₑ‖Âₑ‖₂. Slopes are near their limits under 2, and mislead at 7.
	largestMixedStep = 2
	// jumpsPerRelaxation is how many of the jumps that carry the noise must fall in those steps.
	jumpsPerRelaxation = 32
	// jumpsToTheEdge is how many of the largest jump must fit between θ₀ and the edge of the ball.
	jumpsToTheEdge = 8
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

// AsymptoticStepsize returns 1/(32·τ_corr·‖A‖₂), under which the chain mixes many times while the mean moves.
func (s *System) AsymptoticStepsize() float64 {
	return 1 / (mixingsPerRelaxation * s.Mixing().Scale * s.NormA)
}

// NaturalHorizon returns the power of two nearest 4/‖A‖₂, by when the weak error has usually
// peaked. The time that θ takes to converge, 1/λ, can be thousands of times longer.
func (s *System) NaturalHorizon() float64 {
	return PowerOfTwoBelow(min(max(4*math.Sqrt2/s.Rate(), 1e-300), 1e300))
}

// A Question is what an order is asked of.
type Question struct {
	Horizon float64
	Radius  float64 // 0 if no path is stopped
	// Rough is the gradient of a test that is not the mean or variance of a polynomial, and otherwise nil.
	Rough Gradient
}

// RefutableFrom returns the stepsize from which down a low order counts against a model. Above it a true
// model can show one, since θ has not yet averaged over the chain. That takes mixing which is fast beside the
// mean step and beside the largest one. With a rough test or a radius it also takes many jumps, each of them small.
func (s *System) RefutableFrom(q Question) float64 {
	base, rate := s.Base, s.Rate()
	if q.Horizon > 0 {
		rate = max(rate, 1/q.Horizon)
	}
	tau := base.Mixing().Scale
	alpha := min(1/(mixingsPerRelaxation*tau*rate), largestMixedStep/(tau*base.StepNorm()))
	if q.Rough != nil || q.Radius > 0 {
		stepsPerJump := base.kurtosis(base.Jumps(q.Rough)[0].ByTransition)
		alpha = min(alpha, 1/(jumpsPerRelaxation*rate*stepsPerJump))
	}
	theta0 := floats.AddTo(make([]float64, s.Width), base.ThetaStar[:s.Width], base.Initial[:s.Width])
	room := q.Radius - floats.Norm(theta0, 2)
	if q.Radius > 0 && room >= 0 {
		if largestJump := floats.Max(base.Jumps(nil)[0].ByTransition); largestJump > 0 {
			alpha = min(alpha, room/(jumpsToTheEdge*largestJump))
		}
	}
	return alpha / s.Iterate.Fastest() // a twin takes twice the stepsize
}

// kurtosis returns E j⁴/(E j²)², the steps between two of the jumps j that carry the noise.
func (s *System) kurtosis(jumps []float64) float64 {
	largest := floats.Max(jumps)
	var squares, fourths float64
	for e, jump := range jumps {
		size := jump / largest
		square := size * size
		squares += s.Frequency(e) * square
		fourths += s.Frequency(e) * square * square
	}
	if !(squares > 0) {
		return 1
	}
	return fourths / squares / squares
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
