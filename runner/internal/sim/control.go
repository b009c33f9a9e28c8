package sim

import (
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
	gradients [][][]float64 // by step and test
	variances [][]float64   // LVLᵀ, by step and test
}

// newControl follows θ̄ and V along the legs. It returns nil if θ̄ leaves the ball.
func newControl(s *Simulator) *control {
	c, mean := &control{}, newMeanPath(s.initial)
	d := s.spec.System.D
	spread, v := s.process.newSpread(), mat.NewDense(d, d, nil)
	follow := hasVariance(s.spec)
	outside := func() bool {
		return s.spec.Radius > 0 && squaredNorm(s.spec.System, mean.x[1:]) > s.spec.Radius*s.spec.Radius
	}
	if outside() {
		return nil
	}
	move := func(f *flow) {
		mean.move(f)
		if follow {
			var left mat.Dense
			linear := f.Slice(1, d+1, 1, d+1)
			left.Mul(linear, v)
			v.Mul(linear, left.T())
		}
	}
	c.record(s, mean.x[1:], v)
	for _, l := range s.legs {
		l.addControlFlows(s.flows)
		for _, group := range l.stretches {
			for range group.count {
				if move(group.lead); outside() {
					return nil
				}
				if follow {
					v.Add(v, spread(mean.x[1:], l, group.units))
				}
			}
		}
		move(l.out)
		c.record(s, mean.x[1:], v)
	}
	return c
}

func (c *control) record(s *Simulator, mean []float64, v *mat.Dense) {
	gradients, variances := make([][]float64, len(s.spec.Tests)), make([]float64, len(s.spec.Tests))
	for i, test := range s.spec.Tests {
		gradients[i] = test.Gradient(mean)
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
