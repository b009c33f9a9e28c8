package store

import (
	"cmp"
	"io/fs"
	"maps"
	"slices"
	"time"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/internal/checkpoint"
	"github.com/tdsde/tdsde/runner/report"
	"github.com/tdsde/tdsde/runner/tables"
)

// A Run is what a folder and its shards hold. Reading it takes no lock and none of the experiment's inputs.
type Run struct {
	Dir string
	// Origin has the run's request. It is the folder's own work, or else its first shard's.
	Origin *Archive
	// Archives has Origin, and the shards that share paths with it.
	Archives []*Archive
	// Shards is the number of parts into which those under the folder divide the run, or 0 if there are none.
	Shards int
	Progress
}

// ReadRun returns the run in dir, of any release. Without a checkpoint there or in a shard, its error is
// fs.ErrNotExist. A damaged shard counts as unfinished.
func ReadRun(dir string) (*Run, error) {
	r := &Run{Dir: dir}
	if HasCheckpoint(dir) {
		own, err := OpenArchive(dir)
		if err != nil {
			return nil, err
		}
		r.Archives = []*Archive{own}
	}
	var damage error
	for _, shardDir := range ShardDirs(dir) {
		shard, err := OpenArchive(shardDir)
		damage = cmp.Or(damage, err)
		if err == nil && (r.Archives == nil || sharePaths(r.Archives[0].Request, shard.Request)) {
			r.Archives, r.Shards = append(r.Archives, shard), shard.Request.Shards
		}
	}
	if r.Archives == nil {
		return nil, cmp.Or(damage, fs.ErrNotExist)
	}
	r.Origin = r.Archives[0]
	r.Progress = Tally(r.Origin.Request, r.Archives)
	return r, nil
}

// sharePaths reports whether two requests draw the same paths for some variant.
func sharePaths(a, b *checkpoint.Request) bool {
	keys := map[string]bool{}
	for _, v := range a.Variants {
		keys[pathsKey(v)] = true
	}
	inBoth := func(v checkpoint.Variant) bool { return keys[pathsKey(v)] }
	return a.Streams == b.Streams && slices.ContainsFunc(b.Variants, inBoth)
}

// InUse reports whether a process has the folder or one of its shards open.
func (r *Run) InUse() bool {
	return InUse(r.Dir) || slices.ContainsFunc(r.Archives, func(a *Archive) bool { return InUse(a.Dir) })
}

// Saved returns when the run last saved its work.
func (r *Run) Saved() time.Time {
	return slices.MaxFunc(r.Archives, func(a, b *Archive) int { return a.Saved.Compare(b.Saved) }).Saved
}

// Finished reports whether the folder holds all that its own request asks for: a shard's paths, or a run's tables.
func (r *Run) Finished() bool {
	switch request := r.Origin.Request; {
	case r.Origin.Dir != r.Dir:
		return false
	case request.Shards > 0:
		return r.Complete[r.Origin]
	case r.Origin.HasItsTables():
		return true
	case !request.Format1():
		return false
	}
	// The only copy of the experiment may have been edited or removed since, so the paths decide.
	metadata, paths := tabulatedPaths(r.Dir)
	return paths != nil && !metadata.Partial && r.Done == r.Paths && maps.Equal(paths, r.recursionPaths)
}

// HasItsTables reports whether the archive's folder has the whole tables of its request.
func (a *Archive) HasItsTables() bool {
	metadata, err := tables.ReadMetadata(a.Dir)
	return err == nil && !metadata.Partial && metadata.Experiment == a.ExperimentText()
}

// CurrentInTables returns the variants whose rows in the folder's tables
// have all their saved paths, and whether there are tables that lack none.
func (r *Run) CurrentInTables() (current map[string]bool, all bool) {
	metadata, paths := tabulatedPaths(r.Dir)
	if paths == nil || metadata.Experiment != r.Origin.ExperimentText() {
		return nil, false
	}
	current, all = map[string]bool{}, true
	for name, saved := range r.recursionPaths {
		tabulated, found := paths[name]
		current[name] = found && tabulated >= saved
		all = all && tabulated >= saved
	}
	return current, all
}

// tabulatedPaths returns the recursion's paths in each variant of dir's tables, or nil if those cannot be read.
// All processes advance together, so one stands for the rest.
func tabulatedPaths(dir string) (tables.Metadata, map[string]int) {
	set, err := Read(dir, report.ReadBrief)
	if err != nil {
		return tables.Metadata{}, nil
	}
	type cell struct {
		variant string
		alpha   float64
	}
	byCell, byVariant := map[cell]int{}, map[string]int{}
	for _, m := range set.Moments {
		if m.Process == model.TD.String() {
			byCell[cell{m.Variant, m.Alpha}] = int(m.Paths)
		}
	}
	for _, d := range set.Distributions { // a law has no moments
		if d.Process == model.TD.String() {
			byCell[cell{d.Variant, d.Alpha}] = int(d.Paths)
		}
	}
	for c, paths := range byCell {
		byVariant[c.variant] += paths
	}
	return set.Metadata, byVariant
}

// ReadVariant returns one variant's rows in the named tables of dir, or in all.
func ReadVariant(dir, variant string, names ...string) (*tables.Set, error) {
	return Read(dir, func(source tables.Source) (*tables.Set, error) {
		return source.Select(tables.Selection{Tables: names, Variants: []string{variant}})
	})
}
