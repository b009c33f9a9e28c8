package tails

import (
	"context"
	"iter"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
)

// A Request asks for the law of a process's last iterate, far into its tail, over a run.
type Request struct {
	System  *model.System
	Process model.Process // one with noise
	Alpha   float64       // the first stepsize
	Steps   int           // transitions, also in a run by episode
	// Stationary starts the paths at θ*, from a stationary state.
	Stationary bool
}

// A Point is a value of the error, with the probability that it stands for.
type Point struct {
	LogProbability float64
	// The error is Error·exp(LogScale).
	Error    []float64
	LogScale float64
}

// A Law is that of the error at one step. Its probabilities sum to 1, and the likeliest point is the first.
type Law struct {
	Step   int
	Points []Point
}

// A mover takes an ensemble from a step towards a later one, as far as it may go without
// resampling, and says how far that was.
type mover interface {
	move(e *ensemble, step, until float64) float64
}

// Survey yields the laws at some increasing steps, which end with the request's last. They depend
// on nothing but the request. Once ctx has ended they stop short.
func Survey(ctx context.Context, r Request) iter.Seq[Law] {
	return func(yield func(Law) bool) {
		e, m := r.begin()
		step := 0.0
		for _, due := range surveyedSteps(r.Steps) {
			for step < float64(due) && ctx.Err() == nil {
				e.resample()
				step = m.move(e, step, float64(due))
			}
			if ctx.Err() != nil || !yield(e.law(due)) {
				return
			}
		}
	}
}

func (r Request) begin() (*ensemble, mover) {
	s := r.System.Base
	initial, start := s.Initial, r.System.Start
	if r.Stationary {
		initial, start = make([]float64, s.D), s.Stationary
	}
	e := newEnsemble(s, r.Process, initial)
	stepsize := func(step float64) float64 { return r.stepsize(int(step)) }
	if !r.Process.Discrete() {
		return e, newDiffusionMover(s, r.Process, stepsize)
	}
	m := newRecursionMover(s, stepsize)
	m.start(e, start)
	return e, m
}

// stepsize returns that of the copy of the recursion that runs fastest.
func (r Request) stepsize(step int) float64 {
	return r.System.Iterate.Fastest() * r.System.Schedule.Stepsize(r.Alpha, step)
}

// surveyedSteps returns steps that grow by a quarter each time, and the last.
func surveyedSteps(last int) (steps []int) {
	for step := 1; step < last; step += 1 + step/4 {
		steps = append(steps, step)
	}
	return append(steps, last)
}

func (e *ensemble) law(step int) Law {
	law := Law{Step: step}
	for i := range e.paths {
		e.paths[i].rescale()
		e.score[i] = e.paths[i].logProbability
	}
	total := floats.LogSumExp(e.score)
	for _, p := range e.paths {
		law.Points = append(law.Points, Point{p.logProbability - total, slices.Clone(p.x), p.logScale})
	}
	likeliest := floats.MaxIdx(e.score)
	law.Points[0], law.Points[likeliest] = law.Points[likeliest], law.Points[0]
	return law
}

// Cost estimates the time of Survey. It is +Inf for a model that has no table of kicks.
func (r Request) Cost() float64 {
	s := r.System.Base
	tilts := float64(len(tiltsFor(s, r.Process)))
	moves, move := float64(r.Steps)/stepsPerMove, recursionMoveCost(s)
	setUp := 0.0
	if !r.Process.Discrete() {
		noise := s.Noise(r.Process)
		time := r.System.Iterate.Fastest() * s.Schedule.Elapsed(r.Alpha, r.Steps)
		moves = movesPerChange * time * (s.Rate() + r.stepsize(0)*noise.Growth())
		move = diffusionMoveCost(s)
		setUp = 64 * cost.Stream * noise.KickTableSize()
	}
	moves += float64(len(surveyedSteps(r.Steps))) // each cuts one short
	resampling := (24+2*tilts)*cost.Loop + 6*cost.Stream*float64(s.D)
	return setUp + moves*tilts*pathsPerTilt*(move+resampling)
}

// SettlingSteps returns after about how many steps the tail at a constant stepsize has taken its shape.
// That is some times the chain's memory, and the time that the trace takes to reach its largest.
// It is +Inf if the trace has no bound.
func SettlingSteps(s *model.System) float64 {
	const fewest, memories, climbs = 512, 4, 8
	return fewest + memories*s.Base.Mixing().Scale + climbs*boundsOf(s).longestMemory
}
