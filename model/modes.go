package model

import (
	"math"

	"gonum.org/v1/gonum/floats"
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
	if n.FieldCost(calls) == n.CovarianceCost() {
		return n.Covariance
	}
	modes := n.modes()
	return func(e []float64) *mat.SymDense {
		gamma, x := mat.NewSymDense(s.D, nil), homogeneous(e)
		for _, mode := range modes {
			gamma.SymRankOne(gamma, 1, mat.NewVecDense(s.D, linalg.Apply(mode, x)))
		}
		return gamma
	}
}

// FieldCost returns about how many multiply-adds each call of a Field takes.
func (n *Noise) FieldCost(calls float64) float64 {
	const sharing = 16 // about how many fields and tables of a run have the modes from one calculation
	d := float64(n.system.D)
	if throughModes := 2 * d * d * d * (d + 1); n.AffordsModes() && n.ModesCost()/sharing < calls*(n.CovarianceCost()-throughModes) {
		return throughModes
	}
	return n.CovarianceCost()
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

// frozenModes returns the columns of a B with BBᵀ equal to the covariance at θ*.
func (n *Noise) frozenModes() [][]float64 {
	return n.system.factor(n.Covariance(make([]float64, n.system.D)))
}

func (n *Noise) modes() []*mat.Dense {
	type key struct{ *Noise }
	return Derived(n.system, key{n}, n.findModes)
}

func (n *Noise) findModes() (modes []*mat.Dense) {
	s, d := n.system, n.system.D
	if !n.Frozen {
		for _, column := range s.factor(s.sums.secondMoment(linalg.Identity(d+1), s.stationaryMoments(), n.Markov)) {
			modes = append(modes, mat.NewDense(d, d+1, column))
		}
		return modes
	}
	for l, column := range n.frozenModes() {
		modes = append(modes, mat.NewDense(d, d+1, nil))
		modes[l].SetCol(0, column)
	}
	return modes
}

// factor overwrites a Gram matrix Σ πₑξₑξₑᵀ, where ξₑ holds the noise at some points, and returns the columns
// of its pivoted Cholesky factor. No root of Γ(θ) is taken, so a singular Γ does no harm.
func (s *System) factor(gram *mat.SymDense) [][]float64 {
	scale := s.noiseScale(gram.SymmetricDim() / s.D)
	largest := 1.0
	for i := range scale {
		for j := i; j < len(scale); j++ {
			gram.SetSym(i, j, gram.At(i, j)/scale[i]/scale[j])
		}
		largest = max(largest, gram.At(i, i))
	}
	columns := linalg.PivotedCholesky(gram, modeTolerance*largest)
	for _, column := range columns {
		floats.Mul(column, scale)
	}
	return columns
}

// noiseScale returns the natural size of each entry in the first k columns of u·(c, v)ᵀ,
// so that the rank does not depend on the units of rewards or features.
func (s *System) noiseScale(k int) []float64 {
	u, row, readSquares := s.mean.update, make([]float64, s.D+1), make([]float64, k)
	for e := range u.Transitions {
		weight := s.Source.flow(e)
		for _, t := range u.Terms {
			row[0] = t.ConstantAt(e)
			if k > 1 {
				u.linearMap(row, t, e)
			}
			for j, v := range row[:k] {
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
