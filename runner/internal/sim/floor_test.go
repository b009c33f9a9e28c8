package sim_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/runner/internal/sim"
)

func TestFloorMatchesExactOne(t *testing.T) {
	skipIfShort(t)
	line := &model.Problem{States: 12} // A is far from normal: λ alone would give too short a burn-in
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
		{"three states", model.IID, threeState(nil), 1.0 / 64},
		{"three states", model.OU, threeState(nil), 1.0 / 8},
		{"three states", model.Corrected, threeState(nil), 1.0 / 8},
	} {
		spec := newSpec(c.system, c.process, c.alpha, 1, 1, "sqerr", "theta1", "var(theta1)")
		spec.Floor, spec.Radius = true, 1e-3
		sums := run(t, spec, 1024)
		for test, want := range must(exact.Stationary(t.Context(), c.system, c.process, c.alpha, spec.Tests, math.Inf(1))) {
			if got := sums.Test(0, test); !(score(got, want.Value) < 3.5) || test == 0 && score(got, 1.1*want.Value) < 3.5 {
				t.Errorf("%s, %s: %s is %v, want %g", c.name, c.process, spec.Tests[test].Name, got, want.Value)
			}
		}
	}
}

// splitFloor returns the stationary E‖e‖² of the SDE's integrator with the substep h, by squaring the map of E[x ⊗ x].
func splitFloor(s *model.System, alpha, h float64) (floor float64) {
	size := 1 + s.D
	modes, _ := s.Noise(model.SDE).Modes()
	kick := mat.NewDense(size*size, size*size, nil)
	for _, mode := range modes {
		var padded, square mat.Dense
		padded.Stack(mat.NewDense(1, size, nil), mode)
		square.Kronecker(&padded, &padded)
		square.Scale(alpha*h, &square)
		kick.Add(kick, &square)
	}
	for i := range size * size {
		kick.Set(i, i, kick.At(i, i)+1)
	}
	var half, step mat.Dense
	half.Kronecker(model.Flow(s.Drift(), h/2), model.Flow(s.Drift(), h/2))
	step.Product(&half, kick, &half)
	for range 24 {
		step.Mul(&step, &step)
	}
	for i := 1; i < size; i++ {
		floor += step.At(i*size+i, 0)
	}
	return floor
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
			h := spec.Alpha * sim.FloorStride(spec)
			if bias := splitFloor(s, spec.Alpha, h)/truth[0].Value - 1; !(math.Abs(bias) < sim.FloorBias) {
				t.Errorf("%d states, α = %g: the bias is %.2g", s.N, spec.Alpha, bias)
			}
			checked, coarse = checked+1, max(coarse, math.Abs(splitFloor(s, spec.Alpha, 4*h)/truth[0].Value-1))
		}
	}
	if checked < 40 || coarse < sim.FloorBias {
		t.Errorf("%d floors were checked, and four times the substep gives a bias of only %.2g", checked, coarse)
	}
}
