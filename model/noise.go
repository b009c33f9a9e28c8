package model

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// Noise is the covariance field of a diffusion.
type Noise struct {
	// Markov is the long-run covariance, that of the martingale increments
	// Ξₑ = Gₑ + W(s′) − W(s). Otherwise it is the one-step covariance, that of Gₑ.
	Markov bool
	// Frozen is the covariance at θ*, whatever θ is.
	Frozen bool

	system *System
}

// newNoises returns the noise of each process that has any. Those with the same covariance share one.
func newNoises(s *System) map[Process]*Noise {
	noises, distinct := map[Process]*Noise{}, map[Noise]*Noise{}
	for _, p := range diffusion.Processes() {
		if !p.Random() {
			continue
		}
		noise := Noise{Markov: p.Model().Noise == diffusion.LongRun, Frozen: p.Model().Frozen, system: s}
		if distinct[noise] == nil {
			distinct[noise] = &noise
		}
		noises[p] = distinct[noise]
	}
	return noises
}

// Noise returns the noise of a model, or nil if it has none. That of TD is the SDE's. It needs NoNoise to be nil.
func (s *System) Noise(model Process) *Noise { return s.noises[model] }

// noiseSums adds up the noise at k points x = (1, e) at once, the rows of a matrix. Entry i of a
// vector at point j has the place i·k + j, so at the unit vectors it is a D×(D+1) map, row by row.
type noiseSums interface {
	// poisson returns the table W(s)x.
	poisson(points *mat.Dense) *mat.Dense
	// secondMoment returns E ξξᵀ, where ξ is Ξx or Gx. Row s of moments is E[yyᵀ; S = s],
	// which without a trace is the probability of s.
	secondMoment(points, moments *mat.Dense, markov bool) *mat.SymDense
	// work returns about how many multiply-adds that takes at k points.
	work(k float64) float64
}

func newNoiseSums(s *System) noiseSums {
	terms := s.Update.Terms
	if len(terms) == 1 && len(terms[0].Write) == 1 && s.trace == nil && len(s.mean.state) == s.N && s.N == s.Source.N {
		return sumsByState{s}
	}
	return sumsByTransition{s}
}

func onePoint(e []float64) *mat.Dense { return mat.NewDense(1, 1+len(e), homogeneous(e)) }

// stationaryMoments returns the table of m₂(s).
func (s *System) stationaryMoments() *mat.Dense {
	if s.trace == nil {
		return linalg.Column(s.Stationary)
	}
	return s.trace.second()
}

// Covariance returns the covariance of the noise at x* + e,
//
//	Γ(x) = Σₑ πₑ[ξₑξₑᵀ + σₑ²uₑuₑᵀ],
//
// where ξₑ is Ξₑx or Gₑx. Γ may be singular.
func (n *Noise) Covariance(e []float64) *mat.SymDense {
	s := n.system
	if !n.Frozen && floats.Norm(e, 1) != 0 {
		return s.sums.secondMoment(onePoint(e), s.stationaryMoments(), n.Markov)
	}
	type atFixedPoint struct{ markov bool }
	gamma := mat.NewSymDense(s.D, nil)
	gamma.CopySym(Derived(s, atFixedPoint{n.Markov}, func() *mat.SymDense {
		found := s.sums.secondMoment(onePoint(make([]float64, s.D)), s.stationaryMoments(), n.Markov)
		for i, size := range s.noiseScale(1) {
			if found.At(i, i)/size/size > modeTolerance {
				return found
			}
		}
		return mat.NewSymDense(s.D, nil) // it is all rounding, as on a cycle
	}))
	return gamma
}

// CovarianceCost returns about how many multiply-adds Covariance takes.
func (n *Noise) CovarianceCost() float64 { return n.system.sums.work(1) }

// Growth returns the ν with which tr Γ(θ* + e) grows as ν‖e‖², far out in a direction in general position.
func (n *Noise) Growth() float64 {
	if n.Frozen {
		return 0
	}
	type key struct{ *Noise }
	return Derived(n.system, key{n}, func() float64 {
		far := n.system.generalPoint()
		floats.Scale(0x1p20, far)
		return mat.Trace(n.Covariance(far)) / floats.Dot(far, far)
	})
}

// SameNoise reports whether two models have the same covariance at every x. Both
// are quadratic in x, so one point in general position decides.
func (s *System) SameNoise(a, b Process) bool {
	type atGeneralPoint struct{ Process }
	covariance := func(p Process) *mat.SymDense {
		return Derived(s, atGeneralPoint{p}, func() *mat.SymDense { return s.Noise(p).Covariance(s.generalPoint()) })
	}
	var difference mat.Dense
	difference.Sub(covariance(a), covariance(b))
	return mat.Norm(&difference, 1) <= sameTolerance*mat.Norm(covariance(a), 1)
}

func (s *System) generalPoint() []float64 {
	size := floats.Norm(s.Initial, 2)
	for _, t := range s.Update.Terms { // the distance at which the noise that grows with e matches the rest
		size += (floats.Norm(t.Constant, math.Inf(1)) + floats.Norm(t.Noise, math.Inf(1))) / math.Sqrt(s.StepNorm())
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

// EffectiveDimension returns d_eff = tr Γ/‖Γ‖₂, or 0 if Γ is 0.
func EffectiveDimension(gamma mat.Symmetric) float64 {
	if largest := slices.Max(Eigenvalues(gamma)); largest > 0 {
		return mat.Trace(gamma) / largest
	}
	return 0
}
