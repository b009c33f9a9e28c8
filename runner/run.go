// Package runner runs experiments. Load one with package experiment, and describe
// the result with package report.
//
// A run claims its folder and forecasts its cost. Then, for each variant of the
// sweep, it makes a plan, restores what was saved, simulates the remaining blocks of
// paths on a pool of workers, and turns their sums into rows. Last it publishes the tables.
//
// The tables depend on the experiment alone. Workers, kernels, shards,
// interruptions and extensions change no bit of them.
package runner

import (
	"context"

	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/gist"
	"github.com/tdsde/tdsde/runner/internal/pool"
	"github.com/tdsde/tdsde/runner/tables"
)

// Run runs an experiment and returns all its tables.
//
// If ctx ends first, Run saves its work and returns the context's cause, with the
// tables so far, marked partial, if it had begun. Running again in the same
// folder carries on.
func Run(ctx context.Context, e *experiment.Experiment, o Options) (*tables.Set, error) {
	return Stream(ctx, e, o, nil)
}

// A Keep is given the tables of each variant, in the order of their names, and returns
// the rows that the caller wants back, or nil. It must not change them. report.Brief is one.
// It is not given the trajectories, which can be the most rows by far.
type Keep func(variant *tables.Set) *tables.Set

// Stream is Run for a sweep of any size. It writes all the tables to o.Dir, but
// holds only a few variants at a time, and returns only what keep does. A nil keep keeps all.
func Stream(ctx context.Context, e *experiment.Experiment, o Options, keep Keep) (*tables.Set, error) {
	s, err := newSession(e, Shard{}, o)
	if err != nil {
		return nil, err
	}
	if err := s.claimFolder(); err != nil {
		return nil, err
	}
	defer s.folder.Close()
	return s.complete(ctx, keep)
}

// complete does all that remains to be done, and publishes the results.
func (s *session) complete(ctx context.Context, keep Keep) (_ *tables.Set, err error) {
	defer func() { s.meter.Stop(err == nil) }()
	if s.experiment.Swept {
		s.warnOfInputs()
	}
	if err := s.forecast(ctx); err != nil {
		return nil, err
	}
	results, err := s.folder.NewResults()
	if err != nil {
		return nil, err
	}
	defer results.Close()

	kept, variants, settings := new(tables.Set), 0, new(contest)
	var warnings gist.Tally
	stopped := pool.InOrder(ctx, s.variants, s.atOnce(), s.runVariant, func(v *variantResult) error {
		warnings.Add(v.variant.Name, v.inspection.Warnings[len(v.variant.Warnings):])
		if err := results.Add(v.rows, v.trajectories, v.inspection); err != nil {
			return err
		}
		settings.enter(v.variant, v.rows)
		v.keepIn(kept, keep)
		s.forget(v.variant)
		variants++
		s.meter.Add(v.writingCost)
		return nil
	})
	if s.experiment.Swept {
		s.warnOfKinds(&warnings, variants)
	}
	if stopped != nil && (variants == 0 || !interrupted(ctx, stopped)) {
		return nil, stopped
	}
	if stopped == nil {
		if err := s.folder.Finish(); err != nil {
			return nil, err
		}
	}
	kept.Ranking = settings.ranking()
	if err := results.AddTables(&tables.Set{Ranking: kept.Ranking}); err != nil {
		return nil, err
	}
	kept.Metadata = tables.Metadata{Program: Version(), Experiment: s.experiment.Resolved(), Partial: stopped != nil}
	if err := results.Publish(kept.Metadata, !s.options.NoReport); err != nil {
		return nil, err
	}
	return kept, stopped
}
