package tabulate

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/internal/inspect"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/internal/pool"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/observe"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/settle"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/theory"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/weakerror"
	"github.com/tdsde/tdsde/runner/tables"
)

// Sums returns the total of a job's paths that count, or nil if there are none.
type Sums = observe.Sums

// Results holds what is calculated for a variant, and sets its paths beside that. A run does its Tasks, then Conclude,
// then the stages that NeedPaths or Precise ask for. It may take the Rows at any point between these.
type Results struct {
	*plan.Variant
	// Inspection must be set before anything but Tasks is called, so it can be worked out beside them.
	Inspection *inspect.Inspection
	// Unfinished says that the run has not spent its budget yet, so that no verdict asks for a larger one.
	Unfinished bool

	theory     *theory.Variant
	cells      observe.Cells
	weakErrors *weakerror.Variant
	settler    *settle.Settler
}

// New returns a variant's results before any of its Tasks has run.
func New(v *plan.Variant) *Results {
	r := &Results{Variant: v, theory: theory.New(v), cells: observe.NewCells(v)}
	r.weakErrors = weakerror.New(r.theory, func(process model.Process, alpha float64) bool {
		return r.Inspection.Unstable(model.TD, alpha) || r.Inspection.Unstable(process, alpha)
	})
	r.settler = &settle.Settler{Variant: r.weakErrors, Remainder: v.NewRemainder()}
	return r
}

// Tasks returns the work that needs no paths, the longest first. They may run in any order, and at the same time.
func (r *Results) Tasks() []pool.Task {
	tasks := append(r.theory.Tasks(), r.cells.Surveys()...)
	slices.SortStableFunc(tasks, func(a, b pool.Task) int { return cmp.Compare(b.Cost, a.Cost) })
	if len(r.Jobs()) > 0 {
		tasks = slices.Insert(tasks, 0, pool.Do(r.cells.Prepare))
	}
	return tasks
}

// Conclude takes the exact verdicts that the grid leaves open on to smaller stepsizes.
// It tells expect the cost of each before it begins.
func (r *Results) Conclude(ctx context.Context, workers *pool.Pool, expect func(cost float64)) error {
	return r.settler.Deepen(ctx, workers, expect)
}

// NeedPaths returns the stage to run after a complete one, which is the same if no open verdict gets more paths.
func (r *Results) NeedPaths(sums Sums, stage plan.Stage) plan.Stage {
	onLimits := inspect.LimitsCost(r.Inspection)
	return r.settler.NextStage(r.weakErrors.AllSeries(r.cells.Observe(sums)), stage, onLimits)
}

// Precise reports whether a stepsize, given by its index in Cells, has enough paths for the experiment's precision.
func (r *Results) Precise(cell int, sums Sums) bool {
	return r.settler.Precise(cell, r.cells[cell].Observe(sums))
}

// WhatIsKnown says how large a model's weak error on a test can be at most, beside the models that are surely worse.
// It returns "" if there is no such bound.
func WhatIsKnown(rows []tables.WeakError, process model.Process, test string, order float64) string {
	return settle.WhatIsKnown(rows, process, test, order)
}

// Rows returns what the paths and the finished Tasks show.
func (r *Results) Rows(sums Sums) *tables.Set {
	t := &tabulation{Results: r, set: r.emptySet()}
	observations := r.cells.Observe(sums)
	done := plan.Stage{}
	for cell, observed := range observations {
		for _, o := range observed {
			if o.Sums != nil {
				done[o.Job] = o.Paths()
			}
			t.addProcess(o, observed[0], r.theory.Cells[cell])
			t.addStationary(o.Cell.Sample(o.Process, true, sums), r.theory.Cells[cell])
		}
	}

	allSeries := r.weakErrors.AllSeries(observations)
	for _, series := range allSeries {
		t.addWeakErrors(series)
	}
	if r.weakErrors.FitsOrders() {
		t.addRates(allSeries, done)
	}
	t.addProblem()
	t.addDefinition()
	return t.set
}

// Trajectories yields the rows of the kept paths, a path at a time and in the order of their file.
func (r *Results) Trajectories(sums Sums) iter.Seq[[]tables.Trajectory] {
	byName := func(a, b model.Process) int { return cmp.Compare(a.String(), b.String()) }
	processes := slices.SortedFunc(slices.Values(r.Processes), byName)
	return func(yield func([]tables.Trajectory) bool) {
		for _, cell := range slices.Backward(r.cells) {
			for _, process := range processes {
				s := cell.Sample(process, false, sums)
				if s.Sums == nil {
					continue
				}
				for path := range min(s.Sums.KeptPaths(), s.Job.Spec.KeepPaths) {
					if !yield(trajectory(s, path)) {
						return
					}
				}
			}
		}
	}
}
