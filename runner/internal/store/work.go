package store

import (
	"sync"

	"github.com/tdsde/tdsde/runner/internal/checkpoint"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/internal/sim"
)

// Work is the finished blocks of a variant's jobs. It is safe for concurrent use.
type Work struct {
	Plan    *plan.Variant
	request checkpoint.Variant

	mutex   sync.Mutex
	trees   map[*plan.Job]checkpoint.Tree
	unsaved bool
}

// newWork returns a variant's work before any is done.
func newWork(v *plan.Variant) *Work {
	w := &Work{Plan: v, request: describe(v.Variant), trees: map[*plan.Job]checkpoint.Tree{}}
	for _, j := range v.Jobs() {
		w.trees[j] = checkpoint.Tree{BlockPaths: j.Method.BlockPaths, FirstStage: j.FirstStage()}
	}
	// Where the budget leaves paths out, even an empty part is saved, lest it be taken for a lost one.
	w.unsaved = v.BudgetForAllPaths > 0
	return w
}

// Add adds finished blocks to a job.
func (w *Work) Add(j *plan.Job, nodes ...checkpoint.Node) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	before := w.trees[j].Paths()
	for _, node := range nodes {
		w.trees[j] = w.trees[j].Add(node)
	}
	w.unsaved = w.unsaved || w.trees[j].Paths() > before
}

func (w *Work) tree(j *plan.Job) checkpoint.Tree {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.trees[j]
}

// Remaining returns how many paths of a span are still to be run.
func (w *Work) Remaining(s plan.Range) int { return s.Paths() - w.tree(s.Job).PathsIn(s.First, s.End) }

// Sums returns a function that totals a job's finished paths within a stage, or all
// of them if the stage is nil. Its result is nil if there are none.
func (w *Work) Sums(stage plan.Stage) func(*plan.Job) *sim.Sums {
	return func(j *plan.Job) *sim.Sums {
		if stage == nil {
			return w.tree(j).Total()
		}
		return w.tree(j).Before(stage[j]).Total()
	}
}

// setUnsaved sets whether the work holds more than its file, and returns what was so before.
func (w *Work) setUnsaved(unsaved bool) bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	was := w.unsaved
	w.unsaved = unsaved
	return was
}

// snapshot returns the work as it is now, under the request of its folder.
func (w *Work) snapshot(request checkpoint.Request) *checkpoint.File {
	if w.request.Name != "" {
		request.Experiment = "" // the sweep's own checkpoint has it
	}
	request.Variants = []checkpoint.Variant{w.request}
	saved := &checkpoint.File{Request: request, Plan: w.Plan.Record()}
	for _, j := range w.Plan.Jobs() {
		if tree := w.tree(j); len(tree.Nodes) > 0 {
			saved.Jobs = append(saved.Jobs, checkpoint.Job{Key: j.Key(), Length: j.Spec.Mesh.Length(), Tree: tree})
		}
	}
	return saved
}

// adopt adds what it can use of a saved job with the same paths. It reports false if the job was planned differently.
func (w *Work) adopt(j *plan.Job, saved checkpoint.Job) bool {
	own := w.tree(j)
	if len(saved.Tree.Nodes) == 0 {
		return true
	}
	if saved.Tree.BlockPaths != j.Method.BlockPaths || saved.Length != j.Spec.Mesh.Length() {
		return false
	}
	if len(own.Nodes) > 0 && !sim.Mergeable(own.Nodes[0].Sums, saved.Tree.Nodes[0].Sums) {
		return false
	}
	w.Add(j, saved.Tree.Before(j.Limit()).Nodes...)
	return true
}

// show adds a job that another release saved. It can only be reported, so it may have another plan.
// j is nil if this release plans no such job.
func (w *Work) show(j *plan.Job, saved checkpoint.Job) {
	if j == nil && saved.Key.Floor {
		j = w.Plan.AddFloor(saved.Key)
	}
	if j == nil {
		return
	}
	w.mutex.Lock()
	if len(w.trees[j].Nodes) == 0 {
		w.trees[j] = checkpoint.Tree{BlockPaths: saved.Tree.BlockPaths}
	}
	w.mutex.Unlock()
	if w.tree(j).BlockPaths == saved.Tree.BlockPaths {
		w.Add(j, saved.Tree.Nodes...)
	}
}
