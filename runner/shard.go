package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/internal/pool"
	"github.com/tdsde/tdsde/runner/internal/refusal"
	"github.com/tdsde/tdsde/runner/internal/store"
	"github.com/tdsde/tdsde/runner/internal/tabulate"
)

const maxShards = 10000

// A Shard is part Index, from 0, of Count parts of about equal cost.
type Shard struct{ Index, Count int }

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// UnmarshalText reads "I/N".
func (s *Shard) UnmarshalText(text []byte) error {
	index, count, _ := strings.Cut(string(text), "/")
	var indexErr, countErr error
	s.Index, indexErr = strconv.Atoi(index)
	s.Count, countErr = strconv.Atoi(count)
	if indexErr != nil || countErr != nil {
		return refusal.New("%q is not a shard; write I/N, such as 0/4", text)
	}
	return nil
}

func (s Shard) check(e *experiment.Experiment) error {
	if s.Count < 1 || s.Count > maxShards {
		return refusal.New("there cannot be %d shards; give 1 to %d", s.Count, maxShards)
	}
	if s.Index < 0 || s.Index >= s.Count {
		return refusal.New("there is no shard %s; they count from 0 to %d", s, s.Count-1)
	}
	if slices.ContainsFunc(e.Variants, func(v *experiment.Variant) bool { return v.Precision > 0 }) {
		return refusal.New("precision cannot be used with shards, since it needs all the paths so far; " +
			"give a number of paths instead")
	}
	return nil
}

// RunShard simulates one shard of an experiment into the checkpoint in o.Dir.
// It writes no tables: Merge does, from all the shards.
func RunShard(ctx context.Context, e *experiment.Experiment, shard Shard, o Options) (err error) {
	if err := shard.check(e); err != nil {
		return err
	}
	if o.Dir == "" {
		return refusal.New("a shard needs a folder")
	}
	s, err := newSession(e, shard, o)
	if err != nil {
		return err
	}
	if err := s.claimFolder(); err != nil {
		return err
	}
	defer s.folder.Close()
	defer func() { s.meter.Stop(err == nil) }()
	if err := s.forecast(ctx); err != nil {
		return err
	}
	if err := s.eachVariant(ctx, s.simulateShard); err != nil {
		return err
	}
	return s.folder.Finish()
}

// eachVariant restores the variants, a few at a time, and does something with each.
func (s *session) eachVariant(ctx context.Context, do func(context.Context, *store.Work) error) error {
	restoreAndDo := func(ctx context.Context, v *experiment.Variant) (*struct{}, error) {
		work, err := s.restore(ctx, v)
		if err != nil {
			return nil, err
		}
		defer s.forget(v)
		return nil, do(ctx, work)
	}
	return pool.InOrder(ctx, s.variants, s.atOnce(), restoreAndDo, nil)
}

func (s *session) simulateShard(ctx context.Context, work *store.Work) error {
	saving, stopSaving := s.folder.KeepSaving(ctx, work)
	err := s.runShare(saving, work)
	return cmp.Or(stopSaving(), err)
}

func (s *session) runShare(ctx context.Context, work *store.Work) error {
	ranges := s.ranges(work.Plan)
	if len(ranges) == 0 || !s.takesWhole(work.Plan) {
		return s.workers.Run(ctx, s.blockTasks(work, ranges))
	}
	_, err := s.runStages(ctx, work, tabulate.New(work.Plan))
	return err
}

// takesWhole reports whether one shard runs all of a variant. Only then can it judge a stage and go on
// to the next, which is otherwise left to the merge.
func (s *session) takesWhole(v *plan.Variant) bool {
	return v.AddsPaths() && plan.DealsWhole(s.shard.Count, len(s.variants))
}

// ranges returns the session's share of the paths that a variant asks for.
func (s *session) ranges(v *plan.Variant) []plan.Range {
	all := v.Ranges(v.AskedFor())
	if s.shard.Count == 0 {
		return all
	}
	position, _ := slices.BinarySearchFunc(s.variants, v.Variant, byName)
	part := plan.PartFor(s.shard.Index, s.shard.Count, position, len(s.variants))
	switch {
	case !s.takesWhole(v):
		return v.Divide(s.shard.Count)[part]
	case part == 0:
		return all
	}
	return nil
}
