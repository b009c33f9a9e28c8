package claims

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/runner/claims/internal/finding"
	"github.com/tdsde/tdsde/runner/claims/internal/measure"
	"github.com/tdsde/tdsde/runner/internal/verdict"
)

var mixingBound = claim{
	id: "mixing-bound", source: "Prop. 3.1", assumes: a1AndA2,
	statement: `For every θ and every positive semidefinite M, tr(MΓ(θ)) is at most tr(M)·τ_corr·(c₀ + c₁‖θ‖)².`,
	measurement: `The largest tr(MΓ(θ))/tr(M) over all M is ‖Γ(θ)‖₂, so that is taken, and divided by (c₀ + c₁‖θ‖)²
		with the least c₀ and c₁ that the proof allows. Its largest value is sought over 0, θ*, θ₀ and random θ of
		lengths from 2^-6 to 2^9 times c₀/c₁, on the problem and on a built-in family of two-state chains that mix ever
		more slowly.`,
	rule: `Fails if the value exceeds τ_corr anywhere. Holds if it never does, and grows at least as τ_corr^0.75 on the
		slowest chains, which shows that the bound needs its factor τ_corr.`,
	x: axis{"τ_corr", true}, y: axis{"largest ‖Γ(θ)‖₂/(c₀ + c₁‖θ‖)²", true},
	test: testMixingBound,
}

func testMixingBound(ctx context.Context, s *measure.Study, f *finding.Finding) error {
	tau, bounds, err := proofConstants(s)
	if err != nil {
		return err
	}
	if measure.NoNoiseAt(s.System, model.SDE, s.AwayFromOrigin()) {
		return errNoGamma
	}
	noise, tried := largestNoise(ctx, s, s.System, bounds)
	f.Plot("the problem", tau, noise)
	f.State("On the problem the worst of %d points θ reaches %.3g of the bound.", tried, noise/tau)

	var taus, noises, shares []float64 // by chain; a share is of the bound
	for _, flip := range flips {
		chain := twoState(flip)
		tau := s.MixingOf(chain).TauCorr
		noise, _ := largestNoise(ctx, s, chain, s.BoundsOf(chain))
		f.PlotAgainst("two-state chains", tau, noise, tau)
		taus = append(taus, tau)
		noises = append(noises, noise)
		shares = append(shares, noise/tau)
	}
	power := powerOfTau(taus, noises)
	f.State("On two-state chains it is %.3g at τ_corr = %.3g and %.3g at τ_corr = %.0f, "+
		"where the noise grows as τ_corr^%.2f.", shares[0], taus[0], last(shares), last(taus), power)

	switch worst := max(noise/tau, slices.Max(shares)); {
	case worst > 1+rounding:
		f.Fails("The bound is exceeded by a factor of %.3g.", worst)
	case power >= verdict.LeastOrder(1):
		f.Holds()
	default:
		f.Unresolved("The noise does not grow with τ_corr, so that factor of the bound is not put to the test.")
	}
	return nil
}

// largestNoise returns the largest ‖Γ(θ)‖₂/(c₀ + c₁‖θ‖)² that it finds, and how many θ it tried.
func largestNoise(ctx context.Context, s *measure.Study, system *model.System, b model.Bounds) (float64, int) {
	const mostDirections = 16
	n, d := float64(system.N), float64(system.D)
	outcomes := float64(len(system.Source.Outcomes))
	gammaPrice := cost.Stream * (8*outcomes*d + 2*n*n*d + 4*n*d*d + 4*d*d*d)

	unit := 1.0 // the ‖θ‖ at which the two terms are equal
	if b.C0 > 0 && b.C1 > 0 {
		unit = b.C0 / b.C1
	}
	lengths := measure.Geometric(unit/64, 2, 16)
	zero := make([]float64, system.D)
	initial := floats.AddTo(slices.Clone(zero), system.ThetaStar, system.Initial)
	thetas := [][]float64{zero, system.ThetaStar, initial}
	random := s.Random(measure.BoundStream)
	for i := 0; i < mostDirections && s.Budget.Buy(gammaPrice*float64(len(lengths))); i++ {
		for _, length := range lengths {
			thetas = append(thetas, measure.RandomPoint(random, system.D, length))
		}
	}

	largest := 0.0
	for _, theta := range thetas {
		if growth := b.C0 + b.C1*floats.Norm(theta, 2); growth > 0 && ctx.Err() == nil {
			e := floats.SubTo(slices.Clone(zero), theta, system.ThetaStar)
			norm := last(model.Eigenvalues(system.Noise(s.Model).Covariance(e)))
			largest = max(largest, norm/(growth*growth))
		}
	}
	return largest, len(thetas)
}
