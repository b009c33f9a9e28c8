package model

import (
	"errors"
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model/internal/markov"
	"github.com/tdsde/tdsde/model/internal/noise"
)

// The noise of a system. Package [noise] describes it.
type (
	// Noise is the covariance field Γ(θ) of a diffusion, with its factor B.
	Noise = noise.Noise
	// A KickTable holds random matrices M such that Mx has the covariance Γ(x).
	KickTable = noise.KickTable
	// A TracePoisson is the solution W of the Poisson equation at one point, with or without a trace.
	TracePoisson = noise.TracePoisson
	// Mixing says how fast a chain forgets its start: τ_corr and t_mix.
	Mixing = markov.Mixing
)

// KickCount returns the length of the KickTable of a noise that has so many modes.
func KickCount(modes int) int { return noise.KickCount(modes) }

// ErrNoCovariance is the System.NoNoise of a recursion that has no Γ at any cost.
var ErrNoCovariance = errors.New("the trace has no finite variance under this behaviour, so Γ does not exist")

// maxTraceWork is the most multiply-adds that one Γ and C may take with a trace.
const maxTraceWork = 1e10

// whyNoNoise returns why Γ cannot be had, or nil.
func (s *System) whyNoNoise() error {
	if s.trace == nil {
		return nil
	}
	if !s.trace.HasMoment(2) {
		return ErrNoCovariance
	}
	x, y := float64(s.D), float64(s.trace.Len())
	summing := float64(len(s.Update.Transitions)) * y * x * (x + y)
	solving := s.PoissonWork(s.D) * (x*x + y*y)
	if summing+solving > maxTraceWork {
		return errors.New("with a trace, Γ is too costly at this size")
	}
	return nil
}

// NoModels returns why the recursion has no diffusion to be compared with, or nil if it has.
func (s *System) NoModels() error {
	switch {
	case s.ByEpisode:
		return errors.New("a diffusion has no episodes")
	case s.NoNoise != nil:
		return s.NoNoise
	case s.trace != nil && !s.Noise(SDE).AffordsModes():
		return errors.New("the factor B of a trace's noise is too costly at this size")
	}
	return nil
}

// prepareNoise sets up what is computed when it is first asked for.
func (s *System) prepareNoise() {
	s.stepNorm = sync.OnceValue(s.findStepNorm)
	s.derived = new(sync.Map)
	s.Fluctuations = noise.New(s.Chain, s.Update, s.trace, s.mean, s.generalPoint, s.derived)
}

// generalPoint returns an error e in general position. It is as far out as θ₀, and as the
// distance at which the noise that grows with e matches the rest.
func (s *System) generalPoint() []float64 {
	size := floats.Norm(s.Initial, 2)
	for _, t := range s.Update.Terms {
		atFixedPoint := floats.Norm(t.Constant, math.Inf(1)) + floats.Norm(t.Noise, math.Inf(1))
		size += atFixedPoint / math.Sqrt(s.StepNorm())
	}
	if !(size > 0 && size < largestScale) {
		size = 1
	}
	e := make([]float64, s.D)
	for i := range e {
		e[i] = size * math.Sin(float64((i+1)*(i+1)))
	}
	return e
}

// Mixing returns the mixing of the chain that drives the update. Its Scale also counts a trace's memory.
func (s *System) Mixing() Mixing {
	m := s.Chain.Mixing()
	m.Scale += 2 * s.TraceLifetime()
	return m
}

// TraceLifetime returns about how many steps the trace remembers, beyond the one that it is made in.
// It is 0 without a trace.
func (s *System) TraceLifetime() float64 { return s.trace.Lifetime() }

// TraceHasMoment reports whether the trace's stationary law has a finite moment of that order.
// Γ needs order 2. It is true without a trace.
func (s *System) TraceHasMoment(order float64) bool { return s.trace.HasMoment(order) }

// TraceIsUnbounded reports whether all of the trace survives some recurrent cycle of transitions, or more than all.
// That is so off policy where the ratios are large, and with no discount. A run that keeps to the cycle
// then has a trace of any size.
func (s *System) TraceIsUnbounded() bool { return s.trace.IsUnbounded() }
