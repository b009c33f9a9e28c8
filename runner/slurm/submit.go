package slurm

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gofrs/flock"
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
	lock := flock.New(filepath.Join(j.Dir, slurmFolder, "lock"))
	if _, err := lock.TryLockContext(ctx, pollInterval); err != nil {
		return Submission{}, fmt.Errorf("locking %s: %w", lock.Path(), err)
	}
	defer lock.Close() //nolint:errcheck // nothing was written to it

	live, tasks, err := liveRecord(ctx, j.Dir)
	if err != nil {
		return Submission{}, err
	}
	if len(tasks) > 0 && live.Shards != j.Shards {
		return Submission{}, badInput("%s still has jobs for %d shards, not %d; give --shards %[2]d, or first run: scancel %[4]s",
			j.Dir, live.Shards, j.Shards, strings.Join(live.ids(), " "))
	}
	live.Shards = j.Shards

	done, err := j.submitArray(ctx, user, live, tasks)
	if err != nil {
		return done, err
	}
	if done.ArrayID != "" || live.Merge == "" {
		if err := j.submitMerge(ctx, user, live); err != nil {
			return done, fmt.Errorf("the merge job is not queued, so submit again; queued shards are not repeated: %w", err)
		}
	}
	done.MergeID = live.Merge
	return done, nil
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
	var err error
	if done.ArrayID, err = j.arrayBatch(user, shards).submit(ctx); err != nil {
		return done, err
	}
	live.Arrays = append(live.Arrays, done.ArrayID)
	if err := live.save(j.Dir); err != nil {
		return done, fmt.Errorf("job %s is queued but could not be recorded, so cancel it: %w", done.ArrayID, err)
	}
	return done, nil
}

// submitMerge queues a merge after all live jobs. An earlier merge would start
// before the newest shards end, so it is cancelled unless it is running already.
func (j Job) submitMerge(ctx context.Context, user options, live *record) error {
	if earlier := live.Merge; earlier != "" {
		if _, err := call(context.WithoutCancel(ctx), "", "scancel", "--quiet", "--state=PENDING", earlier); err != nil {
			return err
		}
	}
	var err error
	if live.Merge, err = j.mergeBatch(user.forMerge(len(live.Arrays) > 0), live.ids()).submit(ctx); err != nil {
		return err
	}
	return live.save(j.Dir)
}
