package sim

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// The control variate Y is the path's noise, linearised about the mean path θ̄:
//
//	Y ← e^{−At}Y + Σ αΞₑx̄
//
// from one stretch's midpoint to the next, or with the kicks √(αh)·B(θ̄)z for a
// diffusion. Its weights are deterministic, so its mean is exactly zero. A test φ
// is estimated by φ(θ) − ∇φ(θ̄)·Y, and var(L) by var(Lθ) − var(LY) + LVLᵀ, where V
// is the covariance of Y.
//
// A control holds what the tests need of this at each recorded step. The tables of
// a stretch are made afresh by each block, so memory does not grow with the steps.
type control struct {
	// gradients holds, by step and test, ∇φ(θ̄) carried back to the last midpoint, where Y is.
	gradients [][][]float64
	variances [][]float64 // LVLᵀ, by step and test
}

// newControl follows θ̄ and V along the legs. It returns nil if θ̄ leaves the ball,
// or if ctx ends.
func newControl(ctx context.Context, s *Simulator) *control {
	c, mean := &control{}, newMeanPath(s.initial)
	d, radius, follow := s.spec.System.D, s.spec.Radius, hasVariance(s.spec)
	v, left := mat.NewDense(d, d, nil), mat.NewDense(d, d, nil)
	var spread func([]float64, *leg, int) *mat.SymDense
	if follow {
		spread = s.process.newSpread()
	}
	giveUp := func() bool {
		return ctx.Err() != nil || radius > 0 && squaredNorm(s.spec.System, mean.x[1:]) > radius*radius
	}
	if giveUp() {
		return nil
	}
	c.record(s, mean.x, v, s.flows.over(0))
	behind := 0.0 // the steps since the last midpoint
	for _, l := range s.legs {
		for i := range l.stretches {
			group := &l.stretches[i]
			half := float64(group.units) * l.steps / l.units / 2
			group.lead, behind = s.flows.over(behind+half), half
			for range group.count {
				if mean.move(group.lead); giveUp() {
					return nil
				}
				if follow {
					left.Mul(group.lead.linear(), v)
					v.Mul(group.lead.linear(), left.T())
					v.Add(v, spread(mean.x[1:], l, group.units))
				}
			}
		}
		c.record(s, mean.x, v, s.flows.over(behind))
	}
	return c
}

// stretches returns how many stretches a path has.
func (s *Simulator) stretches() float64 {
	count := 0
	for _, l := range s.legs {
		for _, group := range l.stretches {
			count += group.count
		}
	}
	return float64(count)
}

// record is given x̄ and V at the last midpoint, and the flow from there to a recorded step.
func (c *control) record(s *Simulator, mean []float64, v *mat.Dense, onward *flow) {
	e := onward.apply(make([]float64, len(mean)), mean)[1:]
	gradients, variances := make([][]float64, len(s.spec.Tests)), make([]float64, len(s.spec.Tests))
	for i, test := range s.spec.Tests {
		gradients[i] = make([]float64, len(e))
		for row, g := range test.Gradient(e) {
			floats.AddScaled(gradients[i], g, onward.RawRowView(1 + row)[1:])
		}
		if test.Variance {
			for row, weight := range gradients[i] {
				variances[i] += weight * floats.Dot(v.RawRowView(row), gradients[i])
			}
		}
	}
	c.gradients, c.variances = append(c.gradients, gradients), append(c.variances, variances)
}

// A meanPath is x̄ = (1, θ̄ − θ*) as it follows the flows.
type meanPath struct {
	x, spare []float64
}

func newMeanPath(initial []float64) meanPath {
	return meanPath{slices.Clone(initial), make([]float64, len(initial))}
}

func (m *meanPath) move(f *flow) {
	m.x, m.spare = f.apply(m.spare, m.x), m.x
	for i, v := range m.x {
		if math.Abs(v) < 1e-150 { // subnormal numbers are slow on many processors
			m.x[i] = 0
		}
	}
}
