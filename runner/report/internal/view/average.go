package view

import (
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/report/internal/words"
	"github.com/tdsde/tdsde/runner/tables"
)

// Averaged reports whether the tests see an average of the iterates.
func (v *Variant) Averaged() bool { return v.Iterate != "last" }

// AverageStart returns the step at which the average begins, in a run that ends at the step last.
func (v *Variant) AverageStart(last int64) int64 {
	system := model.System{AverageFrom: lists.ValueOr(v.AverageFrom, 0)}
	return int64(system.AverageStart(int(last)))
}

// AveragedSteps writes "over the last 50% of the steps, from step 500", for an averaged iterate.
func (v *Variant) AveragedSteps() string {
	from := lists.ValueOr(v.AverageFrom, 0)
	if from == 0 {
		return "over all the steps"
	}
	text := "over the last " + words.Short(100*(1-from)) + "% of the steps"
	if v.Steps != nil {
		text += ", from step " + humanize.Comma(v.AverageStart(*v.Steps))
	}
	return text
}

// AverageRemark is for a figure over time, and is empty for the last iterate.
func (v *Variant) AverageRemark() string {
	if !v.Averaged() {
		return ""
	}
	return "Here θ is an average " + v.AveragedSteps() + ", and is drawn from where it begins."
}

// OfLastIterate marks the floor and the stability limits, which are not the average's.
func OfLastIterate(variants ...*Variant) string {
	if slices.ContainsFunc(variants, (*Variant).Averaged) {
		return " of the last iterate"
	}
	return ""
}

// dropRowsBeforeAverage removes the rows that hold the last iterate for want of an average,
// so that no figure draws them as one.
func (v *Variant) dropRowsBeforeAverage() {
	if lists.ValueOr(v.AverageFrom, 0) == 0 {
		return
	}
	last := map[float64]int64{}
	for _, r := range v.Moments {
		last[r.Alpha] = max(last[r.Alpha], r.Step)
	}
	for _, r := range v.Distributions { // a law has no moments
		last[r.Alpha] = max(last[r.Alpha], r.Step)
	}
	hasBegun := func(alpha float64, step int64) bool { return step > v.AverageStart(last[alpha]) }
	v.Moments = lists.Filter(v.Moments, func(r tables.Moment) bool { return hasBegun(r.Alpha, r.Step) })
	v.Gaps = lists.Filter(v.Gaps, func(r tables.Gap) bool { return hasBegun(r.Alpha, r.Step) })
	v.Covariances = lists.Filter(v.Covariances, func(r tables.Covariance) bool { return hasBegun(r.Alpha, r.Step) })
	v.Trajectories = lists.Filter(v.Trajectories, func(r tables.Trajectory) bool { return hasBegun(r.Alpha, r.Step) })
}
