package model

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/linalg"
)

// Modes returns the affine factor of the covariance: q matrices Nₗ of size
// D×(D+1) such that B(θ) = [N₁x … N_q x] has BBᵀ = Γ(θ) at every θ, with q as
// small as can be. It reports false when they are too costly to find.
func (n *Noise) Modes() (modes []*mat.Dense, ok bool) {
	if !n.AffordsModes() {
		return nil, false
	}
	return n.modes(), true
}

// AffordsModes reports whether Modes will find them.
func (n *Noise) AffordsModes() bool {
	return n.Frozen || n.system.D <= maxModeDimension && n.ModesCost() <= maxModeWork
}

// Field returns Covariance as a function to call the given number of times. It goes
// through the modes where that is cheaper, as it is when the outcomes are many.
func (n *Noise) Field(calls float64) func(e []float64) *mat.SymDense {
	s := n.system
	d := float64(s.D)
	if n.ModesCost()+calls*2*d*d*d*(d+1) > calls*n.CovarianceCost() {
		return n.Covariance
	}
	modes, ok := n.Modes()
	if !ok {
		return n.Covariance
	}
	return func(e []float64) *mat.SymDense {
		gamma, x := mat.NewSymDense(s.D, nil), homogeneous(e)
		for _, mode := range modes {
			gamma.SymRankOne(gamma, 1, mat.NewVecDense(s.D, linalg.Apply(mode, x)))
		}
		return gamma
	}
}

// ModesCost returns about how many multiply-adds Modes takes.
func (n *Noise) ModesCost() float64 {
	s := n.system
	d, increments := float64(s.D), 2*float64(len(s.transitions)*s.trace.length())
	k := d + 1
	if n.Frozen {
		k = 1
	}
	width := d * k
	return s.sums.work(k) + width*width*min(width, increments)/3
}

// findModes factors the Gram matrix Σ πₑ vec(Ξₑ) vec(Ξₑ)ᵀ by pivoted Cholesky. No
// root of Γ(θ) is taken, so a singular Γ does no harm.
func (n *Noise) findModes() []*mat.Dense {
	s := n.system
	points := onePoint(make([]float64, s.D))
	if !n.Frozen {
		points = linalg.Identity(s.D + 1)
	}
	k, _ := points.Dims()
	gram, scale := s.sums.secondMoment(points, s.stationaryMoments(), n.Markov), s.noiseScale(k)
	size, largest := len(scale), 1.0
	for i := range size {
		for j := i; j < size; j++ {
			gram.SetSym(i, j, gram.At(i, j)/scale[i]/scale[j])
		}
		largest = max(largest, gram.At(i, i))
	}
	var modes []*mat.Dense
	for _, column := range linalg.PivotedCholesky(gram, modeTolerance*largest) {
		mode := mat.NewDense(s.D, s.D+1, nil)
		for j, v := range column {
			mode.Set(j/k, j%k, v*scale[j])
		}
		modes = append(modes, mode)
	}
	return modes
}

// noiseScale returns the natural size of each entry in the first k columns of u·(c, v)ᵀ,
// so that the rank does not depend on the units of rewards or features.
func (s *System) noiseScale(k int) []float64 {
	u, row, readSquares := s.mean.update, make([]float64, s.D+1), make([]float64, k)
	for e := range u.Transitions {
		weight := s.Source.flow(e)
		for _, t := range u.Terms {
			for j, v := range u.linearMap(row, t, e)[:k] {
				readSquares[j] += weight * v * v
			}
			readSquares[0] += weight * t.NoiseAt(e) * t.NoiseAt(e)
		}
	}
	scale, weights := make([]float64, 0, s.D*k), s.mean.weights()
	for i := range s.D {
		writeSquare := 0.0
		for row, weight := range weights {
			writeSquare += weight * s.mean.directions.At(row, i) * s.mean.directions.At(row, i)
		}
		for _, readSquare := range readSquares {
			size := math.Sqrt(writeSquare) * math.Sqrt(readSquare)
			if size == 0 {
				size = 1
			}
			scale = append(scale, size)
		}
	}
	return scale
}
