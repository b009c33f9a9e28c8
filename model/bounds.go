package model

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Bounds holds the constants in the proofs of Proposition 3.1 and Theorem 3.4.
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
	b := Bounds{C0: s.largestRewardNoise(), C1: s.largestSlopeNoise(), Alpha0: math.NaN()}
	spectrum := Eigenvalues(s.LyapunovTransposed(symmetricPart(identity(s.D))))
	b.PMin, b.PMax = spectrum[max(0, len(spectrum)-s.Rank)], spectrum[len(spectrum)-1]
	if m := s.Mixing(); m.Known && m.Period == 1 {
		b.Alpha0 = 1 / (4 * m.TauCorr * float64(s.D) * b.PMax * b.C1 * b.C1)
	}
	return b
}

// largestRewardNoise returns max ‖rφ(s) − b‖, which an extreme reward of some state attains.
func (s *System) largestRewardNoise() float64 {
	reach := [...]float64{Uniform: math.Sqrt(3), TwoPoint: 1, Normal: math.Inf(1)}[s.Problem.Noise]
	largest, update := 0.0, make([]float64, s.D)
	for _, state := range s.recurrent {
		low, high := math.Inf(1), math.Inf(-1)
		for _, o := range s.outcomesFrom(state) {
			width := 0.0
			if o.RewardStd > 0 {
				width = reach * o.RewardStd
			}
			low, high = min(low, o.Reward-width), max(high, o.Reward+width)
		}
		if !finite(low, high) {
			return math.Inf(1)
		}
		for _, reward := range []float64{low, high} {
			floats.AddScaledTo(update, s.B, -reward, s.Features.RawRowView(state))
			largest = max(largest, floats.Norm(update, 2))
		}
	}
	return largest
}

// largestSlopeNoise returns max ‖Â − A‖₂. In the singular vectors of A each
// Â − A is diagonal plus rank one, so applying it costs O(D). Outcomes are tried
// by falling ‖Â‖₂, until ‖Â‖₂ + ‖A‖₂ cannot beat the largest found.
func (s *System) largestSlopeNoise() float64 {
	const maxWork = 1e9
	var svd mat.SVD
	if !svd.Factorize(s.A, mat.SVDThin) {
		return math.NaN()
	}
	var u, v mat.Dense
	svd.UTo(&u)
	svd.VTo(&v)
	left, right, diagonal := product(s.Features, &u), product(s.Features, &v), svd.Values(nil)

	largest, work := 0.0, 0
	slope := make([]float64, s.D)
	for _, c := range s.distinctSlopes() {
		if c.norm+s.NormA <= largest {
			break
		}
		floats.AddScaledTo(slope, right.RawRowView(c.From), -c.Discount, right.RawRowView(c.To))
		norm, iterations := perturbedNorm(diagonal, left.RawRowView(c.From), slope)
		largest = max(largest, norm)
		if work += iterations * (s.D + 16); work > maxWork {
			return math.NaN()
		}
	}
	return largest
}

type sizedOutcome struct {
	Outcome
	norm float64 // ‖Â‖₂
}

// distinctSlopes returns the recurrent outcomes by falling ‖Â‖₂, without
// neighbours that have the same Â.
func (s *System) distinctSlopes() []sizedOutcome {
	same := func(a, b int) bool { return slices.Equal(s.Features.RawRowView(a), s.Features.RawRowView(b)) }
	var sized []sizedOutcome
	slope := make([]float64, s.D)
	for _, state := range s.recurrent {
		norm := floats.Norm(s.Features.RawRowView(state), 2)
		for _, o := range slices.CompactFunc(slices.Clone(s.outcomesFrom(state)), func(a, b Outcome) bool {
			return a.Discount == b.Discount && (a.Discount == 0 || same(a.To, b.To))
		}) {
			sized = append(sized, sizedOutcome{o, norm * floats.Norm(s.slope(slope, o), 2)})
		}
	}
	slices.SortStableFunc(sized, func(a, b sizedOutcome) int { return cmp.Compare(b.norm, a.norm) })
	return sized
}

// perturbedNorm returns ‖diag(diagonal) − uvᵀ‖₂ by power iteration.
func perturbedNorm(diagonal, u, v []float64) (norm float64, iterations int) {
	x, y := make([]float64, len(u)), make([]float64, len(u))
	for i := range x {
		x[i] = 1 / math.Sqrt(float64(i+2)) // in general position
	}
	multiply := func(dst, x, u, v []float64) float64 {
		floats.Scale(1/floats.Norm(x, 2), x)
		floats.MulTo(dst, diagonal, x)
		floats.AddScaled(dst, -floats.Dot(v, x), u)
		return floats.Norm(dst, 2)
	}
	for iterations < 10000 {
		iterations++
		if multiply(y, x, u, v) == 0 {
			return 0, iterations
		}
		previous := norm
		if norm = multiply(x, y, v, u); norm <= previous*(1+1e-14) {
			break
		}
	}
	return norm, iterations
}
