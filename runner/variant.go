package runner

import (
	"context"
	"iter"
	"slices"

	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/internal/pool"
	"github.com/tdsde/tdsde/runner/internal/store"
	"github.com/tdsde/tdsde/runner/internal/tabulate"
	"github.com/tdsde/tdsde/runner/tables"
)

// A variantResult is a variant on its way to the folder. Its sums leave memory with it.
type variantResult struct {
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
// begun, it returns the rows so far beside the context's cause.
func (s *session) runVariant(ctx context.Context, v *experiment.Variant) (*variantResult, error) {
	work, inspection, err := s.restoreAndInspect(ctx, v)
	if err != nil {
		return nil, err
	}
	results := tabulate.New(work.Plan, inspection)

	saving, stopSaving := s.folder.KeepSaving(ctx, work)
	stage, stopped := s.runStages(saving, work, results)
	if err := stopSaving(); err != nil {
		return nil, err
	}
	if stopped != nil && !interrupted(ctx, stopped) {
		return nil, stopped
	}
	sums := work.Sums(stage)
	return &variantResult{results.Rows(sums), results.Trajectories(sums), inspection, work.Plan.WritingCost()}, stopped
}

// runStages runs the first stage amid the exact work, and then more stages while the
// results ask for them. It returns the last stage that it began.
func (s *session) runStages(ctx context.Context, work *store.Work, results *tabulate.Results) (plan.Stage, error) {
	stage := work.Plan.FirstStage()
	early, late := results.Tasks()
	tasks := concat(slices.Values(early), s.blockTasks(work, work.Plan.Spans(stage)), slices.Values(late))
	if err := s.workers.Run(ctx, tasks); err != nil {
		return stage, err
	}
	if err := results.Conclude(ctx, s.workers); err != nil {
		return stage, err
	}
	for {
		next, err := s.nextStage(ctx, work, results, stage)
		if err != nil || next == nil {
			return stage, err
		}
		stage = next
		if work.Plan.AutoPaths { // the forecast had the first stage only
			s.expectMore(work, stage)
		}
		if err := s.workers.Run(ctx, s.blockTasks(work, work.Plan.Spans(stage))); err != nil {
			return stage, err
		}
	}
}

// nextStage judges a complete stage, and returns the next, or nil if there is none.
func (s *session) nextStage(ctx context.Context, work *store.Work, results *tabulate.Results, stage plan.Stage) (plan.Stage, error) {
	v, sums := work.Plan, work.Sums(stage)
	if v.BudgetLeft(stage) > 0 {
		return stage.Raised(v.Cells, results.NeedPaths(sums, v.BudgetLeft(stage))), nil
	}
	wanted := make([]int, len(v.Cells))
	var tasks []pool.Task
	for i, c := range v.Cells {
		judge := func(ctx context.Context) error {
			precise, err := results.Precise(ctx, i, sums)
			if !precise {
				wanted[i] = 2 * stage.Paths(c)
			}
			return err
		}
		if v.Precision > 0 && stage.Paths(c) > 0 {
			tasks = append(tasks, pool.Task{Run: judge})
		}
	}
	if err := s.workers.Run(ctx, slices.Values(tasks)); err != nil {
		return nil, err
	}
	return stage.Raised(v.Cells, wanted), nil
}
