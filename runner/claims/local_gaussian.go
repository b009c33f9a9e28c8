package claims

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/runner/claims/internal/finding"
	"github.com/tdsde/tdsde/runner/claims/internal/measure"
	"github.com/tdsde/tdsde/runner/internal/verdict"
)

var localGaussian = claim{
	id: "local-gaussian", source: "Thm 3.6", assumes: a1AndA2,
	statement: `Up to any fixed time, X = (Θ − θ*)/√α is within C·√α, in root mean square, of the Ornstein–Uhlenbeck
		process G that has the same start, the same Brownian motion and the noise frozen at θ*. The constant C does not
		depend on α.`,
	measurement: `The largest root mean square of X − G over time, exactly, from the moment equations of the two
		processes on shared noise. It is taken at five stepsizes from two kinds of start: the fixed θ₀ (a random point
		if θ₀ is θ*), and θ* + √α·(θ₀ − θ*), which closes in on θ*.`,
	rule: `An order of at least 0.45 confirms √α, and one under 0.25 refutes it. Holds if both starts confirm it.
		Qualified if the start that closes in confirms it and the fixed one refutes it. Fails if even the start that
		closes in refutes it.`,
	x: stepsizeAxis, y: axis{"largest root mean square of X − G", true},
	test: testLocalGaussian,
}

func testLocalGaussian(ctx context.Context, s *measure.Study, f *finding.Finding) error {
	const stepsizes = 5
	e := s.AwayFromOrigin()
	if measure.NoNoiseAt(s.System, model.SDE, e) {
		return errNoGamma
	}
	if s.SameNoise(model.SDE, diffusion.OU) {
		return finding.Undecidable(
			"The noise does not depend on θ here, so X is G and there is no distance to measure.")
	}
	moments, err := s.SecondMoments(measure.ErrorAndGap, stepsizes)
	if err != nil {
		return err
	}
	// Under this stepsize the fixed start is four stationary standard deviations from θ*.
	farOutside := floats.Dot(e, e) / (16 * math.Abs(mat.Trace(s.Sigma())))
	largest := model.PowerOfTwoBelow(min(1, s.Stepsizes()[0], farOutside))

	var near, fixed []verdict.Error
	for _, alpha := range measure.Geometric(largest, 0.25, stepsizes) {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		propagator := moments.Propagator(alpha, s.Interval())
		// distanceFrom returns the left side of eq. (12), where X − G = (e − √αG)/√α.
		distanceFrom := func(series string, start []float64) verdict.Error {
			distance := 0.0
			for _, m := range measure.Trajectory(propagator, moments.Start(start)) {
				distance = max(distance, math.Sqrt(moments.SquaredGap(m)/alpha))
			}
			f.Plot(series, alpha, distance)
			return verdict.Error{Alpha: alpha, Exact: distance}
		}
		near = append(near, distanceFrom("start within √α of θ*", floats.ScaleTo(s.Origin(), math.Sqrt(alpha), e)))
		fixed = append(fixed, distanceFrom("fixed start", e))
		f.PlotTheory("order ½", alpha, fixed[0].Exact*math.Sqrt(alpha/largest))
	}
	judgeDistances(f, s, near, fixed)
	return nil
}

func judgeDistances(f *finding.Finding, s *measure.Study, near, fixed []verdict.Error) {
	const confirms, refutes = 0.45, 0.25
	finest := last(near)
	f.State("The distance has order %s from a start within √α of θ*, and %s from a fixed start.",
		s.OrderOf(near, confirms), s.OrderOf(fixed, confirms))
	f.State("At α = %s it is %.3g·√α from the first, and %.3g from the second.",
		measure.PowerText(finest.Alpha), finest.Exact/math.Sqrt(finest.Alpha), last(fixed).Exact)

	switch nearConfirms := s.OrderOf(near, confirms).Confirmed(); {
	case s.OrderOf(near, refutes).Refuted():
		f.Fails("The distance does not fall as √α even from a start near θ*.")
	case nearConfirms && s.OrderOf(fixed, confirms).Confirmed():
		f.Holds()
	case nearConfirms && s.OrderOf(fixed, refutes).Refuted():
		f.Qualified("The start must be within a multiple of √α of θ*. "+
			"From a fixed θ₀ the distance's order is under %g.", refutes)
	default:
		f.Unresolved("An order lies between what confirms and what refutes.")
	}
}
