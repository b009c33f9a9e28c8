package sim

import (
	"math"
	"math/bits"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/internal/vec"
)

// divergenceLimit is the size of a coordinate past which its path has diverged.
const divergenceLimit = 1e100

// A column holds one number for each path of a block: a row for each tile.
type column []vec.Row

// A recorder fills a block's Sums.
type recorder struct {
	*Simulator
	tiles   []*tile
	sums    *Sums
	batches []*observable.Batch

	columns       []column    // e, by coordinate
	coordinates   [][]float64 // the same memory, cut to the block's paths
	values, other column
	weights       []float64
	parts         vec.Parts

	averages, squares [][]float64 // the floor's time averages, by test and path
}

func newRecorder(s *Simulator, tiles []*tile, count, kept int) *recorder {
	d := s.spec.System.D
	r := &recorder{
		Simulator: s, tiles: tiles, sums: newSums(s.layout(), count, kept),
		values: make(column, len(tiles)), other: make(column, len(tiles)), weights: make([]float64, d),
	}
	for range d {
		c := make(column, len(tiles))
		r.columns, r.coordinates = append(r.columns, c), append(r.coordinates, r.flat(c))
	}
	for _, test := range s.spec.Tests {
		r.batches = append(r.batches, test.NewBatch(count))
		if s.spec.Floor {
			r.averages, r.squares = append(r.averages, make([]float64, count)), append(r.squares, make([]float64, count))
		}
	}
	return r
}

func (r *recorder) flat(c column) []float64 { return vec.Flat(c)[:r.sums.Paths] }

// record takes note of the paths at a recorded step.
func (r *recorder) record(step int) {
	r.gather()
	stopped, diverged := 0, 0
	for _, t := range r.tiles {
		stopped += bits.OnesCount64(uint64(t.stopped))
		diverged += bits.OnesCount64(uint64(t.diverged))
	}
	if r.spec.Floor {
		r.sums.diverged[0] = int64(diverged)
		r.addToAverages(step)
		return
	}
	r.sums.stopped[step], r.sums.diverged[step] = int64(stopped), int64(diverged)
	r.keep(step)
	if diverged > 0 { // an average over the survivors would be a wrong answer
		return
	}
	for test := range r.batches {
		r.recordTest(step, test)
	}
	if r.spec.Covariance {
		r.recordCovariance(step)
	}
}

// gather copies the paths into the columns, and marks those that have diverged.
func (r *recorder) gather() {
	for j, t := range r.tiles {
		copyLanes(t.x[1:], t.rested, t.stopped)
		for i, c := range r.columns {
			c[j] = t.x[1+i]
		}
	}
	for _, coordinate := range r.coordinates {
		if _, squares := r.kernel.Centre(&r.parts, coordinate, 0); squares < divergenceLimit*divergenceLimit {
			continue
		}
		for p, v := range coordinate {
			if !(math.Abs(v) <= divergenceLimit) {
				r.tiles[p/vec.Lanes].diverged |= 1 << (p % vec.Lanes)
			}
		}
	}
}

// copyLanes copies the chosen lanes of each row.
func copyLanes(dst, src []vec.Row, chosen lanes) {
	for ; chosen != 0; chosen &= chosen - 1 {
		p := bits.TrailingZeros64(uint64(chosen))
		for i := range src {
			dst[i][p] = src[i][p]
		}
	}
}

func (r *recorder) keep(step int) {
	for p := range r.sums.KeptPaths() {
		position := r.sums.position(p, step)
		for i, coordinate := range r.coordinates {
			position[i] = coordinate[p]
		}
		if r.tiles[p/vec.Lanes].diverged.has(p % vec.Lanes) {
			position[0] = math.NaN()
		}
	}
}

func (r *recorder) recordTest(step, test int) {
	values := r.flat(r.values)
	r.batches[test].Values(values, r.coordinates)
	plain := r.centre(values)
	if r.spec.Tests[test].Variance {
		r.recordVariance(step, test, plain)
		return
	}
	means := r.sums.meansOf(step, test)
	means[0] = plain
	if r.control != nil {
		r.addControl(r.values, step, test, -1)
		means[1] = r.centre(values)
		means[1].Mean += plain.Mean
	}
}

// recordVariance is given the moments of Lθ, whose centred values are in r.values.
// With control variates, var(Lθ) − var(LY) is the covariance of Lθ − LY and Lθ + LY.
func (r *recorder) recordVariance(step, test int, plain estimators.Moments) {
	values, other := r.flat(r.values), r.flat(r.other)
	pairs := r.sums.pairsOf(step, test)
	pairs[0] = estimators.Pair{X: plain, Y: plain, Comoments: r.comoments(values, values)}
	if r.control == nil {
		return
	}
	copy(other, values)
	r.addControl(r.values, step, test, -1)
	r.addControl(r.other, step, test, 1)
	pairs[1] = r.pair(values, other)
	pairs[1].X.Mean += plain.Mean
	pairs[1].Y.Mean += plain.Mean
	*r.sums.knownOf(step, test) = r.control.variances[step][test]
}

// addControl adds sign·∇φ(θ̄)·Y to c.
func (r *recorder) addControl(c column, step, test int, sign float64) {
	for i, g := range r.control.gradients[step][test] {
		r.weights[i] = sign * g
	}
	for j, t := range r.tiles {
		r.kernel.MulAdd(c[j:j+1], r.weights, t.y[1:])
	}
}

func (r *recorder) recordCovariance(step int) {
	d := len(r.coordinates)
	for i, coordinate := range r.coordinates {
		r.sums.coordinates[step*d+i] = r.centre(coordinate)
	}
	for i, j := range r.sums.entries {
		*r.sums.comomentsOf(step, i, j) = r.comoments(r.coordinates[i], r.coordinates[j])
	}
}

// centre returns the moments of x and subtracts its mean. Starting from one of the
// values gives equal values a spread of exactly zero.
func (r *recorder) centre(x []float64) estimators.Moments {
	pivot := x[0]
	sum, _ := r.kernel.Centre(&r.parts, x, pivot)
	shift := sum / float64(len(x))
	_, squares := r.kernel.Centre(&r.parts, x, shift)
	return estimators.Moments{Mean: pivot + shift, Squares: squares}
}

func (r *recorder) comoments(x, y []float64) (c estimators.Comoments) {
	c.XY, c.XXY, c.XYY, c.XXYY = r.kernel.Comoments(&r.parts, x, y)
	return c
}

func (r *recorder) pair(x, y []float64) estimators.Pair {
	p := estimators.Pair{X: r.centre(x), Y: r.centre(y)}
	p.Comoments = r.comoments(x, y)
	return p
}

// addToAverages adds a sample to the floor's time averages. Step 1 ends the burn-in.
func (r *recorder) addToAverages(step int) {
	if step == 0 {
		return
	}
	values, weight := r.flat(r.values), 1/float64(len(r.legs))
	for test, batch := range r.batches {
		batch.Values(values, r.coordinates)
		averages, squares := r.averages[test], r.squares[test]
		for p, v := range values {
			averages[p] += weight * v
			squares[p] += weight * v * v
		}
	}
}

func (r *recorder) finish() *Sums {
	for test, averages := range r.averages {
		if r.spec.Tests[test].Variance {
			r.sums.pairsOf(0, test)[0] = r.pair(averages, r.squares[test])
		} else {
			r.sums.meansOf(0, test)[0] = r.centre(averages)
		}
	}
	return r.sums
}
