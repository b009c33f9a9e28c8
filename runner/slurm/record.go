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

	"github.com/google/renameio/v2/maybe"
)

const (
	pollInterval = time.Second
	// patience outlasts the 30 s that Slurm leaves between SIGTERM and SIGKILL.
	patience = 60 * pollInterval
)

// A record lists the jobs that were submitted for a results folder.
type record struct {
	Shards int      `json:"shards"`
	Arrays []string `json:"arrays"`
	Merge  string   `json:"merge"`
}

func recordPath(dir string) string { return filepath.Join(dir, slurmFolder, "jobs.json") }

func (r *record) save(dir string) error {
	data, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return maybe.WriteFile(recordPath(dir), data, 0o644)
}

func (r *record) ids() []string {
	ids := slices.Clone(r.Arrays)
	if r.Merge != "" {
		ids = append(ids, r.Merge)
	}
	return ids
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
		return nil, nil, fmt.Errorf("%s is damaged (%w); cancel the folder's jobs, if any are left, and delete it", recordPath(dir), err)
	}
	tasks, err := settledTasks(ctx, dir, saved.ids())
	live.Shards = saved.Shards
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

// settledTasks returns the unfinished tasks of the given jobs, once none is just
// ending: such a task still holds its folder, and may or may not be requeued.
func settledTasks(ctx context.Context, dir string, ids []string) ([]task, error) {
	for waited := time.Duration(0); ; waited += pollInterval {
		tasks, err := unfinished(ctx, dir)
		tasks = slices.DeleteFunc(tasks, func(t task) bool { return !slices.Contains(ids, t.id) })
		ending := slices.IndexFunc(tasks, func(t task) bool { return t.ending })
		if err != nil || ending < 0 {
			return tasks, err
		}
		if waited >= patience {
			return nil, fmt.Errorf("job %s is still ending; submit again once squeue no longer lists it as CG", tasks[ending].id)
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(pollInterval):
		}
	}
}

// Active returns the ids of the jobs that were submitted for dir and are still
// queued or running. It asks Slurm only if there ever were any.
func Active(ctx context.Context, dir string) ([]string, error) {
	live, _, err := liveRecord(ctx, dir)
	if err != nil {
		return nil, err
	}
	return live.ids(), nil
}
