// Package cost is the one model of how long work takes.
//
// A cost is a time in nanoseconds on one fast core, found by counting operations and multiplying by the prices here.
// Each package quotes its own work, and the plan decides by those quotes and never by a clock, so a run is the same on
// every machine. A change of price changes the jobs of new runs, but not those that a checkpoint has stored.
package cost

// The prices for one path of a batch, on the AVX2 kernel.
const (
	LaneFMA = 0.04 // a multiply-add of a matrix product
	LaneOp  = 0.08 // any other operation on a row of paths
	Normal  = 0.6  // a normal draw
)

// The prices of plain Go.
const (
	Scalar = 0.4  // a multiply-add
	Gather = 0.7  // a multiply-add through an index
	Stream = 0.25 // a multiply-add along a vector
	Loop   = 2.5  // starting a short loop
)
