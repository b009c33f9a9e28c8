package claims

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/model/exact"
)

var averaging = claim{
	id: "averaging", source: "§1", assumes: a1a2a3,
	statement: "The SDE recovers the central limit theorem for the average of k iterates: its covariance is A⁻¹Γ(θ*)A⁻ᵀ/k, " +
		"and the SDE predicts its error.",
	measurement: "Exact moments of the average from θ*, over at least 16,384 relaxation times 1/λ. First, k times TD's variance along " +
		"three directions, at five stepsizes, over a time that doubles as α halves. Second, the squared error at the middle stepsize, for " +
		"long enough that a bias of order α would show: of TD, the SDE, the corrected model, and TD extrapolated from α and 2α.",
	rule: "Fails if the relative miss of the variances has an order in α under 0.25, so that it remains. If its order is at least " +
		"0.75: holds if the SDE's squared error ends within 25% of TD's, and qualified if TD's is over twice as large while the corrected " +
		"model's is within 25%, which shows that TD's bias is the cause.",
	x: axis{"step k", true}, y: axis{"E‖average − θ*‖²", true},
	test: testAveraging,
}

// relaxations is how many times 1/λ an average takes at least. Its variance is then within about the inverse of its limit.
const relaxations = 1 << 14

func testAveraging(ctx context.Context, s *study) (f finding, err error) {
	directions, err := s.directions()
	if err != nil {
		return f, err
	}
	system, err := s.varied(s.origin(), model.Setup{Iterate: model.Average})
	if err != nil {
		return f, err
	}
	return f, errors.Join(
		f.includeMeasured(s.varianceOfAverage(ctx, system, directions)),
		f.includeMeasured(s.errorOfAverage(ctx, system, s.stepsizes()[2])))
}

func (s *study) varianceOfAverage(ctx context.Context, system *model.System, directions []direction) (f finding, err error) {
	t, err := s.newTrial(system, varianceTests(directions)...)
	if err != nil {
		return f, err
	}
	var c comparison
	for _, alpha := range t.stepsizes {
		// The run lengthens as α falls, or the miss from its finite length would remain.
		one := t
		one.stepsizes, one.horizon = []float64{alpha}, relaxations/s.DecayRate*t.stepsizes[0]/alpha
		solutions, err := s.solve(ctx, one)
		if err != nil {
			return f, err
		}
		var readings []reading
		for test, d := range directions {
			predicted := s.averageVariance(d.vector)
			measured := float64(last(one.steps(alpha))) * final(solutions[0], model.TD, test)
			readings = append(readings, reading{predicted: predicted, size: predicted, exact: measured, simulated: estimateOf(nil, 0)})
		}
		c.add(alpha, readings, 0)
	}
	if len(c.misses.exact) == 0 && !c.misses.vanishing {
		return f, tooManyOps
	}
	f.state("A⁻¹ΓA⁻ᵀ has the trace %.4g.", mat.Trace(s.AverageCovariance()))
	c.judge(&f, s.refutableFrom())
	return f, nil
}

// averageVariance returns vᵀA⁻¹ΓA⁻ᵀv on the span, for the noise of the study's diffusion.
func (s *study) averageVariance(v []float64) float64 {
	var reduced mat.Dense
	var within, solved, u mat.VecDense
	reduced.Product(s.Basis.T(), s.A.T(), s.Basis)
	within.MulVec(s.Basis.T(), mat.NewVecDense(s.D, v))
	_ = solved.SolveVec(&reduced, &within) // it only warns of features of unlike scale
	u.MulVec(s.Basis, &solved)
	return along(s.Noise(s.diffusion).Covariance(s.origin()), u.RawVector().Data)
}

// final returns a test's exact value at the last step, or none.
func final(solution *exact.Solution, process model.Process, test int) float64 {
	if values := solution.Means[process][test].Values; values != nil {
		return last(values)
	}
	return none
}

// averageErrors are the squared errors of an average at the end of a long run.
type averageErrors struct{ td, diffusion, corrected, extrapolated float64 }

func (s *study) errorOfAverage(ctx context.Context, system *model.System, alpha float64) (f finding, err error) {
	// A bias shows once its square is many times the variance, unless it is only rounding.
	const shows, rounding = 64, 1e-12
	horizon, spread := relaxations/s.DecayRate, mat.Trace(s.AverageCovariance())
	if square := math.Pow(alpha*floats.Norm(exact.StationaryBias(s.System), 2), 2); square > rounding*alpha*mat.Trace(s.Sigma()) {
		horizon = max(horizon, alpha*shows*spread/square)
	}
	extrapolated, err := s.varied(s.origin(), model.Setup{Iterate: model.Extrapolated})
	if err != nil {
		return f, err
	}
	solve := func(system *model.System, models ...model.Process) (*exact.Solution, []int, error) {
		t, err := s.newTrial(system, "sqerr")
		if err != nil {
			return nil, nil, err
		}
		t.stepsizes, t.horizon, t.aside = []float64{alpha}, horizon, system == extrapolated
		solutions, err := s.solve(ctx, t, models...)
		if err != nil {
			return nil, nil, err
		}
		return solutions[0], t.steps(alpha), nil
	}
	plain, steps, err := solve(system, s.diffusion, diffusion.Corrected)
	if err != nil {
		return f, err
	}
	twin, _, err := solve(extrapolated)
	if err != nil {
		return f, err
	}
	plot := func(series string, curve exact.Curve) {
		for k, value := range curve.Values {
			if step := steps[k]; step > 1 && step&(step-1) == 0 {
				f.plot(series, float64(step), value, none)
			}
		}
	}
	for _, process := range []model.Process{model.TD, s.diffusion, diffusion.Corrected} {
		plot(process.String(), plain.Means[process][0])
	}
	plot("td: extrapolated", twin.Means[model.TD][0])
	for step := 1 / (alpha * s.DecayRate); step < float64(last(steps)); step *= 4 {
		f.plot("tr(A⁻¹ΓA⁻ᵀ)/k", step, none, spread/step)
	}
	e := averageErrors{final(plain, model.TD, 0), final(plain, s.diffusion, 0), final(plain, diffusion.Corrected, 0), final(twin, model.TD, 0)}
	if math.IsNaN(e.td + e.diffusion + e.corrected) {
		f.conclude(unresolved, "The exact squared error of so long an average is too costly.")
		return f, nil
	}
	f.state("At α = %s and k = %.2g the squared error is %.3g for TD, %.3g for the SDE and %.3g for the corrected model.",
		powerText(alpha), float64(last(steps)), e.td, e.diffusion, e.corrected)
	if !math.IsNaN(e.extrapolated) {
		f.state("Extrapolated, TD's is %.3g.", e.extrapolated)
	}
	e.judge(&f)
	return f, nil
}

func (e averageErrors) judge(f *finding) {
	near := func(predicted float64) bool { return math.Abs(predicted/e.td-1) <= 0.25 }
	switch {
	case near(e.diffusion):
		f.outcome = holds
	case e.td > 2*e.diffusion && near(e.corrected):
		f.conclude(qualified, "The SDE predicts the error only until the average's variance falls to the square of TD's bias, "+
			"which is of order α and which the SDE lacks.")
	default:
		f.conclude(unresolved, "The SDE misses the average's error, and TD's bias is not shown to be the cause.")
	}
}
