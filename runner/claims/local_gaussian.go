package claims

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/diffusion"
)

var localGaussian = claim{
	id: "local-gaussian", source: "Thm 3.6", assumes: a1a2,
	statement: "Up to any fixed time, X = (Θ − θ*)/√α is within C·√α, in root mean square, of the Ornstein–Uhlenbeck " +
		"process G that has the same start, the same Brownian motion and the noise frozen at θ*. The constant C does not depend on α.",
	measurement: "The largest root mean square of X − G over time, exactly, from the moment equations of the two processes on shared " +
		"noise. It is taken at five stepsizes from two kinds of start: the fixed θ₀ (a random point if θ₀ is θ*), and θ* + " +
		"√α·(θ₀ − θ*), which closes in on θ*.",
	rule: "An order of at least 0.45 confirms √α, and one under 0.25 refutes it. Holds if both starts confirm it. Qualified if the " +
		"start that closes in confirms it and the fixed one refutes it. Fails if even the start that closes in refutes it.",
	x: stepsizeAxis, y: axis{"largest root mean square of X − G", true},
	test: testLocalGaussian,
}

func testLocalGaussian(ctx context.Context, s *study) (f finding, err error) {
	e := s.displacement()
	if silent(s.System, model.SDE, e) {
		return f, noGamma
	}
	if s.SameNoise(model.SDE, diffusion.OU) {
		return f, undecidable("The noise does not depend on θ here, so X is G and there is no distance to measure.")
	}
	sde, err := s.newLinearSDE(true, 5)
	if err != nil {
		return f, err
	}
	// At every stepsize the fixed start lies far outside the stationary cloud.
	top := model.PowerOfTwoBelow(min(1, s.stepsizes()[0], floats.Dot(e, e)/(16*math.Abs(mat.Trace(s.Sigma())))))
	var near, fixed []estimators.Point
	for _, alpha := range geometric(top, 0.25, 5) {
		if ctx.Err() != nil {
			return f, ctx.Err()
		}
		flow := sde.flow(alpha, s.horizon/intervals)
		from := func(series string, e []float64) estimators.Point {
			largest := 0.0
			for _, moments := range follow(flow, sde.start(e)) {
				largest = max(largest, math.Sqrt(sde.squares(moments, distancePart)/alpha))
			}
			f.plot(series, alpha, largest, none)
			return estimators.Point{Alpha: alpha, Error: largest}
		}
		near = append(near, from("start within √α of θ*", floats.ScaleTo(s.origin(), math.Sqrt(alpha), e)))
		fixed = append(fixed, from("fixed start", e))
		f.plot("order ½", alpha, none, fixed[0].Error*math.Sqrt(alpha/top))
	}
	judgeDistances(&f, near, fixed)
	return f, nil
}

func judgeDistances(f *finding, near, fixed []estimators.Point) {
	const confirms, refutes = 0.45, 0.25
	nearFit, _ := estimators.FitOrder(near)
	fixedFit, _ := estimators.FitOrder(fixed)
	alpha := last(near).Alpha
	f.state("The distance has order %.2f from a start within √α of θ*, and %.2f from a fixed start. At α = %s it is %.3g·√α "+
		"from the first, and %.3g from the second.",
		nearFit.Order, fixedFit.Order, powerText(alpha), last(near).Error/math.Sqrt(alpha), last(fixed).Error)
	switch {
	case nearFit.Order < refutes:
		f.conclude(fails, "The distance does not fall as √α even from a start near θ*.")
	case nearFit.Order >= confirms && fixedFit.Order >= confirms:
		f.outcome = holds
	case nearFit.Order >= confirms && fixedFit.Order < refutes:
		f.conclude(qualified, "The start must be within a multiple of √α of θ*. From a fixed θ₀ the distance's "+
			"order is under %g.", refutes)
	default:
		f.conclude(unresolved, "An order lies between what confirms and what refutes.")
	}
}
