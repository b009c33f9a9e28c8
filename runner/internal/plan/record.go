package plan

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/internal/checkpoint"
	"github.com/tdsde/tdsde/runner/internal/job"
	"github.com/tdsde/tdsde/runner/internal/plan/method"
)

// A record holds all that a plan has taken from the model of cost: the method and the quote of each job, and the price
// of each calculation. The checkpoint stores it. A plan that begins from a stored record asks only for what that
// lacks, so it makes the same jobs and buys the same work, whatever this build's prices are.
type record struct {
	mutex     sync.Mutex
	entries   checkpoint.Plan
	wasStored bool // it began from one in a checkpoint
}

// recall returns a variant's entry of a name, which find gives if there is none. The name must hold all that the
// answer depends on and that an extension of the run may change. Names are part of the checkpoint's format.
func recall[T any](v *Variant, name string, find func() T) (answer T) {
	r := v.record
	r.mutex.Lock()
	stored := r.entries[name]
	r.mutex.Unlock()
	if stored != nil && json.Unmarshal(stored, &answer) == nil {
		return answer
	}
	answer = find()
	// JSON refuses an infinite price. That is of work too large for memory, under any prices.
	if encoded, err := json.Marshal(answer); err == nil {
		r.mutex.Lock()
		r.entries[name] = encoded
		r.mutex.Unlock()
	}
	return answer
}

// Record returns what the checkpoint must store for the plan to be made again.
func (v *Variant) Record() checkpoint.Plan {
	v.record.mutex.Lock()
	defer v.record.mutex.Unlock()
	return maps.Clone(v.record.entries)
}

// price returns the price of some work in the cell.
func (c *Cell) price(work string, quote func() float64) float64 {
	return recall(c.Variant, fmt.Sprintf("%s at %v", work, c.Alpha), quote)
}

// A recordedJob is all that is chosen of a job. The names here are part of the checkpoint's format.
type recordedJob struct {
	Pieces      []int   `json:",omitempty"`
	FloorStride float64 `json:",omitempty"`
	Method      job.Method
	Quote       job.Quote
}

func jobName(spec job.Spec) string {
	if spec.Floor {
		return fmt.Sprintf("floor of %s at %v", spec.Process, spec.Alpha)
	}
	return fmt.Sprintf("paths of %s at %v", spec.Process, spec.Alpha)
}

// IsAsRecorded reports whether the job gives the same sums as its namesake in a stored record, if that has one.
func (j *Job) IsAsRecorded(stored checkpoint.Plan) bool {
	entry := stored[jobName(j.Spec)]
	if entry == nil {
		return true
	}
	var other recordedJob
	if json.Unmarshal(entry, &other) != nil {
		return false
	}
	sameIntegrator := slices.Equal(other.Pieces, j.Spec.Mesh.Pieces) && other.FloorStride == j.Spec.FloorStride
	return sameIntegrator && reflect.DeepEqual(other.Method, j.Method)
}

// newJob returns the job that simulates a spec in the cell.
func (c *Cell) newJob(spec job.Spec, paths int) *Job {
	chosen := recall(c.Variant, jobName(spec), func() recordedJob {
		spec := method.Discretize(spec, c.Steps)
		found := recordedJob{Pieces: spec.Mesh.Pieces, FloorStride: spec.FloorStride}
		found.Method, found.Quote = method.Choose(spec)
		return found
	})
	spec.FloorStride = chosen.FloorStride
	if !spec.Floor {
		spec.Mesh = model.Mesh{Steps: c.Steps, Pieces: chosen.Pieces}
	}
	j := &Job{Cell: c, Job: job.Job{Spec: spec, Method: chosen.Method}, Quote: chosen.Quote, Paths: paths}
	if spec.TakesLaws() { // all the cell's processes share the pilot's bins
		name := fmt.Sprintf("pilot at %v", c.Alpha)
		j.Pilot = recall(c.Variant, name, func() job.Method { return method.Pilot(spec) })
	}
	return j
}
