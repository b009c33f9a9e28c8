package claims

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/runner/tables"
)

var errorFloor = claim{
	id: "error-floor", source: "§3.1", assumes: a1a2a3,
	statement: "For small α the mean squared error settles at α·tr(PΓ(θ*)), where AᵀP + PA = I. The variance along a direction v " +
		"settles at α·vᵀΣv, where AΣ + ΣAᵀ = Γ(θ*).",
	measurement: "TD's stationary squared error over α, and its variance over α along the longest and the shortest axis of Σ and " +
		"along their diagonal. They are exact at five stepsizes a factor of 4 apart, and simulated at the two largest where that is " +
		"affordable.",
	rule: predictionRule,
	x:    stepsizeAxis, y: axis{"stationary value over α", true},
	test: testErrorFloor,
}

func testErrorFloor(ctx context.Context, s *study) (f finding, err error) {
	directions, err := s.directions()
	if err != nil {
		return f, err
	}
	t, err := s.newTrial(s.System, append([]string{"sqerr"}, varianceTests(directions)...)...)
	if err != nil {
		return f, err
	}
	names, predicted := []string{"squared error"}, []float64{s.predictedFloor(s.diffusion)}
	for _, d := range directions {
		names, predicted = append(names, d.name), append(predicted, along(s.stationaryCovariance(s.diffusion), d.vector))
	}
	stepsizes := geometric(t.stepsizes[2], 0.25, 5)
	t.stepsizes, t.horizon, t.processes, t.paths, t.floor = stepsizes[:2], stepsizes[0], []model.Process{model.TD}, 8192, true
	set, paths, err := s.simulate(ctx, t)
	if err != nil {
		return f, err
	}
	var c comparison
	var total reading
	for _, alpha := range stepsizes {
		values, err := exact.Stationary(ctx, s.System, model.TD, alpha, t.tests, exactBudget/float64(len(stepsizes)))
		if err != nil {
			return f, err
		}
		var readings []reading
		for i, test := range t.tests {
			var row tables.Stationary
			if at := slices.IndexFunc(set.Stationary, func(r tables.Stationary) bool { return r.Alpha == alpha && r.Test == test.Name }); at >= 0 {
				row = set.Stationary[at]
			}
			r := reading{predicted: predicted[i], size: predicted[i], exact: values[i].Value / alpha}
			r.simulated = perAlpha(row.Mean, row.Stderr, alpha)
			readings = append(readings, r)
			f.plotReading("td: "+names[i], alpha, r)
		}
		if r := readings[0]; !math.IsNaN(r.exact) || !math.IsNaN(r.simulated.Mean) {
			total = r
		}
		f.plot("iid: "+names[0], alpha, none, s.predictedFloor(model.IID))
		c.add(alpha, readings, paths)
	}
	switch {
	case total == reading{}:
		return f, tooManyOps
	case math.IsNaN(total.exact):
		f.state("tr(PΓ(θ*)) is %.5g, and TD's simulated floor over α is %.4g ± %.2g.",
			predicted[0], total.simulated.Mean, 2*total.simulated.Stderr)
	default:
		f.state("tr(PΓ(θ*)) is %.5g, and over %s TD's floor over α reaches %.5g.", predicted[0], stepsizeRangeText(stepsizes), total.exact)
	}
	c.judge(&f, s.refutableFrom())
	s.stateRival(&f, directions)
	return f, nil
}

// predictedFloor returns tr(PΓ(θ*)) for a model's noise.
func (s *study) predictedFloor(name model.Process) float64 {
	var product mat.Dense
	p := s.LyapunovTransposed(mat.NewDiagDense(s.D, slices.Repeat([]float64{1}, s.D)))
	product.Mul(p, s.Noise(name).Covariance(s.origin()))
	return mat.Trace(&product)
}
