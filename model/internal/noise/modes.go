package noise

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/internal/memo"
	"github.com/tdsde/tdsde/model/internal/update"
)

// Γ(x) = Σ πₑ(Ξₑx)(Ξₑx)ᵀ is quadratic in x. Write each matrix Ξₑ as one long vector ξₑ, and factor their Gram matrix as
// Σ πₑξₑξₑᵀ = Σ νₗνₗᵀ. Each νₗ, read as a matrix again, is a mode Nₗ, and Γ(x) = Σ (Nₗx)(Nₗx)ᵀ at every x.
// No square root of Γ(x) is taken, so a singular Γ does no harm.

const (
	// modeTolerance is the share of the noise's natural size under which a mode is rounding.
	modeTolerance = 1e-12
	// The modes are not sought past this length of e, or past this many multiply-adds.
	maxModeDimension = 40
	maxModeWork      = 2e10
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
	if n.Frozen {
		return true
	}
	return n.f.d <= maxModeDimension && n.modesCost() <= maxModeWork
}

// modesCost returns about how many multiply-adds it takes to sum the Gram matrix and to factor it.
func (n *Noise) modesCost() float64 {
	f := n.f
	points := float64(f.d + 1)
	if n.Frozen {
		points = 1
	}
	width := float64(f.d) * points
	increments := 2 * float64(len(f.update.Transitions)*f.trace.Len())
	rank := min(width, increments)
	return f.sums.work(points) + width*width*rank/3
}

func (n *Noise) modes() []*mat.Dense {
	type key struct{ *Noise }
	return memo.Get(n.f.cache, key{n}, n.findModes)
}

func (n *Noise) findModes() (modes []*mat.Dense) {
	d := n.f.d
	if n.Frozen {
		for _, column := range n.frozenModes() {
			mode := mat.NewDense(d, d+1, nil)
			mode.SetCol(0, column)
			modes = append(modes, mode)
		}
		return modes
	}
	gram := n.secondMoment(n.f.unitPoints())
	for _, column := range n.f.factor(gram) {
		modes = append(modes, mat.NewDense(d, d+1, column))
	}
	return modes
}

// frozenModes returns the columns of a B with BBᵀ equal to the covariance at θ*.
func (n *Noise) frozenModes() [][]float64 {
	return n.f.factor(n.Covariance(make([]float64, n.f.d)))
}

// factor returns the columns of a Gram matrix's pivoted Cholesky factor, and overwrites it. Each entry of ξ is
// measured in its natural size, so that the rank does not depend on the units of rewards or features.
func (f *Fluctuations) factor(gram *mat.SymDense) [][]float64 {
	sizes := f.naturalSizes(gram.SymmetricDim() / f.d)
	largest := 1.0
	for i := range sizes {
		for j := i; j < len(sizes); j++ {
			gram.SetSym(i, j, gram.At(i, j)/sizes[i]/sizes[j])
		}
		largest = max(largest, gram.At(i, i))
	}
	columns := linalg.PivotedCholesky(gram, modeTolerance*largest)
	for _, column := range columns {
		floats.Mul(column, sizes)
	}
	return columns
}

// naturalSizes returns the size of each entry in the first k columns of a term u·(c, v)ᵀ, row by row:
// the product of the two sides' root mean squares, or 1 if that is 0.
func (f *Fluctuations) naturalSizes(k int) (sizes []float64) {
	mean := f.mean
	weights, formSquares := mean.Weights(), f.formSquares(k)
	for i := range f.d {
		directionSquare := 0.0
		for row, weight := range weights {
			entry := mean.Directions.At(row, i)
			directionSquare += weight * entry * entry
		}
		for _, formSquare := range formSquares {
			sizes = append(sizes, cmp.Or(math.Sqrt(directionSquare)*math.Sqrt(formSquare), 1))
		}
	}
	return sizes
}

// formSquares returns the mean squares of the first k entries of (c + σz, v), summed over the terms.
func (f *Fluctuations) formSquares(k int) []float64 {
	u := f.mean.Update
	form, squares := make([]float64, f.d+1), make([]float64, k)
	for e := range u.Transitions {
		frequency := f.mean.Chain.Frequency(e)
		for _, t := range u.Terms {
			if k == 1 {
				form[0] = t.ConstantAt(e)
			} else {
				update.StoreForm(form, u, t, e)
			}
			for j, v := range form[:k] {
				squares[j] += frequency * v * v
			}
			squares[0] += frequency * t.NoiseAt(e) * t.NoiseAt(e)
		}
	}
	return squares
}
