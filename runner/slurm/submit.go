package slurm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tdsde/tdsde/runner/internal/filelock"
)

// A Submission names the jobs that will complete an experiment.
type Submission struct {
	// ArrayID is empty when no shard had to be submitted.
	ArrayID string
	// MergeID is an earlier submission's merge if that one still does the job.
	MergeID string
	// Queued lists the missing shards that earlier jobs are taking care of.
	Queued []int
}

// goRunProgram matches a program that `go run` deletes when it exits.
var goRunProgram = regexp.MustCompile(`/go-build\d+/b\d+/exe/`)

// Submit queues the missing shards, and a merge that waits for them. Shards that
// an earlier submission has queued or running are left to it, so the experiment
// must not change while any job is [Active]. If only the merge fails, the
// Submission names the array that was queued.
func Submit(ctx context.Context, j Job) (Submission, error) {
	user, err := j.check()
	if err != nil {
		return Submission{}, err
	}
	if goRunProgram.MatchString(j.Program) {
		return Submission{}, badInput("`go run` deletes the program before the jobs can start it; " +
			"install it with `go install ./cmd/tdsde`, and submit with that")
	}
	// Slurm fails a job, with no message, if the folder of its log is missing.
	if err := os.MkdirAll(filepath.Join(j.Dir, slurmFolder), 0o777); err != nil {
		return Submission{}, err
	}
	lock, err := awaitLock(ctx, filepath.Join(j.Dir, slurmFolder, "lock"))
	if err != nil {
		return Submission{}, err
	}
	defer lock.Release()

	live, tasks, err := liveRecord(ctx, j.Dir)
	if err != nil {
		return Submission{}, err
	}
	if len(tasks) == 0 {
		live.Cluster, live.Shards = requestedCluster(user), j.Shards
	} else if err := j.checkFits(live, requestedCluster(user)); err != nil {
		return Submission{}, err
	}

	done, err := j.submitArray(ctx, user, live, tasks)
	if err != nil {
		return done, err
	}
	if done.ArrayID != "" || live.Merge == "" {
		if err := j.submitMerge(ctx, user, live); err != nil {
			return done, fmt.Errorf("the merge job is not queued, so submit again; "+
				"queued shards are not repeated: %w", err)
		}
	}
	done.MergeID = live.Merge
	return done, nil
}

// awaitLock lets two submissions for one folder take turns.
func awaitLock(ctx context.Context, path string) (*filelock.Lock, error) {
	for ctx.Err() == nil {
		lock, err := filelock.Acquire(path, func(time.Duration) {})
		if !errors.Is(err, filelock.ErrHeld) {
			return lock, err
		}
	}
	return nil, context.Cause(ctx)
}

// checkFits refuses a job that cannot join the live ones.
func (j Job) checkFits(live *record, requested clusterName) error {
	wayOut := "or first run: scancel " + strings.Join(live.cancelArguments(), " ")
	if live.Shards != j.Shards {
		return badInput("%s still has jobs for %d shards, not %d; give --shards %[2]d, %[4]s",
			j.Dir, live.Shards, j.Shards, wayOut)
	}
	if !requested.allows(live.Cluster) {
		return badInput("%s still has jobs on another cluster than %s; name none, %s", j.Dir, requested, wayOut)
	}
	return nil
}

// submitArray queues the missing shards that have no live task.
func (j Job) submitArray(ctx context.Context, user options, live *record, tasks []task) (Submission, error) {
	var done Submission
	var shards []int
	for _, i := range j.Missing {
		if slices.ContainsFunc(tasks, func(t task) bool { return t.index == strconv.Itoa(i) }) {
			done.Queued = append(done.Queued, i)
		} else {
			shards = append(shards, i)
		}
	}
	if len(shards) == 0 {
		return done, nil
	}
	id, err := live.submit(ctx, j.arrayBatch(user, shards))
	if err != nil {
		return done, err
	}
	done.ArrayID = id
	live.Arrays = append(live.Arrays, id)
	if err := live.save(j.Dir); err != nil {
		return done, fmt.Errorf("job %s is queued but could not be recorded, so cancel it: %w", done.ArrayID, err)
	}
	return done, nil
}

// submitMerge queues a merge after all live jobs. An earlier merge would start
// before the newest shards end, so it is cancelled unless it is running already.
func (j Job) submitMerge(ctx context.Context, user options, live *record) error {
	if live.Merge != "" {
		if err := cancelIfPending(context.WithoutCancel(ctx), live.Cluster, j.Dir, live.Merge); err != nil {
			return err
		}
	}
	id, err := live.submit(ctx, j.mergeBatch(user.forMerge(len(live.Arrays) > 0), live.ids()))
	if err != nil {
		return err
	}
	live.Merge = id
	return live.save(j.Dir)
}
