package noise

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/internal/memo"
	"github.com/tdsde/tdsde/model/internal/numeric"
)

// Noise is the covariance field of a diffusion.
type Noise struct {
	// Markov is the long-run covariance, that of the martingale increments
	// Ξₑ = Gₑ + W(s′) − W(s). Otherwise it is the one-step covariance, that of Gₑ.
	Markov bool
	// Frozen is the covariance at θ*, whatever θ is.
	Frozen bool

	f *Fluctuations
}

// Noise returns the noise of a model, or nil if it has none. That of TD is the SDE's.
func (f *Fluctuations) Noise(model diffusion.Process) *Noise { return f.noises[model] }

// newNoises returns the noise of each process that has any. Those with the same covariance share one.
func (f *Fluctuations) newNoises() map[diffusion.Process]*Noise {
	noises := map[diffusion.Process]*Noise{}
	distinct := map[Noise]*Noise{}
	for _, p := range diffusion.Processes() {
		if !p.Random() {
			continue
		}
		noise := Noise{Markov: p.Model().Noise == diffusion.LongRun, Frozen: p.Model().Frozen, f: f}
		if distinct[noise] == nil {
			distinct[noise] = &noise
		}
		noises[p] = distinct[noise]
	}
	return noises
}

// secondMoment returns E ξξᵀ at some points, under the stationary law.
func (n *Noise) secondMoment(points *mat.Dense) *mat.SymDense {
	return n.f.sums.secondMoment(points, n.f.stationaryMoments(), n.Markov)
}

// Covariance returns the covariance of the noise at x* + e,
//
//	Γ(x) = Σₑ πₑ[ξₑξₑᵀ + σₑ²uₑuₑᵀ],
//
// where ξₑ is Ξₑx or Gₑx. Γ may be singular.
func (n *Noise) Covariance(e []float64) *mat.SymDense {
	if !n.Frozen && floats.Norm(e, 1) != 0 {
		return n.secondMoment(onePoint(e))
	}
	type key struct{ markov bool }
	gamma := mat.NewSymDense(n.f.d, nil)
	gamma.CopySym(memo.Get(n.f.cache, key{n.Markov}, n.findAtFixedPoint))
	return gamma
}

// findAtFixedPoint returns Γ(x*), which is exactly 0 where it would be only rounding, as on a cycle.
func (n *Noise) findAtFixedPoint() *mat.SymDense {
	gamma := n.secondMoment(onePoint(make([]float64, n.f.d)))
	for i, size := range n.f.naturalSizes(1) {
		if gamma.At(i, i)/size/size > modeTolerance {
			return gamma
		}
	}
	return mat.NewSymDense(n.f.d, nil)
}

// CovarianceCost returns about how many multiply-adds Covariance takes.
func (n *Noise) CovarianceCost() float64 { return n.f.sums.work(1) }

// Field returns Covariance as a function to call the given number of times. It goes
// through the modes where that is cheaper, as it is when the outcomes are many.
func (n *Noise) Field(calls float64) func(e []float64) *mat.SymDense {
	if n.FieldCost(calls) == n.CovarianceCost() {
		return n.Covariance
	}
	modes, d := n.modes(), n.f.d
	return func(e []float64) *mat.SymDense {
		x := numeric.Homogeneous(e)
		gamma := mat.NewSymDense(d, nil)
		for _, mode := range modes {
			gamma.SymRankOne(gamma, 1, mat.NewVecDense(d, linalg.Apply(mode, x)))
		}
		return gamma
	}
}

// FieldCost returns about how many multiply-adds each call of a Field takes.
func (n *Noise) FieldCost(calls float64) float64 {
	const sharing = 16 // about how many fields and tables of a run have the modes from one calculation
	d := float64(n.f.d)
	throughModes := 2 * d * d * d * (d + 1)
	saving := calls * (n.CovarianceCost() - throughModes)
	if n.AffordsModes() && n.modesCost()/sharing < saving {
		return throughModes
	}
	return n.CovarianceCost()
}

// Growth returns the ν with which tr Γ(θ* + e) grows as ν‖e‖², far out in a direction in general position.
func (n *Noise) Growth() float64 {
	if n.Frozen {
		return 0
	}
	type key struct{ *Noise }
	return memo.Get(n.f.cache, key{n}, func() float64 {
		far := n.f.generalPoint()
		floats.Scale(0x1p20, far)
		return mat.Trace(n.Covariance(far)) / floats.Dot(far, far)
	})
}

// SameNoise reports whether two models have the same covariance at every x. Both
// are quadratic in x, so one point in general position decides.
func (f *Fluctuations) SameNoise(a, b diffusion.Process) bool {
	first, second := f.Noise(a).atGeneralPoint(), f.Noise(b).atGeneralPoint()
	var difference mat.Dense
	difference.Sub(first, second)
	return mat.Norm(&difference, 1) <= numeric.SameTolerance*mat.Norm(first, 1)
}

func (n *Noise) atGeneralPoint() *mat.SymDense {
	type key struct{ *Noise }
	return memo.Get(n.f.cache, key{n}, func() *mat.SymDense { return n.Covariance(n.f.generalPoint()) })
}
