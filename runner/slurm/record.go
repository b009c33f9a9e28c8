package slurm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tdsde/tdsde/runner/internal/atomicfile"
)

const (
	pollInterval = time.Second
	// patience outlasts the 30 s that Slurm leaves between SIGTERM and SIGKILL.
	patience = 60 * pollInterval
)

// A record lists the jobs that were submitted for a results folder.
type record struct {
	Cluster clusterName `json:"cluster,omitempty"`
	Shards  int         `json:"shards"`
	Arrays  []string    `json:"arrays"`
	Merge   string      `json:"merge"`
}

func recordPath(dir string) string { return filepath.Join(dir, slurmFolder, "jobs.json") }

func (r *record) save(dir string) error {
	data, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Write(recordPath(dir), data)
}

func (r *record) ids() []string {
	ids := slices.Clone(r.Arrays)
	if r.Merge != "" {
		ids = append(ids, r.Merge)
	}
	return ids
}

// cancelArguments returns what scancel needs to clear the jobs, or nil if there are none.
func (r *record) cancelArguments() []string {
	if len(r.ids()) == 0 {
		return nil
	}
	return r.Cluster.before(r.ids()...)
}

// liveRecord returns the record of the jobs of dir that have not ended, and their tasks.
func liveRecord(ctx context.Context, dir string) (*record, []task, error) {
	live := &record{}
	data, err := os.ReadFile(recordPath(dir))
	if errors.Is(err, fs.ErrNotExist) {
		return live, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	var saved record
	if err := json.Unmarshal(data, &saved); err != nil {
		return nil, nil, fmt.Errorf("%s is damaged (%w); cancel the folder's jobs, if any are left, and delete it",
			recordPath(dir), err)
	}
	tasks, err := saved.settledTasks(ctx, dir)
	live.Cluster, live.Shards = saved.Cluster, saved.Shards
	for _, id := range saved.ids() {
		switch {
		case !slices.ContainsFunc(tasks, func(t task) bool { return t.id == id }):
		case id == saved.Merge:
			live.Merge = id
		default:
			live.Arrays = append(live.Arrays, id)
		}
	}
	return live, tasks, err
}

// settledTasks returns the unfinished tasks of the jobs, once none is just
// ending: such a task still holds its folder, and may or may not be requeued.
func (r *record) settledTasks(ctx context.Context, dir string) ([]task, error) {
	ids := r.ids()
	for waited := time.Duration(0); ; waited += pollInterval {
		tasks, err := unfinished(ctx, r.Cluster, dir)
		tasks = slices.DeleteFunc(tasks, func(t task) bool { return !slices.Contains(ids, t.id) })
		i := slices.IndexFunc(tasks, func(t task) bool { return t.state == ending })
		if err != nil || i < 0 {
			return tasks, err
		}
		if waited >= patience {
			return nil, fmt.Errorf("job %s is still ending; submit again once squeue no longer lists it as CG",
				tasks[i].id)
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(pollInterval):
		}
	}
}

// Active returns the jobs that were submitted for dir and are still queued or running, as
// scancel's arguments: their ids, after their cluster if it is not this one. It asks Slurm
// only if there ever were any.
func Active(ctx context.Context, dir string) ([]string, error) {
	live, _, err := liveRecord(ctx, dir)
	if err != nil {
		return nil, err
	}
	return live.cancelArguments(), nil
}
