package model

import (
	"fmt"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/dynamics"
	"github.com/tdsde/tdsde/model/internal/markov"
	"github.com/tdsde/tdsde/model/internal/memo"
	"github.com/tdsde/tdsde/model/internal/noise"
	"github.com/tdsde/tdsde/model/internal/trace"
)

// A Chain is a Markov chain with one closed class, solved.
type Chain = markov.Chain

// A System is an algorithm on a problem, from a starting point, solved. It is safe for
// concurrent use, and neither its fields nor the matrices that it returns may be changed.
type System struct {
	Algorithm Algorithm
	Source    *RewardProcess
	// Update acts on the error e = x − x*, so its constants are the residuals at the fixed point.
	Update *Update
	// Base is the system of the last iterate. That of an average has a wider x, whose sum
	// has no stationary law; so its Restriction is Base's, and the long run is Base's alone.
	Base *System

	// Chain drives the update. It is the source's, unless the sampling makes another.
	// It gives the number N of states, their Stationary law, each transition's Frequency, and SolvePoisson.
	*Chain
	// Restriction is A on the span of the features. It gives their Rank and Basis, NormA = ‖A‖₂,
	// the DecayRate ω, whether A is Stable, and Lyapunov.
	*dynamics.Restriction
	// Fluctuations gives the Noise of each model, the solution W as Poisson, and the Correction C.
	*noise.Fluctuations
	// NoNoise, if not nil, says why there is no Γ. Then there are no models, and Fluctuations may not be used.
	NoNoise error

	D, Width int // the lengths of x and of θ

	// The mean update is b − Ax = −Ae, with b in Forcing. Where A is singular, x* is the limit from x₀.
	A                  *mat.Dense
	Forcing, ThetaStar []float64
	Initial            []float64 // e₀ = x₀ − x*

	Start []float64 // the law of S₀
	// StationaryStart says that the noise is stationary from the first step. A trace, which starts at 0, is not.
	StationaryStart bool

	Sampling    Sampling
	Iterate     Iterate
	AverageFrom float64
	Schedule    Schedule
	ByEpisode   bool

	given    *Update        // as the algorithm gave it, on the source's chain
	mean     *dynamics.Maps // on the source's chain
	trace    *trace.Law     // nil without a trace
	stepNorm func() float64
	derived  *sync.Map
}

// NewSystem solves an algorithm on a problem. It refuses only what has no answer.
func NewSystem(p *Problem, algorithm Algorithm, setup Setup) (*System, error) {
	source, err := newRewardProcess(p, setup.Start)
	if err != nil {
		return nil, err
	}
	u, err := algorithm.Update(source)
	if err != nil {
		return nil, err
	}
	if u.Common != nil && mat.Norm(u.Common.ColView(0), 1) != 0 {
		return nil, fmt.Errorf("the update of %s reads θ through Common; write that part as terms", algorithm)
	}
	u.RewardNoise = p.Noise
	if err := setup.check(u); err != nil {
		return nil, err
	}
	law, err := trace.NewLaw(source.Chain, u)
	if err != nil {
		return nil, err
	}
	s := &System{
		Algorithm: algorithm, Source: source, Chain: source.Chain,
		Update: u, given: u, trace: law,
		D: u.Dimension(), Width: u.Width(),
		Sampling: setup.Sampling, Schedule: setup.Schedule, ByEpisode: setup.ByEpisode,
	}
	s.Base = s
	if err := s.solveMeanDynamics(setup); err != nil {
		return nil, err
	}
	unsampled := s.Update
	if err := s.applySampling(); err != nil {
		return nil, err
	}
	s.setStart(setup.Start)
	s.NoNoise = s.whyNoNoise()
	s.prepareNoise()
	if setup.Iterate == Last {
		return s, nil
	}
	return s.withIterate(setup, unsampled), nil
}

// applySampling puts the update on the chain that drives it.
func (s *System) applySampling() (err error) {
	s.Update = s.Sampling.wrap(s.Update, s.Source.Chain)
	switch {
	case s.Sampling.Independent:
		s.Chain, err = markov.New(1, s.Update.Transitions, []int{0})
	case s.Sampling.Stay > 0:
		s.Chain, err = markov.New(s.N, s.Update.Transitions, s.Recurrent)
	}
	return err
}

// setStart is given the law of S₀ over the user's states, or nil for the stationary law.
func (s *System) setStart(start []float64) {
	if start == nil {
		s.Start = s.Stationary
		s.StationaryStart = s.trace == nil
	} else {
		s.Start = markov.Select(start, s.Source.UserState)
	}
}

// withIterate returns the system whose x also holds the second copy and the sum that an average needs.
func (s *System) withIterate(setup Setup, unsampled *Update) *System {
	u := setup.Iterate.wrap(unsampled)
	wide := *s
	wide.Iterate, wide.AverageFrom = setup.Iterate, setup.AverageFrom
	wide.Update = s.Sampling.wrap(u, s.Source.Chain)
	wide.D = u.Dimension()
	wide.mean = dynamics.NewMaps(s.Source.Chain, s.trace.MeanUpdate(u))
	wide.A = wide.mean.A(u.Common)

	copies := len(setup.Iterate.Blend())
	sum := make([]float64, s.D)
	wide.ThetaStar = slices.Concat(slices.Repeat(s.ThetaStar, copies), sum)
	wide.Initial = slices.Concat(slices.Repeat(s.Initial, copies), sum)
	wide.prepareNoise()
	return &wide
}

// Derived returns what find gives, calling it once for each system and key. It lets another package
// keep its own view of a system for as long as the system lives. As for a context, the key's type should be its own.
func Derived[T any](s *System, key any, find func() T) T { return memo.Get(s.derived, key, find) }

// Forget frees what Derived has kept, and the noise's largest matrices. They are found again if they are asked for.
func (s *System) Forget() {
	s.derived.Clear()
	s.Base.derived.Clear()
}

// RecurrentStates returns how many of the problem's states are recurrent.
func (s *System) RecurrentStates() int { return len(s.Source.Recurrent) }
