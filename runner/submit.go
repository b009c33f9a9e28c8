package runner

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/refusal"
	"github.com/tdsde/tdsde/runner/internal/store"
	"github.com/tdsde/tdsde/runner/slurm"
)

// PrepareJob returns the job with its absolute folder and the shards that are
// still missing there. Unless dryRun is set, it also readies the folder, so that
// slurm.Submit can follow. Of the options it reads Dir, Force and Progress.
func PrepareJob(
	ctx context.Context,
	e *experiment.Experiment,
	job slurm.Job,
	dryRun bool,
	o Options,
) (slurm.Job, error) {
	if job.Shards < 1 || job.Shards > slurm.MaxShards {
		return job, refusal.New("there cannot be %d shards; give 1 to %d, "+
			"since Slurm by default rejects larger array indices", job.Shards, slurm.MaxShards)
	}
	if err := (Shard{0, job.Shards}).check(e); err != nil {
		return job, err
	}
	s, err := newSession(e, Shard{}, o)
	if err != nil {
		return job, err
	}
	job.Dir, err = filepath.Abs(o.Dir)
	if err != nil {
		return job, err
	}
	conflicts := findMissing(&job, s.request())
	if _, _, err := job.Scripts(); err != nil {
		return job, err
	}
	conflict := store.Check(job.Dir, s.request())
	for _, dir := range store.ShardDirs(job.Dir) {
		conflict = cmp.Or(conflict, conflicts[dir])
	}
	if conflict != nil && !o.Force {
		return job, store.WithWayOut(conflict)
	}
	if err := s.forecastShards(ctx, job); err != nil || dryRun {
		return job, err
	}
	if err := checkIdle(ctx, job.Dir, e); err != nil {
		return job, err
	}
	return job, s.readyFolder(ctx, conflicts)
}

// findMissing lists the unfinished shards in the job, and returns why any shard's folder cannot be continued.
func findMissing(job *slurm.Job, whole *store.Request) map[string]error {
	conflicts := map[string]error{}
	for _, dir := range store.ShardDirs(job.Dir) {
		conflicts[dir] = refusal.New("%s is not one of %d shards", dir, job.Shards)
	}
	var shards []*store.Archive
	for i := range job.Shards {
		dir := slurm.ShardDir(job.Dir, i)
		conflicts[dir] = store.Check(dir, whole.ForShard(i, job.Shards))
		if archive, err := store.OpenArchive(dir); err == nil && conflicts[dir] == nil {
			shards = append(shards, archive)
		}
	}
	job.Missing = store.Tally(&whole.Request, shards).Unfinished(job.Shards)
	return conflicts
}

func (s *session) forecastShards(ctx context.Context, job slurm.Job) error {
	if len(job.Missing) == 0 {
		return nil
	}
	s.borrowFrom(append(store.ShardDirs(job.Dir), job.Dir))
	var load workload
	if err := s.survey(ctx, s.variants, &load); err != nil {
		return err
	}
	s.sources = nil
	s.works.Clear()
	each := cost.Roughly(load.costLeft / float64(len(job.Missing)))
	s.meter.Note("%d of %d shards to run, each in about %s on one core", len(job.Missing), job.Shards, each)
	return nil
}

// readyFolder takes the shards' work into the folder's own checkpoint, so that each
// can borrow what now falls to it, and then empties the shards that are in conflict.
func (s *session) readyFolder(ctx context.Context, conflicts map[string]error) error {
	if err := s.claimFolder(); err != nil {
		return err
	}
	defer s.folder.Close()
	if len(s.sources) > 1 {
		save := func(_ context.Context, work *store.Work) error { return s.folder.Save(work) }
		if err := s.eachVariant(ctx, save); err != nil {
			return err
		}
	}
	for dir, conflict := range conflicts {
		if conflict != nil {
			if err := clearShard(dir); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkIdle refuses to change the experiment under jobs that have yet to read it.
func checkIdle(ctx context.Context, dir string, e *experiment.Experiment) error {
	active, err := slurm.Active(ctx, dir)
	if err == nil && len(active) > 0 && !store.HoldsExperiment(dir, e.Resolved()) {
		return refusal.New("%s has jobs of another experiment in the queue; wait for them, or run: scancel %s",
			dir, strings.Join(active, " "))
	}
	return err
}

func clearShard(dir string) error {
	folder, err := openFolder(Options{Dir: dir})
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.Clear("")
}
