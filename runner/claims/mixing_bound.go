package claims

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
)

var mixingBound = claim{
	id: "mixing-bound", source: "Prop. 3.1", assumes: a1a2,
	statement: "For every θ and every positive semidefinite M, tr(MΓ(θ)) is at most tr(M)·τ_corr·(c₀ + c₁‖θ‖)².",
	measurement: "The largest tr(MΓ(θ))/tr(M) over all M is ‖Γ(θ)‖₂, so that is taken, and divided by (c₀ + c₁‖θ‖)² " +
		"with the least c₀ and c₁ that the proof allows. Its largest value is sought over 0, θ*, θ₀ and random θ of lengths from " +
		"2^-6 to 2^9 times c₀/c₁, on the problem and on a built-in family of two-state chains that mix ever more slowly.",
	rule: "Fails if the value exceeds τ_corr anywhere. Holds if it never does, and grows at least as τ_corr^0.75 on the slowest chains, " +
		"which shows that the bound needs its factor τ_corr.",
	x: axis{"τ_corr", true}, y: axis{"largest ‖Γ(θ)‖₂/(c₀ + c₁‖θ‖)²", true},
	test: testMixingBound,
}

func testMixingBound(ctx context.Context, s *study) (f finding, err error) {
	tau, bounds, err := s.constants()
	if err != nil {
		return f, err
	}
	if silent(s.System, model.SDE, s.displacement()) {
		return f, noGamma
	}
	size, count := s.largestNoise(ctx, s.System, bounds)
	f.plot("the problem", tau, size, none)
	f.state("On the problem the worst of %d points θ reaches %.3g of the bound.", count, size/tau)

	worst, tightness := size/tau, []float64{}
	var growth []estimators.Point
	for _, flip := range flips {
		system, err := twoState(flip)
		if err != nil {
			return f, err
		}
		tau := s.mixing(system).TauCorr
		size, _ := s.largestNoise(ctx, system, s.bounds(system))
		f.plot("two-state chains", tau, size, tau)
		worst, tightness, growth = max(worst, size/tau), append(tightness, size/tau), append(growth, estimators.Point{Alpha: tau, Error: size})
	}
	fit, _ := estimators.FitOrder(growth[len(growth)-slowest:])
	f.state("On two-state chains it is %.3g at τ_corr = %.3g and %.3g at τ_corr = %.0f, where the noise grows as τ_corr^%.2f.",
		tightness[0], growth[0].Alpha, last(tightness), last(growth).Alpha, fit.Order)
	switch {
	case worst > 1+1e-9:
		f.conclude(fails, "The bound is exceeded by a factor of %.3g.", worst)
	case fit.Order >= 1-estimators.Slack:
		f.outcome = holds
	default:
		f.conclude(unresolved, "The noise does not grow with τ_corr, so that factor of the bound is not put to the test.")
	}
	return f, nil
}

// largestNoise returns the largest ‖Γ(θ)‖₂/(c₀ + c₁‖θ‖)² found, and how many θ were tried.
func (s *study) largestNoise(ctx context.Context, system *model.System, b model.Bounds) (largest float64, count int) {
	const mostDirections = 16
	n, d := float64(system.N), float64(system.D)
	each := cost.Stream * (8*float64(len(system.Source.Outcomes))*d + 2*n*n*d + 4*n*d*d + 4*d*d*d)
	unit := 1.0
	if b.C0 > 0 && b.C1 > 0 {
		unit = b.C0 / b.C1
	}
	initial := floats.AddTo(make([]float64, system.D), system.ThetaStar, system.Initial)
	thetas := [][]float64{make([]float64, system.D), system.ThetaStar, initial}
	lengths, random := geometric(unit/64, 2, 16), s.random(3)
	for i := 0; i < mostDirections && s.buy(each*float64(len(lengths))); i++ {
		for _, length := range lengths {
			thetas = append(thetas, randomPoint(random, system.D, length))
		}
	}
	for _, theta := range thetas {
		if growth := b.C0 + b.C1*floats.Norm(theta, 2); growth > 0 && ctx.Err() == nil {
			gamma := system.Noise(s.diffusion).Covariance(floats.SubTo(make([]float64, system.D), theta, system.ThetaStar))
			largest = max(largest, last(model.Eigenvalues(gamma))/(growth*growth))
		}
	}
	return largest, len(thetas)
}
