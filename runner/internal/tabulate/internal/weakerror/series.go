// Package weakerror sets each model beside the recursion. A [Comparison] is the weak error of one model on one test at
// one stepsize, simulated and exact. A [Series] is those at all stepsizes, ready for package verdict.
//
// Begin with comparison.go. between.go bounds what the gap can do between two recorded steps.
package weakerror

import (
	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/observe"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/reason"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/theory"
	"github.com/tdsde/tdsde/runner/internal/verdict"
	"github.com/tdsde/tdsde/runner/tables"
)

// A Key names a series.
type Key struct {
	Model model.Process
	Test  int
}

// A Series holds the weak errors of one model on one test, by falling stepsize.
type Series struct {
	Key
	All    []Comparison
	Stable []Comparison // those of All that are below the stability limits
	// The Errors are those of Stable, in the same order.
	verdict.Series
}

// A Variant makes the series of one variant.
type Variant struct {
	*theory.Variant
	// Unstable reports whether a stepsize is past the mean-square limit of the recursion or of a model.
	Unstable  func(process model.Process, alpha float64) bool
	belowGrid map[Key][]Comparison // exact only, by falling stepsize
}

// New returns a variant that has no stepsizes below its grid yet.
func New(calculated *theory.Variant, unstable func(model.Process, float64) bool) *Variant {
	return &Variant{calculated, unstable, map[Key][]Comparison{}}
}

// Keys returns those of all the series.
func (v *Variant) Keys() (keys []Key) {
	for _, process := range v.Models {
		for test := range v.Tests {
			keys = append(keys, Key{process, test})
		}
	}
	return keys
}

// FitsOrders is false with a fixed number of steps or episodes, when the horizon moves with α.
func (v *Variant) FitsOrders() bool { return v.Horizon > 0 }

// AllSeries returns a series for each key. The observations are by cell, with the recursion first.
func (v *Variant) AllSeries(observations [][]observe.Observation) (all []Series) {
	onGrid := map[Key][]Comparison{}
	for cell, observed := range observations {
		for key, comparison := range v.Compare(cell, observed) {
			onGrid[key] = append(onGrid[key], comparison)
		}
	}
	for _, key := range v.Keys() {
		all = append(all, v.newSeries(key, onGrid[key]))
	}
	return all
}

// ExactSeries returns a series without its simulated part.
func (v *Variant) ExactSeries(key Key) Series {
	var onGrid []Comparison
	for _, cell := range v.Cells {
		onGrid = append(onGrid, v.exactComparison(cell, key))
	}
	return v.newSeries(key, onGrid)
}

func (v *Variant) newSeries(key Key, onGrid []Comparison) Series {
	s := Series{Key: key, All: append(onGrid, v.belowGrid[key]...)}
	s.Expectation = v.Expectation(key.Model, key.Test)
	for _, c := range s.All {
		if c.Unstable {
			continue
		}
		s.Stable = append(s.Stable, c)
		s.Errors = append(s.Errors, verdict.Error{
			Alpha:          c.Alpha,
			Exact:          c.Exact.Max,
			Vanishing:      c.Exact.Vanishing,
			LostInRounding: c.NoExact.Code == tables.ReasonRounding,
			Simulated:      Resolved(c.Peak, c.Alpha),
		})
	}
	return s
}

// Resolved returns a peak as a point of a fit, or the zero Point if there is none or it is not resolved.
func Resolved(peak *estimators.Peak, alpha float64) estimators.Point {
	if peak == nil || !peak.Resolved() {
		return estimators.Point{}
	}
	return peak.At(alpha)
}

// AddBelowGrid adds an exact weak error at a stepsize smaller than any that the series has.
func (v *Variant) AddBelowGrid(key Key, alpha float64, found exact.WeakError) {
	smallest := v.exactComparison(v.Smallest(), key)
	v.belowGrid[key] = append(v.belowGrid[key], Comparison{
		Alpha:       alpha,
		Unstable:    v.Unstable(key.Model, alpha),
		BelowGrid:   true,
		NoPeak:      reason.NotComputed("below the experiment's stepsizes, to decide the exact verdict"),
		Exact:       found,
		NoExact:     theory.Explain(found.Reason),
		Predicted:   smallest.Predicted * alpha / smallest.Alpha, // it is of first order
		NoPredicted: smallest.NoPredicted,
	})
}

// GoesBelowGrid reports whether AddBelowGrid has added to a series.
func (v *Variant) GoesBelowGrid(key Key) bool { return v.belowGrid[key] != nil }
