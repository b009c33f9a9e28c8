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
	measurement: "The simulated Kolmogorov distance between the two laws of the noisiest coordinate, at four stepsizes: the largest at a " +
		"quarter, a half, three quarters and the end of the run. The spread is √α, so a gap of order α in the mean gives it order ½, " +
		"while with the wrong variance it never falls. The skewness of that coordinate is exact.",
	rule: "Holds if the 95% interval of the distance's order lies above 0.25. Fails if its local slopes have settled under 0.25.",
	x:    stepsizeAxis, y: axis{"Kolmogorov distance", true},
	test: testLaw,
}

func testLaw(ctx context.Context, s *study) (f finding, err error) {
	if noiseless(s.System, model.SDE) {
		return f, noGamma
	}
	theta := fmt.Sprintf("theta%d", s.noisyCoordinate())
	t, err := s.newTrial(s.System, "law("+theta+")")
	if err != nil {
		return f, err
	}
	t.stepsizes, t.processes, t.paths = t.stepsizes[:estimators.PointsToRefute], []model.Process{model.TD, s.diffusion}, 200_000
	w, _, err := s.simulatedErrors(ctx, t)
	if err != nil {
		return f, err
	}
	distance := w.decay(s.diffusion, 0)
	w.plot(&f, s.diffusion.String()+": "+t.tests[0].Name, s.diffusion, 0)
	w.plotOrder(&f, "order ½", 0.5, distance)
	f.state("Over %s the distance on %s has the order %s.", stepsizeRangeText(t.stepsizes), theta, distance)
	if len(distance.simulated) > 0 {
		finest := last(distance.simulated)
		f.state("At α = %s it is %.2g·√α.", powerText(finest.Alpha), finest.Error/math.Sqrt(finest.Alpha))
	}
	judgeLaw(&f, distance)
	return f, s.stateSkewness(ctx, &f, theta)
}

func judgeLaw(f *finding, distance decay) {
	switch distance.verdict(0.5) {
	case estimators.Consistent:
		f.outcome = holds
	case estimators.Inconsistent:
		f.conclude(fails, "The distance does not shrink with α.")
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
	solutions, err := t.solve(ctx, s.diffusion)
	if err != nil {
		return err
	}
	td, diffusion := final(solutions[0], model.TD, 0)/math.Sqrt(alpha), final(solutions[0], s.diffusion, 0)/math.Sqrt(alpha)
	if math.IsNaN(td + diffusion) {
		f.note("The exact skewness is not known here.")
		return nil
	}
	f.state("At the horizon the skewness is %+.2g·√α for TD and %+.2g·√α for the SDE.", td, diffusion)
	const rounding = 1e-6
	if td*diffusion < 0 && min(math.Abs(td), math.Abs(diffusion))*math.Sqrt(alpha) > rounding {
		f.note("The SDE's skewness has the wrong sign, so it does not say which way TD's law leans.")
	}
	return nil
}
