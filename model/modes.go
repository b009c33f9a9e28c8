package model

import (
	"math"

	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
)

// Modes are found only within these limits on D and on the work.
const (
	maxModeDimension = 40
	maxModeCost      = 2e10
)

// Modes returns the affine factor of the covariance: q matrices Nₗ of size
// D×(D+1) such that B(θ) = [N₁x … N_q x] has BBᵀ = Γ(θ) at every θ, with q as
// small as can be. It reports false when they are too costly to find.
func (n *Noise) Modes() (modes []*mat.Dense, ok bool) {
	if !n.Frozen && (n.system.D > maxModeDimension || n.ModesCost() > maxModeCost) {
		return nil, false
	}
	return n.modes(), true
}

// Field returns Covariance as a function to call the given number of times. It goes
// through the modes where that is cheaper, as it is when the outcomes are many.
func (n *Noise) Field(calls float64) func(e []float64) *mat.SymDense {
	s := n.system
	states, d := float64(s.N), float64(s.D)
	direct := d * (8*float64(len(s.Outcomes)) + states*(states+2*d))
	if n.ModesCost()+calls*2*d*d*d*(d+1) > calls*direct {
		return n.Covariance
	}
	modes, ok := n.Modes()
	if !ok {
		return n.Covariance
	}
	return func(e []float64) *mat.SymDense {
		gamma, x := mat.NewSymDense(s.D, nil), append([]float64{1}, e...)
		for _, mode := range modes {
			gamma.SymRankOne(gamma, 1, mat.NewVecDense(s.D, apply(mode, x)))
		}
		return gamma
	}
}

// ModesCost returns about how many multiply-adds Modes takes.
func (n *Noise) ModesCost() float64 {
	states, outcomes, d := float64(n.system.N), float64(len(n.system.Outcomes)), float64(n.system.D)
	k := d + 1
	if n.Frozen {
		k = 1
	}
	width := d * k
	return width * (outcomes*(k+4) + states*(states+3*width) + width*min(width, 2*outcomes)/3)
}

// findModes factors the Gram matrix Σ πₑ vec(Ξₑ) vec(Ξₑ)ᵀ by pivoted Cholesky. No
// root of Γ(θ) is taken, so a singular Γ does no harm.
func (n *Noise) findModes() []*mat.Dense {
	s := n.system
	deltas := s.errorsAt(make([]float64, s.D))
	if !n.Frozen {
		deltas = s.errorMaps()
	}
	_, k := deltas.means.Dims()
	gram, scale := n.secondMoment(deltas, s.Stationary), s.noiseScale(deltas)
	size, largest := len(scale), 1.0
	for i := range size {
		for j := i; j < size; j++ {
			gram.SetSym(i, j, gram.At(i, j)/scale[i]/scale[j])
		}
		largest = max(largest, gram.At(i, i))
	}
	tolerance := 1e-12 * largest
	pivots := make([]int, size)
	root, rank, _ := lapack64.Pstrf(gram.RawSymmetric(), pivots, tolerance, make([]float64, 2*size))

	var modes []*mat.Dense
	for l := range rank {
		row := root.Data[l*root.Stride:]
		if row[l]*row[l] <= tolerance { // Pstrf does not test its first pivot
			break
		}
		mode := mat.NewDense(s.D, s.D+1, nil)
		for j := l; j < size; j++ {
			mode.Set(pivots[j]/k, pivots[j]%k, row[j]*scale[pivots[j]])
		}
		modes = append(modes, mode)
	}
	return modes
}

// noiseScale returns the natural size of each entry of φ(s) ⊗ δₑ, so that the
// rank does not depend on the units of rewards or features.
func (s *System) noiseScale(deltas errorTable) []float64 {
	_, k := deltas.means.Dims()
	delta, errorSquares := make([]float64, k), make([]float64, k)
	for e, o := range s.Outcomes {
		weight := s.Stationary[o.From] * o.Probability
		deltas.outcome(delta, e)
		for j, v := range delta {
			errorSquares[j] += weight * v * v
		}
		errorSquares[0] += weight * o.RewardStd * o.RewardStd
	}
	scale := make([]float64, 0, s.D*k)
	for i := range s.D {
		featureSquare := 0.0
		for state, weight := range s.Stationary {
			featureSquare += weight * s.Features.At(state, i) * s.Features.At(state, i)
		}
		for _, errorSquare := range errorSquares {
			size := math.Sqrt(featureSquare) * math.Sqrt(errorSquare)
			if size == 0 {
				size = 1
			}
			scale = append(scale, size)
		}
	}
	return scale
}
