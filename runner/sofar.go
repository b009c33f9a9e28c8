package runner

import (
	"context"
	"errors"
	"io/fs"
	"iter"
	"math"
	"slices"

	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/internal/pool"
	"github.com/tdsde/tdsde/runner/internal/refusal"
	"github.com/tdsde/tdsde/runner/internal/store"
	"github.com/tdsde/tdsde/runner/internal/tabulate"
	"github.com/tdsde/tdsde/runner/tables"
)

// WriteTablesSoFar writes the tables, marked partial, of saved paths that o.Dir has no tables of: those of a run
// that was killed, or of shards that were never merged, by any release. It leaves whole tables as they are, and a
// folder that is in use. It simulates nothing, and computes no exact values.
func WriteTablesSoFar(ctx context.Context, o Options) error {
	old, noTables := tables.ReadMetadata(o.Dir)
	if noTables == nil && !old.Partial || store.InUse(o.Dir) {
		return nil
	}
	err := writeTablesSoFar(ctx, o)
	if err != nil && noTables == nil {
		o.warn("the tables may lack the latest paths: " + err.Error())
		return nil
	}
	return err
}

func writeTablesSoFar(ctx context.Context, o Options) error {
	run, err := store.ReadRun(o.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	current, allCurrent := run.CurrentInTables()
	if allCurrent {
		return nil
	}
	if run.InUse() { // the lock on the folder would turn their merge away
		return refusal.New("shards are running in %s; see tdsde status", o.Dir)
	}
	s, err := showingSession(run, o)
	if err != nil {
		return err
	}
	if s.folder, err = openFolder(o); err != nil {
		return err
	}
	defer s.folder.Close()
	if old, err := tables.ReadMetadata(o.Dir); err == nil && !old.Partial { // a run has ended meanwhile
		return nil
	}
	return s.publishSoFar(ctx, current, run.Origin.ExperimentText())
}

// publishSoFar tabulates the variants that have begun. The current ones keep their rows, exact values and all.
func (s *session) publishSoFar(ctx context.Context, current map[string]bool, experimentText string) error {
	results, err := s.folder.NewResults()
	if err != nil {
		return err
	}
	defer results.Close()
	rowsOf := func(ctx context.Context, v *experiment.Variant) (*tables.Set, error) {
		if current[v.Name] {
			return store.ReadVariant(s.options.Dir, v.Name)
		}
		saved, err := s.tabulateSoFar(ctx, v)
		if err != nil {
			return nil, err
		}
		return saved.withTrajectories(math.MaxInt), nil
	}
	variants := slices.DeleteFunc(slices.Clone(s.variants), func(v *experiment.Variant) bool {
		return !s.hasBegun(v) && !current[v.Name]
	})
	settings, next := new(contest), 0
	err = pool.InOrder(ctx, variants, s.atOnce(), rowsOf, func(rows *tables.Set) error {
		settings.enter(variants[next], rows)
		next++
		rows.Ranking = nil // the old one comes with each variant that is read
		return results.AddTables(rows)
	})
	if err != nil {
		return err
	}
	if err := results.AddTables(&tables.Set{Ranking: settings.ranking()}); err != nil {
		return err
	}
	return results.Publish(tables.Metadata{Program: Version(), Experiment: experimentText, Partial: true}, false)
}

// showingSession returns a session that can tabulate a run's saved paths. That takes its problem too.
func showingSession(run *store.Run, o Options) (*session, error) {
	e, err := run.Origin.Experiment()
	if err != nil {
		return nil, err
	}
	s, err := newSession(e, shardOf(run), o)
	if err != nil {
		return nil, err
	}
	if run.Origin.Request.Format1() {
		s.stepRule = plan.Format1Steps
	}
	for _, archive := range run.Archives {
		s.sources = append(s.sources, store.Source{Archive: archive, Use: store.Show})
	}
	return s, nil
}

// shardOf returns the shard that a folder holds, or else the zero Shard.
func shardOf(run *store.Run) Shard {
	if run.Origin.Dir != run.Dir {
		return Shard{}
	}
	return Shard{run.Origin.Request.Shard, run.Origin.Request.Shards}
}

// hasBegun reports whether a variant has saved work. The first always counts, so that there are rows to show.
func (s *session) hasBegun(v *experiment.Variant) bool {
	return v == s.variants[0] || slices.ContainsFunc(s.sources, func(from store.Source) bool { return from.Has(v) })
}

// soFar is a variant's saved work, and the rows that it shows.
type soFar struct {
	work         *store.Work
	rows         *tables.Set
	trajectories iter.Seq[[]tables.Trajectory]
}

func (s *session) tabulateSoFar(ctx context.Context, v *experiment.Variant) (*soFar, error) {
	work, err := s.restore(ctx, v)
	if err != nil {
		return nil, err
	}
	results := tabulate.New(work.Plan)
	if err := s.inspect(ctx, results); err != nil {
		return nil, err
	}
	results.Unfinished = true
	return &soFar{work, results.Rows(work.Sums(nil)), results.Trajectories(work.Sums(nil))}, nil
}

// withTrajectories returns the rows, with whole trajectories until those pass a number of rows.
func (v *soFar) withTrajectories(mostRows int) *tables.Set {
	for path := range v.trajectories {
		if len(v.rows.Trajectories) > mostRows {
			break
		}
		v.rows.Trajectories = append(v.rows.Trajectories, path...)
	}
	return v.rows
}
