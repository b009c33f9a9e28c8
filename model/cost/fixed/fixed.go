// Package fixed holds the weights by which a numerical routine picks its own algorithm from the shape of its data:
// dense or sparse, direct or iterative. Algorithms round differently, so a change here changes simulated bits, and
// needs a new version of the random streams. The prices of package cost may change freely.
package fixed

// The weights of operations, which package cost describes under the same names. They are roughly nanoseconds.
const (
	LaneFMA = 0.04
	LaneOp  = 0.08
	Scalar  = 0.4
	Gather  = 0.7
	Stream  = 0.25
	Loop    = 2.5
)
