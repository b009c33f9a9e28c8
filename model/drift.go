package model

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/linalg"
)

// A Span is a run of steps, as a model sees it: step k lasts αₖ, and its noise has the variance αₖ²Γ.
type Span struct {
	Steps   float64
	Time    float64 // Σαₖ
	Squares float64 // Σαₖ²
	// The tilts are the same sums with each step weighted by its place in the span, from −½ to ½. Only a Splitting gives them.
	TimeTilt, SquaresTilt float64
}

// Span returns the run of the given number of steps that starts at from. A part of a step counts in proportion.
func (s Schedule) Span(alpha, from, steps float64) Span {
	if s.Constant() {
		return Span{Steps: steps, Time: steps * alpha, Squares: alpha * alpha * steps}
	}
	return Span{Steps: steps, Time: s.timeOver(alpha, from, steps), Squares: s.squared(alpha).timeOver(alpha*alpha, from, steps)}
}

// squared returns the schedule that αₖ² follows.
func (s Schedule) squared(alpha float64) Schedule {
	return Schedule{Power: 2 * s.Power, Steps: s.Offset(alpha)}
}

func (s Schedule) timeOver(alpha, from, steps float64) float64 {
	first, last := math.Floor(from), math.Floor(from+steps)
	if first == last {
		return steps * s.Stepsize(alpha, int(first))
	}
	ends := (first+1-from)*s.Stepsize(alpha, int(first)) + (from+steps-last)*s.Stepsize(alpha, int(last))
	return ends + s.Between(alpha, int(first)+1, int(last))
}

// tiltOver returns ∫(k − middle)αₖ dk over a span, divided by its steps. αₖ is a staircase: to take it as
// smooth would leave an error of first order in α, however short the spans.
func (s Schedule) tiltOver(alpha, from, steps float64) float64 {
	first, last, middle := math.Floor(from), math.Floor(from+steps), from+steps/2
	if first == last {
		return 0
	}
	within := func(step, begin, end float64) float64 {
		return (end - begin) * ((begin+end)/2 - middle) * s.Stepsize(alpha, int(step))
	}
	// Over the whole steps, (k₀ + k)·αₖ follows a schedule of one power less.
	k0 := s.Offset(alpha)
	raised := Schedule{Power: s.Power - 1, Steps: k0}
	whole := raised.Between(k0*alpha, int(first)+1, int(last)) - (k0+middle-0.5)*s.Between(alpha, int(first)+1, int(last))
	return (within(first, from, first+1) + whole + within(last, last, from+steps)) / steps
}

// Moving returns how many of the first coordinates follow the schedule: all but an average's sums S.
func (s *System) Moving() int {
	if s.Iterate == Last {
		return s.D
	}
	return s.D - s.Base.D
}

// A Generator is the drift of a process at every step. At step k it is F + αₖG for the time αₖ,
// except that the rows of S run for the time α. G is 0 unless the process corrects its drift.
type Generator struct {
	alpha    float64
	moving   int
	f, g     *mat.Dense
	commutes bool
}

// Generator returns the drift of a process whose first stepsize is alpha. That of the recursion is F.
func (s *System) Generator(p Process, alpha float64) *Generator {
	return &Generator{
		alpha: alpha, moving: s.Moving(), f: s.Drift(), g: s.driftCorrection(p), commutes: s.DriftsCommute(p),
	}
}

// Exponent returns the matrix by which x = (1, e) crosses a span, as x ← exp(Exponent)·x. Where the drifts of all
// the steps commute it is their sum, and exact. Otherwise the span's tilts add the second term of Magnus's series,
// which leaves an error of fourth order in the span's length.
func (g *Generator) Exponent(span Span) *mat.Dense {
	exponent := g.sum(span)
	if span.TimeTilt == 0 || g.commutes {
		return exponent
	}
	whole, tilt := mat.DenseCopyOf(exponent), g.sum(Span{Time: span.TimeTilt, Squares: span.SquaresTilt})
	linalg.AddProduct(exponent, 1, tilt, whole)
	linalg.AddProduct(exponent, -1, whole, tilt)
	return exponent
}

// DriftsCommute reports whether the drifts of a process at all the steps commute. Then its mean is integrated exactly.
func (s *System) DriftsCommute(p Process) bool {
	return s.Schedule.Constant() || s.Iterate == Last && !p.CorrectsDrift()
}

// sum returns the drift summed over a span.
func (g *Generator) sum(span Span) *mat.Dense {
	size, _ := g.f.Dims()
	exponent := mat.NewDense(size, size, nil)
	for i := 1; i < size; i++ {
		time, squares := span.Time, span.Squares
		if i > g.moving {
			time, squares = g.alpha*span.Steps, g.alpha*span.Time
		}
		floats.ScaleTo(exponent.RawRowView(i), time, g.f.RawRowView(i))
		if g.g != nil {
			floats.AddScaled(exponent.RawRowView(i), squares, g.g.RawRowView(i))
		}
	}
	return exponent
}
