package model

import (
	"errors"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/linalg"
)

// A System is an algorithm on a problem, from a starting point, solved. It is safe for
// concurrent use, and neither its fields nor the matrices that it returns may be changed.
type System struct {
	Algorithm Algorithm
	Source    *RewardProcess
	// Update acts on the error e = x − x*, so its constants are the residuals at the fixed point.
	Update *Update
	// Chain drives the update. It is the source's, unless the sampling makes another.
	*Chain
	// Base is the system of the last iterate. That of an average has a wider x, whose sum
	// has no stationary law; so its Basis and rates are Base's, and the long run is Base's alone.
	Base *System

	D, Width int // the lengths of x and of θ

	Start []float64 // the law of S₀
	// StationaryStart says that the noise is stationary from the first step. A trace, which starts at 0, is not.
	StationaryStart bool

	Sampling    Sampling
	Iterate     Iterate
	AverageFrom float64
	Schedule    Schedule
	ByEpisode   bool

	// The mean update is b − Ax = −Ae, with b in Forcing. Where A is singular, x* is the limit from x₀.
	A                  *mat.Dense
	Forcing, ThetaStar []float64
	Initial            []float64 // e₀ = x₀ − x*

	// Basis (D×Rank, orthonormal) spans the directions in which the recurrent states move x.
	Rank  int
	Basis *mat.Dense

	NormA     float64 // ‖A‖₂
	DecayRate float64 // λ = min Re λ(A), on the span
	Stable    bool    // λ > 0

	// NoNoise, if not nil, says why there is no Γ. Then there are no models, W or C either.
	NoNoise error

	given    *Update    // as the algorithm gave it, on the source's chain
	mean     *meanMaps  // on the source's chain
	trace    *traceLaw  // nil without a trace
	reducedA *mat.Dense // A in Basis
	sums     noiseSums
	noises   map[Process]*Noise

	poissonMaps func() *mat.Dense
	correction  func() *mat.Dense
	cayley      func() cayleyTransform
	stepNorm    func() float64
	derived     *sync.Map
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
	u.RewardNoise = p.Noise
	if err := setup.check(u); err != nil {
		return nil, err
	}
	s := &System{
		Algorithm: algorithm, Source: source, Update: u, given: u, Chain: source.Chain, D: u.Dimension(), Width: u.Width(),
		Sampling: setup.Sampling, Schedule: setup.Schedule, ByEpisode: setup.ByEpisode,
	}
	if u.Trace != nil {
		if s.trace, err = newTraceLaw(s.Chain, u); err != nil {
			return nil, err
		}
	}
	if err := s.solveMeanDynamics(setup); err != nil {
		return nil, err
	}
	unsampled := s.Update
	if err := s.sample(setup); err != nil {
		return nil, err
	}
	s.Base = s
	s.prepareNoise()
	if setup.Iterate == Last {
		return s, nil
	}
	return s.withIterate(setup, unsampled), nil
}

// sample puts the update on the chain that drives it, and sets the law of its first state.
func (s *System) sample(setup Setup) (err error) {
	s.Update = s.Sampling.wrap(s.Update, s.Source.Stationary)
	switch {
	case s.Sampling.Independent:
		s.Chain, err = newChain(1, s.Update.Transitions, []int{0})
	case s.Sampling.Stay > 0:
		s.Chain, err = newChain(s.N, s.Update.Transitions, s.recurrent)
	}
	s.Start, s.StationaryStart = s.Stationary, setup.Start == nil && s.trace == nil
	if setup.Start != nil {
		s.Start = make([]float64, s.N)
		for state, user := range s.Source.UserState {
			s.Start[state] = setup.Start[user]
		}
	}
	return err
}

// withIterate returns the system whose x also holds the twin and the sum that an average needs.
func (s *System) withIterate(setup Setup, unsampled *Update) *System {
	wide := *s
	wide.Iterate, wide.AverageFrom = setup.Iterate, setup.AverageFrom
	wide.Update = setup.Iterate.wrap(unsampled)
	wide.D = wide.Update.Dimension()
	wide.mean = newMeanMaps(s.Source.Chain, s.trace.meanUpdate(wide.Update))
	wide.A = wide.mean.matrix()
	wide.Update = s.Sampling.wrap(wide.Update, s.Source.Stationary)

	copies, sum := wide.D/s.D-1, make([]float64, s.D)
	wide.ThetaStar = slices.Concat(slices.Repeat(s.ThetaStar, copies), sum)
	wide.Initial = slices.Concat(slices.Repeat(s.Initial, copies), sum)
	wide.prepareNoise()
	return &wide
}

// prepareNoise sets up what is computed when it is first asked for.
func (s *System) prepareNoise() {
	s.NoNoise = s.trace.whyNoNoise(s.Base.D)
	s.sums = newNoiseSums(s)
	s.noises = newNoises(s)
	s.poissonMaps = sync.OnceValue(func() *mat.Dense { return s.sums.poisson(linalg.Identity(s.D + 1)) })
	s.correction = sync.OnceValue(s.findCorrection)
	s.cayley = sync.OnceValue(s.findCayley)
	s.stepNorm = sync.OnceValue(s.findStepNorm)
	s.derived = new(sync.Map)
}

// Derived returns what find gives, calling it once for each system and key. It lets another package
// keep its own view of a system for as long as the system lives. As for a context, the key's type should be its own.
func Derived[T any](s *System, key any, find func() T) T {
	once, _ := s.derived.LoadOrStore(key, sync.OnceValue(find))
	return once.(func() T)()
}

// Forget frees what Derived has kept. It is found again if it is asked for.
func (s *System) Forget() {
	s.derived.Clear()
	s.Base.derived.Clear()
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

// RecurrentStates returns how many of the problem's states are recurrent.
func (s *System) RecurrentStates() int { return len(s.Source.recurrent) }

// homogeneous returns x = (1, e).
func homogeneous(e []float64) []float64 { return append([]float64{1}, e...) }
