package linear

import (
	"context"
	"math"
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// A schedule's stepsize is a power of k₀ + k, where k₀ is its Offset. Over a rough horizon, steps share a stepsize
// while k₀ + k grows by one part in roughParts.
const roughParts = 64

// scheduled is the method that takes the steps one by one, since each has an equation of its own.
type scheduled struct {
	*ODE
	Horizon
	ctx     context.Context
	step    int
	x       []float64
	lost    []float64 // what rounding has left out of x, for compensated summation
	scratch [][]float64
}

func (s *scheduled) Restart(step int, x []float64) {
	s.step = step
	s.x, s.lost = slices.Clone(x), make([]float64, len(x))
}

func (s *scheduled) At(step int) []float64 {
	for s.step < step {
		if s.step%1024 == 0 && s.ctx.Err() != nil {
			break
		}
		span := s.nextSpan(step)
		s.Adapt(span)
		s.advance(span.Time)
		s.step += int(span.Steps)
	}
	return s.x
}

// nextSpan returns the steps that are taken together next, on the way to a later one.
func (s *scheduled) nextSpan(goal int) model.Span {
	if s.Rough {
		alike := (s.Schedule.Offset(s.Alpha) + float64(s.step)) / roughParts
		if steps := math.Floor(min(alike, float64(goal-s.step))); steps > 1 {
			return s.Schedule.Span(s.Alpha, float64(s.step), steps)
		}
	}
	h := s.Schedule.Stepsize(s.Alpha, s.step)
	return model.Span{Steps: 1, Time: h, Squares: h * h}
}

// advance moves x on by a time, in halves if that is too long for one increment.
func (s *scheduled) advance(h float64) {
	change := s.scratch[2]
	if !s.increment(change, s.x, h, s.scratch) {
		s.advance(h / 2)
		s.advance(h / 2)
		return
	}
	linalg.AddCompensated(s.x, s.lost, change)
	linalg.Flush(s.x, linalg.Negligible)
}
