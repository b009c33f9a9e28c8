package claims

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/runner/tables"
)

var covarianceFlow = claim{
	id: "covariance-flow", source: "eq. (14)", assumes: a1a2,
	statement: "Near θ* the covariance of the iterate at time t is α·Σₜ to leading order, where Σ′ = −AΣ − ΣAᵀ + Γ(θ*).",
	measurement: "TD's variance over α, from θ₀ = θ*, at about 64 times and five stepsizes, exactly and by simulation. It is taken " +
		"along the longest and the shortest axis of the stationary covariance, and along their diagonal. A miss is relative to the " +
		"prediction at the horizon.",
	rule: predictionRule,
	x:    axis{"time t", false}, y: axis{"variance over α, at the smallest α", false},
	test: testCovarianceFlow,
}

func testCovarianceFlow(ctx context.Context, s *study) (f finding, err error) {
	directions, err := s.directions()
	if err != nil {
		return f, err
	}
	system, err := s.startingAt(s.origin())
	if err != nil {
		return f, err
	}
	t, err := s.newTrial(system, varianceTests(directions)...)
	if err != nil {
		return f, err
	}
	t.processes, t.paths = []model.Process{model.TD}, 20_000
	solutions, err := s.solve(ctx, t)
	if err != nil {
		return f, err
	}
	set, paths, err := s.simulate(ctx, t, 1)
	if err != nil {
		return f, err
	}
	var c comparison
	sigma, rival := s.stationaryCovariance(s.diffusion), s.stationaryCovariance(diffusion.IID)
	for i, alpha := range t.stepsizes {
		var readings []reading
		steps := t.steps(alpha)
		for test, d := range directions {
			rows := where(set.Moments, func(m tables.Moment) bool { return m.Alpha == alpha && m.Test == t.tests[test].Name })
			exact, kept := solutions[i].Means[model.TD][test].Values, s.memory(d.vector, alpha, steps)
			for k, step := range steps {
				r := reading{
					predicted: along(sigma, d.vector) - along(sigma, kept[k]), size: along(sigma, d.vector) - along(sigma, last(kept)),
					exact: none, simulated: perAlpha(nil, nil, alpha),
				}
				if exact != nil {
					r.exact = exact[k] / alpha
				}
				if len(rows) > 0 {
					r.simulated = perAlpha(rows[k].Mean, rows[k].Stderr, alpha)
				}
				readings = append(readings, r)
				if alpha == last(t.stepsizes) && (step == 0 || 16*step/last(steps) > 16*steps[k-1]/last(steps)) {
					f.plotReading("td: "+d.name, alpha*float64(step), r)
					if test == 0 {
						f.plot("iid: "+d.name, alpha*float64(step), none, along(rival, d.vector)-along(rival, kept[k]))
					}
				}
			}
		}
		c.add(alpha, readings, paths)
	}
	f.state("Measured over %s.", stepsizeRangeText(t.stepsizes))
	c.judge(&f, s.refutableFrom())
	s.stateRival(&f, directions)
	return f, nil
}

// memory returns u = e^{−Aᵀt}v at each step, for then vᵀΣₜv = vᵀΣv − uᵀΣu.
func (s *study) memory(v []float64, alpha float64, steps []int) [][]float64 {
	kept, flows := [][]float64{v}, map[int]*mat.Dense{}
	for k, step := range steps[1:] {
		gap := step - steps[k]
		if flows[gap] == nil {
			flows[gap] = model.Flow(s.A.T(), -alpha*float64(gap))
		}
		u := mat.NewVecDense(s.D, nil)
		u.MulVec(flows[gap], mat.NewVecDense(s.D, last(kept)))
		kept = append(kept, u.RawVector().Data)
	}
	return kept
}
