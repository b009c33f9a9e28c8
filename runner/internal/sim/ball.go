package sim

import (
	"math"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/internal/sim/recursion"
	"github.com/tdsde/tdsde/runner/internal/vec"
)

// squaredNorm returns ‖θ‖² at θ = θ* + e.
func squaredNorm(s *model.System, e []float64) (square float64) {
	for i, star := range s.ThetaStar {
		square += (star + e[i]) * (star + e[i])
	}
	return square
}

// reach bounds the length of a step that starts inside the ball. A diffusion is given no bound.
func reach(spec Spec) float64 {
	if spec.Process != model.TD {
		return math.Inf(1)
	}
	return recursion.Reach(spec.recursion(), spec.Radius)
}

// advanceInBall takes steps, and stops each path at the first that leaves the ball.
// It does not look while no path can have reached the edge.
func (b *block) advanceInBall(t *tile, l *leg, steps int) {
	for steps > 0 {
		n := min(steps, t.safeSteps+1)
		b.stepper.advance(t, l, n)
		if steps, t.safeSteps = steps-n, t.safeSteps-n; t.safeSteps < 0 {
			b.stopOutside(t, l)
		}
	}
}

func (b *block) stopOutside(t *tile, l *leg) {
	limit, farthest := b.spec.Radius*b.spec.Radius, 0.0
	running, outside := ^(t.unused | t.stopped | t.diverged), lanes(0)
	for p, square := range b.squaredNorms(t, l) {
		switch {
		case !running.has(p) || !(square > farthest):
		case square > limit:
			outside |= 1 << p
		default:
			farthest = square
		}
	}
	t.safeSteps = 0
	if safe := (b.spec.Radius - math.Sqrt(farthest)) / b.reach; safe >= 1 {
		t.safeSteps = int(min(safe, math.MaxInt32-1))
	}
	if outside != 0 {
		b.stepper.settle(t, l)
		t.stopped |= outside
		copyLanes(t.rested, t.x[1:], outside)
	}
}

func (b *block) squaredNorms(t *tile, l *leg) *vec.Row {
	if known := b.stepper.knownSquares(t); known != nil {
		return known
	}
	b.stepper.settle(t, l)
	copy(b.theta, t.x[1:])
	b.kernel.MulAdd(b.theta, b.spec.System.ThetaStar, t.x[:1])
	b.kernel.Products(b.squares, &b.theta[0], b.theta[:1])
	for i := 1; i < len(b.theta); i++ {
		b.kernel.AddProducts(b.squares, &b.theta[i], b.theta[i:i+1])
	}
	return &b.squares[0]
}
