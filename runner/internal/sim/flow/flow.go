// Package flow solves the mean dynamics over some steps, for a tile of paths. It gives a diffusion its drift, and
// every process the weights of its control variate. Begin with [Flow]; exponential.go makes one.
//
// e is the error from the fixed point. Its moving coordinates come first, and then the sums of an average, if any.
package flow

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/internal/sim/lanes"
)

// A Flow is the mean dynamics over some steps, a linear map exp(M) of x = (1, e). For the SDE, M takes e to −tAe.
type Flow interface {
	// Move stores the flow of x in dst, whose first row must be that of x already.
	// spare is scratch space as long as x.
	Move(k *vec.Kernel, dst, x, spare []vec.Row)
	// MovePoint does the same for one x.
	MovePoint(dst, x []float64)
	// PullBack turns a gradient with respect to e after the flow into one before it.
	PullBack(gradient []float64) []float64
	bytes() int
}

// A matrixFlow holds the matrix. Nothing reads the sums of an average but themselves,
// so their columns are those of the identity and are not stored.
type matrixFlow struct {
	entries []float64 // by rows, one for each coordinate of e
	columns int       // for 1 and the moving coordinates
}

func (f *matrixFlow) row(i int) []float64 { return f.entries[i*f.columns:][:f.columns] }

func (f *matrixFlow) Move(k *vec.Kernel, dst, x, _ []vec.Row) {
	k.Mul(dst[1:], f.entries, x[:f.columns])
	if len(x) > f.columns {
		floats.Add(vec.Flat(dst[f.columns:]), vec.Flat(x[f.columns:]))
	}
}

func (f *matrixFlow) MovePoint(dst, x []float64) {
	dst[0] = x[0]
	for i := range dst[1:] {
		dst[1+i] = floats.Dot(f.row(i), x[:f.columns])
	}
	floats.Add(dst[f.columns:], x[f.columns:])
}

func (f *matrixFlow) PullBack(gradient []float64) []float64 {
	moving := f.columns - 1
	before := slices.Concat(make([]float64, moving), gradient[moving:])
	for i, g := range gradient {
		if g != 0 {
			floats.AddScaled(before[:moving], g, f.row(i)[1:])
		}
	}
	return before
}

func (f *matrixFlow) bytes() int { return 8 * len(f.entries) }

// A seriesFlow sums Taylor's series for a sparse M afresh at each use, as x + M(x + M/2·(x + …)).
// It holds the factors … M/2, M, without their top row of 0.
type seriesFlow []lanes.Operator

func (f seriesFlow) Move(k *vec.Kernel, dst, x, spare []vec.Row) {
	if len(f)%2 == 0 { // so that the last sum is in dst
		dst, spare = spare, dst
	}
	inner := x
	for _, factor := range f {
		copy(dst, x)
		factor.AddTo(k, dst[1:], inner)
		inner = dst
		dst, spare = spare, dst
	}
}

func (f seriesFlow) MovePoint(dst, x []float64) {
	copy(dst, x)
	for _, factor := range f {
		inner := slices.Clone(dst)
		copy(dst, x)
		factor.EachEntry(func(i, j int, value float64) { dst[1+i] += value * inner[j] })
	}
}

func (f seriesFlow) PullBack(gradient []float64) []float64 {
	sum := gradient
	for _, factor := range f {
		inner, next := sum, slices.Concat([]float64{0}, gradient)
		factor.EachEntry(func(i, j int, value float64) { next[j] += value * inner[i] })
		sum = next[1:]
	}
	return sum
}

func (f seriesFlow) bytes() int { return 8 * f[0].Stored() * (len(f) + 1) }
