package integrator

import "math"

// A Span is a run of steps, as a model sees it: step k lasts αₖ, and its noise has the variance αₖ²Γ.
type Span struct {
	Steps   float64
	Time    float64 // Σαₖ
	Squares float64 // Σαₖ²
	// The tilts are the same sums with each step weighted by its place in the span, from −½ to ½.
	// Only a Splitting gives them.
	TimeTilt, SquaresTilt float64
}

// Span returns the run of the given number of steps that starts at from. A part of a step counts in proportion.
func (s Schedule) Span(alpha, from, steps float64) Span {
	if s.Constant() {
		return Span{Steps: steps, Time: steps * alpha, Squares: alpha * alpha * steps}
	}
	return Span{
		Steps:   steps,
		Time:    s.timeOver(alpha, from, steps),
		Squares: s.squared(alpha).timeOver(alpha*alpha, from, steps),
	}
}

// squared returns the schedule that αₖ² follows.
func (s Schedule) squared(alpha float64) Schedule {
	return Schedule{Power: 2 * s.Power, Steps: s.Offset(alpha)}
}

// timeOver returns ∫αₖ dk over a span: a part of its first step, some whole steps, and a part of its last.
func (s Schedule) timeOver(alpha, from, steps float64) float64 {
	first, last := math.Floor(from), math.Floor(from+steps)
	if first == last {
		return steps * s.Stepsize(alpha, int(first))
	}
	inFirst := (first + 1 - from) * s.Stepsize(alpha, int(first))
	inLast := (from + steps - last) * s.Stepsize(alpha, int(last))
	return inFirst + inLast + s.between(alpha, int(first)+1, int(last))
}

// tiltOver returns ∫(k − middle)αₖ dk over a span, divided by its steps. αₖ is a staircase: to take it as
// smooth would leave an error of first order in α, however short the spans.
func (s Schedule) tiltOver(alpha, from, steps float64) float64 {
	first, last := math.Floor(from), math.Floor(from+steps)
	if first == last {
		return 0
	}
	middle := from + steps/2
	withinStep := func(step, begin, end float64) float64 {
		return (end - begin) * ((begin+end)/2 - middle) * s.Stepsize(alpha, int(step))
	}
	// A whole step k gives (k + ½ − middle)·αₖ, and (k₀ + k)·αₖ follows a schedule of one power less.
	k0 := s.Offset(alpha)
	raised := Schedule{Power: s.Power - 1, Steps: k0}
	begin, end := int(first)+1, int(last)
	whole := raised.between(k0*alpha, begin, end) - (k0+middle-0.5)*s.between(alpha, begin, end)
	return (withinStep(first, from, first+1) + whole + withinStep(last, last, from+steps)) / steps
}
