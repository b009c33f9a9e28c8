package runner

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/tdsde/tdsde/runner/report"
	"github.com/tdsde/tdsde/runner/tables"
)

// claim gives the plan the folder's work, and makes the folder the plan's.
func (f *folder) claim(p *plan, force bool) error {
	refusal := resume(f.dir, p)
	if refusal != nil && force {
		if saved, err := readCheckpoint(f.dir); err == nil {
			p.borrow(saved)
		}
	}
	if err := f.replaceIfForced(refusal, force, p.experiment.Resolved()); err != nil {
		return err
	}
	p.borrowNearby(f.dir)

	// The experiment goes first: it extends the old checkpoint, but the new checkpoint may not fit the old experiment.
	var files []tables.File
	for name, data := range p.experiment.Files() {
		if err := os.MkdirAll(filepath.Dir(f.path(name)), 0o777); err != nil {
			return f.cannotWrite(err)
		}
		files = append(files, tables.File{Path: f.path(name), Content: bytes.NewReader(data)})
	}
	slices.SortFunc(files, func(a, b tables.File) int { return len(b.Path) - len(a.Path) }) // and its inputs before it
	return f.cannotWrite(tables.WriteFiles(append(files, f.checkpointOf(p))))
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
	for _, name := range append(tables.FileNames(), inspectionFile, report.PageName) {
		if exists(filepath.Join(dir, name)) {
			return badInput("%s has a %s of its own, which would be overwritten", dir, name)
		}
	}
	return nil
}

func withWayOut(refusal error) error {
	if !IsBadInput(refusal) {
		return refusal
	}
	return fmt.Errorf("%w; choose another folder with --out, or replace what is there with --force", refusal)
}

// replaceIfForced turns a refusal into a folder that holds nothing but the given experiment's tables.
func (f *folder) replaceIfForced(refusal error, force bool, experiment string) error {
	if !force || !IsBadInput(refusal) {
		return withWayOut(refusal)
	}
	// The checkpoint goes last, so that no result is ever left without its owner's name.
	names := []string{inspectionFile, experimentFile, checkpointFile}
	var err error
	if old, unread := tables.ReadMetadata(f.dir); unread != nil || old.Experiment != experiment {
		if err = report.Remove(f.dir); err == nil && exists(f.path(report.PageName)) {
			return badInput("%s was not written by tdsde; move it, or use another folder", f.path(report.PageName))
		}
		names = append(tables.FileNames(), names...)
	}
	for _, name := range names {
		if removeErr := os.Remove(f.path(name)); !errors.Is(removeErr, fs.ErrNotExist) {
			err = errors.Join(err, removeErr)
		}
	}
	return f.cannotWrite(err)
}
