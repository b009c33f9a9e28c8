package compare

import (
	"math"
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact/internal/readout"
	"github.com/tdsde/tdsde/model/exact/internal/reason"
	"github.com/tdsde/tdsde/model/internal/numeric"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/model/vec"
)

// A WeakError is the largest |the recursion's value − a model's| over all steps from the
// test's FirstStep on, recorded or not.
type WeakError struct {
	Max  float64
	Step int
	// Vanishing reports that there is no error: none above a Bound that is far too small to hide
	// one of second order in α. Max is then 0.
	Vanishing bool
	// Bound estimates the rounding error of Max, with room to spare. Under it Max is not given.
	Bound  float64
	Reason reason.Reason // why Max is NaN
}

// weakError returns a gap's peak, or why it is not known.
func (c *comparison) weakError(g *gap) WeakError {
	ofRecursion, ofModel := c.recursion.curves[g.test], g.model.curves[g.test]
	why := reason.Reason{Kind: reason.Overflow, Process: g.model.process, Step: c.Last()}
	switch {
	case ofRecursion.Reason.Kind == reason.RareRuns:
		why = ofRecursion.Reason
	case g.noSpread:
		why = reason.Reason{Kind: reason.NoSpread, Process: g.model.process}
		if numeric.Finite(ofModel.Values[len(c.Steps)-1]) { // the model has a variance
			why.Process = model.TD
		}
	case numeric.Finite(g.size):
		return c.rounding.judge(g, c.Tests[g.test], ofRecursion.Values)
	case ofRecursion.Reason.Kind == reason.Overflow:
		why = ofRecursion.Reason
	case ofModel.Reason.Kind == reason.Overflow:
		why = ofModel.Reason
	}
	return WeakError{Max: math.NaN(), Reason: why}
}

// judge compares a gap's peak with its rounding error, given the recursion's values. A peak under that error counts as
// 0 only if the error is at most vanishingMargin times a gap of second order in α. Otherwise it is not known.
func (r *rounding) judge(g *gap, test *observable.Test, values []float64) WeakError {
	const vanishingMargin = 0.01
	size := vec.Largest(slices.DeleteFunc(slices.Clone(values), math.IsNaN))
	bound, secondOrder := r.bounds(test, size)
	bound = max(bound, g.rounding) // the largest of many gaps is only as sure as the least sure of them
	if test.Kind == observable.Variance && r.isRandom() {
		secondOrder = min(secondOrder, size) // a gap that is as large as the variance itself is not 0
	}
	lost := WeakError{Max: math.NaN(), Bound: bound, Reason: reason.Reason{Kind: reason.LostInRounding}}
	switch {
	case test.Kind == observable.Skewness && g.rounding > readout.CoarsestCumulant*max(g.size, 1):
		return lost
	case g.size > bound:
		return WeakError{Max: g.size, Step: g.step, Bound: bound}
	}
	nothingMoves := g.size == 0 && secondOrder == 0 && !r.movesMean(test)
	if bound <= vanishingMargin*secondOrder || nothingMoves {
		return WeakError{Vanishing: true, Bound: bound}
	}
	return lost
}

// isRandom reports whether some state has two transitions, or some reward has noise.
func (r *rounding) isRandom() bool {
	return len(r.System.Update.Transitions) != r.System.N || r.System.Update.Noisy()
}

// movesMean reports whether any update moves the mean of a coordinate that the test uses.
func (r *rounding) movesMean(test *observable.Test) bool {
	return slices.ContainsFunc(test.Terms(), func(term observable.Term) bool {
		return slices.ContainsFunc(term.Factors, func(i int) bool { return r.sizes().movements[i] > 0 })
	})
}
