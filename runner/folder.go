package runner

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/tdsde/tdsde/runner/internal/ledger"
	"github.com/tdsde/tdsde/runner/report"
	"github.com/tdsde/tdsde/runner/tables"
)

// The files of a results folder, beside the tables and the report.
const (
	experimentFile = "experiment.yaml"
	inspectionFile = "inspect.json"
	checkpointFile = "checkpoint.bin"
	lockFile       = ".lock"
)

// A folder is a results folder that this process alone writes to. A nil folder writes nothing.
type folder struct {
	dir  string
	lock *flock.Flock
}

// openFolder creates and locks dir. The system drops the lock when a process dies.
func openFolder(dir string) (*folder, error) {
	f := &folder{dir, flock.New(filepath.Join(dir, lockFile), flock.SetPermissions(0o666))}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, f.cannotWrite(err)
	}
	// `tdsde status` holds the lock for an instant.
	patience, cancel := context.WithTimeout(context.Background(), 200*time.Millisecond)
	defer cancel()
	if _, err := f.lock.TryLockContext(patience, 10*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, badInput("%s is in use by another tdsde; wait for it, or choose another folder with --out", dir)
	} else if err != nil {
		return nil, f.cannotWrite(err)
	}
	if _, err := tables.ReadMetadata(dir); errors.Is(err, tables.ErrForeign) { // not even Force replaces it: it may be an input
		f.close()
		return nil, badInput("%w", err)
	}
	if err := tables.RemoveLeftovers(dir); err != nil {
		f.close()
		return nil, f.cannotWrite(err)
	}
	return f, nil
}

func (f *folder) close() {
	if f != nil {
		_ = f.lock.Close()
	}
}

// inUse reports whether a process has dir open.
func inUse(dir string) bool {
	lock := flock.New(filepath.Join(dir, lockFile), flock.SetFlag(os.O_RDONLY))
	defer func() { _ = lock.Close() }()
	free, err := lock.TryRLock()
	return err == nil && !free
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (f *folder) path(name string) string { return filepath.Join(f.dir, name) }

func (f *folder) cannotWrite(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write to %s: %w; what was saved is kept, so mend this and run again, or choose another folder with --out", f.dir, err)
}

func readCheckpoint(dir string) (*ledger.Checkpoint, error) {
	data, err := os.ReadFile(filepath.Join(dir, checkpointFile))
	if err != nil {
		return nil, err
	}
	saved, err := ledger.Decode(data)
	if err != nil {
		return nil, badInput("%s: %w", filepath.Join(dir, checkpointFile), err)
	}
	return saved, nil
}

// claim gives the plan the folder's work, and makes the folder the plan's.
func (f *folder) claim(p *plan, force bool) error {
	if err := f.replaceIfForced(resume(f.dir, p), force); err != nil {
		return err
	}
	if err := f.save(p); err != nil {
		return err
	}
	var files []tables.File
	for name, data := range p.experiment.Files() {
		if err := os.MkdirAll(filepath.Dir(f.path(name)), 0o777); err != nil {
			return f.cannotWrite(err)
		}
		files = append(files, tables.File{Path: f.path(name), Content: bytes.NewReader(data)})
	}
	return f.cannotWrite(tables.WriteFiles(files))
}

// resume gives the plan the work in dir, unless that belongs to something else.
func resume(dir string, p *plan) error {
	saved, err := readCheckpoint(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return checkOwner(dir, p.experiment.Resolved())
	} else if err != nil {
		return err
	}
	if shard := (Shard{saved.Shard, saved.Shards}); p.shard.Count > 0 && shard != p.shard {
		if shard.Count == 0 {
			return badInput("%s holds a whole run, not shard %s", dir, p.shard)
		}
		return badInput("%s holds shard %s, not %s", dir, shard, p.shard)
	}
	if err := checkStreams(saved); err != nil {
		return badInput("%s cannot be continued: %w", dir, err)
	}
	if err := p.adopt(saved); err != nil {
		return badInput("%s holds another experiment: %w", dir, err)
	}
	return nil
}

func holdsExperiment(dir, resolved string) bool {
	text, err := os.ReadFile(filepath.Join(dir, experimentFile))
	return err == nil && string(text) == resolved
}

// checkOwner refuses a folder whose files the experiment would overwrite, unless they are its own.
func checkOwner(dir, resolved string) error {
	if exists(filepath.Join(dir, experimentFile)) && !holdsExperiment(dir, resolved) {
		return badInput("%s has an %s of its own, which would be overwritten", dir, experimentFile)
	}
	metadata, err := tables.ReadMetadata(dir)
	switch {
	case err == nil && metadata.Experiment == resolved:
		return nil
	case err == nil:
		return badInput("%s holds the tables of another experiment", dir)
	}
	for _, name := range append(tables.FileNames(), inspectionFile, "report.html") {
		if exists(filepath.Join(dir, name)) {
			return badInput("%s has a %s of its own, which would be overwritten", dir, name)
		}
	}
	return nil
}

// replaceIfForced turns a refusal into an empty folder, or adds the way out to it.
func (f *folder) replaceIfForced(refusal error, force bool) error {
	if !IsBadInput(refusal) {
		return refusal
	}
	if !force {
		return fmt.Errorf("%w; choose another folder with --out, or replace what is there with --force", refusal)
	}
	// The checkpoint goes last, so that no result is ever left without its owner's name.
	err := report.Remove(f.dir)
	for _, name := range slices.Concat(tables.FileNames(), []string{inspectionFile, experimentFile, checkpointFile}) {
		if removeErr := os.Remove(f.path(name)); !errors.Is(removeErr, fs.ErrNotExist) {
			err = errors.Join(err, removeErr)
		}
	}
	return f.cannotWrite(err)
}

func (f *folder) save(p *plan) error {
	return f.cannotWrite(tables.WriteFiles([]tables.File{{Path: f.path(checkpointFile), Content: p.checkpoint()}}))
}

func (f *folder) writeInspection(inspections Inspections) error {
	if f == nil {
		return nil
	}
	data, err := json.MarshalIndent(inspections, "", " ")
	if err != nil {
		return err
	}
	return f.cannotWrite(tables.WriteFile(f.path(inspectionFile), append(data, '\n')))
}

// publish writes the tables and the report. Partial tables never replace the same experiment's whole ones.
func (f *folder) publish(set *tables.Set) error {
	if f == nil {
		return nil
	}
	if old, err := tables.ReadMetadata(f.dir); err == nil && set.Metadata.Partial && !old.Partial && old.Experiment == set.Metadata.Experiment {
		return nil
	}
	if err := tables.Write(f.dir, set); err != nil {
		return f.cannotWrite(err)
	}
	return f.cannotWrite(report.Write(f.dir, set))
}

// Publish writes the tables that compute returns, and their report, to o.Dir. It
// is for results that are not one run's. The folder is locked and checked first:
// without o.Force it may hold nothing but tables whose metadata has the same experiment.
func Publish(experiment string, o Options, compute func() (*tables.Set, error)) (*tables.Set, error) {
	var f *folder
	if o.Dir != "" {
		var err error
		if f, err = openFolder(o.Dir); err != nil {
			return nil, err
		}
		defer f.close()
	}
	refusal := f.checkFreeFor(experiment)
	if !o.Force && refusal != nil {
		return nil, f.replaceIfForced(refusal, false)
	}
	set, err := compute()
	if err != nil {
		return nil, err
	}
	if err := f.replaceIfForced(refusal, true); err != nil {
		return nil, err
	}
	set.Metadata = tables.Metadata{Program: Version(), Experiment: experiment}
	return set, f.publish(set)
}

func (f *folder) checkFreeFor(experiment string) error {
	if f == nil {
		return nil
	}
	if exists(f.path(checkpointFile)) {
		return badInput("%s holds the results of a run", f.dir)
	}
	return checkOwner(f.dir, experiment)
}
