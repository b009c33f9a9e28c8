package claims

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/claims/internal/finding"
	"github.com/tdsde/tdsde/runner/claims/internal/measure"
)

var stabilityBound = claim{
	id: "stability-bound", source: "Thm 3.4", assumes: a1ToA3,
	statement: `For α up to α₀, the SDE's mean squared error is at most a term that decays exponentially plus a floor
		proportional to α·τ_corr. With AᵀP + PA = I, the proof gives κ·e^(−ρ_A·t)·‖θ₀ − θ*‖² + 2κ·α·τ_corr·d̄·K₀,
		where κ is the condition number of P, ρ_A = 1/(2·‖P‖₂), K₀ = 2·‖P‖₂·(c₀ + c₁‖θ*‖)², and d̄ is the largest
		effective dimension of Γ.`,
	measurement: `The exact E‖Θₜ − θ*‖², from the SDE's moment equations, at α₀ and at α₀/64. The times double until
		the bound has long reached its floor.`,
	rule: `d̄ is a supremum, and lies between the effective dimension at θ* and d. Holds if the error is under the
		bound at every time with the former. Fails if it is ever above the bound with the latter.`,
	x: axis{"time t", true}, y: axis{"E‖Θₜ − θ*‖²", true},
	test: testStabilityBound,
}

func testStabilityBound(_ context.Context, s *measure.Study, f *finding.Finding) error {
	tau, b, err := proofConstants(s)
	if err != nil {
		return err
	}
	if measure.NoNoise(s.System, model.SDE) {
		return errNoGamma
	}
	moments, err := s.SecondMoments(measure.ErrorAlone, 4)
	if err != nil {
		return err
	}

	// The constants of the proof, in App. F.
	kappa := b.PMax / b.PMin
	rho := 1 / (2 * b.PMax)
	growth := b.C0 + b.C1*floats.Norm(s.ThetaStar, 2) // so that K₀ = 2·‖P‖₂·growth²
	leastDimension := max(1, model.EffectiveDimension(s.Gamma(s.Origin())))
	largest := min(b.Alpha0, 1/s.Rate()) // α₀ is infinite if the noise does not depend on θ

	// The error's share of the bound: at its worst with the least d̄ and with d̄ = d, and at the last time.
	var worst, worstWithD, final float64
	for _, alpha := range []float64{largest, largest / 64} {
		floorPerDimension := 4 * kappa * alpha * tau * b.PMax * growth * growth // 2κ·α·τ_corr·K₀
		t := 1 / (16 * s.Rate())
		propagator := moments.Propagator(alpha, t)
		for rho*t < 128 {
			squaredError := moments.SquaredError(measure.Apply(propagator, moments.Start(s.Initial)))
			transient := kappa * floats.Dot(s.Initial, s.Initial) * decay(rho, t)
			bound := transient + leastDimension*floorPerDimension
			boundWithD := transient + float64(s.D)*floorPerDimension
			f.PlotAgainst(fmt.Sprintf("%s: α = %.2g", s.Model, alpha), t, squaredError, bound)
			final = squaredError / bound
			worst = max(worst, final)
			worstWithD = max(worstWithD, squaredError/boundWithD)

			t *= 2
			propagator.Mul(propagator, propagator)
		}
	}

	f.State("With α₀ = %.3g, κ = %.3g and ρ_A = %.3g, the error reaches at most %.3g of the bound.",
		b.Alpha0, kappa, rho, worst)
	f.State("In the long run it is %.2g of the bound.", final)
	switch {
	case worst <= 1+rounding:
		f.Holds()
	case worstWithD > 1+rounding:
		f.Fails("The error exceeds the bound by a factor of %.3g.", worstWithD)
	default:
		f.Unresolved("Whether the error is under the bound depends on d̄, which is not known.")
	}
	return nil
}

// decay returns e^(−ρ_A·t). Unlike math.Exp, it has the same bits on every processor.
func decay(rho, t float64) float64 {
	return model.Flow(mat.NewDense(1, 1, []float64{-rho}), t).At(0, 0)
}
