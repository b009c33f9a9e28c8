package sim

import (
	"context"
	"math"
	"math/bits"

	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/internal/job"
	"github.com/tdsde/tdsde/runner/internal/sim/flow"
	"github.com/tdsde/tdsde/runner/internal/sim/lanes"
	"github.com/tdsde/tdsde/runner/internal/sim/recursion"
)

// A laneSet is some of a tile's paths, one bit each.
type laneSet uint64

const allLanes laneSet = math.MaxUint64

func (l laneSet) has(p int) bool { return l>>p&1 == 1 }

func (l laneSet) count() int64 { return int64(bits.OnesCount64(uint64(l))) }

// copyLanes copies the chosen lanes of each row.
func copyLanes(dst, src []vec.Row, chosen laneSet) {
	for ; chosen != 0; chosen &= chosen - 1 {
		p := bits.TrailingZeros64(uint64(chosen))
		for i := range src {
			dst[i][p] = src[i][p]
		}
	}
}

// A tile is 64 paths that are stepped together.
//
// The steps know nothing of stopping. A path that stops leaves its position in stoppedAt, and its lane runs on: the
// control variate needs its noise to keep a mean of zero. The lanes of diverged paths, and the unused ones past the
// end of the block, run on unread too.
type tile struct {
	streams   vec.Streams
	x         []vec.Row        // (1, e), for a diffusion
	firstKick []vec.Row        // of a diffusion's present piece
	y         []vec.Row        // (0, Y), with control variates
	stoppedAt []vec.Row        // e, with a radius
	paths     *recursion.Paths // the recursion's own state

	unused, stopped, diverged laneSet
	// safeUnits is how many more units can take no running path out of the ball.
	safeUnits int
}

// A block is the paths of one Sums. Its tiles keep in step, stretch by stretch, so
// that they share the control variate's tables and are recorded together.
type block struct {
	*Simulator
	tiles           []*tile
	stepper         stepper
	recorder        *recorder
	mean            *meanPath // with control variates
	spareY, scratch []vec.Row
}

func newBlock(s *Simulator, first, count int) *block {
	b := &block{Simulator: s, stepper: s.dynamics.newStepper()}
	size := len(s.initial)
	if s.control != nil {
		b.mean = s.newMeanPath()
		b.spareY = lanes.New(size)
		b.scratch = lanes.New(size)
	}
	for done := 0; done < count; done += vec.Lanes {
		t := &tile{y: lanes.New(len(b.spareY)), unused: allLanes << (count - done)}
		t.streams.Seed(s.key, first+done)
		b.stepper.start(t)
		if s.spec.Radius > 0 {
			t.stoppedAt = lanes.New(size - 1)
			b.stopOutside(t)
		}
		b.tiles = append(b.tiles, t)
	}
	b.recorder = newRecorder(b, count, s.keptOf(first, count))
	return b
}

func (b *block) run(ctx context.Context) (*Sums, error) {
	b.recorder.record(0)
	for i := range b.intervals {
		in := &b.intervals[i]
		for s := range in.Stretches() {
			err := b.cross(ctx, s)
			if err != nil {
				return nil, err
			}
		}
		b.recorder.record(i + 1)
		if in.End() == float64(b.spec.AverageStart()) {
			b.restartAverage(in.End())
		}
	}
	return b.recorder.finish(), ctx.Err()
}

// cross takes all tiles over one stretch.
func (b *block) cross(ctx context.Context, s job.Stretch) error {
	var toMiddle flow.Flow
	if b.control != nil {
		toMiddle = b.mean.enter(s)
		b.stepper.prepare(s, b.mean.x)
	} else {
		b.stepper.prepare(s, nil)
	}
	for _, t := range b.tiles {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if b.finished(t) {
			continue
		}
		if b.control != nil {
			b.moveControl(t, toMiddle)
		}
		if b.spec.Radius == 0 {
			b.stepper.advance(t, 0, s.Units)
		} else {
			b.advanceInBall(t, s.Units)
		}
		if b.control != nil {
			b.stepper.finish(t)
		}
	}
	return nil
}

func (b *block) moveControl(t *tile, f flow.Flow) {
	f.Move(b.kernel, b.spareY, t.y, b.scratch)
	t.y, b.spareY = b.spareY, t.y
}

// restartAverage clears the sums of the paths and of their control variates.
func (b *block) restartAverage(step float64) {
	for _, t := range b.tiles {
		b.stepper.clearSums(t)
	}
	if b.control == nil {
		return
	}
	toEnd := b.mean.restartAverage(step)
	for _, t := range b.tiles {
		b.moveControl(t, toEnd)
		clear(t.y[1+b.spec.System.Moving():])
	}
}

// finished reports whether nothing more will be read from the tile's steps.
func (b *block) finished(t *tile) bool {
	if b.control != nil {
		return t.unused|t.diverged == allLanes
	}
	return t.unused|t.diverged|t.stopped == allLanes
}
