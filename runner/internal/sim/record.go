package sim

import (
	"math"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/internal/sim/flow"
	"github.com/tdsde/tdsde/runner/internal/sim/lanes"
)

// A path has diverged once a coordinate passes divergenceLimit times the problem's own size.
const divergenceLimit = 1e100

// A column holds one number for each path of a block: a row for each tile.
type column []vec.Row

// A recorder fills a block's Sums.
type recorder struct {
	*block
	sums    *Sums
	batches []*observable.Batch

	columns       []column    // the iterate's error, by coordinate
	coordinates   [][]float64 // the same memory, cut to the block's paths
	values, other column
	weights       []float64
	parts         vec.Parts

	// For the quadratic term: the iterate's Y at the recorded step, by tile, and scratch space.
	iterateY [][]vec.Row
	terms    []vec.Row

	averages, squares [][]float64          // the floor's time averages of each value and its square, by test and path
	totals            map[int][2][]float64 // of each auc over the steps, by test, version and path
}

func newRecorder(b *block, count, kept int) *recorder {
	s, tiles := b.Simulator, b.tiles
	d := s.spec.System.Base.D
	r := &recorder{
		block: b, sums: newSums(s.layout(), count, kept),
		values: make(column, len(tiles)), other: make(column, len(tiles)), weights: make([]float64, s.spec.System.D),
	}
	stride := len(tiles) | 1 // odd: a power of two would crowd a tile's rows into a few sets of the cache
	all := make(column, d*stride)
	for i := range d {
		c := all[i*stride:][:len(tiles)]
		r.columns, r.coordinates = append(r.columns, c), append(r.coordinates, r.flat(c))
	}
	r.totals = map[int][2][]float64{}
	for i, test := range s.spec.Tests {
		if test.Running {
			r.totals[i] = [2][]float64{make([]float64, count), make([]float64, count)}
		}
		r.batches = append(r.batches, test.NewBatch(count))
		if s.spec.Floor {
			r.averages = append(r.averages, make([]float64, count))
			r.squares = append(r.squares, make([]float64, count))
		}
	}
	if s.control != nil && s.control[0].onward != nil {
		r.terms = lanes.New(d)
		for range tiles {
			r.iterateY = append(r.iterateY, make([]vec.Row, d))
		}
	}
	return r
}

func (r *recorder) flat(c column) []float64 { return vec.Flat(c)[:r.sums.Paths] }

// record takes note of the paths at a recorded step.
func (r *recorder) record(step int) {
	readout := r.spec.Readout(step)
	r.gather(readout)
	var stopped, diverged int64
	for _, t := range r.tiles {
		stopped += t.stopped.count()
		diverged += t.diverged.count()
	}
	if r.spec.Floor {
		r.sums.diverged[0] = diverged
		r.addToAverages(step)
		return
	}
	r.sums.stopped[step], r.sums.diverged[step] = stopped, diverged
	r.keep(step)
	if diverged > 0 { // an average over the survivors would be a wrong answer
		return
	}
	if r.iterateY != nil {
		r.gatherY(r.control[step].onward, readout)
	}
	for test := range r.batches {
		r.recordTest(step, test)
	}
	if r.spec.Covariance {
		r.recordCovariance(step)
	}
}

// gather copies the iterates into the columns.
func (r *recorder) gather(readout model.Readout) {
	for j, t := range r.tiles {
		e := r.stepper.read(t)
		copyLanes(e, t.stoppedAt, t.stopped)
		r.markDiverged(t, e[:r.spec.System.Moving()])
		for i, c := range r.columns {
			r.readOut(c[j:j+1], readout, e, i)
		}
	}
}

// gatherY does the same for the control variates.
func (r *recorder) gatherY(onward flow.Flow, readout model.Readout) {
	for j, t := range r.tiles {
		onward.Move(r.kernel, r.spareY, t.y, r.scratch)
		for i := range r.iterateY[j] {
			r.readOut(r.iterateY[j][i:i+1], readout, r.spareY[1:], i)
		}
	}
}

// readOut stores coordinate i of the iterate at e in the one row of dst.
func (r *recorder) readOut(dst []vec.Row, readout model.Readout, e []vec.Row, i int) {
	first := true
	for c, weight := range readout {
		row := e[c*len(r.columns)+i:][:1]
		switch {
		case weight == 0:
			continue
		case first:
			r.kernel.Mul(dst, readout[c:c+1], row)
		default:
			r.kernel.MulAdd(dst, readout[c:c+1], row)
		}
		first = false
	}
}

func (r *recorder) markDiverged(t *tile, e []vec.Row) {
	limit := divergenceLimit * r.errorUnit
	_, squares := r.kernel.Centre(&r.parts, vec.Flat(e), 0) // Σe² over the whole tile
	if squares < limit*limit {                              // then no coordinate of any path is past it
		return
	}
	for at, v := range vec.Flat(e) {
		if !(math.Abs(v) <= limit) {
			lane := laneSet(1) << (at % vec.Lanes)
			t.diverged |= lane &^ t.unused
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

// addToAverages adds a sample to the floor's time averages. Step 1 ends the burn-in.
func (r *recorder) addToAverages(step int) {
	if step == 0 {
		return
	}
	values, weight := r.flat(r.values), 1/float64(len(r.intervals))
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
		switch r.spec.Tests[test].Kind {
		case observable.Variance:
			r.sums.pairsOf(0, test)[0] = r.pair(averages, r.squares[test])
		case observable.Mean, observable.Probability:
			r.sums.meansOf(0, test)[0] = r.centre(averages)
		case observable.Skewness, observable.Law:
		}
	}
	return r.sums
}
