package job

import (
	"math"

	"github.com/tdsde/tdsde/model/vec"
)

// An Offer is an engine that can take a process's steps, with its prices in the sense of package cost.
// They are for one path unless they say otherwise.
type Offer struct {
	Engine Engine
	Depth  int

	// OwnStep is the engine's own work in a step, by which offers are compared.
	OwnStep float64
	Step    float64 // all of one step of the recursion, one episode, or one kick
	Read    float64 // taking x out of the engine's own layout, at a recorded step

	// What the control variate adds: to a step, to a stretch, and to a stretch of a whole block.
	ControlStep, ControlStretch, Linearize float64

	SetUp float64 // for all paths
}

// A Quote is the cost of a job. The names here are part of the checkpoint's format.
type Quote struct {
	PathCost  float64
	SetUpCost float64 // of a simulator
	// BlockCost is the part of a whole block's cost that does not grow with its paths. PathCost has its share of it.
	BlockCost float64
}

// CostOf returns the cost of some paths, in blocks of a given length. Paths run in whole tiles,
// and a short block pays for all of a block's own work.
func (q Quote) CostOf(paths, blockPaths int) float64 {
	lanes := math.Ceil(float64(paths)/vec.Lanes) * vec.Lanes
	blocks := lanes / float64(blockPaths)
	return lanes*q.PathCost + (math.Ceil(blocks)-blocks)*q.BlockCost
}
