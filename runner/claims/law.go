package claims

import (
	"context"
	"fmt"
	"math"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/claims/internal/finding"
	"github.com/tdsde/tdsde/runner/claims/internal/measure"
)

var law = claim{
	id: "law", source: "§3, after Thm 3.3", assumes: a1ToA3,
	statement: `The law of the SDE at time kα is close to the law of TD's k-th iterate.`,
	measurement: `The simulated Kolmogorov distance between the two laws of vᵀθ, at five stepsizes: the largest at a
		quarter, a half, three quarters and the end of the run. v is the direction in which the means are predicted to
		be the most standard deviations apart. The spread is √α, so a gap of order α in the mean gives the distance
		order ½, while with the wrong variance it never falls. The skewness of the noisiest coordinate is exact.`,
	rule: `Holds if the 95% interval of the distance's order lies above 0.25. Fails if its local slopes have
		levelled off under 0.25.`,
	x: stepsizeAxis, y: axis{"Kolmogorov distance", true},
	test: testLaw,
}

func testLaw(ctx context.Context, s *measure.Study, f *finding.Finding) error {
	if measure.NoNoise(s.System, model.SDE) {
		return errNoGamma
	}
	t, err := s.NewTrial(s.System, "law("+s.SensitiveTest(s.System)+")")
	if err != nil {
		return err
	}
	test := t.Tests[0]
	test.Name = "law(vᵀθ)"
	// So low an order shows soonest at large stepsizes. These are the largest that still reach down to a refutation.
	t.Stepsizes = s.StepsizesFrom(16*s.RefutableStepsize(), s.Horizon)
	if err := t.SimulateOrders(ctx, test); err != nil {
		return err
	}

	order := t.Order(s.Model, test)
	t.PlotErrors(f, s.Model, test)
	order.PlotExpected(f, "order ½")
	f.State("The order of the distance is %s. It needs at least %g.", order.Beside(nil), order.Least())
	if resolved := order.Resolved(); len(resolved) > 0 {
		finest := last(resolved)
		f.State("At α = %s the distance is %.2g·√α.",
			measure.PowerText(finest.Alpha), finest.Error/math.Sqrt(finest.Alpha))
	}
	judgeLaw(f, order)
	t.NoteBound(f, test)
	return stateSkewness(ctx, s, f)
}

func judgeLaw(f *finding.Finding, distance measure.Order) {
	switch {
	case distance.Confirmed():
		f.Holds()
	case distance.Refuted():
		f.Fails("The distance does not shrink with α at an order of %g or more.", distance.Least())
	default:
		f.Unresolved(orderIsOpen)
	}
}

// stateSkewness gives the exact skewness of the noisiest coordinate at the horizon, at the smallest stepsize.
func stateSkewness(ctx context.Context, s *measure.Study, f *finding.Finding) error {
	theta := fmt.Sprintf("theta%d", s.NoisiestCoordinate())
	t, err := s.NewTrial(s.System, "skew("+theta+")")
	if err != nil {
		return err
	}
	alpha := last(t.Stepsizes)
	t.Stepsizes = []float64{alpha}
	if err := t.Solve(ctx, s.Model); err != nil {
		return err
	}
	td, sde := t.Final(model.TD, t.Tests[0], alpha), t.Final(s.Model, t.Tests[0], alpha)
	if math.IsNaN(td + sde) {
		f.Note("The exact skewness is not known here.")
		return nil
	}
	f.State("At the horizon and α = %s the skewness of %s is %+.2g·√α for TD and %+.2g·√α for the SDE.",
		measure.PowerText(alpha), theta, td/math.Sqrt(alpha), sde/math.Sqrt(alpha))
	const negligible = 1e-6
	if td*sde < 0 && min(math.Abs(td), math.Abs(sde)) > negligible {
		f.Note("The SDE's skewness has the wrong sign, so it does not say which way TD's law leans.")
	}
	return nil
}
