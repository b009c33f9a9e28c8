package plan

import "maps"

// firstStage is where the paths start under a precision. Every block's length divides it.
const firstStage = 1024

// A Stage holds how many paths of each job count. Where the paths are not fixed, a
// run completes a stage, judges it by those paths alone, and doubles the cells that
// need more. So where it stops depends on no clock, and on no work done before.
type Stage map[*Job]int

// FirstStage returns the paths that a run completes before it judges any.
func (v *Variant) FirstStage() Stage {
	stage := Stage{}
	for _, j := range v.Jobs() {
		stage[j] = j.Paths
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

// Grows reports whether the job's paths come in stages.
func (j *Job) Grows() bool { return !j.Spec.Floor && j.Cell.Variant.Precision > 0 }

// FirstStage returns the paths that a job that grows starts from, and otherwise 0.
func (j *Job) FirstStage() int {
	if !j.Grows() {
		return 0
	}
	return firstStage
}

// Limit returns the most paths that any stage has of the job.
func (j *Job) Limit() int { return j.Paths }

// CanGrow reports whether a later stage may have more paths in the cell.
func (s Stage) CanGrow(c *Cell) bool {
	for _, j := range c.Jobs {
		if j.Grows() && s[j] < j.Limit() {
			return true
		}
	}
	return false
}

// Doubled returns the stage that has twice the paths in the cells that are wanting, or nil if none can have more.
func (s Stage) Doubled(cells []*Cell, wanting []bool) Stage {
	next := maps.Clone(s)
	for i, c := range cells {
		for _, j := range c.Jobs {
			if wanting[i] && j.Grows() {
				next[j] = min(2*s[j], j.Limit())
			}
		}
	}
	if maps.Equal(next, s) {
		return nil
	}
	return next
}

// Spans returns all the paths of a stage.
func (v *Variant) Spans(stage Stage) []Span {
	var spans []Span
	for _, j := range v.Jobs() {
		spans = append(spans, Span{j, 0, stage[j]})
	}
	return spans
}
