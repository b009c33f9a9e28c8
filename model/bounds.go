package model

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/linalg"
)

// Bounds holds the constants in the proofs of Proposition 3.1 and Theorem 3.4. They are
// NaN where the proofs do not apply: with a trace, or with an A that is not stable.
type Bounds struct {
	// ‖g(θ, z)‖ ≤ C0 + C1‖θ‖, with the tightest C0 = max ‖b̂ − b‖ and
	// C1 = max ‖Â − A‖₂. C0 is +Inf for normal reward noise, and C1 is NaN when it is too costly.
	C0, C1 float64
	// PMin and PMax are the extreme eigenvalues of the P with AᵀP + PA = I, on the span.
	PMin, PMax float64
	// Alpha0 = 1/(2·τ_corr·D·K₁), with K₁ = 2·PMax·C1², is the stepsize below
	// which the proof applies. It is NaN where τ_corr is infinite or not known.
	Alpha0 float64
}

// Bounds computes the constants of the proofs.
func (s *System) Bounds() Bounds {
	s = s.Base
	nan := math.NaN()
	if s.trace != nil || !s.Stable {
		return Bounds{nan, nan, nan, nan, nan}
	}
	b := Bounds{C0: s.largestConstantNoise(), C1: s.largestSlopeNoise(), Alpha0: nan}
	spectrum := Eigenvalues(s.LyapunovTransposed(linalg.SymmetricPart(linalg.Identity(s.D))))
	b.PMin, b.PMax = spectrum[max(0, len(spectrum)-s.Rank)], spectrum[len(spectrum)-1]
	if m := s.Mixing(); m.Known && m.Period == 1 {
		b.Alpha0 = 1 / (4 * m.TauCorr * float64(s.D) * b.PMax * b.C1 * b.C1)
	}
	return b
}

// largestConstantNoise returns max ‖b̂ − b‖, which an extreme of the reward noise attains.
func (s *System) largestConstantNoise() float64 {
	u, reach := s.given, 0.0
	if u.Noisy() {
		reach = [...]float64{Uniform: math.Sqrt(3), TwoPoint: 1, Normal: math.Inf(1)}[u.RewardNoise]
	}
	if !finite(reach) {
		return reach
	}
	largest, miss := 0.0, make([]float64, s.D)
	for e := range u.Transitions {
		if s.Source.flow(e) == 0 {
			continue
		}
		for _, z := range slices.Compact([]float64{-reach, reach}) {
			copy(miss, s.Forcing)
			for _, t := range u.Terms {
				u.AddParts(miss, -(t.ConstantAt(e) + z*t.NoiseAt(e)), t.Write, e, nil)
			}
			largest = max(largest, floats.Norm(miss, 2))
		}
	}
	return largest
}

// largestSlopeNoise returns max ‖Â − A‖₂. In the singular vectors of A, each Â − A is a diagonal
// plus a map of rank one for each term, which is quick to apply. Transitions are tried by a
// falling bound on ‖Â‖₂, until that plus ‖A‖₂ cannot beat the largest found.
func (s *System) largestSlopeNoise() float64 {
	u, varying := s.given, *s.mean
	varying.update = &Update{Rows: u.Rows, Blocks: u.Blocks} // Common is the same in Â and in A
	var svd mat.SVD
	if !svd.Factorize(varying.matrix(), mat.SVDThin) {
		return math.NaN()
	}
	var leftVectors, rightVectors mat.Dense
	svd.UTo(&leftVectors)
	svd.VTo(&rightVectors)
	left, right, diagonal := u.inBasis(&leftVectors), u.inBasis(&rightVectors), svd.Values(nil)

	largest, work := 0.0, 0
	for _, c := range s.distinctSlopes() {
		if c.norm+diagonal[0] <= largest {
			break
		}
		var us, vs [][]float64
		for _, t := range u.Terms {
			us, vs = append(us, left(t.Write, c.transition)), append(vs, right(t.Read, c.transition))
		}
		norm, iterations := perturbedNorm(diagonal, us, vs)
		largest = max(largest, norm)
		work += iterations * len(us) * (s.D + 16)
		if work > maxBoundWork {
			return math.NaN()
		}
	}
	return largest
}

// inBasis returns a function that gives the sum of some parts in an orthonormal basis.
func (u *Update) inBasis(basis *mat.Dense) func(parts []Part, e int) []float64 {
	rows := make([]*mat.Dense, u.Blocks)
	for b := range rows {
		rows[b] = linalg.Product(u.Rows, basis.Slice(b*u.Width(), (b+1)*u.Width(), 0, u.Dimension()))
	}
	return func(parts []Part, e int) []float64 {
		sum := make([]float64, u.Dimension())
		for _, p := range parts {
			floats.AddScaled(sum, p.Weight(e), rows[p.Block].RawRowView(int(p.Row[e])))
		}
		return sum
	}
}

type sizedTransition struct {
	transition int
	norm       float64 // at least ‖Â‖₂
}

// distinctSlopes returns the recurrent transitions by falling norm, without neighbours that have the same Â.
func (s *System) distinctSlopes() []sizedTransition {
	u := s.given
	var sized []sizedTransition
	factors, previous := make([]float64, 2*s.D*len(u.Terms)), make([]float64, 2*s.D*len(u.Terms))
	for e := range u.Transitions {
		if s.Source.flow(e) == 0 {
			continue
		}
		clear(factors)
		norm := 0.0
		for j, t := range u.Terms {
			write, read := factors[2*j*s.D:][:s.D], factors[(2*j+1)*s.D:][:s.D]
			u.AddParts(write, 1, t.Write, e, nil)
			u.AddParts(read, 1, t.Read, e, nil)
			norm += floats.Norm(write, 2) * floats.Norm(read, 2)
		}
		if sized == nil || !slices.Equal(factors, previous) {
			sized = append(sized, sizedTransition{e, norm})
		}
		factors, previous = previous, factors
	}
	slices.SortStableFunc(sized, func(a, b sizedTransition) int { return cmp.Compare(b.norm, a.norm) })
	return sized
}

// perturbedNorm returns ‖diag(diagonal) + Σ uⱼvⱼᵀ‖₂ by power iteration.
func perturbedNorm(diagonal []float64, us, vs [][]float64) (norm float64, iterations int) {
	const mostIterations, settled = 10000, 1e-14
	x, y := make([]float64, len(diagonal)), make([]float64, len(diagonal))
	for i := range x {
		x[i] = 1 / math.Sqrt(float64(i+2)) // in general position
	}
	multiply := func(dst, x []float64, us, vs [][]float64) float64 {
		floats.Scale(1/floats.Norm(x, 2), x)
		floats.MulTo(dst, diagonal, x)
		for j, u := range us {
			floats.AddScaled(dst, floats.Dot(vs[j], x), u)
		}
		return floats.Norm(dst, 2)
	}
	for iterations < mostIterations {
		iterations++
		if multiply(y, x, us, vs) == 0 {
			return 0, iterations
		}
		previous := norm
		norm = multiply(x, y, vs, us)
		if norm <= previous*(1+settled) {
			break
		}
	}
	return norm, iterations
}
