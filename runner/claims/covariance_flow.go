package claims

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/claims/internal/finding"
	"github.com/tdsde/tdsde/runner/claims/internal/measure"
	"github.com/tdsde/tdsde/runner/internal/plan/claimbudget"
)

var covarianceFlow = claim{
	id: "covariance-flow", source: "eq. (14)", assumes: a1AndA2,
	statement: `Near θ* the covariance of the iterate at time t is α·Σₜ to leading order,
		where Σ′ = −AΣ − ΣAᵀ + Γ(θ*).`,
	measurement: `TD's variance over α, from θ₀ = θ*, at about 64 times and five stepsizes, exactly and by simulation.
		It is taken along the longest and the shortest axis of the stationary covariance, and along their diagonal. A
		miss is relative to the prediction at the horizon.`,
	rule: predictionRule,
	x:    axis{"time t", false}, y: axis{"variance over α, at the smallest α", false},
	test: testCovarianceFlow,
}

// From Σ₀ = 0, eq. (14) has the solution Σₜ = Σ − e^(−At)Σe^(−Aᵀt), where Σ is the stationary covariance.
// So vᵀΣₜv = vᵀΣv − uₜᵀΣuₜ, with uₜ = e^(−Aᵀt)v.
func testCovarianceFlow(ctx context.Context, s *measure.Study, f *finding.Finding) error {
	directions, err := s.Directions()
	if err != nil {
		return err
	}
	t, err := s.NewTrialFrom(s.Origin(), model.Setup{}, measure.VarianceTests(directions)...)
	if err != nil {
		return err
	}
	if err := t.Solve(ctx); err != nil {
		return err
	}
	paths, err := t.Simulate(ctx, measure.Simulation{
		Processes: onlyTD, Stepsizes: t.Stepsizes, Paths: 20_000, Share: claimbudget.All,
	})
	if err != nil {
		return err
	}

	sigma, rival := s.StationaryCovariance(s.Model), s.StationaryCovariance(measure.OneStep)
	var m misses
	for _, alpha := range t.Stepsizes {
		steps := t.Steps(alpha)
		var predictions []prediction
		for i, d := range directions {
			u := decayed(s, d.Vector, alpha, steps)
			variance := func(sigma mat.Matrix, k int) float64 {
				return measure.Along(sigma, d.Vector) - measure.Along(sigma, u[k])
			}
			atHorizon := variance(sigma, len(steps)-1)
			for k, value := range t.Values(t.Tests[i], alpha) {
				p := prediction{td: value.Over(alpha), predicted: variance(sigma, k), scale: atHorizon}
				predictions = append(predictions, p)
				if alpha == last(t.Stepsizes) && beginsSixteenth(steps, k) {
					time := alpha * float64(steps[k])
					p.plot(f, "td: "+d.Name, time)
					if i == 0 {
						f.PlotTheory("iid: "+d.Name, time, variance(rival, k))
					}
				}
			}
		}
		m.add(alpha, predictions, paths)
	}
	f.State("Measured over %s.", measure.RangeText(t.Stepsizes))
	m.judge(f, s)
	stateRival(f, s, directions)
	return nil
}

// decayed returns uₜ = e^(−Aᵀt)v at the time of each step.
func decayed(s *measure.Study, v []float64, alpha float64, steps []int) [][]float64 {
	u := [][]float64{v}
	propagators := map[int]*mat.Dense{} // by the gap between two steps, of which there are few
	for k := 1; k < len(steps); k++ {
		gap := steps[k] - steps[k-1]
		if propagators[gap] == nil {
			propagators[gap] = model.Flow(s.A.T(), -alpha*float64(gap))
		}
		u = append(u, measure.Apply(propagators[gap], last(u)))
	}
	return u
}

// beginsSixteenth reports whether the k-th step is the first in its sixteenth of the run. The figure shows those.
func beginsSixteenth(steps []int, k int) bool {
	return k == 0 || 16*steps[k]/last(steps) > 16*steps[k-1]/last(steps)
}
