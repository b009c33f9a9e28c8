package plan

import (
	"maps"
	"math/bits"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact"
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
		if j.Grows() {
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

// Grows reports whether the job's paths come in stages: all of a cell's under a
// precision, and those that a verdict on the SDE rests on where the paths are left open.
func (j *Job) Grows() bool {
	v, judged := j.Cell.Variant, j.Spec.Process == model.TD || j.Spec.Process == model.SDE
	return !j.Spec.Floor && (v.Precision > 0 || v.AutoPaths && judged)
}

// FirstStage returns the paths that a job that grows starts from, which are a power of two, and otherwise 0.
func (j *Job) FirstStage() int {
	switch {
	case !j.Grows():
		return 0
	case j.Cell.Variant.Precision > 0:
		return leastStage
	}
	return max(leastStage, 1<<(bits.Len(uint(j.Paths))-1))
}

// Limit returns the most paths that any stage has of the job.
func (j *Job) Limit() int {
	if j.Grows() && j.Cell.Variant.AutoPaths {
		return experiment.MaxPaths
	}
	return j.Paths
}

// Paths returns the most paths that a job that grows has in a cell, or 0 if none can have more.
func (s Stage) Paths(c *Cell) int {
	paths := 0
	for _, j := range c.Jobs {
		if j.Grows() && s[j] < j.Limit() {
			paths = max(paths, s[j])
		}
	}
	return paths
}

// Raised returns the stage in which the jobs that grow have doubled until they reach,
// for each cell, the paths wanted or their limit. It returns nil if that adds none.
func (s Stage) Raised(cells []*Cell, wanted []int) Stage {
	next := maps.Clone(s)
	for i, c := range cells {
		for _, j := range c.Jobs {
			for j.Grows() && next[j] < min(wanted[i], j.Limit()) {
				next[j] = min(2*next[j], j.Limit())
			}
		}
	}
	if maps.Equal(next, s) {
		return nil
	}
	return next
}

// BudgetLeft returns what may be spent after a stage on paths that the experiment leaves open.
func (v *Variant) BudgetLeft(stage Stage) float64 { return max(0, v.pathBudget-v.growingCost(stage)) }

// findPathBudget returns what the jobs that grow may cost in all. The budget is meant for small problems: one whose
// first stage and exact moments take half of it gets no more. The SDE's rivals do not count, so that adding one moves no stop.
func (v *Variant) findPathBudget() float64 {
	if !v.AutoPaths || v.Paths[model.SDE] == 0 {
		return 0
	}
	moments := 0.0
	for _, c := range v.Cells {
		if request := c.ExactRequest(SmallBudget); v.SolvesExactly() {
			request.Models = []model.Process{model.SDE}
			moments += exact.SolveCost(request)
		}
	}
	return PathBudget - 2*moments - v.growingCost(v.FirstStage())
}

func (v *Variant) growingCost(stage Stage) float64 {
	total := 0.0
	for _, j := range v.Jobs() { // in a fixed order, so that it rounds in one way
		if j.Grows() {
			total += float64(stage[j]) * j.PathCost
		}
	}
	return total
}

// Spans returns all the paths of a stage.
func (v *Variant) Spans(stage Stage) []Span {
	var spans []Span
	for _, j := range v.Jobs() {
		spans = append(spans, Span{j, 0, stage[j]})
	}
	return spans
}
