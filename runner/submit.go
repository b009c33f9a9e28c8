package runner

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/slurm"
)

// PrepareJob returns the job with its absolute folder and the shards that are
// still missing there. Unless dryRun is set, it also readies the folder, so that
// slurm.Submit can follow. Of the options it reads Dir, Force and Progress.
func PrepareJob(ctx context.Context, e *experiment.Experiment, job slurm.Job, dryRun bool, o Options) (slurm.Job, error) {
	if job.Shards < 1 || job.Shards > slurm.MaxShards {
		return job, badInput("there cannot be %d shards; give 1 to %d, since Slurm by default rejects larger array indices", job.Shards, slurm.MaxShards)
	}
	if err := (Shard{0, job.Shards}).check(e); err != nil {
		return job, err
	}
	s, err := newSession(ctx, e, Shard{}, o)
	if err != nil {
		return job, err
	}
	if job.Dir, err = filepath.Abs(o.Dir); err != nil {
		return job, err
	}
	refusals := s.findMissing(&job)
	if _, _, err := job.Scripts(); err != nil {
		return job, err
	}
	refusal := resume(job.Dir, s.plan)
	for _, dir := range shardDirs(job.Dir) {
		refusal = cmp.Or(refusal, refusals[dir])
	}
	if refusal != nil && !o.Force {
		return job, withWayOut(refusal)
	}
	s.borrowNearby(job.Dir)
	if len(job.Missing) > 0 {
		_, _ = fmt.Fprintf(s.options.Progress, "%d of %d shards to run, each in about %s on one core\n",
			len(job.Missing), job.Shards, roughly(remainingCost(s.allSpans())/float64(len(job.Missing))))
	}
	if dryRun {
		return job, nil
	}
	if err := checkIdle(ctx, job.Dir, e); err != nil {
		return job, err
	}
	// The folder's checkpoint takes in the shards' work, so that each can borrow what now falls to it.
	if err := s.claimFolder(); err != nil {
		return job, err
	}
	defer s.folder.close()
	for _, dir := range shardDirs(job.Dir) {
		if err := clearShard(dir, refusals[dir]); err != nil {
			return job, err
		}
	}
	return job, nil
}

// findMissing lists the unfinished shards in the job, and returns why any shard's
// folder cannot be continued. Each shard is judged by its own folder alone.
func (s *session) findMissing(job *slurm.Job) map[string]error {
	refusals := map[string]error{}
	for _, dir := range shardDirs(job.Dir) {
		refusals[dir] = badInput("%s is not one of %d shards", dir, job.Shards)
	}
	job.Missing = nil
	for i, spans := range s.divide(job.Shards) {
		dir := slurm.ShardDir(job.Dir, i)
		s.shard = Shard{i, job.Shards}
		refusals[dir] = resume(dir, s.plan)
		// A shard of a smaller experiment may hold all its blocks, yet must run to take the new name.
		if saved, err := readCheckpoint(dir); err != nil || refusals[dir] != nil || !finished(spans) || s.adoptShard(saved) != nil {
			job.Missing = append(job.Missing, i)
		}
		for _, j := range s.jobs() {
			j.tree.Nodes = nil
		}
	}
	s.shard = Shard{}
	return refusals
}

// checkIdle refuses to change the experiment under jobs that have yet to read it.
func checkIdle(ctx context.Context, dir string, e *experiment.Experiment) error {
	active, err := slurm.Active(ctx, dir)
	if err == nil && len(active) > 0 && !holdsExperiment(dir, e.Resolved()) {
		return badInput("%s has jobs of another experiment in the queue; wait for them, or run: scancel %s", dir, strings.Join(active, " "))
	}
	return err
}

func clearShard(dir string, refusal error) error {
	if refusal == nil {
		return nil
	}
	f, err := openFolder(dir)
	if err != nil {
		return err
	}
	defer f.close()
	return f.replaceIfForced(refusal, true, "")
}
