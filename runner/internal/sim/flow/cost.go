package flow

import (
	"math"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/internal/job"
	"github.com/tdsde/tdsde/runner/internal/sim/lanes"
)

// MoveCost is the price of moving one path by a flow of the usual length.
func MoveCost(spec job.Spec) float64 {
	const usualNorm = 0.1 // of the exponent
	d, moving := float64(spec.System.D), float64(spec.System.Moving())
	terms := seriesTerms(usualNorm, tolerance(spec))
	return min(matrixWork(d, moving), seriesWork(terms, d, driftEntries(spec)))
}

// MakeCost is the price of one exponential: a few passes over its matrix and, unless
// it stays a series, about a dozen products by that.
func MakeCost(spec job.Spec) float64 {
	d, moving := float64(spec.System.D), float64(spec.System.Moving())
	passes, move := 400*cost.Loop+8*d*d*cost.Scalar, MoveCost(spec)
	if move < matrixWork(d, moving) {
		return passes
	}
	columns := math.Ceil((1+moving)/vec.Lanes) * vec.Lanes
	return passes + columns*(move+12*lanes.OperatorCost(d*d, driftEntries(spec)))
}

// driftEntries counts the entries of a process's drift that are not 0.
func driftEntries(spec job.Spec) float64 {
	s := spec.System
	if spec.Process.CorrectsDrift() {
		return float64(s.D * s.Moving())
	}
	type key struct{}
	return model.Derived(s, key{}, func() float64 { return float64(lanes.CountNonzero(lanes.Elements(s.A))) })
}
