package sim_test

import (
	"math"
	"testing"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/runner/internal/job"
	"github.com/tdsde/tdsde/runner/internal/sim"
)

func TestFloorMatchesExactOne(t *testing.T) {
	skipIfShort(t)
	line := &model.Problem{States: 12} // A is far from normal: ω alone would give too short a burn-in
	for s := range line.States {
		line.Outcomes = append(line.Outcomes, model.Outcome{
			From: s, To: (s + 1) % 12, Probability: 1, RewardStd: 1, Discount: min(1, float64(11-s)),
		})
	}
	for _, c := range []struct {
		name    string
		process model.Process
		system  *model.System
		alpha   float64
	}{
		{"three states", model.TD, threeState([]float64{1, 0, 0}), 1.0 / 8},
		{"large stepsize", model.TD, threeState(nil), 1},
		{"slow mixing", model.TD, twoState(0.003), 1},
		{"a line", model.TD, stationary(line), 1.0 / 4},
		{"three states", model.SDE, threeState(nil), 1.0 / 8},
		{"three states", diffusion.IID, threeState(nil), 1.0 / 64},
		{"three states", diffusion.OU, threeState(nil), 1.0 / 8},
		{"three states", diffusion.Corrected, threeState(nil), 1.0 / 8},
	} {
		spec := newSpec(c.system, c.process, c.alpha, 1, 1, "sqerr", "theta1", "var(theta1)")
		spec.Floor, spec.Radius = true, 1e-3
		sums := run(t, spec, 1024)
		for test, want := range must(exact.Stationary(t.Context(), c.system, c.process, c.alpha, spec.Tests,
			math.Inf(1))) {
			if got := sums.Test(0, test); !(score(got, want.Value) < 3.5) ||
				test == 0 && score(got, 1.1*want.Value) < 3.5 {
				t.Errorf("%s, %s: %s is %v, want %g", c.name, c.process, spec.Tests[test].Name, got, want.Value)
			}
		}
	}
}

// floorBias returns the integrator's bias on the stationary E‖e‖² of the SDE, with pieces of so many steps.
func floorBias(t *testing.T, spec job.Spec, stride float64) float64 {
	s := must(model.NewSystem(spec.System.Source.Problem, algorithm.TD{}, model.Setup{AtFixedPoint: true}))
	steps := int(math.Ceil(8 / (spec.Alpha * s.DecayRate)))
	request := exact.Request{System: s, Alpha: spec.Alpha, Steps: []int{0, steps}, Tests: parse(s, "sqerr"),
		Budget: math.Inf(1)}
	return must(exact.SchemeBias(t.Context(), request, model.SDE, model.NewMesh(request.Steps, stride)))[0][1]
}

func TestTheFloorsIntegratorKeepsItsBiasSmall(t *testing.T) {
	systems := []*model.System{threeState(nil), twoState(0.01), twoState(0.3)}
	for states := 3; states < 15; states++ {
		systems = append(systems, stationary(randomProblem(states, 2, 1+states%3, 0.5)))
	}
	checked, coarse := 0, 0.0
	for _, s := range systems {
		for _, scale := range []float64{1, 0.25, 1.0 / 16, 1.0 / 256} {
			spec := newSpec(s, model.SDE, scale/s.StepNorm(), 1, 1, "sqerr", "sqerr^2")
			truth := must(exact.Stationary(t.Context(), s, model.SDE, spec.Alpha, spec.Tests, math.Inf(1)))
			if math.IsNaN(truth[1].Value) { // the estimate has no variance
				continue
			}
			spec.Tests = spec.Tests[:1]
			spec.Floor = true
			stride := jobOf(spec).Spec.FloorStride
			if bias := floorBias(t, spec, stride) / truth[0].Value; !(math.Abs(bias) < sim.FloorBias) {
				t.Errorf("%d states, α = %g: the bias is %.2g", s.N, spec.Alpha, bias)
			}
			checked, coarse = checked+1, max(coarse, math.Abs(floorBias(t, spec, 4*stride)/truth[0].Value))
		}
	}
	if checked < 40 || coarse < sim.FloorBias {
		t.Errorf("%d floors were checked, and four times the piece gives a bias of only %.2g", checked, coarse)
	}
}
