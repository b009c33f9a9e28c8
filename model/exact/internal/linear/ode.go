// Package linear solves the linear ODE x′ = Lx and the linear recursion x ← x + Rx, to rounding error. It knows nothing
// of moments. The ODE is read at the steps of a run, of which step k lasts the time αₖ: the stepsize α, or less under a
// schedule.
//
// Begin with [ODE]. Its [Solution] takes the cheapest of three methods:
//
//   - Taylor's series on pieces of time (series.go), which needs no matrix and whose cost does not depend on α;
//   - a [Doubling] of the matrix e^{αL} − I (doubling.go), for a small x or a long time;
//   - one step after another (scheduled.go), where a schedule gives each an L of its own.
//
// The last two take their single steps from increment.go.
package linear

import (
	"context"
	"math"
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/model/exact/internal/quota"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// An ODE is the equation x′ = Lx, from x = Start.
type ODE struct {
	Size
	Start []float64
	// Blocks has the end of each part of x. The parts may differ greatly in size, so each is solved to a relative
	// precision of its own.
	Blocks []int
	// Apply sets dst to Lx.
	Apply func(dst, x []float64)
	// Adapt changes L to its value over some steps of a schedule.
	Adapt func(model.Span)
	// ClearSums sets to 0 the entries of x that involve the running sum of an averaged iterate.
	ClearSums func(x []float64)
}

// A Size has what the cost of solving an ODE depends on.
type Size struct {
	Length    float64 // of x
	Rate      float64 // about ‖L‖
	ApplyCost float64 // of one Lx
}

// A Horizon is the steps 0 … Last over which an ODE is solved.
type Horizon struct {
	Alpha    float64
	Schedule model.Schedule
	Last     int
	Visits   float64 // at about how many of the steps x is asked for
	// Rough lets neighbouring steps of a schedule share one stepsize, which keeps about four digits.
	Rough bool
}

// A Solution gives x at steps that must not decrease. Once its context has ended the values mean nothing.
type Solution struct {
	ode    *ODE
	method method
	last   int
}

type method interface {
	// Restart goes on from x at a step.
	Restart(step int, x []float64)
	At(step int) []float64
}

// Solve returns the solution by the cheapest method.
func (o *ODE) Solve(ctx context.Context, h Horizon) *Solution {
	var m method
	switch {
	case !h.Schedule.Constant():
		m = &scheduled{ODE: o, Horizon: h, ctx: ctx, scratch: linalg.Table(3, len(o.Start))}
	case o.doublingCost(h) < o.seriesCost(h):
		m = NewDoubling(o.stepChange(h.Alpha), nil)
	default:
		m = &series{ODE: o, ctx: ctx, alpha: h.Alpha}
	}
	m.Restart(0, o.Start)
	return &Solution{o, m, h.Last}
}

// At returns x at a step. The result is valid until the next call. Past the horizon x stays as it is.
func (s *Solution) At(step int) []float64 { return s.method.At(min(step, s.last)) }

// Project sets dst to the products of x with some vectors, which must stay the same until BeginAverage.
// It may be far cheaper than At.
func (s *Solution) Project(dst []float64, vectors []linalg.Sparse, step int) {
	if series, ok := s.method.(*series); ok {
		series.project(dst, vectors, step)
		return
	}
	linalg.Multiply(dst, vectors, s.At(step))
}

// BeginAverage applies ClearSums at a step, and goes on from there.
func (s *Solution) BeginAverage(step int) {
	x := slices.Clone(s.At(step))
	s.ode.ClearSums(x)
	s.method.Restart(step, x)
}

// Cost is the cost of a Solution over a horizon.
func (s Size) Cost(h Horizon) float64 {
	if h.Schedule.Constant() {
		return min(s.seriesCost(h), s.doublingCost(h))
	}
	// Each span of steps takes an Adapt and a short Taylor series, which grows longer with its time.
	const typicalTerms, adaptCost = 5, 200
	spans := float64(h.Last)
	if h.Rough {
		spans = min(spans, h.Visits+roughParts*math.Log1p(spans/h.Schedule.Offset(h.Alpha)))
	}
	terms := typicalTerms*spans + TaylorTerms*s.Rate*h.Schedule.Elapsed(h.Alpha, h.Last)
	return quota.IfFits(8*s.Length, terms*(s.ApplyCost+2*s.Length)+adaptCost*spans)
}

func (s Size) seriesCost(h Horizon) float64 {
	pieces := 1 + h.Alpha*float64(h.Last)*s.Rate/1.5                     // a piece lasts from 1/‖L‖ to 2/‖L‖
	numbers := TaylorTerms * s.Length * float64(len(diffusion.Models())) // all models are solved side by side
	return quota.IfFits(numbers, TaylorTerms*pieces*(s.ApplyCost+3*s.Length))
}

func (s Size) doublingCost(h Horizon) float64 {
	matrix := s.Length * TaylorTerms * (s.ApplyCost + cost.Scalar*s.Length)
	return matrix + DoublingCost(s.Length, h.Last, h.Visits)
}
