package claims

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
)

var stabilityBound = claim{
	id: "stability-bound", source: "Thm 3.4", assumes: a1a2a3,
	statement: "For α up to α₀, the SDE's mean squared error is at most a term that decays exponentially plus a floor proportional " +
		"to α·τ_corr. With AᵀP + PA = I, the proof gives κ·e^(−ρt)·‖θ₀ − θ*‖² + 2κ·α·τ_corr·d̄·K₀, where " +
		"κ is the condition number of P, ρ = 1/(2·λ_max(P)), K₀ = 2·λ_max(P)·(c₀ + c₁‖θ*‖)², and d̄ is the largest " +
		"effective dimension of Γ.",
	measurement: "The exact E‖Θₜ − θ*‖², from the SDE's moment equations, at α₀ and at α₀/64. The times double until " +
		"the bound has long reached its floor.",
	rule: "d̄ is a supremum, and lies between the effective dimension at θ* and d. Holds if the error is under the bound at every " +
		"time with the former. Fails if it is ever above the bound with the latter.",
	x: axis{"time t", true}, y: axis{"E‖Θₜ − θ*‖²", true},
	test: testStabilityBound,
}

func testStabilityBound(_ context.Context, s *study) (f finding, err error) {
	tau, b, err := s.constants()
	if err != nil {
		return f, err
	}
	if noiseless(s.System, model.SDE) {
		return f, noGamma
	}
	sde, err := s.newLinearSDE(false, 4)
	if err != nil {
		return f, err
	}
	kappa, rho, growth := b.PMax/b.PMin, 1/(2*b.PMax), b.C0+b.C1*floats.Norm(s.ThetaStar, 2)
	least := max(1, model.EffectiveDimension(s.Noise(s.diffusion).Covariance(s.origin())))
	top := min(b.Alpha0, 1/s.Rate()) // α₀ is infinite if the noise does not depend on θ
	var nearest, surely, floorShare float64
	for _, alpha := range []float64{top, top / 64} {
		floor := 4 * kappa * alpha * tau * b.PMax * growth * growth // per effective dimension
		t := 1 / (16 * s.Rate())
		for flow := sde.flow(alpha, t); t*rho < 128; t *= 2 {
			var moments mat.VecDense
			moments.MulVec(flow, sde.start(s.Initial))
			measured := sde.squares(&moments, errorPart)
			// Unlike math.Exp, Flow has the same bits on every processor.
			transient := kappa * floats.Dot(s.Initial, s.Initial) * model.Flow(mat.NewDense(1, 1, []float64{-rho}), t).At(0, 0)
			bound := transient + least*floor
			nearest, surely, floorShare = max(nearest, measured/bound), max(surely, measured/(transient+float64(s.D)*floor)), measured/bound
			f.plot(fmt.Sprintf("%s: α = %.2g", s.diffusion, alpha), t, measured, bound)
			flow.Mul(flow, flow)
		}
	}
	f.state("With α₀ = %.3g, κ = %.3g and ρ = %.3g, the error reaches at most %.3g of the bound. In the long run it is %.2g of the "+
		"bound.",
		b.Alpha0, kappa, rho, nearest, floorShare)
	switch {
	case nearest <= 1+1e-9:
		f.outcome = holds
	case surely > 1+1e-9:
		f.conclude(fails, "The error exceeds the bound by a factor of %.3g.", surely)
	default:
		f.conclude(unresolved, "Whether the error is under the bound depends on d̄, which is not known.")
	}
	return f, nil
}
