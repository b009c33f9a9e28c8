package claims

import (
	"context"
	"fmt"
	"math"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
)

var law = claim{
	id: "law", source: "§3, after Thm 3.3", assumes: a1a2a3,
	statement: "The law of the SDE at time kα is close to the law of TD's k-th iterate.",
	measurement: "The simulated Kolmogorov distance between the two laws of vᵀθ, at five stepsizes: the largest at a quarter, a half, " +
		"three quarters and the end of the run. v is the direction in which the means are predicted to be the most standard deviations " +
		"apart. The spread is √α, so a gap of order α in the mean gives the distance order ½, while with the wrong variance it never " +
		"falls. The skewness of the noisiest coordinate is exact.",
	rule: "Holds if the 95% interval of the distance's order lies above 0.25. Fails if its local slopes have settled under 0.25.",
	x:    stepsizeAxis, y: axis{"Kolmogorov distance", true},
	test: testLaw,
}

func testLaw(ctx context.Context, s *study) (f finding, err error) {
	if noiseless(s.System, model.SDE) {
		return f, noGamma
	}
	t, err := s.newTrial(s.System, "law("+s.tellingDirection(s.System)+")")
	if err != nil {
		return f, err
	}
	// So low an order shows soonest at large stepsizes, and these are the largest that still reach down to a refutation.
	t.stepsizes, t.tests[0].Name = s.halvingFrom(16*s.refutableFrom(), s.horizon, len(t.stepsizes)), "law(vᵀθ)"
	w, err := s.settle(ctx, t, 1)
	if err != nil {
		return f, err
	}
	distance := w.decay(s.diffusion, 0)
	w.plot(&f, s.diffusion.String()+": "+t.tests[0].Name, s.diffusion, 0)
	w.plotOrder(&f, "order ½", 0.5, distance)
	f.state("The order of the distance is %s. It needs at least %s.", distance.on(nil), needed(0.5))
	if len(distance.simulated) > 0 {
		finest := last(distance.simulated)
		f.state("At α = %s the distance is %.2g·√α.", powerText(finest.Alpha), finest.Error/math.Sqrt(finest.Alpha))
	}
	judgeLaw(&f, distance)
	w.noteBound(&f, s.diffusion, 0, 0.5)
	return f, s.stateSkewness(ctx, &f, fmt.Sprintf("theta%d", s.noisyCoordinate()))
}

func judgeLaw(f *finding, distance decay) {
	switch distance.verdict(0.5) {
	case estimators.Consistent:
		f.outcome = holds
	case estimators.Inconsistent:
		f.conclude(fails, "The distance does not shrink with α at an order of %s or more.", needed(0.5))
	default:
		f.conclude(unresolved, "The stepsizes and paths that are affordable do not settle the order.")
	}
}

// stateSkewness gives the exact skewness of a coordinate at the horizon, at the smallest stepsize.
func (s *study) stateSkewness(ctx context.Context, f *finding, theta string) error {
	t, err := s.newTrial(s.System, "skew("+theta+")")
	if err != nil {
		return err
	}
	alpha := last(t.stepsizes)
	t.stepsizes = []float64{alpha}
	solutions, err := s.solve(ctx, t, s.diffusion)
	if err != nil {
		return err
	}
	td, diffusion := final(solutions[0], model.TD, 0)/math.Sqrt(alpha), final(solutions[0], s.diffusion, 0)/math.Sqrt(alpha)
	if math.IsNaN(td + diffusion) {
		f.note("The exact skewness is not known here.")
		return nil
	}
	f.state("At the horizon and α = %s the skewness of %s is %+.2g·√α for TD and %+.2g·√α for the SDE.",
		powerText(alpha), theta, td, diffusion)
	const rounding = 1e-6
	if td*diffusion < 0 && min(math.Abs(td), math.Abs(diffusion))*math.Sqrt(alpha) > rounding {
		f.note("The SDE's skewness has the wrong sign, so it does not say which way TD's law leans.")
	}
	return nil
}
