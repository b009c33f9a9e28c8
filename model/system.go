package model

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// ErrNoEnd reports undiscounted rewards that go on for ever.
var ErrNoEnd = errors.New("with discount 1 and no episode that ends, values are not defined; lower the discount, or set terminal and restart")

// Setup says where TD begins.
type Setup struct {
	// Initial is θ₀; nil means 0. With AtFixedPoint, θ₀ is the θ* reached from there.
	Initial      []float64
	AtFixedPoint bool
	// Start is the law of S₀ over the user's states; nil means the stationary law.
	Start []float64

	Sampling    Sampling
	Iterate     Iterate
	AverageFrom float64 // the fraction of the steps that comes before an average begins
	Schedule    Schedule
	ByEpisode   bool // a run counts episodes, and not transitions
}

// A System is a problem with its starting point, solved. It holds only the
// states that can be visited, numbered 0 … N−1. It is safe for concurrent use,
// and neither its fields nor the matrices that it returns may be changed.
type System struct {
	Algorithm   Algorithm
	Source      *RewardProcess
	Update      *Update // in the error e = x − x*
	Base        *System // that of the last iterate
	Width       int
	Stable      bool
	NoNoise     error
	Sampling    Sampling
	Iterate     Iterate
	AverageFrom float64
	Schedule    Schedule
	ByEpisode   bool

	Problem   *Problem
	N, D      int
	UserState []int // each state's number in Problem

	// The outcomes from s are Outcomes[First[s]:First[s+1]].
	Outcomes []Outcome
	First    []int

	Features         *mat.Dense // N×D
	UserFeatures     *mat.Dense // Problem.States×D
	MaxFeatureSquare float64    // max ‖φ(s)‖²

	Stationary      []float64 // μ, which is 0 on transient states
	Start           []float64 // the law of S₀
	StationaryStart bool

	// The mean update is h(θ) = b − Aθ = −Ae. With dependent features, θ* is its
	// limit from θ₀.
	A            *mat.Dense
	B, ThetaStar []float64
	Initial      []float64 // e₀ = θ₀ − θ*
	Residual     []float64 // δₑ(θ*), the mean TD error of each outcome

	// Basis (D×Rank, orthonormal) spans the recurrent states' features.
	Rank  int
	Basis *mat.Dense

	NormA     float64 // ‖A‖₂
	DecayRate float64 // λ = min Re λ(A), on the span

	recurrent []int
	chain     factors
	reducedA  *mat.Dense // A in Basis
	slopes    *mat.Dense // row s is E[γφ(s′) − φ(s) | s], the gradient of the mean TD error
	noises    map[Process]*Noise

	mixing      func() Mixing
	trueValues  func() []float64
	fundamental func() *mat.Dense
	poissonMaps func() *mat.Dense
	correction  func() *mat.Dense
	cayley      func() cayleyTransform
}

// NewSystem solves a problem. It refuses only what has no answer.
func NewSystem(p *Problem, algorithm Algorithm, setup Setup) (*System, error) {
	recurrent, visited, err := p.classify(setup.Start)
	if err != nil {
		return nil, err
	}
	s := &System{Problem: p, N: len(visited), UserState: visited, Outcomes: restrict(p.Outcomes, visited, p.States)}
	s.index(recurrent)
	if setup.Initial != nil && (len(setup.Initial) != s.D || !finite(setup.Initial...)) {
		return nil, fmt.Errorf("initial needs %d finite numbers, one for each feature", s.D)
	}
	if !slices.ContainsFunc(restrict(s.Outcomes, s.recurrent, s.N), func(o Outcome) bool { return o.Discount < 1 }) {
		return nil, ErrNoEnd
	}
	if err := s.solveChain(); err != nil {
		return nil, err
	}
	s.Start, s.StationaryStart = s.Stationary, setup.Start == nil
	if !s.StationaryStart {
		s.Start = make([]float64, s.N)
		for i, user := range visited {
			s.Start[i] = setup.Start[user]
		}
	}
	if err := s.solveMeanDynamics(setup); err != nil {
		return nil, err
	}

	for e := range s.Outcomes {
		s.Outcomes[e].Ratio = 1
	}
	s.Algorithm, s.Base, s.Width, s.Stable = algorithm, s, s.D, true
	s.Source = &RewardProcess{p, s.N, s.UserState, s.Outcomes, s.Features, s.UserFeatures, s.Stationary, s.TrueValues}
	if s.Update, err = algorithm.Update(s.Source); err != nil {
		return nil, err
	}
	if algorithm.String() != "td" || p.OffPolicy || setup.Sampling != (Sampling{}) || setup.Iterate != Last {
		return nil, errors.New("only on-policy TD(0) can be solved")
	}
	s.Schedule, s.ByEpisode = setup.Schedule, setup.ByEpisode
	s.Update.Terms[0].Constant = s.Residual

	longRun := newNoise(s, true, false)
	s.noises = map[Process]*Noise{
		TD: longRun, SDE: longRun, Corrected: longRun,
		IID: newNoise(s, false, false),
		OU:  newNoise(s, true, true),
	}
	s.mixing = sync.OnceValue(s.findMixing)
	s.trueValues = sync.OnceValue(s.findTrueValues)
	s.fundamental = sync.OnceValue(func() *mat.Dense { return s.solvePoisson(identity(s.N)) })
	s.poissonMaps = sync.OnceValue(func() *mat.Dense { return s.solvePoisson(s.meanUpdates(s.errorMaps())) })
	s.correction = sync.OnceValue(s.findCorrection)
	s.cayley = sync.OnceValue(s.findCayley)
	return s, nil
}

// index fills in what maps the user's states to the system's.
func (s *System) index(recurrent []int) {
	s.First = make([]int, s.N+1)
	for e, o := range s.Outcomes {
		s.First[o.From+1] = e + 1
	}
	for state := range s.N { // what is within the tolerance of a law becomes one
		outcomes, total := s.outcomesFrom(state), 0.0
		for _, o := range outcomes {
			total += o.Probability
		}
		for e := range outcomes {
			outcomes[e].Probability /= total
		}
	}
	for _, user := range recurrent {
		i, _ := slices.BinarySearch(s.UserState, user)
		s.recurrent = append(s.recurrent, i)
	}
	s.UserFeatures = s.Problem.Features
	if s.UserFeatures == nil {
		s.UserFeatures = mat.NewDense(s.Problem.States, len(recurrent), nil)
		for i, user := range recurrent {
			s.UserFeatures.Set(user, i, 1)
		}
	}
	_, s.D = s.UserFeatures.Dims()
	s.Features = selectRows(s.UserFeatures, s.UserState)
	for state := range s.N {
		row := s.Features.RawRowView(state)
		s.MaxFeatureSquare = max(s.MaxFeatureSquare, floats.Dot(row, row))
	}
}

func selectRows(m *mat.Dense, rows []int) *mat.Dense {
	_, width := m.Dims()
	selected := mat.NewDense(len(rows), width, nil)
	for i, row := range rows {
		selected.SetRow(i, m.RawRowView(row))
	}
	return selected
}

// RecurrentStates returns how many states are recurrent.
func (s *System) RecurrentStates() int { return len(s.recurrent) }

// TDErrors returns the mean TD error δₑ(θ* + e) of each outcome.
func (s *System) TDErrors(e []float64) []float64 {
	values := apply(s.Features, e)
	deltas := make([]float64, len(s.Outcomes))
	for i, o := range s.Outcomes {
		deltas[i] = s.Residual[i] + (o.Discount*values[o.To] - values[o.From])
	}
	return deltas
}
