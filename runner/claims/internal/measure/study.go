// Package measure makes the measurements on which the claims turn, each within the claim's allowance.
// Begin with [Study], the problem under test. From it come:
//
//   - a [Trial], which is an experiment on it: solved exactly in solve.go, and simulated by a run in simulate.go;
//   - an [Order], which is package verdict's answer on a trial's weak errors or on any other error;
//   - the SDE's [SecondMoments], at any stepsize and time;
//   - the [Noise] from its definition, summed over lags in lags.go and over batches in batch_means.go;
//   - the points, directions and stepsizes at which to look.
//
// A point θ is given by its error e = θ − θ*. A value that is not known is NaN.
// A measurement that cannot be made returns a finding.Undecidable.
package measure

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/runner"
	"github.com/tdsde/tdsde/runner/claims/internal/finding"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/plan/claimbudget"
	"github.com/tdsde/tdsde/runner/internal/pool"
	"github.com/tdsde/tdsde/runner/internal/verdict"
)

// The reasons that several measurements share.
const (
	ErrTooCostly = finding.Undecidable("The measurement is too costly for this problem, horizon and budget.")
	ErrNoFactor  = finding.Undecidable("The factor B(θ) is too costly to find for this many features.")
	ErrNoFloor   = finding.Undecidable(
		"Γ(θ*) is 0 on this problem, so no noise is predicted and there is no relative miss to measure.")
)

// A Study is one problem under test: TD(0) from θ₀, with S₀ stationary.
type Study struct {
	*model.System
	Horizon float64
	Budget  *claimbudget.Allowance // of the claim under test
	Workers *pool.Pool

	// The paper's quantities come from these. Tests put wrong ones in their place, to show that the rules notice.
	Model    model.Process // the SDE, whose noise is Γ
	MixingOf func(*model.System) model.Mixing
	BoundsOf func(*model.System) model.Bounds

	variant *experiment.Variant
	options runner.Options
}

// NewStudy returns the study of a variant's problem, θ₀, horizon and seed. It has no Budget yet.
func NewStudy(v *experiment.Variant, o runner.Options) (s *Study, err error) {
	s = &Study{
		System: v.System, Horizon: v.Horizon, Workers: pool.New(o.Workers, func(float64) func() { return func() {} }),
		Model: model.SDE, MixingOf: (*model.System).Mixing, BoundsOf: (*model.System).Bounds,
		variant: v, options: runner.Options{Workers: o.Workers, Kernel: o.Kernel},
	}
	if s.Horizon == 0 { // the file counts steps
		s.Horizon = s.NaturalHorizon()
	}
	if !s.StationaryStart {
		s.System, err = s.From(s.Initial, model.Setup{})
	}
	return s, err
}

// From returns the problem from θ* + e, with the iterate and the schedule of a setup.
func (s *Study) From(e []float64, setup model.Setup) (*model.System, error) {
	setup.Initial = s.theta(e)
	setup.AtFixedPoint = IsZero(e)
	problem := s.Source.Problem
	if _, err := problem.Recurrent(nil); err != nil {
		// There are several closed classes, so the stationary law of the chosen one has to be spelled out.
		setup.Start = make([]float64, problem.States)
		for state, user := range s.Source.UserState {
			setup.Start[user] = s.Stationary[state]
		}
	}
	return model.NewSystem(problem, algorithm.TD{}, setup)
}

// Origin returns a new e = 0, which is θ*.
func (s *Study) Origin() []float64 { return make([]float64, s.D) }

// theta returns θ* + e.
func (s *Study) theta(e []float64) []float64 { return floats.AddTo(s.Origin(), s.ThetaStar, e) }

// AwayFromOrigin returns e₀, or a point in general position if θ₀ is θ*.
func (s *Study) AwayFromOrigin() []float64 {
	if IsZero(s.Initial) {
		return RandomPoint(s.Random(startStream), s.D, NaturalSize(s.System))
	}
	return s.Initial
}

// Gamma returns Γ(θ* + e).
func (s *Study) Gamma(e []float64) *mat.SymDense { return s.Noise(s.Model).Covariance(e) }

// StationaryCovariance returns the Σ with AΣ + ΣAᵀ = Γ(θ*), for the noise of a model.
func (s *Study) StationaryCovariance(process model.Process) *mat.SymDense {
	return s.Lyapunov(s.Noise(process).Covariance(s.Origin()))
}

// RefutableStepsize returns the stepsize from which down a low order on a polynomial counts against a claim.
func (s *Study) RefutableStepsize() float64 {
	return verdict.Question{System: s.System, Horizon: s.Horizon}.RefutableFrom()
}

// Stepsizes returns the usual five. The two smallest are where an order on a polynomial may be refuted.
func (s *Study) Stepsizes() []float64 { return s.StepsizesFrom(8*s.RefutableStepsize(), s.Horizon) }

// StepsizesFrom returns five powers of two, falling.
// The largest is at most top, takes eight steps to the horizon, and makes no update overshoot its target.
func (s *Study) StepsizesFrom(top, horizon float64) []float64 {
	noOvershoot := 0.5 / max(s.Rate(), s.StepNorm())
	return Geometric(model.PowerOfTwoBelow(min(top, horizon/8, noOvershoot)), 0.5, 5)
}

// The random streams, one for each use.
const (
	startStream      = 0
	BoundStream      = 3
	FactorStream     = 4
	firstBatchStream = 100 // and those after it
)

// Random returns one stream of the study's seed.
func (s *Study) Random(stream uint64) *rand.Rand {
	return rand.New(rand.NewPCG(s.variant.Seed, stream))
}
