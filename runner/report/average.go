package report

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/tables"
)

// averaged reports whether the tests see an average of the iterates.
func averaged(p tables.Problem) bool { return p.Iterate != "last" }

// averageStart returns the step at which the average begins, in a run that ends at the step last.
func averageStart(p tables.Problem, last int64) int64 {
	system := model.System{AverageFrom: valueOr(p.AverageFrom, 0)}
	return int64(system.AverageStart(int(last)))
}

// averageSpan writes "over the last 50% of the steps, from step 500", for an averaged iterate.
func averageSpan(p tables.Problem) string {
	from := valueOr(p.AverageFrom, 0)
	if from == 0 {
		return "over all the steps"
	}
	span := fmt.Sprintf("over the last %s%% of the steps", short(100*(1-from)))
	if p.Steps != nil {
		span += ", from step " + humanize.Comma(averageStart(p, *p.Steps))
	}
	return span
}

// averageRemark is for the caption of a figure over time.
func (v *variant) averageRemark() string {
	if !averaged(v.problem) {
		return ""
	}
	return " Here θ is an average " + averageSpan(v.problem) + ", and is drawn from where it begins."
}

// dropRowsBeforeAverage removes the rows that hold the last iterate for want of an average,
// so that no figure draws them as one.
func (v *variant) dropRowsBeforeAverage() {
	if valueOr(v.problem.AverageFrom, 0) == 0 {
		return
	}
	last := map[float64]int64{}
	for i := range v.Moments {
		r := &v.Moments[i]
		last[r.Alpha] = max(last[r.Alpha], r.Step)
	}
	for i := range v.Distributions { // a law has no moments
		r := &v.Distributions[i]
		last[r.Alpha] = max(last[r.Alpha], r.Step)
	}
	hasBegun := func(alpha float64, step int64) bool { return step > averageStart(v.problem, last[alpha]) }
	v.Moments = where(v.Moments, func(r *tables.Moment) bool { return hasBegun(r.Alpha, r.Step) })
	v.Gaps = where(v.Gaps, func(r *tables.Gap) bool { return hasBegun(r.Alpha, r.Step) })
	v.Covariances = where(v.Covariances, func(r *tables.Covariance) bool { return hasBegun(r.Alpha, r.Step) })
	v.Trajectories = where(v.Trajectories, func(r *tables.Trajectory) bool { return hasBegun(r.Alpha, r.Step) })
}

// ofLastIterate marks the floor and the stability limits, which are not the average's.
func ofLastIterate(variants ...*variant) string {
	for _, v := range variants {
		if averaged(v.problem) {
			return " of the last iterate"
		}
	}
	return ""
}
