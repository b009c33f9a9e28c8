package model

import (
	"math"

	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/internal/noise"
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
	b := Bounds{C0: noise.ConstantBound(s.Source.Chain, s.given, s.Forcing), C1: noise.SlopeBound(s.mean), Alpha0: nan}
	P := s.LyapunovTransposed(linalg.SymmetricPart(linalg.Identity(s.D)))
	spectrum := Eigenvalues(P)
	onSpan := spectrum[max(0, len(spectrum)-s.Rank):] // the others are 0
	b.PMin, b.PMax = onSpan[0], onSpan[len(onSpan)-1]
	if m := s.Mixing(); m.Known && m.Period == 1 {
		b.Alpha0 = 1 / (4 * m.TauCorr * float64(s.D) * b.PMax * b.C1 * b.C1)
	}
	return b
}
