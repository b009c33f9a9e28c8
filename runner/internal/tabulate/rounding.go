package tabulate

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
)

// rounding bounds the rounding error of a test's means, which grows with the steps taken.
func (c *cell) rounding(test int, observations ...observation) float64 {
	size, spread := 0.0, 0.0
	for _, o := range observations {
		spread = max(spread, o.spread)
		for _, r := range o.curves[test] {
			if isKnown(r.Estimate) {
				size = max(size, math.Abs(r.Mean))
			}
		}
	}
	t, share := c.Tests[test], c.roundingShare(len(c.steps)-1)
	if t.Kind.Distributional() { // these have no units
		return share * max(size, 1)
	}
	return share*size + expansionRounding(t, size) + shiftOf(t, c.System.Base.Initial, spread, share)
}

// varianceRounding bounds what the simulated and the exact curve of a variance may differ by beyond that.
func (c *cell) varianceRounding(t *observable.Test, exact []float64) float64 {
	if t.Kind != observable.Variance {
		return 0
	}
	// Paths that have no spread may still be pulled off θ* by their start.
	start, share, pull := c.System.Base.Initial, c.roundingShare(len(c.steps)-1), 0.0
	for _, at := range c.startPull() {
		pull = max(pull, c.alpha*largest(at))
	}
	bound := shiftOf(t, start, pull, share)
	if c.System.Update.Trace != nil {
		// The moments are not centred on the mean path, so a variance is the difference of two squares of the size of θ₀ − θ*.
		size := floats.Norm(t.Gradient(start), 2) * floats.Norm(start, 2)
		bound += share * size * size
	}
	if c.System.Iterate == model.Extrapolated {
		// The twins' noise cancels at first, and takes digits with it.
		bound += math.Sqrt(share) * largest(slices.DeleteFunc(slices.Clone(exact), math.IsNaN))
	}
	return bound
}

// roundingShare is the relative rounding error of a path at a recorded step.
func (c *cell) roundingShare(step int) float64 { return epsilon * (64 + c.plan.Transitions(step)) }

// expansionRounding bounds what is lost by expanding a test about θ*, given the
// largest size of the result: the binomial terms of degree p add up to 2ᵖ times that.
func expansionRounding(t *observable.Test, size float64) float64 {
	return math.Ldexp(16*epsilon*size, t.Degree)
}

// shiftOf returns how far a test's value may move when paths that lie within
// spread of the point e are off by the given share.
func shiftOf(t *observable.Test, e []float64, spread, share float64) float64 {
	outer := slices.Clone(e)
	for i, v := range outer {
		outer[i] += math.Copysign(spread, v)
	}
	slope := floats.Norm(t.Gradient(outer), 2)
	shift := share * slope * floats.Norm(outer, 2)
	if t.Kind == observable.Variance {
		return shift*shift + share*slope*slope*spread*spread
	}
	return shift
}

// zeroIfCancelled sets to 0 a value that is only what rounding left of φ(θ*), as θ₁⁸ is near θ = 0.
func zeroIfCancelled(value *float64, test *observable.Test) (note string) {
	bound := expansionRounding(test, math.Abs(test.Offset))
	if value == nil || *value == 0 || math.Abs(*value) > bound {
		return ""
	}
	*value = 0
	return fmt.Sprintf("0 to within a rounding error of %.1g", bound)
}
