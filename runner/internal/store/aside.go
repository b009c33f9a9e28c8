package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tdsde/tdsde/runner/internal/atomicfile"
	"github.com/tdsde/tdsde/runner/internal/checkpoint"
	"github.com/tdsde/tdsde/runner/slurm"
	"github.com/tdsde/tdsde/runner/tables"
)

const (
	inputsDir = "inputs"
	// asideDir holds, each in a results folder of its own, the runs that force could not reuse and must not destroy.
	asideDir = "earlier"
)

// setAsideForeignWork moves out of the way the work in the folder and its shards that this program can read
// but cannot make again. It is given the folder's checkpoint, or nil, and returns the one that is left.
func (f *Folder) setAsideForeignWork(saved *checkpoint.File) (*checkpoint.File, error) {
	for _, dir := range ShardDirs(f.dir) {
		work, err := readCheckpoint(filepath.Join(dir, CheckpointFile))
		if err != nil || CheckBuild(&work.Request) == nil {
			continue
		}
		shard, err := Open(dir, f.warn)
		if err != nil {
			return nil, err
		}
		err = cmp.Or(shard.setAside(work), shard.removeResults(""))
		shard.Close()
		if err != nil {
			return nil, err
		}
	}
	if saved == nil || CheckBuild(&saved.Request) == nil {
		return saved, nil
	}
	return nil, f.setAside(saved)
}

// setAside moves the folder's run to where status and report still open it. The inputs are copied, since
// an edited experiment may name them. The checkpoint goes last, so that after a kill the same command goes on.
func (f *Folder) setAside(saved *checkpoint.File) error {
	home, to := f.placeAside(&saved.Request)
	if err := cmp.Or(os.MkdirAll(to, 0o777), os.RemoveAll(filepath.Join(to, inputsDir))); err != nil {
		return f.cannotWrite(err)
	}
	if exists(f.path(inputsDir)) {
		if err := os.CopyFS(filepath.Join(to, inputsDir), os.DirFS(f.path(inputsDir))); err != nil {
			return f.cannotWrite(err)
		}
	}
	names := append(tables.FileNames(), inspectionFile, partsDir)
	if text, err := atomicfile.Read(f.path(ExperimentFile)); err == nil {
		if err := atomicfile.Write(filepath.Join(to, ExperimentFile), text); err != nil {
			return f.cannotWrite(err)
		}
		if f.wrote(string(text), saved) {
			names = append(names, ExperimentFile)
		}
	}
	for _, name := range append(names, CheckpointFile) {
		err := atomicfile.Rename(f.path(name), filepath.Join(to, name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return f.cannotWrite(err)
		}
	}
	f.warn(fmt.Sprintf("the earlier run in %s is now in %s, where status and report open it", f.dir, home))
	return nil
}

// placeAside returns the results folder that a run is moved to, and this folder's place within it.
// Its name depends on the run alone, so that shards which move one at a time come together again.
func (f *Folder) placeAside(saved *checkpoint.Request) (home, place string) {
	root, within := f.dir, ""
	if above, ok := AboveShard(f.dir, saved.Shard); ok {
		root, within = above, slurm.ShardDir("", saved.Shard)
	}
	name := shortHash(fmt.Sprint(saved.Streams, saved.Rounding, pathsKey(saved.Variants[0])))[:8]
	home = filepath.Join(root, asideDir, name)
	for n := 2; HasCheckpoint(filepath.Join(home, within)); n++ {
		home = filepath.Join(root, asideDir, fmt.Sprint(name, "-", n))
	}
	return home, filepath.Join(home, within)
}
