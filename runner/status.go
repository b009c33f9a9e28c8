package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/internal/pool"
	"github.com/tdsde/tdsde/runner/internal/refusal"
	"github.com/tdsde/tdsde/runner/internal/store"
	"github.com/tdsde/tdsde/runner/internal/tabulate"
	"github.com/tdsde/tdsde/runner/report"
	"github.com/tdsde/tdsde/runner/tables"
)

// Status is the state of a results folder.
type Status struct {
	Running  bool
	Finished bool
	// Shard is the folder's own, if it is a shard's. Unfinished lists the
	// submitted shards that are not complete, out of Shards.
	Shard      Shard
	Shards     int
	Unfinished []int
	// Done is the finished share of the cost, and Left the rest on one core. With
	// a precision, both are measured against the cap. Where the budget decides the paths,
	// they are measured against those begun, and BudgetLeft is the most that may follow.
	Done             float64
	Left, BudgetLeft time.Duration
	Paths, PathsDone int
	Saved            time.Time
	// Note says why the run cannot be continued, if it cannot.
	Note string
	// Tables holds what report.Summary needs. Of a single experiment that is not
	// finished it holds all the rows so far, with the first of the trajectories.
	Tables *tables.Set
}

// ReadStatus reads a folder's checkpoints and changes nothing, so it is safe beside a running tdsde.
func ReadStatus(ctx context.Context, dir string) (*Status, error) {
	// A writer replaces several files in a row, so a reader may find some old and some new.
	for attempt := 1; ; attempt++ {
		written := store.InUse(dir)
		status, err := readStatus(ctx, dir)
		if err == nil || attempt == 5 || !written && !store.InUse(dir) {
			return status, err
		}
		time.Sleep(50 * time.Millisecond)
	}
}

func readStatus(ctx context.Context, dir string) (*Status, error) {
	origin, shards := dir, store.ShardDirs(dir)
	if len(shards) > 0 && !store.HasCheckpoint(dir) {
		origin = shards[0]
	}
	e, saved, err := store.ReadExperiment(origin)
	if !store.HasCheckpoint(origin) {
		if set, err := ReadSummary(dir); err == nil {
			return &Status{Finished: !set.Metadata.Partial, Tables: set}, nil
		}
		return nil, refusal.New("%s holds no run: it has no %s", dir, store.CheckpointFile)
	} else if err != nil {
		return nil, err
	}
	status := &Status{Running: store.InUse(dir)}
	if origin == dir {
		status.Shard = Shard{saved.Shard, saved.Shards}
	}
	if err := store.CheckBuild(saved); err != nil {
		status.Note = err.Error()
	}
	s, err := newSession(e, status.Shard, Options{})
	if err != nil {
		return nil, err
	}
	if saved.Format1() {
		s.stepRule = plan.Format1Steps
	}
	status.addSources(s, slices.Compact(append([]string{origin}, shards...)), dir)
	status.Finished = origin == dir && store.Finished(dir, saved)
	if status.Finished && status.Shard.Count == 0 {
		return status, status.readFinished(e, dir)
	}
	return status, status.readUnfinished(ctx, s)
}

// addSources gives the session the work in those folders that belong to its experiment.
// A damaged shard counts as unfinished.
func (status *Status) addSources(s *session, dirs []string, root string) {
	request, complete := s.request(), map[Shard]bool{}
	for i, dir := range dirs {
		archive, saved, err := store.OpenArchive(dir)
		if err != nil || i > 0 && request.Extends(saved) != nil {
			continue
		}
		s.sources = append(s.sources, source{archive, store.Show})
		status.Running = status.Running || store.InUse(dir)
		if archive.Saved.After(status.Saved) {
			status.Saved = archive.Saved
		}
		if dir != root {
			status.Shards = saved.Shards
			complete[Shard{saved.Shard, saved.Shards}] = saved.Complete && request.Equals(saved) == nil
		}
	}
	for i := range status.Shards {
		if !complete[Shard{i, status.Shards}] {
			status.Unfinished = append(status.Unfinished, i)
		}
	}
}

// readFinished makes no whole plan, and so counts the paths that the experiment names or starts with.
func (status *Status) readFinished(e *experiment.Experiment, dir string) (err error) {
	status.Tables, err = ReadSummary(dir)
	if err != nil {
		return err
	}
	for _, v := range e.Variants {
		first, err := plan.FirstPaths(v)
		if err != nil {
			return err
		}
		for _, paths := range first {
			status.Paths += paths * len(v.Stepsizes)
		}
	}
	for _, floor := range status.Tables.Floors {
		status.Paths += int(floor.Paths)
	}
	status.PathsDone, status.Done = status.Paths, 1
	return nil
}

// soFar is a variant's saved work, and the rows that it shows.
type soFar struct {
	work *store.Work
	rows *tables.Set
}

func (s *session) tabulateSoFar(ctx context.Context, v *experiment.Variant) (*soFar, error) {
	const mostTrajectoryRows = 100_000
	work, err := s.restore(ctx, v)
	if err != nil {
		return nil, err
	}
	results := tabulate.New(work.Plan)
	if err := s.inspect(ctx, results); err != nil {
		return nil, err
	}
	results.Unfinished = true
	rows := results.Rows(work.Sums(nil))
	if s.experiment.Swept {
		return &soFar{work, report.Brief(rows)}, nil
	}
	for path := range results.Trajectories(work.Sums(nil)) {
		if len(rows.Trajectories) > mostTrajectoryRows {
			break
		}
		rows.Trajectories = append(rows.Trajectories, path...)
	}
	return &soFar{work, rows}, nil
}

// readUnfinished tabulates the variants that have begun, one at a time, and surveys the others.
func (status *Status) readUnfinished(ctx context.Context, s *session) error {
	var begun, waiting []*experiment.Variant
	for i, v := range s.variants {
		if i == 0 || slices.ContainsFunc(s.sources, func(from source) bool { return from.archive.Has(v) }) {
			begun = append(begun, v)
		} else {
			waiting = append(waiting, v)
		}
	}
	var load workload
	status.Tables = new(tables.Set)
	err := pool.InOrder(ctx, begun, s.atOnce(), s.tabulateSoFar, func(v *soFar) error {
		load.add(v.work, s.spans(v.work.Plan), 1)
		load.addLaterStages(v.work)
		status.Tables.Append(v.rows)
		return nil
	})
	if err := cmp.Or(err, s.survey(ctx, waiting, &load)); err != nil {
		return err
	}
	status.Tables.Metadata = tables.Metadata{Program: Version(), Experiment: s.experiment.Resolved(), Partial: true}
	status.Paths, status.PathsDone = int(load.paths), int(load.paths-load.pathsLeft)
	status.Done, status.Left = 1-load.costLeft/max(load.cost, 1), cost.Duration(load.costLeft)
	status.BudgetLeft = cost.Duration(load.budgetLeft)
	return nil
}

// addLaterStages counts the paths that a variant has run beyond its first stage, and what they leave of its budget.
func (w *workload) addLaterStages(work *store.Work) {
	v := work.Plan
	if !v.AddsPaths() {
		return
	}
	left := v.Left()
	for _, j := range v.Jobs() {
		later := plan.Span{Job: j, First: j.Paths, End: j.Limit()}
		paths := float64(later.Paths() - work.Remaining(later))
		w.paths, w.cost, left = w.paths+paths, w.cost+paths*j.PathCost, left-paths*j.PathCost
	}
	w.budgetLeft += max(0, left)
}

// String describes the status in a few lines, without the results.
func (status *Status) String() string {
	var text strings.Builder
	if status.Shard.Count > 0 {
		fmt.Fprintf(&text, "Shard %s. ", status.Shard)
	}
	if status.Finished {
		text.WriteString("Finished.\n")
	} else {
		state := "Not running"
		if status.Running {
			state = "Running"
		}
		fmt.Fprintf(&text, "%s: %.0f%% done (%s of %s paths), about %s left on one core; last saved %s.\n", state, 100*status.Done,
			commas(float64(status.PathsDone)), commas(float64(status.Paths)), cost.Roughly(cost.Of(status.Left)), humanize.Time(status.Saved))
		if status.BudgetLeft > time.Second {
			fmt.Fprintf(&text, "Up to %s more may follow, where a verdict needs it.\n", cost.Roughly(cost.Of(status.BudgetLeft)))
		}
	}
	if status.Shards > 0 && !status.Finished {
		fmt.Fprintf(&text, "%d of %d shards are complete", status.Shards-len(status.Unfinished), status.Shards)
		separator := "; unfinished: "
		for _, i := range status.Unfinished {
			text.WriteString(separator + strconv.Itoa(i))
			separator = ", "
		}
		if len(status.Unfinished) == 0 {
			text.WriteString("; tdsde merge joins them")
		}
		text.WriteString(".\n")
	}
	if status.Note != "" {
		fmt.Fprintf(&text, "It cannot be continued: %s.\n", status.Note)
	}
	return text.String()
}
