package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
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
	// Note says what this program cannot do with the run, and the way out. Where there is one, the
	// progress is from the checkpoints alone: Done is the share of the paths, and no time is known.
	Note string
	// Tables holds what report.Summary needs. Of a single experiment that is not
	// finished it holds all the rows so far, with the first of the trajectories.
	// It is nil for a finished shard, and where Note says that there can be none.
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
	run, err := store.ReadRun(dir)
	if errors.Is(err, fs.ErrNotExist) {
		if set, err := ReadSummary(dir); err == nil {
			return &Status{Finished: !set.Metadata.Partial, Tables: set}, nil
		}
		if store.InUse(dir) {
			return &Status{Running: true, Note: "A run is using this folder, and has saved nothing yet."}, nil
		}
		return nil, refusal.New("%s holds no run: it has no %s", dir, store.CheckpointFile)
	} else if err != nil {
		return nil, err
	}
	status := countPaths(run)
	if status.Finished && status.Shard.Count == 0 {
		status.Tables, err = ReadSummary(dir)
		return status, err
	}
	foreign := store.CheckBuild(run.Origin.Request)
	if foreign != nil {
		status.Note = fmt.Sprintf("This tdsde cannot continue or merge it: %v. "+
			"`tdsde report %s` writes the tables so far.", foreign, dir)
	}
	if status.Finished {
		return status, nil
	}
	s, err := showingSession(run, Options{})
	if err != nil {
		status.Note = err.Error() + "."
		status.Tables, _ = ReadSummary(dir) // those that the run wrote itself, if any
		return status, nil                  //nolint:nilerr // the progress is known all the same
	}
	return status, status.readUnfinished(ctx, s, foreign == nil)
}

// countPaths returns the status that the checkpoints give by themselves.
func countPaths(run *store.Run) *Status {
	status := &Status{
		Running: run.InUse(), Finished: run.Finished(), Shard: shardOf(run), Saved: run.Saved(),
		Shards: run.Shards, Unfinished: run.Unfinished(run.Shards), Paths: run.Paths, PathsDone: run.Done,
	}
	if status.Shard.Count > 0 { // its exact share is known only to a plan
		status.Paths = max(run.Done, run.Paths/status.Shard.Count)
	}
	status.Done = float64(status.PathsDone) / float64(max(status.Paths, 1))
	if status.Finished {
		status.Paths, status.Done = status.PathsDone, 1
	}
	return status
}

// readUnfinished tabulates the variants that have begun, one at a time. If this program
// can continue the run, its plan also measures the progress, with a survey of the other variants.
func (status *Status) readUnfinished(ctx context.Context, s *session, continues bool) error {
	const mostTrajectoryRows = 100_000
	var begun, waiting []*experiment.Variant
	for _, v := range s.variants {
		if s.hasBegun(v) {
			begun = append(begun, v)
		} else {
			waiting = append(waiting, v)
		}
	}
	var load workload
	var settings contest
	status.Tables = new(tables.Set)
	err := pool.InOrder(ctx, begun, s.atOnce(), s.tabulateSoFar, func(v *soFar) error {
		load.add(v.work, s.ranges(v.work.Plan), 1)
		load.addLaterStages(v.work)
		settings.enter(v.work.Plan.Variant, v.rows)
		if s.experiment.Swept {
			status.Tables.Append(report.Brief(v.rows))
		} else {
			status.Tables.Append(v.withTrajectories(mostTrajectoryRows))
		}
		return nil
	})
	status.Tables.Ranking = settings.ranking()
	status.Tables.Metadata = tables.Metadata{Program: Version(), Experiment: s.experiment.Resolved(), Partial: true}
	if err != nil || !continues {
		return err
	}
	if err := s.survey(ctx, waiting, &load); err != nil {
		return err
	}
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
		later := plan.Range{Job: j, First: j.Paths, End: j.Limit()}
		paths := float64(later.Paths() - work.Remaining(later))
		w.paths += paths
		w.cost += paths * j.PathCost
		left -= paths * j.PathCost
	}
	w.budgetLeft += max(0, left)
}

// String describes the status in a few lines, without the results.
func (status *Status) String() string {
	var text strings.Builder
	if status.Shard.Count > 0 {
		fmt.Fprintf(&text, "Shard %s. ", status.Shard)
	}
	switch {
	case status.Finished:
		text.WriteString("Finished.\n")
	case status.Running && status.Saved.IsZero(): // the note says all that is known
	default:
		status.writeProgress(&text)
		status.writeShards(&text)
	}
	switch {
	case status.Note != "":
		text.WriteString(status.Note + "\n")
	case !status.Finished && !status.Running && status.Shards == 0:
		text.WriteString("The same command continues it.\n")
	}
	return text.String()
}

func (status *Status) writeProgress(text *strings.Builder) {
	state := "Not running"
	if status.Running {
		state = "Running"
	}
	fmt.Fprintf(text, "%s: %.0f%% of the work is done (%s of %s paths)", state, 100*status.Done,
		commas(float64(status.PathsDone)), commas(float64(status.Paths)))
	if status.Note == "" {
		fmt.Fprintf(text, ", about %s left on one core", cost.Roughly(cost.Of(status.Left)))
	}
	fmt.Fprintf(text, "; last saved %s.\n", humanize.Time(status.Saved))
	if status.BudgetLeft > time.Second {
		more := cost.Roughly(cost.Of(status.BudgetLeft))
		fmt.Fprintf(text, "Up to %s more may follow, where a verdict needs it.\n", more)
	}
}

func (status *Status) writeShards(text *strings.Builder) {
	if status.Shards == 0 {
		return
	}
	fmt.Fprintf(text, "%d of %d shards are complete", status.Shards-len(status.Unfinished), status.Shards)
	separator := "; unfinished: "
	for _, i := range status.Unfinished {
		text.WriteString(separator + strconv.Itoa(i))
		separator = ", "
	}
	if len(status.Unfinished) == 0 && status.Note == "" {
		text.WriteString("; tdsde merge joins them")
	}
	text.WriteString(".\n")
}
