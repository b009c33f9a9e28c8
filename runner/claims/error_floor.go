package claims

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/internal/pool"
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
	values, err := s.stationaryValues(ctx, t.tests, stepsizes)
	if err != nil {
		return f, err
	}
	set, paths, err := s.simulate(ctx, t, 1)
	if err != nil {
		return f, err
	}
	var c comparison
	var total reading
	for cell, alpha := range stepsizes {
		var readings []reading
		for i, test := range t.tests {
			var row tables.Stationary
			if at := slices.IndexFunc(set.Stationary, func(r tables.Stationary) bool { return r.Alpha == alpha && r.Test == test.Name }); at >= 0 {
				row = set.Stationary[at]
			}
			r := reading{predicted: predicted[i], size: predicted[i], exact: values[cell][i].Value / alpha}
			r.simulated = perAlpha(row.Mean, row.Stderr, alpha)
			readings = append(readings, r)
			f.plotReading("td: "+names[i], alpha, r)
		}
		if r := readings[0]; !math.IsNaN(r.exact) || !math.IsNaN(r.simulated.Mean) {
			total = r
		}
		f.plot("iid: "+names[0], alpha, none, s.predictedFloor(diffusion.IID))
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

// stationaryValues returns TD's, by stepsize and test. They are NaN where they are too costly.
func (s *study) stationaryValues(ctx context.Context, tests []*observable.Test, stepsizes []float64) ([][]exact.StationaryValue, error) {
	values := make([][]exact.StationaryValue, len(stepsizes))
	var tasks []pool.Task
	for i, alpha := range stepsizes {
		price := exact.StationaryCost(s.System, model.TD, alpha, 2)
		if !s.buy(price) {
			price = 0
		}
		tasks = append(tasks, pool.Task{Cost: price, Run: func(ctx context.Context) (err error) {
			values[i], err = exact.Stationary(ctx, s.System, model.TD, alpha, tests, max(overrun*price, s.limit/float64(len(stepsizes))))
			return err
		}})
	}
	return values, s.workers.Run(ctx, slices.Values(tasks))
}

// predictedFloor returns tr(PΓ(θ*)) for a model's noise.
func (s *study) predictedFloor(name model.Process) float64 {
	var product mat.Dense
	p := s.LyapunovTransposed(mat.NewDiagDense(s.D, slices.Repeat([]float64{1}, s.D)))
	product.Mul(p, s.Noise(name).Covariance(s.origin()))
	return mat.Trace(&product)
}
