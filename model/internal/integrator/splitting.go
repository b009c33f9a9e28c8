// Package integrator says how a model is taken through the recursion's steps. The simulator and the exact solver both
// follow it, so the solver can find the simulation's bias.
//
// Begin with [Splitting] in splitting.go. schedule.go has the stepsizes, span.go their sums over a run of steps,
// generator.go the drift over such a span, and flow.go its exponential.
package integrator

import "math"

// GaussNode is where the first of a piece's two kicks falls, as a share of the piece.
// The second is as far from its end.
const GaussNode = 0.5 - 1.7320508075688772/6 // ½ − √3/6

// Echo is how much more than its own share of a piece's first kick the second one sees.
const Echo = math.Sqrt2 - 1

// A Splitting is the models' integrator over Steps steps from the step From. They are cut into equal pieces. A piece of
// length h is exact drift, with a kick at each of its two Gauss nodes. With c = GaussNode and s = √(αh/2):
//
//	drift for c·h;         y = s·B(x)z₁;  x ← x + y
//	drift for (1 − 2c)·h;  x ← x + s·B(x + Echo·y)z₂
//	drift for c·h
//
// The mean is exact. The nodes leave an error of αh⁴ in a variance. The second kick sees the first √2 times over,
// which supplies the noise of the noise, and leaves α²h².
//
// Kicks count from 0, and the drift leads from each to the next:
//
//	Drift(0), Kick(0), Drift(1), …, Kick(Kicks() − 1), Drift(Kicks()).
type Splitting struct {
	Schedule    Schedule
	Alpha       float64
	From, Steps float64
	Pieces      int
}

// Kicks returns how many kicks there are.
func (s Splitting) Kicks() int { return 2 * s.Pieces }

func (s Splitting) pieceSteps() float64 { return s.Steps / float64(s.Pieces) }

// pieceStart returns the step at which the piece of kick i begins.
func (s Splitting) pieceStart(i int) float64 { return s.From + float64(i/2)*s.pieceSteps() }

// node returns the step, with its fraction, at which kick i falls.
func (s Splitting) node(i int) float64 {
	within := [2]float64{GaussNode, 1 - GaussNode}[i%2]
	return s.From + (float64(i/2)+within)*s.pieceSteps()
}

// Drift returns the span that ends at kick i, or for i = Kicks() at the last step.
func (s Splitting) Drift(i int) Span {
	from, share := s.From, GaussNode
	if i > 0 {
		from = s.node(i - 1)
	}
	switch {
	case i%2 == 1:
		share = 1 - 2*GaussNode
	case i > 0 && i < s.Kicks(): // from one piece into the next
		share = 2 * GaussNode
	}
	steps := share * s.pieceSteps()
	span := s.Schedule.Span(s.Alpha, from, steps)
	if !s.Schedule.Constant() {
		span.TimeTilt = s.Schedule.tiltOver(s.Alpha, from, steps)
		span.SquaresTilt = s.Schedule.squared(s.Alpha).tiltOver(s.Alpha*s.Alpha, from, steps)
	}
	return span
}

// Kick returns s² for kick i, by which its covariance is a multiple of Γ. The two kicks of a piece
// share its Σαₖ², in proportion to the αₖ² at their nodes.
func (s Splitting) Kick(i int) float64 {
	whole := s.Schedule.Span(s.Alpha, s.pieceStart(i), s.pieceSteps()).Squares
	if s.Schedule.Constant() {
		return whole / 2
	}
	own, other := s.squareAtNode(i), s.squareAtNode(i^1) // i^1 is the piece's other kick
	return whole * own / (own + other)
}

// squareAtNode returns the mean of αₖ² over the one step around a node, or as near to that as its piece allows.
// αₖ itself is a staircase, whose value at the node would be off by as much as the recursion is from the SDE.
func (s Splitting) squareAtNode(i int) float64 {
	window := min(1, s.pieceSteps())
	earliest := s.pieceStart(i)
	latest := earliest + s.pieceSteps() - window
	from := min(max(s.node(i)-window/2, earliest), latest)
	return s.Schedule.Span(s.Alpha, from, window).Squares
}
