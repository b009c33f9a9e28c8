// Package store keeps a results folder: its lock, its experiment, the saved work and
// the published results. It replaces files whole, so a kill at any moment loses only
// the work since the last save, and it overwrites nothing that it did not write.
//
// A request is what an experiment asks for, as the checkpoint records it. One request
// extends another if it only adds paths, budget, stepsizes, models or variants. Work is the
// finished blocks of one variant. A single experiment has its request and its work in
// checkpoint.bin. A sweep has its request there, and each variant's work in a part, a
// file of the same format under checkpoint/.
package store

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/tdsde/tdsde/runner/internal/atomicfile"
	"github.com/tdsde/tdsde/runner/internal/filelock"
	"github.com/tdsde/tdsde/runner/internal/refusal"
	"github.com/tdsde/tdsde/runner/report"
	"github.com/tdsde/tdsde/runner/slurm"
	"github.com/tdsde/tdsde/runner/tables"
)

// The files of a results folder, beside the tables and the report.
const (
	ExperimentFile = "experiment.yaml"
	inspectionFile = "inspect.json"
	CheckpointFile = "checkpoint.bin"
	partsDir       = "checkpoint"
	lockFile       = ".lock"
)

// A Folder is a results folder that this process alone writes to. A nil Folder writes nothing.
type Folder struct {
	dir     string
	lock    *filelock.Lock
	warn    func(string)
	report  report.Folder
	request *Request // once it is claimed
}

// Open creates and locks dir. What goes wrong there without harm is told to warn.
func Open(dir string, warn func(string)) (*Folder, error) {
	f := &Folder{dir: dir, warn: warn}
	f.report = report.Folder{Dir: dir, Warn: warn, MayWrite: func() error { return f.lock.Check() }}
	err := os.MkdirAll(dir, 0o777)
	if err == nil {
		f.lock, err = filelock.Acquire(f.path(lockFile), func(atMost time.Duration) {
			warn(fmt.Sprintf("the last run in %s gives no sign of life; waiting up to %v to take over", dir, atMost))
		})
	}
	if errors.Is(err, filelock.ErrHeld) {
		return nil, refusal.New("%s is in use by another tdsde; wait for it, or choose another folder with --out", dir)
	} else if err != nil {
		return nil, f.cannotWrite(err)
	}
	if err := f.recover(); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// recover finishes or removes what a killed writer left.
func (f *Folder) recover() error {
	// Not even --force replaces a table that tdsde did not write, since it may be an input.
	if _, err := tables.ReadMetadata(f.dir); errors.Is(err, tables.ErrForeign) {
		return refusal.New("%w", err)
	}
	settled := f.unlessInUse(tables.Settle(f.dir))
	removed := errors.Join(atomicfile.RemoveLeftovers(f.dir), atomicfile.RemoveLeftovers(f.path(partsDir)))
	return f.cannotWrite(errors.Join(settled, removed))
}

// Close releases the folder.
func (f *Folder) Close() {
	if f != nil {
		f.lock.Release()
	}
}

func (f *Folder) path(name string) string { return filepath.Join(f.dir, name) }

// checkHeld comes before each write, so that a run which has lost the folder mixes nothing into its successor's.
// A write that is already under way fails too, since the successor begins by removing all temporaries.
func (f *Folder) checkHeld() error { return f.cannotWrite(f.lock.Check()) }

func (f *Folder) cannotWrite(err error) error {
	if err == nil {
		return nil
	}
	if f.lock != nil {
		err = cmp.Or(f.lock.Check(), err) // the cause, in place of a temporary that has gone
	}
	const wayOut = "what was saved is kept, so mend this and run again, or choose another folder with --out"
	return fmt.Errorf("cannot write to %s: %w; %s", f.dir, err, wayOut)
}

// unlessInUse turns into a warning the error for a file that Windows will not replace while another program reads it.
func (f *Folder) unlessInUse(err error) error {
	if errors.Is(err, atomicfile.ErrInUse) {
		f.warn(err.Error())
		return nil
	}
	return err
}

// remove deletes files of the folder, which need not exist.
func (f *Folder) remove(names ...string) (err error) {
	if err := f.checkHeld(); err != nil {
		return err
	}
	for _, name := range names {
		err = errors.Join(err, atomicfile.Remove(f.path(name)))
	}
	return f.cannotWrite(err)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// HasCheckpoint reports whether a run has begun in dir.
func HasCheckpoint(dir string) bool { return exists(filepath.Join(dir, CheckpointFile)) }

// ShardDirs returns the folders of the shards under dir that have begun.
func ShardDirs(dir string) []string {
	parent := filepath.Dir(slurm.ShardDir(dir, 0))
	entries, _ := os.ReadDir(parent) // a folder without shards has none
	var dirs []string
	for _, entry := range entries {
		if shard := filepath.Join(parent, entry.Name()); HasCheckpoint(shard) {
			dirs = append(dirs, shard)
		}
	}
	return dirs
}

// AboveShard returns the results folder in which dir is the place of a shard, if it is.
func AboveShard(dir string, shard int) (above string, ok bool) {
	above = filepath.Join(dir, "..", "..")
	return above, slurm.ShardDir(above, shard) == filepath.Clean(dir)
}

// InUse reports whether a process has dir open.
func InUse(dir string) bool { return filelock.Held(filepath.Join(dir, lockFile)) }
