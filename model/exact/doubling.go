package exact

import (
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// A doubling takes any number of steps x ← x + Rx in a time that grows as its logarithm.
// It keeps R and never I + R, so that a change of order α keeps all its digits.
type doubling struct {
	changes []*mat.Dense // what 1, 2, 4, … steps add
	// conserve, if not nil, rids each of them of the rounding in a conserved sum, which doubling would amplify.
	conserve func(change *mat.Dense)
	// The steps are taken from the highest binary digit down, so a result does not depend on
	// what was asked before. stops has the start, and the result after each digit of the last request.
	stops []stop
}

type stop struct {
	steps int
	x     []float64
}

func newDoubling(change *mat.Dense) *doubling { return &doubling{changes: []*mat.Dense{change}} }

// twice returns 2R + R², what two steps add.
func twice(change *mat.Dense) *mat.Dense {
	double := linalg.Product(change, change)
	floats.AddScaled(double.RawMatrix().Data, 2, change.RawMatrix().Data)
	return double
}

func (d *doubling) startAt(x []float64) { d.stops = []stop{{0, slices.Clone(x)}} }

// after returns x after so many steps. It holds until the next call.
func (d *doubling) after(steps int) []float64 {
	for len(d.stops) > 1 && !isLeadingPart(d.stops[len(d.stops)-1].steps, steps) {
		d.stops = d.stops[:len(d.stops)-1]
	}
	for {
		from := d.stops[len(d.stops)-1]
		if from.steps == steps {
			return from.x
		}
		digit := bits.Len(uint(steps-from.steps)) - 1
		for len(d.changes) <= digit {
			d.changes = append(d.changes, twice(d.changes[len(d.changes)-1]))
			if d.conserve != nil {
				d.conserve(d.changes[len(d.changes)-1])
			}
		}
		d.stops = slices.Grow(d.stops, 1)[:len(d.stops)+1] // with the memory of an earlier stop, if any
		to := &d.stops[len(d.stops)-1]
		to.steps, to.x = from.steps+1<<digit, append(to.x[:0], from.x...)
		for i := range to.x {
			to.x[i] += floats.Dot(d.changes[digit].RawRowView(i), from.x)
		}
		flush(to.x, negligible)
	}
}

// isLeadingPart reports whether part is whole with its lowest binary digits cleared.
func isLeadingPart(part, whole int) bool {
	low := bits.TrailingZeros(uint(part))
	return part>>low == whole>>low
}

// doublingCost is that of visiting so many of the steps up to last, with a matrix of a size.
func doublingCost(size float64, last int, visits float64) float64 {
	digits := float64(bits.Len(uint(last)))
	row := cost.Loop + cost.Stream*size
	return within((digits+2)*size*size, digits*linalg.ProductCost(size, size, size)+visits*size*row)
}

// increment sets sum to (e^{hL} − I)x by its Taylor series, to the rounding of each entry.
// It reports false if h is too long for that. The scratch is two vectors like x.
func increment(sum, x []float64, apply func(dst, x []float64), h float64, scratch [][]float64) bool {
	term, previous := scratch[0], scratch[1]
	clear(sum)
	copy(previous, x)
	for j := 1; j <= mostIncrementTerms; j++ {
		apply(term, previous)
		factor, done := h/float64(j), true
		for i := range term {
			term[i] *= factor
			sum[i] += term[i]
			done = done && !(math.Abs(term[i]) > epsilon*(math.Abs(sum[i])+math.Abs(x[i]))+negligible)
		}
		if done {
			return true
		}
		term, previous = previous, term
	}
	return false
}
