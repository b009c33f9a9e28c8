package runner

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/internal/pool"
	"github.com/tdsde/tdsde/runner/internal/store"
	"github.com/tdsde/tdsde/runner/internal/tabulate"
	"github.com/tdsde/tdsde/runner/tables"
)

// A variantResult is a variant on its way to the folder. Its sums leave memory with it.
type variantResult struct {
	variant      *experiment.Variant
	rows         *tables.Set
	trajectories iter.Seq[[]tables.Trajectory]
	inspection   *Inspection
	writingCost  float64
}

// keepIn adds to set the rows that the caller wants back.
func (v *variantResult) keepIn(set *tables.Set, keep Keep) {
	rows := v.rows
	if keep != nil {
		rows = keep(rows)
	}
	switch {
	case rows == nil:
	case v.inspection.Variant == "": // the only one, which need not be copied
		*set = *rows
	default:
		set.Append(rows)
	}
	if keep == nil {
		count := 0 // making the rows twice takes less time and memory than growing a slice of millions
		for path := range v.trajectories {
			count += len(path)
		}
		set.Trajectories = slices.Grow(set.Trajectories, count)
		for path := range v.trajectories {
			set.Trajectories = append(set.Trajectories, path...)
		}
	}
}

// runVariant takes a variant from its plan to its rows. If ctx ends once it has
// been inspected, it returns the rows so far beside the context's cause.
func (s *session) runVariant(ctx context.Context, v *experiment.Variant) (*variantResult, error) {
	s.inspector.Begin(ctx, v, s.workers)
	work, err := s.restore(ctx, v)
	if err != nil {
		return nil, err
	}
	results := tabulate.New(work.Plan)

	saving, stopSaving := s.folder.KeepSaving(ctx, work)
	stage, stopped := s.runStages(saving, work, results)
	if err := stopSaving(); err != nil {
		return nil, err
	}
	sums := work.Sums(stage)
	kept := sums
	if stopped == nil {
		kept, stopped = s.withKeptPaths(ctx, work.Plan, sums)
	}
	if stopped != nil && (!interrupted(ctx, stopped) || results.Inspection == nil) {
		return nil, stopped
	}
	results.Unfinished = stopped != nil
	result := &variantResult{variant: v, trajectories: results.Trajectories(kept), inspection: results.Inspection}
	result.writingCost = work.Plan.WritingCost()
	s.workers.Do(func() {
		if result.rows = results.Rows(sums); s.folder != nil {
			_ = result.rows.Sort() // so that the one goroutine that writes need not; it reports any fault
		}
	})
	return result, stopped
}

// runStages runs the first stage, and then more while the results ask for them. It returns the
// last stage that it began.
func (s *session) runStages(ctx context.Context, work *store.Work, results *tabulate.Results) (plan.Stage, error) {
	v := work.Plan
	stage := v.FirstStage()
	if err := s.runFirstStage(ctx, work, results); err != nil {
		return stage, err
	}
	for {
		next, err := s.nextStage(ctx, work, results, stage)
		if err != nil || maps.Equal(next, stage) {
			return stage, err
		}
		stage = next
		if v.AutoPaths() { // the forecast had the first stage only
			s.expectMore(work, stage)
		}
		if err := s.workers.Run(ctx, s.blockTasks(work, v.Ranges(stage))); err != nil {
			return stage, err
		}
	}
}

// runFirstStage has the workers share three things: the inspection, the exact values and the first paths.
func (s *session) runFirstStage(ctx context.Context, work *store.Work, results *tabulate.Results) error {
	v := work.Plan
	group, ctx := errgroup.WithContext(ctx)
	inspect := sync.OnceValue(func() error { return s.inspect(ctx, results) })
	simulate := sync.OnceValue(func() error { return s.workers.Run(ctx, s.blockTasks(work, v.Ranges(v.FirstStage()))) })
	group.Go(inspect)
	group.Go(func() error {
		// Only paths are saved, so they go first where the exact values are long work.
		if v.ExactCost() > longRun {
			if err := simulate(); err != nil {
				return err
			}
		}
		if err := cmp.Or(s.workers.Run(ctx, slices.Values(results.Tasks())), inspect()); err != nil {
			return err
		}
		return results.Conclude(ctx, s.workers, s.meter.Expect)
	})
	group.Go(simulate)
	return group.Wait()
}

// inspect gives the results their inspection. Without a sweep, its warnings come at once.
func (s *session) inspect(ctx context.Context, results *tabulate.Results) (err error) {
	results.Inspection, err = s.inspector.Inspect(ctx, results.Variant, s.workers)
	if err != nil {
		return err
	}
	s.meter.Add(results.LimitsCost())
	if !s.experiment.Swept && s.shard.Count == 0 {
		for _, warning := range results.Inspection.Warnings {
			s.warn(warning)
		}
	}
	return nil
}

// nextStage judges a complete stage, and returns the next, which is the same if there is none.
func (s *session) nextStage(
	ctx context.Context,
	work *store.Work,
	results *tabulate.Results,
	stage plan.Stage,
) (plan.Stage, error) {
	v, sums := work.Plan, work.Sums(stage)
	if v.AddsPaths() {
		s.workers.Do(func() { stage = results.NeedPaths(sums, stage) })
	}
	if v.Precision == 0 {
		return stage, nil
	}
	imprecise := slices.Clone(v.Cells)
	var tasks []pool.Task
	for i := range v.Cells {
		tasks = append(tasks, pool.Do(func() {
			if results.Precise(i, sums) {
				imprecise[i] = nil
			}
		}))
	}
	err := s.workers.Run(ctx, slices.Values(tasks))
	return stage.Doubled(slices.DeleteFunc(imprecise, func(c *plan.Cell) bool { return c == nil })), err
}
