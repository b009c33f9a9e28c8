package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/runner/internal/checkpoint"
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
		return nil, refusal.New("no shard has been run in %s; give the folders of `tdsde run --shard I/N`",
			strings.Join(dirs, ", "))
	}
	origin, err := openShard(dirs[first])
	if err != nil {
		return nil, err
	}
	e, err := origin.Experiment()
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

// openShard returns the work in dir, if this program can add to it.
func openShard(dir string) (*store.Archive, error) {
	archive, err := store.OpenArchive(dir)
	if errors.Is(err, checkpoint.ErrDamaged) {
		return nil, fmt.Errorf("%w; run that shard again with --force", err)
	} else if err != nil {
		return nil, err
	}
	if err := store.CheckBuild(archive.Request); err != nil {
		return nil, refusal.New("%s cannot be merged: %w; `tdsde report` on the folder that holds shards/ "+
			"writes the tables of all their paths", dir, err)
	}
	return archive, nil
}

// gather makes the shards the session's sources, and checks that they cover its experiment, which is that of origin.
func (s *session) gather(dirs []string, origin string) error {
	request := s.request()
	var archives []*store.Archive
	var empty []string
	for _, dir := range dirs {
		archive, err := openShard(dir)
		if errors.Is(err, fs.ErrNotExist) {
			empty = append(empty, dir)
			continue
		} else if err != nil {
			return err
		}
		if err := request.Equals(archive.Request); err != nil {
			return refusal.New("%s is from another experiment than %s: %w", dir, origin, err)
		}
		s.sources = append(s.sources, store.Source{Archive: archive, Use: store.Join})
		archives = append(archives, archive)
	}
	progress := store.Tally(&request.Request, archives)
	complete, unfinished := map[Shard]bool{}, map[Shard]string{}
	for _, a := range archives {
		switch shard := (Shard{a.Request.Shard, a.Request.Shards}); {
		case progress.Complete[a] && (shard.Count > 0 || a.HasItsTables()):
			complete[shard] = true
		case progress.Complete[a] || shard.Count > 0 && !a.Request.Complete:
			unfinished[shard] = a.Dir + " is unfinished"
		default:
			unfinished[shard] = a.Dir + " lacks some of the work under its checkpoint/"
		}
	}
	faults := missingShards(complete, unfinished)
	if len(empty) > 0 {
		faults = append(faults, "there is no checkpoint in "+strings.Join(empty, ", "))
	}
	if len(faults) > 0 {
		return refusal.New("%s; run what is missing with `tdsde run --shard`, or submit again",
			strings.Join(faults, "; "))
	}
	return nil
}

// missingShards returns nothing if a whole run, or all the shards of some division, are
// complete. Otherwise it names what the finest division lacks. unfinished has each one's folder and its fault.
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
		return []string{"the run in " + unfinished[Shard{}]}
	}
	var faults []string
	for i := range finest {
		switch shard := (Shard{i, finest}); {
		case complete[shard]:
		case unfinished[shard] != "":
			faults = append(faults, fmt.Sprintf("shard %s in %s", shard, unfinished[shard]))
		default:
			faults = append(faults, fmt.Sprintf("shard %s is missing", shard))
		}
	}
	return faults
}
