package plan

import (
	"maps"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/experiment"
)

// leastStage is where the paths start under a precision. Every block's length divides it.
const leastStage = 1024

// A Stage holds how many paths of each job count. Where the paths are not fixed, a
// run completes a stage, judges it by those paths alone, and doubles the cells that
// need more. So where it stops depends on no clock, and on no work done before.
type Stage map[*Job]int

// FirstStage returns the paths that a run completes before it judges any.
func (v *Variant) FirstStage() Stage {
	stage := v.AskedFor()
	for j := range stage {
		if j.grows() {
			stage[j] = min(j.FirstStage(), j.Limit())
		}
	}
	return stage
}

// AskedFor returns the paths that the experiment names: with a precision, the cap.
func (v *Variant) AskedFor() Stage {
	stage := Stage{}
	for _, j := range v.Jobs() {
		stage[j] = j.Paths
	}
	return stage
}

// grows reports whether the job's paths come in stages: all of a cell's under a
// precision, and those that have noise where the paths are left open.
func (j *Job) grows() bool {
	v := j.Cell.Variant
	leftOpen := v.AutoPaths() && j.Spec.Process.Random()
	return !j.Spec.Floor && (v.Precision > 0 || leftOpen)
}

// AddsPaths reports whether what is left of the budget goes to more paths.
func (v *Variant) AddsPaths() bool {
	return v.AutoPaths() && len(v.Models) > 0 && v.simulates(model.TD) && len(v.Cells) >= estimators.MinPoints
}

// FirstStage returns the paths that a job that grows starts from, which are a power of two, and otherwise 0.
func (j *Job) FirstStage() int {
	switch {
	case !j.grows():
		return 0
	case j.Cell.Variant.Precision > 0:
		return leastStage
	}
	return j.Paths
}

// Limit returns the most paths that any stage has of the job.
func (j *Job) Limit() int {
	if j.grows() && j.Cell.Variant.AutoPaths() {
		return experiment.MaxPaths
	}
	return j.Paths
}

// Doubled returns the stage in which the jobs that grow in some cells have doubled, up to their limit.
func (s Stage) Doubled(cells []*Cell) Stage {
	next := maps.Clone(s)
	for _, c := range cells {
		for _, j := range c.Jobs {
			if j.grows() {
				next[j] = min(2*next[j], j.Limit())
			}
		}
	}
	return next
}

// union returns the stage that has the paths of both.
func (s Stage) union(other Stage) Stage {
	both := maps.Clone(s)
	for job, paths := range other {
		both[job] = max(both[job], paths)
	}
	return both
}

// AddedCost returns the cost of the paths that a stage has beyond an earlier one.
func (v *Variant) AddedCost(stage, earlier Stage) (total float64) {
	for _, c := range v.Cells { // in a fixed order, so that it rounds in one way
		for _, j := range c.Jobs {
			total += float64(max(0, stage[j]-earlier[j])) * j.PathCost
		}
	}
	return total
}

// Ranges returns all the paths of a stage.
func (v *Variant) Ranges(stage Stage) []Range {
	var ranges []Range
	for _, j := range v.Jobs() {
		ranges = append(ranges, Range{j, 0, stage[j]})
	}
	return ranges
}
