package sim

import (
	"context"
	"math"

	"github.com/tdsde/tdsde/runner/internal/sim/recursion"
	"github.com/tdsde/tdsde/runner/internal/vec"
)

// A lanes is a set of a tile's paths, one bit each.
type lanes uint64

const allLanes lanes = math.MaxUint64

func (l lanes) has(p int) bool { return l>>p&1 == 1 }

// A tile is 64 paths that are stepped together.
//
// The steps know nothing of stopping. A path that stops leaves its position in
// rested, and its lane runs on: the control variate needs its noise to keep a mean
// of zero. The lanes of diverged paths, and those past the end of the block, run on
// unread too.
type tile struct {
	streams vec.Streams
	x       []vec.Row // (1, e)
	y       []vec.Row // (0, Y), with control variates
	rested  []vec.Row // e, with a radius

	unused, stopped, diverged lanes
	// safeSteps is how many more steps can take no running path out of the ball.
	safeSteps int

	paths     *recursion.Paths // the recursion's own state
	afterKick bool             // a diffusion's x lacks the half drift that ends its substep
}

// A block is the paths of one Sums. Its tiles keep in step, stretch by stretch, so
// that they share the control variate's tables and are recorded together.
type block struct {
	*Simulator
	tiles          []*tile
	stepper        stepper
	recorder       *recorder
	mean           meanPath
	spareY         []vec.Row
	theta, squares []vec.Row // with a radius
}

func newBlock(s *Simulator, first, count int) *block {
	b := &block{Simulator: s, stepper: s.process.newStepper(), mean: newMeanPath(s.initial)}
	size := len(s.initial)
	start := make([]vec.Row, size)
	for i, v := range s.initial {
		start[i].Fill(v)
	}
	if s.control != nil {
		b.spareY = make([]vec.Row, size)
	}
	if s.spec.Radius > 0 {
		b.theta, b.squares = make([]vec.Row, size-1), make([]vec.Row, 1)
	}
	for done := 0; done < count; done += vec.Lanes {
		t := &tile{x: make([]vec.Row, size), y: make([]vec.Row, len(b.spareY)), unused: allLanes << (count - done)}
		t.streams.Seed(s.key, first+done)
		copy(t.x, start)
		b.stepper.start(t)
		if s.spec.Radius > 0 {
			t.rested = make([]vec.Row, size-1)
			b.stopOutside(t, nil)
		}
		b.tiles = append(b.tiles, t)
	}
	b.recorder = newRecorder(s, b.tiles, count, s.keptOf(first, count))
	return b
}

func (b *block) run(ctx context.Context) (*Sums, error) {
	b.recorder.record(0)
	for i, l := range b.legs {
		for _, group := range l.stretches {
			for range group.count {
				if err := b.stretch(ctx, l, group); err != nil {
					return nil, err
				}
			}
		}
		for _, t := range b.tiles {
			b.stepper.settle(t, l)
		}
		b.recorder.record(i + 1)
	}
	return b.recorder.finish(), ctx.Err()
}

func (b *block) stretch(ctx context.Context, l *leg, group stretches) error {
	if b.control != nil {
		b.mean.move(group.lead)
		b.stepper.aim(b.mean.x, l)
	}
	for _, t := range b.tiles {
		if err := ctx.Err(); err != nil {
			return err
		}
		if b.finished(t) {
			continue
		}
		if b.control != nil {
			b.kernel.Mul(b.spareY[1:], group.lead.lower, t.y)
			t.y, b.spareY = b.spareY, t.y
		}
		if b.spec.Radius == 0 {
			b.stepper.advance(t, l, group.units)
		} else {
			b.advanceInBall(t, l, group.units)
		}
		if b.control != nil {
			b.stepper.collect(t, group.units)
		}
	}
	return nil
}

// finished reports whether nothing more will be read from the tile's steps.
func (b *block) finished(t *tile) bool {
	if b.control != nil {
		return t.unused|t.diverged == allLanes
	}
	return t.unused|t.diverged|t.stopped == allLanes
}
