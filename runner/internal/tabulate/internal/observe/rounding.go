package observe

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/model/vec"
)

const epsilon = 0x1p-52

// roundingShare is the relative rounding error of a path at a recorded step. It grows with the steps taken.
func (c *Cell) roundingShare(step int) float64 { return epsilon * (64 + c.Transitions(step)) }

// Rounding bounds the rounding error of a test's means in two observations of one cell.
func Rounding(a, b Observation, i int) float64 {
	size := 0.0
	for _, m := range slices.Concat(a.Curves[i], b.Curves[i]) {
		if m.Known() {
			size = max(size, math.Abs(m.Mean))
		}
	}
	test, share := a.Tests[i], a.roundingShare(len(a.Steps)-1)
	if test.Kind.Distributional() { // these have no units
		return share * max(size, 1)
	}
	ofPaths := propagated(test, a.System.Base.Initial, max(a.spread, b.spread), share)
	return share*size + ExpansionRounding(test, size) + ofPaths
}

// VarianceRounding bounds what the simulated and the exact curve of a variance may differ by beyond Rounding.
// It is given the exact curve, and System.MeanTransient at θ₀.
func (c *Cell) VarianceRounding(test *observable.Test, exact []float64, meanTransient [][]float64) float64 {
	start, share := c.System.Base.Initial, c.roundingShare(len(c.Steps)-1)

	// Paths that have no spread may still be moved off θ* by the chain's start.
	moved := 0.0
	for _, shift := range meanTransient {
		moved = max(moved, c.Alpha*vec.Largest(shift))
	}
	bound := propagated(test, start, moved, share)

	// With a trace the moments are not centred on the mean path, so a variance is the difference of two squares
	// of the size of θ₀ − θ*.
	if c.System.Update.Trace != nil {
		size := floats.Norm(test.Gradient(start), 2) * floats.Norm(start, 2)
		bound += share * size * size
	}
	// The noise of an extrapolation's two copies cancels at first, and takes digits with it.
	if c.System.Iterate == model.Extrapolated {
		known := slices.DeleteFunc(slices.Clone(exact), math.IsNaN)
		bound += math.Sqrt(share) * vec.Largest(known)
	}
	return bound
}

// ExpansionRounding bounds what is lost by expanding a test about θ*, given the
// largest size of the result: the binomial terms of degree p add up to 2ᵖ times that.
func ExpansionRounding(test *observable.Test, size float64) float64 {
	return math.Ldexp(16*epsilon*size, test.Degree)
}

// propagated returns how far a test's value may move when paths that lie within
// spread of the error e are off by the given share.
func propagated(test *observable.Test, e []float64, spread, share float64) float64 {
	farthest := slices.Clone(e)
	for i, v := range farthest {
		farthest[i] += math.Copysign(spread, v)
	}
	slope := floats.Norm(test.Gradient(farthest), 2)
	shift := share * slope * floats.Norm(farthest, 2)
	if test.Kind == observable.Variance {
		return shift*shift + share*slope*slope*spread*spread
	}
	return shift
}
