package claims

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/claims/internal/finding"
	"github.com/tdsde/tdsde/runner/claims/internal/measure"
	"github.com/tdsde/tdsde/runner/internal/plan/claimbudget"
)

var errorFloor = claim{
	id: "error-floor", source: "§3.1", assumes: a1ToA3,
	statement: `For small α the mean squared error levels off at α·tr(PΓ(θ*)), where AᵀP + PA = I. The variance along a
		direction v levels off at α·vᵀΣv, where AΣ + ΣAᵀ = Γ(θ*).`,
	measurement: `TD's stationary squared error over α, and its variance over α along the longest and the shortest axis
		of Σ and along their diagonal. They are exact at five stepsizes a factor of 4 apart, and simulated at the two
		largest where that is affordable.`,
	rule: predictionRule,
	x:    stepsizeAxis, y: axis{"stationary value over α", true},
	test: testErrorFloor,
}

func testErrorFloor(ctx context.Context, s *measure.Study, f *finding.Finding) error {
	directions, err := s.Directions()
	if err != nil {
		return err
	}
	t, err := s.NewTrial(s.System, append([]string{"sqerr"}, measure.VarianceTests(directions)...)...)
	if err != nil {
		return err
	}
	t.Stepsizes = measure.Geometric(t.Stepsizes[2], 0.25, 5)
	t.Horizon = t.Stepsizes[0] // one step, since the floor has paths of its own
	exact, err := t.SolveStationary(ctx)
	if err != nil {
		return err
	}
	paths, err := t.Simulate(ctx, measure.Simulation{
		Processes: onlyTD, Stepsizes: t.Stepsizes[:2], Paths: 8192, Share: claimbudget.All, Floor: true,
	})
	if err != nil {
		return err
	}

	// By test: the squared error, and then the variances.
	names := []string{"squared error"}
	predicted := []float64{predictedFloor(s, s.Model)}
	sigma := s.StationaryCovariance(s.Model)
	for _, d := range directions {
		names = append(names, d.Name)
		predicted = append(predicted, measure.Along(sigma, d.Vector))
	}
	rivalFloor := predictedFloor(s, measure.OneStep)

	var m misses
	var floor *measure.Value // the squared error over α, at the smallest stepsize that has one
	for i, alpha := range t.Stepsizes {
		var predictions []prediction
		for j, test := range t.Tests {
			value := measure.Value{Exact: exact[i][j].Value, Simulated: t.SimulatedStationary(test, alpha)}
			p := prediction{td: value.Over(alpha), predicted: predicted[j], scale: predicted[j]}
			p.plot(f, "td: "+names[j], alpha)
			predictions = append(predictions, p)
		}
		f.PlotTheory("iid: "+names[0], alpha, rivalFloor)
		m.add(alpha, predictions, paths)
		if td := predictions[0].td; !math.IsNaN(td.Exact) || !math.IsNaN(td.Simulated.Mean) {
			floor = &td
		}
	}
	switch {
	case floor == nil:
		return measure.ErrTooCostly
	case math.IsNaN(floor.Exact):
		f.State("tr(PΓ(θ*)) is %.5g, and TD's simulated floor over α is %.4g ± %.2g.",
			predicted[0], floor.Simulated.Mean, 2*floor.Simulated.Stderr)
	default:
		f.State("tr(PΓ(θ*)) is %.5g, and over %s TD's floor over α reaches %.5g.",
			predicted[0], measure.RangeText(t.Stepsizes), floor.Exact)
	}
	m.judge(f, s)
	stateRival(f, s, directions)
	return nil
}

// predictedFloor returns tr(PΓ(θ*)), for the noise of a model.
func predictedFloor(s *measure.Study, process model.Process) float64 {
	identity := mat.NewDiagDense(s.D, slices.Repeat([]float64{1}, s.D))
	P := s.LyapunovTransposed(identity)
	var product mat.Dense
	product.Mul(P, s.Noise(process).Covariance(s.Origin()))
	return mat.Trace(&product)
}
