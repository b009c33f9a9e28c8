package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/runner/internal/refusal"
	"github.com/tdsde/tdsde/runner/internal/store"
	"github.com/tdsde/tdsde/runner/tables"
)

// Merge joins the shards in dirs, in any order, and writes to o.Dir what a single run would have.
// It refuses shards that are missing, unfinished, of another experiment, or from a build that rounds differently.
func Merge(ctx context.Context, dirs []string, o Options) (*tables.Set, error) {
	return StreamMerge(ctx, dirs, o, nil)
}

// StreamMerge is to Merge as Stream is to Run.
func StreamMerge(ctx context.Context, dirs []string, o Options, keep Keep) (*tables.Set, error) {
	dirs = slices.Sorted(slices.Values(dirs)) // the first one's spelling of the experiment goes into the tables
	first := slices.IndexFunc(dirs, store.HasCheckpoint)
	if first < 0 {
		return nil, refusal.New("no shard has been run in %s; give the folders of `tdsde run --shard I/N`", strings.Join(dirs, ", "))
	}
	e, _, err := store.ReadExperiment(dirs[first])
	if err != nil {
		return nil, err
	}
	s, err := newSession(e, Shard{}, o)
	if err != nil {
		return nil, err
	}
	if err := s.gather(dirs, dirs[first]); err != nil {
		return nil, err
	}
	if err := s.claimFolder(); err != nil {
		return nil, err
	}
	defer s.folder.Close()
	return s.complete(ctx, keep)
}

// gather makes the shards the session's sources, and checks that they cover its experiment, which is that of origin.
func (s *session) gather(dirs []string, origin string) error {
	request := s.request()
	complete, unfinished := map[Shard]bool{}, map[Shard]string{}
	var empty []string
	for _, dir := range dirs {
		archive, saved, err := store.OpenArchive(dir)
		if errors.Is(err, fs.ErrNotExist) {
			empty = append(empty, dir)
			continue
		} else if err != nil {
			return fmt.Errorf("%w; run that shard again with --force", err)
		}
		if err := store.CheckBuild(saved); err != nil {
			return refusal.New("%s cannot be merged: %w", dir, err)
		}
		if err := request.Equals(saved); err != nil {
			return refusal.New("%s is from another experiment than %s: %w", dir, origin, err)
		}
		s.sources = append(s.sources, source{archive, store.Join})
		if shard := (Shard{saved.Shard, saved.Shards}); store.Finished(dir, saved) {
			complete[shard] = true
		} else {
			unfinished[shard] = dir
		}
	}
	faults := missingShards(complete, unfinished)
	if len(empty) > 0 {
		faults = append(faults, "there is no checkpoint in "+strings.Join(empty, ", "))
	}
	if len(faults) > 0 {
		return refusal.New("%s; run what is missing with `tdsde run --shard`, or submit again", strings.Join(faults, "; "))
	}
	return nil
}

// missingShards returns nothing if a whole run, or all the shards of some division, are
// complete. Otherwise it names what the finest division lacks.
func missingShards(complete map[Shard]bool, unfinished map[Shard]string) []string {
	finest, completeOf := 0, map[int]int{}
	for shard := range complete {
		finest = max(finest, shard.Count)
		completeOf[shard.Count]++
		if completeOf[shard.Count] >= shard.Count {
			return nil
		}
	}
	for shard := range unfinished {
		finest = max(finest, shard.Count)
	}
	if finest == 0 {
		return []string{"the run in " + unfinished[Shard{}] + " is unfinished"}
	}
	var faults []string
	for i := range finest {
		switch shard := (Shard{i, finest}); {
		case complete[shard]:
		case unfinished[shard] != "":
			faults = append(faults, fmt.Sprintf("shard %s in %s is unfinished", shard, unfinished[shard]))
		default:
			faults = append(faults, fmt.Sprintf("shard %s is missing", shard))
		}
	}
	return faults
}
