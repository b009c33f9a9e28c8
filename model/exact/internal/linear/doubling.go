package linear

import (
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/exact/internal/quota"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// A Doubling takes any number of steps x ← x + Rx in a time that grows as its logarithm, by repeated squaring: two
// steps add (2R + R²)x, and so on. It keeps R and never I + R, so that a change of order α keeps all its digits.
//
// The steps are taken from the highest binary digit down, so a result does not depend on what was asked before.
type Doubling struct {
	changes  []*mat.Dense // what 1, 2, 4, … steps add
	conserve func(change *mat.Dense)
	origin   int // the step of the last Restart
	// partial has the start, and then the result after each binary digit of the last request.
	partial []partialResult
}

type partialResult struct {
	steps int
	x     []float64
}

// NewDoubling is given R. If the steps conserve a sum of entries of x, conserve should remove from each doubled R the
// rounding error in that sum, which further doubling would amplify. Otherwise conserve is nil.
func NewDoubling(change *mat.Dense, conserve func(change *mat.Dense)) *Doubling {
	return &Doubling{changes: []*mat.Dense{change}, conserve: conserve}
}

// twice returns 2R + R².
func twice(change *mat.Dense) *mat.Dense {
	double := linalg.Product(change, change)
	floats.AddScaled(double.RawMatrix().Data, 2, change.RawMatrix().Data)
	return double
}

// change returns what 2^digit steps add.
func (d *Doubling) change(digit int) *mat.Dense {
	for len(d.changes) <= digit {
		next := twice(d.changes[len(d.changes)-1])
		if d.conserve != nil {
			d.conserve(next)
		}
		d.changes = append(d.changes, next)
	}
	return d.changes[digit]
}

// Restart goes on from x at a step.
func (d *Doubling) Restart(step int, x []float64) {
	d.origin = step
	d.partial = []partialResult{{0, slices.Clone(x)}}
}

// At returns x at a step. The result is valid until the next call.
func (d *Doubling) At(step int) []float64 {
	steps := step - d.origin
	// Keep the partial results for the leading digits that this request shares with the last, and add its other digits.
	for len(d.partial) > 1 && !isLeadingPart(d.partial[len(d.partial)-1].steps, steps) {
		d.partial = d.partial[:len(d.partial)-1]
	}
	for {
		from := d.partial[len(d.partial)-1]
		if from.steps == steps {
			return from.x
		}
		digit := bits.Len(uint(steps-from.steps)) - 1
		change := d.change(digit)
		d.partial = slices.Grow(d.partial, 1)[:len(d.partial)+1] // with the memory of an earlier one, if any
		to := &d.partial[len(d.partial)-1]
		to.steps = from.steps + 1<<digit
		to.x = append(to.x[:0], from.x...)
		for i := range to.x {
			to.x[i] += floats.Dot(change.RawRowView(i), from.x)
		}
		linalg.Flush(to.x, linalg.Negligible)
	}
}

// isLeadingPart reports whether part is whole with its lowest binary digits cleared.
func isLeadingPart(part, whole int) bool {
	low := bits.TrailingZeros(uint(part))
	return part>>low == whole>>low
}

// DoublingCost is the cost of calling At for so many of the steps up to last, with an x of a size.
func DoublingCost(size float64, last int, visits float64) float64 {
	digits := float64(bits.Len(uint(last)))
	row := cost.Loop + cost.Stream*size
	return quota.IfFits((digits+2)*size*size, digits*linalg.ProductCost(size, size, size)+visits*size*row)
}
