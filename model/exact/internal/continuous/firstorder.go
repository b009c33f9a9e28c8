package continuous

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/exact/internal/linear"
	"github.com/tdsde/tdsde/model/exact/internal/poly"
)

// Shift returns the ODE of (x̄, δ), where x̄ is the mean path and αδ is, to first order, how far the recursion's mean
// lies from it:
//
//	x̄′ = Fx̄,  δ′ = Fδ + (C − F²/2)x̄,  δ₀ = E[W(S₀)]x₀.
//
// F is the mean dynamics, and −F²/2 is the error of taking Euler's steps of it. C is the system's Correction, the drift
// that the correlation of the steps adds. δ₀ is its StartShift, which comes of a first state S₀ that is not stationary;
// W solves the Poisson equation of the noise.
//
// Under a schedule the source of δ, (C − F²/2)x̄, falls with αₖ/α.
func Shift(s *model.System, alpha float64) *linear.ODE {
	d := s.D
	drift, correction := s.Drift(), s.Correction()
	sourceShare := 1.0 // αₖ/α
	sumRate := 1.0     // α/αₖ, since an average's sum keeps the first stepsize
	sums := func(x []float64) (ofPath, ofShift []float64) { return x[1+s.Moving() : 1+d], x[1+d+s.Moving():] }

	apply := func(dst, x []float64) {
		path, shift := x[:1+d], x[1+d:]
		pathRate, shiftRate := dst[:1+d], dst[1+d:]
		pathRate[0] = 0
		for i := 1; i <= d; i++ {
			pathRate[i] = floats.Dot(drift.RawRowView(i), path)
		}
		for i := range d {
			row := drift.RawRowView(1 + i)
			source := floats.Dot(correction.RawRowView(1+i), path) - floats.Dot(row, pathRate)/2
			shiftRate[i] = floats.Dot(row[1:], shift) + sourceShare*source
		}
		ofPath, ofShift := sums(dst)
		floats.Scale(sumRate, ofPath)
		floats.Scale(sumRate, ofShift)
	}
	return &linear.ODE{
		Size: linear.Size{
			Length:    float64(1 + 2*d),
			Rate:      s.Iterate.Fastest() * s.Base.NormA, // ‖F‖
			ApplyCost: 4 * float64(d) * (cost.Loop + cost.Stream*float64(d)),
		},
		Start:  slices.Concat([]float64{1}, s.Initial, s.StartShift()),
		Blocks: []int{1, 1 + d, 1 + 2*d},
		Apply:  apply,
		Adapt: func(span model.Span) {
			sourceShare = span.Squares / span.Time / alpha
			sumRate = alpha * span.Steps / span.Time
		},
		ClearSums: func(x []float64) {
			ofPath, ofShift := sums(x)
			clear(ofPath)
			clear(ofShift)
		},
	}
}

// Covariance returns the ODE of a split state of degree 2 whose excess is Σ, where αΣ is a model's
// covariance to first order:
//
//	Σ′ = FΣ + ΣFᵀ + Γ(x̄),  Σ₀ = 0.
//
// Only the model's noise enters. A correction of its drift or its start is of a higher order.
func (q *Equations) Covariance(process model.Process, m *poly.Monomials, alpha float64) *linear.ODE {
	s := q.System
	g := q.NewGenerator(m, &model.Diffusion{Alpha: 1, Drift: s.Drift(), Noise: s.Noise(process)})
	ode := q.splitODE(g, model.SDE, alpha, s.Initial)
	ode.ApplyCost = q.size(process, 2, alpha).ApplyCost
	ode.Apply = func(dst, x []float64) {
		path, _ := Halves(x)
		g.applySplit(dst, x, path)
	}
	adapt := ode.Adapt
	ode.Adapt = func(span model.Span) {
		adapt(span)
		g.alpha /= alpha // the source of Σ falls with αₖ/α
	}
	return ode
}
