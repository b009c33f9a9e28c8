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
	"github.com/tdsde/tdsde/runner/claims/internal/finding"
	"github.com/tdsde/tdsde/runner/claims/internal/measure"
)

var averaging = claim{
	id: "averaging", source: "§1", assumes: a1ToA3,
	statement: `The SDE recovers the central limit theorem for the average of k iterates: its covariance is
		A⁻¹Γ(θ*)A⁻ᵀ/k, and the SDE predicts its error.`,
	measurement: `Exact moments of the average from θ*, over at least 16,384 times 1/ω, where ω is A's slowest
		decay rate. The first part takes k times TD's variance along three directions, at five stepsizes. Its time
		doubles as α halves. The second takes the squared error at the middle stepsize, for long enough that a bias of
		order α would show. It does so for TD, the SDE, the corrected model, and TD extrapolated from α and 2α.`,
	rule: `Fails if the relative miss of the variances has an order in α under 0.25, so that it remains. If its order
		is at least 0.75: holds if the SDE's squared error ends within 25% of TD's, and qualified if TD's is over twice
		as large while the corrected model's is within 25%, which shows that TD's bias is the cause.`,
	x: axis{"step k", true}, y: axis{"E‖average − θ*‖²", true},
	test: testAveraging,
}

// relaxations is the least length of an average, in units of 1/ω.
// Its variance then misses its limit by a share of about 1/relaxations.
const relaxations = 1 << 14

func testAveraging(ctx context.Context, s *measure.Study, f *finding.Finding) error {
	directions, err := s.Directions()
	if err != nil {
		return err
	}
	return errors.Join(
		f.AfterPart(varianceOfAverage(ctx, s, f, directions)),
		f.AfterPart(errorOfAverage(ctx, s, f)))
}

// varianceOfAverage compares k times the variance of TD's average with the limit of the central limit theorem.
func varianceOfAverage(ctx context.Context, s *measure.Study, f *finding.Finding, along []measure.Direction) error {
	t, err := s.NewTrialFrom(s.Origin(), model.Setup{Iterate: model.Average}, measure.VarianceTests(along)...)
	if err != nil {
		return err
	}
	stepsizes := t.Stepsizes
	var m misses
	for _, alpha := range stepsizes {
		// The run lengthens as α falls, or the miss from its finite length would remain.
		t.Stepsizes = []float64{alpha}
		t.Horizon = relaxations / s.DecayRate * stepsizes[0] / alpha
		if err := t.Solve(ctx); err != nil {
			return err
		}
		k := float64(last(t.Steps(alpha)))
		var predictions []prediction
		for i, d := range along {
			td := measure.ExactValue(k * t.Final(model.TD, t.Tests[i], alpha))
			limit := limitingVariance(s, d.Vector)
			predictions = append(predictions, prediction{td: td, predicted: limit, scale: limit})
		}
		m.add(alpha, predictions, 0)
	}
	if len(m.exact) == 0 {
		return measure.ErrTooCostly
	}
	f.State("A⁻¹ΓA⁻ᵀ has the trace %.4g.", mat.Trace(s.AverageCovariance()))
	m.judge(f, s)
	return nil
}

// limitingVariance returns vᵀA⁻¹Γ(θ*)A⁻ᵀv. It solves Aᵀu = v in a basis of the features' span.
func limitingVariance(s *measure.Study, v []float64) float64 {
	var transposed mat.Dense
	transposed.Product(s.Basis.T(), s.A.T(), s.Basis)
	var u mat.VecDense
	_ = u.SolveVec(&transposed, mat.NewVecDense(s.Rank, measure.Apply(s.Basis.T(), v))) // it only warns of bad scaling
	return measure.Along(s.Gamma(s.Origin()), measure.Apply(s.Basis, u.RawVector().Data))
}

// errorOfAverage follows the squared error of an average for long enough that TD's bias would show.
func errorOfAverage(ctx context.Context, s *measure.Study, f *finding.Finding) error {
	alpha := s.Stepsizes()[2]
	spread := mat.Trace(s.AverageCovariance()) // k times the variance
	horizon := relaxations / s.DecayRate
	// A bias shows once its square is many times the variance, unless it is only rounding.
	const many, negligible = 64, 1e-12
	bias := alpha * floats.Norm(exact.StationaryBias(s.System), 2)
	if bias*bias > negligible*alpha*mat.Trace(s.Sigma()) {
		horizon = max(horizon, alpha*many*spread/(bias*bias))
	}

	solve := func(iterate model.Iterate, models ...model.Process) (*measure.Trial, error) {
		t, err := s.NewTrialFrom(s.Origin(), model.Setup{Iterate: iterate}, "sqerr")
		if err != nil {
			return nil, err
		}
		t.Stepsizes = []float64{alpha}
		t.Horizon = horizon
		t.Optional = iterate == model.Extrapolated
		return t, t.Solve(ctx, models...)
	}
	plain, err := solve(model.Average, s.Model, diffusion.Corrected)
	if err != nil {
		return err
	}
	extrapolated, err := solve(model.Extrapolated)
	if err != nil {
		return err
	}

	steps := plain.Steps(alpha)
	k := float64(last(steps))
	plotToEnd := func(series string, t *measure.Trial, process model.Process) (final float64) {
		values := t.Exact(process, t.Tests[0], alpha)
		for i, step := range steps {
			if step > 1 && isPowerOfTwo(step) {
				f.Plot(series, float64(step), values[i])
			}
		}
		return last(values)
	}
	td := plotToEnd(model.TD.String(), plain, model.TD)
	sde := plotToEnd(s.Model.String(), plain, s.Model)
	corrected := plotToEnd(diffusion.Corrected.String(), plain, diffusion.Corrected)
	tdExtrapolated := plotToEnd("td: extrapolated", extrapolated, model.TD)
	for step := 1 / (alpha * s.DecayRate); step < k; step *= 4 {
		f.PlotTheory("tr(A⁻¹ΓA⁻ᵀ)/k", step, spread/step)
	}
	if math.IsNaN(td + sde + corrected) {
		f.Unresolved("The exact squared error of so long an average is too costly.")
		return nil
	}
	f.State("At α = %s and k = %.2g the squared error is %.3g for TD, %.3g for the SDE "+
		"and %.3g for the corrected model.", measure.PowerText(alpha), k, td, sde, corrected)
	if !math.IsNaN(tdExtrapolated) {
		f.State("Extrapolated, TD's is %.3g.", tdExtrapolated)
	}
	judgeAverage(f, td, sde, corrected)
	return nil
}

// judgeAverage takes the squared errors at the end. The corrected model is the SDE with TD's bias.
func judgeAverage(f *finding.Finding, td, sde, corrected float64) {
	nearTD := func(predicted float64) bool { return math.Abs(predicted/td-1) <= 0.25 }
	switch {
	case nearTD(sde):
		f.Holds()
	case td > 2*sde && nearTD(corrected):
		f.Qualified("The SDE predicts the error only until the average's variance falls to the square of TD's bias, " +
			"which is of order α and which the SDE lacks.")
	default:
		f.Unresolved("The SDE misses the average's error, and TD's bias is not shown to be the cause.")
	}
}
