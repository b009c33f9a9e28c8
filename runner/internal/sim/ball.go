package sim

import "math"

// advanceInBall takes units, and stops each path at the first that leaves the ball.
// It does not look while no path can have reached the edge.
func (b *block) advanceInBall(t *tile, units int) {
	for done := 0; done < units; {
		count := min(units-done, t.safeUnits+1)
		b.stepper.advance(t, done, count)
		done += count
		t.safeUnits -= count
		if t.safeUnits < 0 {
			b.stopOutside(t)
		}
	}
}

// stopOutside stops the running paths that are outside the ball, and works out how long the others are safe.
func (b *block) stopOutside(t *tile) {
	limit, farthest := b.spec.Radius*b.spec.Radius, 0.0
	running, outside := ^(t.unused | t.stopped | t.diverged), laneSet(0)
	for p, square := range b.stepper.squaredNorms(t) {
		switch {
		case !(square > farthest) || !running.has(p): // the usual case: no farther out than one inside
		case square > limit:
			outside |= 1 << p
		default:
			farthest = square
		}
	}
	t.safeUnits = 0
	safe := (b.spec.Radius - math.Sqrt(farthest)) / b.reach
	if safe >= 1 {
		t.safeUnits = int(min(safe, math.MaxInt32-1))
	}
	if outside != 0 {
		t.stopped |= outside
		copyLanes(t.stoppedAt, b.stepper.read(t), outside)
	}
}
