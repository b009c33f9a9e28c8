package noise

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/dynamics"
	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/internal/markov"
	"github.com/tdsde/tdsde/model/internal/update"
)

// On one transition the update is b̂ − Âθ, and its noise is (b̂ − b) − (Â − A)θ. The bounds of this
// file are over the transitions that recur, for an update without a trace.

// maxBoundWork is the most multiply-adds that are spent on SlopeBound.
const maxBoundWork = 1e9

// largestDraw is the largest z of each law of reward noise.
var largestDraw = [...]float64{update.Uniform: math.Sqrt(3), update.TwoPoint: 1, update.Normal: math.Inf(1)}

// ConstantBound returns max ‖b̂ − b‖, which an extreme of the reward noise attains.
func ConstantBound(c *markov.Chain, u *update.Update, b []float64) float64 {
	extremes := []float64{0}
	if u.Noisy() {
		reach := largestDraw[u.RewardNoise]
		if math.IsInf(reach, 1) {
			return reach
		}
		extremes = []float64{-reach, reach}
	}
	largest := 0.0
	difference := make([]float64, len(b))
	for e := range u.Transitions {
		if c.Frequency(e) == 0 {
			continue
		}
		for _, z := range extremes {
			copy(difference, b)
			for _, t := range u.Terms {
				u.AddParts(difference, -(t.ConstantAt(e) + z*t.NoiseAt(e)), t.Write, e, nil)
			}
			largest = max(largest, floats.Norm(difference, 2))
		}
	}
	return largest
}

// SlopeBound returns max ‖Â − A‖₂, or NaN if that is too costly.
//
// In the singular vectors of A, each A − Â is a diagonal plus a map of rank one for each term, which is quick to
// apply. Transitions are tried by a falling bound on ‖Â‖₂, until that plus ‖A‖₂ cannot beat the largest found.
func SlopeBound(mean *dynamics.Maps) float64 {
	u := mean.Update
	var svd mat.SVD
	if !svd.Factorize(mean.A(nil), mat.SVDThin) { // Common is the same in Â and in A
		return math.NaN()
	}
	var left, right mat.Dense
	svd.UTo(&left)
	svd.VTo(&right)
	inLeft, inRight := inBasis(u, &left), inBasis(u, &right)
	singularValues := svd.Values(nil)

	largest := 0.0
	work := 0
	for _, slope := range distinctSlopes(mean.Chain, u) {
		if slope.bound+singularValues[0] <= largest {
			break
		}
		difference := perturbedDiagonal{diagonal: singularValues}
		for _, t := range u.Terms {
			difference.us = append(difference.us, inLeft(t.Write, slope.transition))
			difference.vs = append(difference.vs, inRight(t.Read, slope.transition))
		}
		norm, iterations := difference.norm()
		largest = max(largest, norm)
		work += iterations * len(u.Terms) * (u.Dimension() + 16)
		if work > maxBoundWork {
			return math.NaN()
		}
	}
	return largest
}

// inBasis returns a function that gives the sum of some parts in an orthonormal basis.
func inBasis(u *update.Update, basis *mat.Dense) func(parts []update.Part, e int) []float64 {
	rows := make([]*mat.Dense, u.Blocks) // each row, placed in each block
	for b := range rows {
		rows[b] = linalg.Product(u.Rows, basis.Slice(b*u.Width(), (b+1)*u.Width(), 0, u.Dimension()))
	}
	return func(parts []update.Part, e int) []float64 {
		sum := make([]float64, u.Dimension())
		for _, p := range parts {
			floats.AddScaled(sum, p.Weight(e), rows[p.Block].RawRowView(int(p.Row[e])))
		}
		return sum
	}
}

// A slope is the Â of one transition.
type slope struct {
	transition int
	bound      float64 // Σ ‖u‖‖v‖ over the terms, which is at least ‖Â‖₂
}

// distinctSlopes returns the slopes by falling bound. It leaves out a transition with the Â of the one before.
func distinctSlopes(c *markov.Chain, u *update.Update) (slopes []slope) {
	d := u.Dimension()
	factors := make([]float64, 2*d*len(u.Terms)) // the u and the v of every term
	previous := make([]float64, len(factors))
	for e := range u.Transitions {
		if c.Frequency(e) == 0 {
			continue
		}
		clear(factors)
		bound := 0.0
		for j, t := range u.Terms {
			write, read := factors[2*j*d:][:d], factors[(2*j+1)*d:][:d]
			u.AddParts(write, 1, t.Write, e, nil)
			u.AddParts(read, 1, t.Read, e, nil)
			bound += floats.Norm(write, 2) * floats.Norm(read, 2)
		}
		if slopes == nil || !slices.Equal(factors, previous) {
			slopes = append(slopes, slope{e, bound})
		}
		factors, previous = previous, factors
	}
	slices.SortStableFunc(slopes, func(a, b slope) int { return cmp.Compare(b.bound, a.bound) })
	return slopes
}

// A perturbedDiagonal is the matrix M = diag(diagonal) + Σ uⱼvⱼᵀ.
type perturbedDiagonal struct {
	diagonal []float64
	us, vs   [][]float64
}

// stretch scales x to length 1, stores Mx in dst, and returns the length of that.
func (m perturbedDiagonal) stretch(dst, x []float64) float64 {
	floats.Scale(1/floats.Norm(x, 2), x)
	floats.MulTo(dst, m.diagonal, x)
	for j, u := range m.us {
		floats.AddScaled(dst, floats.Dot(m.vs[j], x), u)
	}
	return floats.Norm(dst, 2)
}

// norm returns ‖M‖₂, by power iteration on MᵀM.
func (m perturbedDiagonal) norm() (norm float64, iterations int) {
	const mostIterations, tolerance = 10000, 1e-14
	transposed := perturbedDiagonal{m.diagonal, m.vs, m.us}
	x, y := make([]float64, len(m.diagonal)), make([]float64, len(m.diagonal))
	for i := range x {
		x[i] = 1 / math.Sqrt(float64(i+2)) // in general position
	}
	for iterations < mostIterations {
		iterations++
		if m.stretch(y, x) == 0 {
			return 0, iterations
		}
		previous := norm
		norm = transposed.stretch(x, y)
		if norm <= previous*(1+tolerance) {
			break
		}
	}
	return norm, iterations
}
