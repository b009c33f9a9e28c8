package view

import (
	"cmp"
	"math"
	"slices"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/tables"
)

// Has reports whether the process was among those asked for.
func (v *Variant) Has(process string) bool {
	return v.Findings[process] != nil || len(v.LastMoments(process)) > 0 ||
		slices.ContainsFunc(v.Gaps, func(r tables.Gap) bool { return r.Model == process })
}

// MomentsOf returns the rows of one curve, by ascending step.
func (v *Variant) MomentsOf(alpha float64, process, test string) []tables.Moment {
	rows := lists.Filter(v.Moments, func(r tables.Moment) bool {
		return r.Alpha == alpha && r.Process == process && r.Test == test
	})
	return lists.SortedBy(rows, func(r tables.Moment) int64 { return r.Step })
}

// LastMoments returns the moments of a process at the last step, by stepsize and test.
func (v *Variant) LastMoments(process string) (rows []*tables.Moment) {
	for _, alpha := range v.Alphas {
		for _, test := range v.Tests {
			if m := v.last[curveKey{alpha, process, test}]; m != nil {
				rows = append(rows, m)
			}
		}
	}
	return rows
}

// Final returns a test's value at the last step, with nulls where it has none, and whether the tables have the row.
// For a law the value is the distance from TD's.
func (v *Variant) Final(alpha float64, process, test string) (_ *tables.Moment, found bool) {
	curve := curveKey{alpha, process, test}
	if gap := v.distances[curve]; gap != nil {
		return v.distance(gap), true
	}
	return cmp.Or(v.last[curve], new(tables.Moment)), v.last[curve] != nil
}

// Initial returns a test's value at step 0, or nil.
func (v *Variant) Initial(test string) *float64 {
	return Value(new(lists.First(v.initialRows, func(m tables.Moment) bool { return m.Test == test })))
}

// HasDistances reports whether any value of Final is a law's.
func (v *Variant) HasDistances() bool { return len(v.distances) > 0 }

// distance returns a Kolmogorov distance with its interval.
// Noise raises a distance, so its standard error does not give that.
func (v *Variant) distance(gap *tables.Gap) *tables.Moment {
	paths := func(process string) int {
		if !IsRandom(process) {
			return 0 // the law is known exactly
		}
		isOfLaw := func(r tables.Distribution) bool { return r.Alpha == gap.Alpha && r.Process == process }
		return int(lists.First(v.Distributions, isOfLaw).Paths)
	}
	m := &tables.Moment{Mean: gap.Gap, Exact: gap.Exact, Note: gap.Note}
	if gap.Gap != nil && paths(TD) > 0 {
		// Any two laws that far apart have the same band.
		ofTD := estimators.Law{CDF: []float64{*gap.Gap}, Samples: paths(TD)}
		ofModel := estimators.Law{CDF: []float64{0}, Samples: paths(gap.Model)}
		band := estimators.LargestDistance([]estimators.Distance{estimators.Kolmogorov(ofTD, ofModel)})
		m.Low, m.High = &band.Low, &band.High
	}
	return m
}

// HasDiverged reports whether any path behind a mean did.
func HasDiverged(m *tables.Moment) bool { return lists.ValueOr(m.Diverged, 0) > 0 }

// Diverged returns the stepsizes, ascending, at which a path of the process diverged.
func (v *Variant) Diverged(process string) []float64 {
	diverged := lists.Filter(v.LastMoments(process), HasDiverged)
	return slices.Compact(lists.Map(diverged, func(m *tables.Moment) float64 { return m.Alpha }))
}

// IsCaution reports whether a simulated mean has a note that no missing exact value accounts for.
func IsCaution(m *tables.Moment) bool {
	onlyLacksExact := m.Stderr != nil && m.Exact == nil
	return m.Note != "" && m.Mean != nil && !onlyLacksExact
}

// WeakErrorsOf returns the rows of a model and a test, by ascending stepsize.
func (v *Variant) WeakErrorsOf(model, test string) []tables.WeakError {
	rows := lists.Filter(v.WeakErrors, func(r tables.WeakError) bool { return r.Model == model && r.Test == test })
	return lists.SortedBy(rows, weakErrorAlpha)
}

func weakErrorAlpha(r tables.WeakError) float64 { return r.Alpha }

// NonzeroWeakErrors is WeakErrorsOf, but empty if the error vanishes.
func (v *Variant) NonzeroWeakErrors(model, test string) []tables.WeakError {
	if v.Vanishes(model, test) {
		return nil
	}
	return v.WeakErrorsOf(model, test)
}

// HasFloor reports whether the error levels off, which takes a stable mean and a constant stepsize.
func (v *Variant) HasFloor() bool { return !v.Unstable && v.SchedulePower == nil }

// FloorsOf returns the rows of a process, by ascending stepsize.
func (v *Variant) FloorsOf(process string) []tables.Floor {
	return lists.SortedBy(lists.Filter(v.Floors, func(r tables.Floor) bool { return r.Process == process }), floorAlpha)
}

func floorAlpha(r tables.Floor) float64 { return r.Alpha }

// Floor returns one row of the floor's table, or the zero Floor.
func (v *Variant) Floor(process string, alpha float64) tables.Floor {
	return lists.First(v.Floors, func(r tables.Floor) bool { return r.Process == process && r.Alpha == alpha })
}

// Biases returns the recursion's long-run values of a linear test by ascending stepsize, or nil if it has no bias.
func (v *Variant) Biases(test string) []tables.Stationary {
	rows := lists.Filter(v.Stationary, func(r tables.Stationary) bool { return r.Test == test && showsBias(r) })
	if len(rows) < 2 || !slices.ContainsFunc(rows, hasBias) {
		return nil
	}
	return lists.SortedBy(rows, func(r tables.Stationary) float64 { return r.Alpha })
}

func showsBias(r tables.Stationary) bool { return r.Predicted != nil && cmp.Or(r.Exact, r.Mean) != nil }

// hasBias reports whether a value is known to differ from that at θ*, by more than rounding.
func hasBias(r tables.Stationary) bool {
	const rounding = 1e-10
	at := *r.AtFixedPoint
	if r.Exact != nil {
		return math.Abs(*r.Exact-at) > rounding*max(math.Abs(at), 1)
	}
	return math.Abs(*r.Predicted-at) > rounding*max(math.Abs(at), 1)
}

// PerAlpha returns a floor's row with its values divided by its stepsize.
func PerAlpha(r tables.Floor) tables.Floor {
	for _, cell := range []**float64{&r.MSE, &r.Stderr, &r.Low, &r.High, &r.Exact, &r.Predicted} {
		*cell = Divide(*cell, r.Alpha)
	}
	return r
}

// Divide keeps a null.
func Divide(x *float64, by float64) *float64 {
	if x == nil {
		return nil
	}
	return new(*x / by)
}
