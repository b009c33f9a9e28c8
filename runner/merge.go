package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/ledger"
	"github.com/tdsde/tdsde/runner/tables"
)

// Merge joins the shards in dirs, in any order, and writes to o.Dir what a single
// run would have. It refuses shards that are missing, unfinished or of another experiment.
func Merge(ctx context.Context, dirs []string, o Options) (*tables.Set, error) {
	dirs = slices.Sorted(slices.Values(dirs)) // the first one's spelling of the experiment goes into the tables
	first := slices.IndexFunc(dirs, func(dir string) bool { return exists(filepath.Join(dir, checkpointFile)) })
	if first < 0 {
		return nil, badInput("no shard has been run in %s; give the folders of `tdsde run --shard I/N`", strings.Join(dirs, ", "))
	}
	e, err := experiment.Load(filepath.Join(dirs[first], experimentFile), nil)
	if err != nil {
		return nil, err
	}
	s, err := newSession(ctx, e, Shard{}, o)
	if err != nil {
		return nil, err
	}
	if err := s.gather(dirs, dirs[first]); err != nil {
		return nil, err
	}
	if err := s.claimFolder(); err != nil {
		return nil, err
	}
	defer s.folder.close()
	return s.complete(ctx)
}

// gather adopts the shards, one at a time, and checks that they cover the plan, which is that of the folder origin.
func (p *plan) gather(dirs []string, origin string) error {
	given := map[Shard]string{}
	var empty []string
	count := 0
	for _, dir := range dirs {
		saved, err := readCheckpoint(dir)
		if errors.Is(err, fs.ErrNotExist) {
			empty = append(empty, dir)
			continue
		} else if err != nil {
			return fmt.Errorf("%w; run that shard again with --force", err)
		}
		if err := checkStreams(saved); err != nil {
			return badInput("%s cannot be merged: %w", dir, err)
		}
		if err := p.adoptShard(saved); err != nil {
			return badInput("%s is from another experiment than %s: %w", dir, origin, err)
		}
		given[Shard{saved.Shard, saved.Shards}], count = dir, max(count, saved.Shards, 1)
	}

	var faults []string
	for i, spans := range p.divide(count) {
		shard := Shard{i, count}
		if dir, whole := given[Shard{}]; whole && count == 1 && !finished(spans) {
			faults = append(faults, "the run in "+dir+" is unfinished")
		} else if dir, ok := given[shard]; ok && !finished(spans) {
			faults = append(faults, fmt.Sprintf("shard %s in %s is unfinished", shard, dir))
		} else if !finished(spans) {
			faults = append(faults, fmt.Sprintf("shard %s is missing", shard))
		}
	}
	if len(empty) > 0 {
		faults = append(faults, "there is no checkpoint in "+strings.Join(empty, ", "))
	}
	if len(faults) > 0 {
		return badInput("%s; run what is missing with `tdsde run --shard`, or submit again", strings.Join(faults, "; "))
	}
	return nil
}

// adoptShard is adopt for a checkpoint that must be of the very same experiment.
func (p *plan) adoptShard(saved *ledger.Checkpoint) error {
	matches, err := p.match(saved)
	if err != nil {
		return err
	}
	if len(matches) != len(p.studies) {
		return errors.New("its sweep has fewer values")
	}
	for i, v := range saved.Variants {
		if st := matches[i]; len(v.Stepsizes) != len(st.Stepsizes) {
			return errors.New("it has fewer stepsizes")
		} else if !maps.Equal(v.Paths, st.pathsByName()) || v.FloorPaths != st.FloorPaths || !maps.Equal(v.Identity, st.identity) {
			return errors.New("it has fewer paths")
		}
	}
	return p.adopt(saved)
}
