package sim

import (
	"context"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/internal/job"
	"github.com/tdsde/tdsde/runner/internal/sim/flow"
	"github.com/tdsde/tdsde/runner/internal/sim/lanes"
)

// The control variate Y is the path's noise, linearised about the mean path x̄:
//
//	Y ← e^{−At}Y + Σ αΞₑx̄
//
// from one stretch's middle to the next, or with the kicks s·B(x̄)z for a diffusion. Its weights
// are deterministic, so its mean is exactly zero and its covariance V follows from Γ. With H the
// Hessian of φ at x̄, a mean and a variance are estimated by
//
//	φ(θ) − ∇φ·Y − ½(YᵀHY − tr HV)   and   var(Lθ) − var(LY) + LVLᵀ.
//
// A control holds what the tests need of this at each recorded step. The tables of
// a stretch are made afresh by each block, so memory does not grow with the steps.
type control struct{ steps []controlStep }

type controlStep struct {
	tests []testControl
	// onward takes Y from the middle of the last stretch to the recorded step. It is nil without a quadratic term.
	onward flow.Flow
}

type testControl struct {
	gradient  []float64       // ∇φ, pulled back to where Y is; nil if the test has no control variate
	curvature *lanes.Operator // ½H, on the iterate; nil without a quadratic term
	known     float64         // LVLᵀ, or ½tr HV
}

// newControl follows x̄ and V along the run. It returns nil if x̄ leaves the ball, or if ctx ends.
func newControl(ctx context.Context, s *Simulator) *control {
	c, mean := &control{}, s.newMeanPath()
	var v *covariance
	var added func(job.Stretch, []float64) *mat.SymDense
	if s.method.Control == job.QuadraticControl {
		v, added = newCovariance(s.kernel, s.spec.System.D), s.dynamics.newCovariances()
	}
	if s.outsideBall(mean.x) {
		return nil
	}
	c.steps = append(c.steps, s.controlAt(0, mean.x, v, mean.onward(0)))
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
		c.steps = append(c.steps, s.controlAt(i+1, mean.x, v, mean.onward(in.End())))
		if in.End() == float64(s.spec.AverageStart()) {
			toEnd := mean.restartAverage(in.End())
			if v != nil {
				v.move(toEnd)
				v.clearFrom(s.spec.System.Moving())
			}
		}
	}
	return c
}

func (s *Simulator) outsideBall(x []float64) bool {
	if s.spec.Radius == 0 {
		return false
	}
	system, square := s.spec.System, 0.0
	for i, star := range system.ThetaStar[:system.Width] {
		square += (star + x[1+i]) * (star + x[1+i])
	}
	return square > s.spec.Radius*s.spec.Radius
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
