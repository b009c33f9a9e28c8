package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/ledger"
	"github.com/tdsde/tdsde/runner/slurm"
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
	// a precision, both are measured against the cap.
	Done             float64
	Left             time.Duration
	Paths, PathsDone int
	Saved            time.Time
	// Note says why the run cannot be continued, if it cannot.
	Note string
	// Tables holds the results so far.
	Tables *tables.Set
}

// ReadStatus reads a folder's checkpoints and changes nothing, so it is safe beside a running tdsde.
func ReadStatus(ctx context.Context, dir string) (*Status, error) {
	// A writer replaces several files in a row, so a reader may find some old and some new.
	for attempt := 1; ; attempt++ {
		written := inUse(dir)
		status, err := readStatus(ctx, dir)
		if err == nil || attempt == 5 || !written && !inUse(dir) {
			return status, err
		}
		time.Sleep(50 * time.Millisecond)
	}
}

func readStatus(ctx context.Context, dir string) (*Status, error) {
	origin := dir
	if shards := shardDirs(dir); len(shards) > 0 && !exists(filepath.Join(dir, checkpointFile)) {
		origin = shards[0]
	}
	saved, err := readCheckpoint(origin)
	if errors.Is(err, fs.ErrNotExist) {
		if set, err := tables.Read(dir); err == nil {
			return &Status{Finished: !set.Metadata.Partial, Tables: set}, nil
		}
		return nil, badInput("%s holds no run: it has no %s", dir, checkpointFile)
	} else if err != nil {
		return nil, err
	}
	e, err := experiment.Load(filepath.Join(origin, experimentFile), nil)
	if err != nil {
		return nil, err
	}
	status := new(Status)
	if origin == dir {
		status.Shard = Shard{saved.Shard, saved.Shards}
	}
	if err := checkStreams(saved); err != nil {
		status.Note = err.Error()
	}
	s, err := newSession(ctx, e, status.Shard, Options{})
	if err != nil {
		return nil, err
	}
	if err := status.add(s.plan, origin, saved); err != nil {
		return nil, err
	}
	status.addShards(s.plan, dir)
	status.measure(s.allSpans())

	if metadata, err := tables.ReadMetadata(dir); err == nil && !metadata.Partial && metadata.Experiment == e.Resolved() {
		status.Finished = true
		status.Tables, err = tables.Read(dir)
		return status, err
	}
	status.Finished = status.Shard.Count > 0 && status.PathsDone == status.Paths
	if err := s.inspect(ctx, s.options.Workers); err != nil {
		return nil, err
	}
	status.Tables = s.tables(true)
	return status, nil
}

func (s *Status) add(p *plan, dir string, saved *ledger.Checkpoint) error {
	if err := p.adopt(saved); err != nil {
		return badInput("the checkpoint in %s is not that of %s: %w", dir, experimentFile, err)
	}
	if info, err := os.Stat(filepath.Join(dir, checkpointFile)); err == nil && info.ModTime().After(s.Saved) {
		s.Saved = info.ModTime()
	}
	s.Running = s.Running || inUse(dir)
	return nil
}

// addShards adds the work of the shards under dir that belong to the plan. A damaged one counts as unfinished.
func (s *Status) addShards(p *plan, dir string) {
	for _, shardDir := range shardDirs(dir) {
		if saved, err := readCheckpoint(shardDir); err == nil && s.add(p, shardDir, saved) == nil {
			s.Shards = saved.Shards
		}
	}
	if s.Shards > 0 {
		for i, spans := range p.divide(s.Shards) {
			if !finished(spans) {
				s.Unfinished = append(s.Unfinished, i)
			}
		}
	}
}

// shardDirs returns the folders of the shards under dir that have begun.
func shardDirs(dir string) []string {
	parent := filepath.Dir(slurm.ShardDir(dir, 0))
	entries, _ := os.ReadDir(parent) // a folder without shards has none
	var dirs []string
	for _, entry := range entries {
		if exists(filepath.Join(parent, entry.Name(), checkpointFile)) {
			dirs = append(dirs, filepath.Join(parent, entry.Name()))
		}
	}
	return dirs
}

func (s *Status) measure(spans []span) {
	total, left := 0.0, remainingCost(spans)
	for _, sp := range spans {
		total += float64(sp.end-sp.first) * sp.job.pathCost
		s.Paths += sp.end - sp.first
		s.PathsDone += sp.end - sp.first - sp.remaining()
	}
	s.Done, s.Left = 1-left/max(total, 1), time.Duration(min(left, 1<<62))
}

// String describes the status in a few lines, without the results.
func (s *Status) String() string {
	var text strings.Builder
	if s.Shard.Count > 0 {
		fmt.Fprintf(&text, "Shard %s. ", s.Shard)
	}
	if s.Finished {
		text.WriteString("Finished.\n")
	} else {
		state := "Not running"
		if s.Running {
			state = "Running"
		}
		fmt.Fprintf(&text, "%s: %.0f%% done (%s of %s paths), about %s left on one core; last saved %s.\n", state, 100*s.Done,
			humanize.Comma(int64(s.PathsDone)), humanize.Comma(int64(s.Paths)), roughly(float64(s.Left)), humanize.Time(s.Saved))
	}
	if s.Shards > 0 && !s.Finished {
		fmt.Fprintf(&text, "%d of %d shards are complete", s.Shards-len(s.Unfinished), s.Shards)
		separator := "; unfinished: "
		for _, i := range s.Unfinished {
			text.WriteString(separator + strconv.Itoa(i))
			separator = ", "
		}
		if len(s.Unfinished) == 0 {
			text.WriteString("; tdsde merge joins them")
		}
		text.WriteString(".\n")
	}
	if s.Note != "" {
		fmt.Fprintf(&text, "It cannot be continued: %s.\n", s.Note)
	}
	return text.String()
}
