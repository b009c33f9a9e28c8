package sim

import (
	"context"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/internal/job"
	"github.com/tdsde/tdsde/runner/internal/sim/flow"
	"github.com/tdsde/tdsde/runner/internal/sim/lanes"
	"github.com/tdsde/tdsde/runner/internal/sim/recursion"
)

// Over the time t from one stretch's middle to the next, the control variate moves as
//
//	Y ← exp(−At)·Y + α·Σ Ξₑx̄,
//
// where Ξₑx̄ is the martingale increment of a step's transition e at x̄, the ξ of the paper. A diffusion adds its kicks
// at x̄ instead. The weights are deterministic, so Y has a mean of exactly zero, and its covariance V follows from Γ.
// With the derivatives of φ taken at x̄, the mean of φ and the variance of a linear function Lθ are estimated by
//
//	φ(θ) − ∇φ·Y − ½(Yᵀ∇²φY − tr ∇²φV)   and   var(Lθ) − var(LY) + LVLᵀ.
//
// A controlStep holds what the tests need of this at one recorded step. The tables of
// a stretch are made afresh by each block, so memory does not grow with the steps.
type controlStep struct {
	tests []testControl
	// onward takes Y from the middle of the last stretch to the recorded step. It is nil without a quadratic term.
	onward flow.Flow
}

type testControl struct {
	gradient  []float64       // ∇φ, pulled back to where Y is; nil if the test has no control variate
	curvature *lanes.Operator // ½∇²φ, on the iterate; nil without a quadratic term
	known     float64         // the known mean of what is subtracted: LVLᵀ, or ½tr ∇²φV
}

// newControl follows x̄ and V along the run. It returns nil if x̄ leaves the ball, or if ctx ends.
func newControl(ctx context.Context, s *Simulator) (steps []controlStep) {
	mean := s.newMeanPath()
	var v *covariance
	var added func(job.Stretch, []float64) *mat.SymDense
	if s.method.Control == job.QuadraticControl {
		v, added = newCovariance(s.kernel, s.spec.System.D), s.dynamics.newCovariances()
	}
	if s.outsideBall(mean.x) {
		return nil
	}
	steps = append(steps, s.controlAt(0, mean.x, v, mean.onward(0)))
	for i := range s.intervals {
		in := &s.intervals[i]
		for stretch := range in.Stretches() {
			toMiddle := mean.enter(stretch)
			if ctx.Err() != nil || s.outsideBall(mean.x) {
				return nil
			}
			if v != nil {
				v.move(toMiddle)
				v.add(added(stretch, mean.x[1:]))
			}
		}
		steps = append(steps, s.controlAt(i+1, mean.x, v, mean.onward(in.End())))
		if in.End() == float64(s.spec.AverageStart()) {
			toEnd := mean.restartAverage(in.End())
			if v != nil {
				v.move(toEnd)
				v.clearFrom(s.spec.System.Moving())
			}
		}
	}
	return steps
}

func (s *Simulator) outsideBall(x []float64) bool {
	return s.spec.Radius != 0 && recursion.SquaredNorm(s.spec.System, x[1:]) > s.spec.Radius*s.spec.Radius
}

// controlAt is given x̄ and V at the middle of the last stretch, and the flow from there to a recorded step.
// v is nil if it is not followed.
func (s *Simulator) controlAt(step int, mean []float64, v *covariance, onward flow.Flow) controlStep {
	at, readout := controlStep{tests: make([]testControl, len(s.spec.Tests))}, s.spec.Readout(step)
	x := make([]float64, len(mean))
	onward.MovePoint(x, mean)
	iterate := readout.Apply(x[1:])
	var spread *mat.Dense // the covariance of the iterate's Y
	if v != nil && s.spec.HasTest(job.IsCurved) {
		at.onward, spread = onward, v.ofIterate(onward, readout)
	}
	for i, test := range s.spec.Tests {
		c := &at.tests[i]
		if job.IsMean(test) || test.Kind == observable.Variance && v != nil {
			c.gradient = onward.PullBack(readout.Pullback(test.Gradient(iterate)))
		}
		switch {
		case v == nil:
		case test.Kind == observable.Variance:
			c.known = v.along(c.gradient)
		case job.IsCurved(test):
			half := mat.DenseCopyOf(test.Hessian(iterate))
			floats.Scale(0.5, lanes.Elements(half))
			curvature := lanes.NewOperator(half)
			c.curvature, c.known = &curvature, floats.Dot(lanes.Elements(half), lanes.Elements(spread))
		}
	}
	return at
}
