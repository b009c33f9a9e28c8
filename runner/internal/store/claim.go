package store

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/atomicfile"
	"github.com/tdsde/tdsde/runner/internal/checkpoint"
	"github.com/tdsde/tdsde/runner/internal/refusal"
	"github.com/tdsde/tdsde/runner/report"
	"github.com/tdsde/tdsde/runner/tables"
)

// Claim makes the folder the request's, and returns the work there that the request can
// use. Without force, the request must extend whatever the folder holds.
func (f *Folder) Claim(r *Request, force bool) (*Archive, error) {
	saved, unreadable := readCheckpoint(f.path(CheckpointFile))
	stale, err := f.experimentFileIsStale(r.Experiment, saved)
	if err != nil {
		return nil, err
	}
	conflict := checkSaved(f.dir, r, saved, unreadable)
	if conflict != nil && (!force || !canForce(conflict)) {
		return nil, WithWayOut(conflict)
	}
	if force {
		if saved, err = f.setAsideForeignWork(saved); err != nil {
			return nil, err
		}
	}
	if conflict != nil {
		if err := f.removeResults(r.Experiment); err != nil {
			return nil, err
		}
	}
	f.request = r
	unchanged := conflict == nil && saved != nil && saved.Experiment == r.Experiment && saved.Shards == r.Shards
	if unchanged && saved.Complete { // the mark goes if a part has gone
		unchanged = newArchive(f.dir, saved).isComplete()
	}
	next, err := f.carryOver(saved)
	if err != nil {
		return nil, err
	}
	files, err := f.experimentFiles(stale)
	if err != nil {
		return nil, err
	}
	if !unchanged {
		files = append(files, atomicfile.File{Path: f.path(CheckpointFile), Content: next})
	}
	if err := atomicfile.WriteAll(files); err != nil {
		return nil, f.cannotWrite(err)
	}
	return newArchive(f.dir, next), nil
}

// experimentFiles returns the inputs, and then experiment.yaml, which names them, if that is stale.
func (f *Folder) experimentFiles(stale bool) ([]atomicfile.File, error) {
	var files []atomicfile.File
	texts := f.request.experiment.Files()
	if !stale {
		delete(texts, ExperimentFile)
	}
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(texts))) {
		if err := os.MkdirAll(filepath.Dir(f.path(name)), 0o777); err != nil {
			return nil, f.cannotWrite(err)
		}
		files = append(files, atomicfile.File{Path: f.path(name), Content: bytes.NewReader(texts[name])})
	}
	return files, nil
}

// carryOver returns the request's first checkpoint. Work in the old one that the
// request can use goes into it or, for a sweep, into parts. The rest is removed.
func (f *Folder) carryOver(saved *checkpoint.File) (*checkpoint.File, error) {
	next, wanted := &checkpoint.File{Request: f.request.Request}, map[string]bool{}
	for _, v := range next.Variants {
		wanted[pathsKey(v)] = true
	}
	if saved != nil {
		for _, part := range saved.ByVariant() {
			switch v := part.Variants[0]; {
			case !wanted[pathsKey(v)]:
			case v.Name == "" && next.Variants[0].Name == "":
				next.Plan, next.Jobs = part.Plan, part.Jobs
			default:
				if err := f.write(partOf(v), part); err != nil {
					return nil, err
				}
			}
		}
	}
	useful := func(name string) bool { return wanted[filepath.Base(name)[:len(shortHash(""))]] }
	return next, f.remove(slices.DeleteFunc(listParts(f.dir), useful)...)
}

// Check says why a request could not claim dir without force, if it could not.
func Check(dir string, r *Request) error {
	saved, err := readCheckpoint(filepath.Join(dir, CheckpointFile))
	return checkSaved(dir, r, saved, err)
}

func checkSaved(dir string, r *Request, saved *checkpoint.File, unreadable error) error {
	switch {
	case errors.Is(unreadable, fs.ErrNotExist):
		return checkResults(dir, r.Experiment)
	case unreadable != nil:
		return unreadable
	}
	if err := CheckBuild(&saved.Request); err != nil {
		return refusal.New("%s cannot be continued: %w", dir, err)
	}
	switch {
	case r.Shards > 0 && saved.Shards == 0:
		return refusal.New("%s holds a whole run, not shard %d/%d", dir, r.Shard, r.Shards)
	case r.Shards > 0 && (saved.Shard != r.Shard || saved.Shards != r.Shards):
		return refusal.New("%s holds shard %d/%d, not %d/%d", dir, saved.Shard, saved.Shards, r.Shard, r.Shards)
	}
	if err := r.extends(&saved.Request); err != nil {
		return refusal.New("%s holds another experiment: %w", dir, err)
	}
	return nil
}

// checkResults refuses a folder without a checkpoint whose files would be overwritten, unless they
// are the experiment's own.
func checkResults(dir, resolved string) error {
	metadata, err := tables.ReadMetadata(dir)
	switch {
	case err == nil && metadata.Partial && len(ShardDirs(dir)) > 0: // report made them from the shards, and can again
		return nil
	case err == nil && tablesAreOf(dir, resolved, experiment.RaisesOnlyBudget):
		return nil
	case err == nil:
		return refusal.New("%s holds the tables of another experiment, or of a larger budget", dir)
	}
	for _, name := range append(tables.FileNames(), inspectionFile, report.PageName) {
		if exists(filepath.Join(dir, name)) {
			return refusal.New("%s has a %s of its own, which would be overwritten", dir, name)
		}
	}
	return nil
}

// canForce reports whether force overcomes a conflict. It never destroys what only a newer release can read.
func canForce(conflict error) bool {
	return refusal.Is(conflict) && !errors.Is(conflict, checkpoint.ErrNewer)
}

// WithWayOut adds to a refusal of a folder what can be done about it.
func WithWayOut(err error) error {
	switch {
	case !canForce(err):
		return err
	case errors.As(err, new(foreignError)):
		return fmt.Errorf("%w; `tdsde report` gives its results. To start afresh, choose another folder with --out, "+
			"or give --force, which moves that run under %s/", err, asideDir)
	}
	return fmt.Errorf("%w; choose another folder with --out, or replace what is there with --force", err)
}

// experimentFileIsStale reports whether experiment.yaml has to be written. A file that
// a user wrote or edited is never replaced: it stays if it means the same experiment,
// and is otherwise a reason to refuse that force does not overcome.
func (f *Folder) experimentFileIsStale(resolved string, saved *checkpoint.File) (bool, error) {
	path := f.path(ExperimentFile)
	data, err := atomicfile.Read(path)
	switch text := string(data); {
	case errors.Is(err, fs.ErrNotExist):
		return true, nil
	case err != nil:
		return false, f.cannotWrite(err)
	case text == resolved:
		return false, nil
	case f.wrote(text, saved):
		return true, nil
	}
	edited, err := experiment.Load(path, nil)
	if err == nil && FillDefaults(edited, f.dir) == nil && edited.Resolved() == resolved {
		return false, nil
	}
	return false, refusal.New("%s was edited, or not written by tdsde, and is not the experiment being run, "+
		"so it would be overwritten; run that file itself, move it, or choose another folder with --out", path)
}

// wrote reports whether text is an experiment as a run in this folder recorded it.
func (f *Folder) wrote(text string, saved *checkpoint.File) bool {
	if metadata, err := tables.ReadMetadata(f.dir); err == nil && text == metadata.Experiment {
		return true
	}
	// Format 1 kept no copy, so its file is taken for its own. It is never lost, since it is set aside with the work.
	return saved != nil && (text == saved.Experiment || saved.Format1())
}

// removeResults deletes the tables and the report, unless they are the given experiment's.
func (f *Folder) removeResults(resolved string) error {
	if tablesAreOf(f.dir, resolved, isSameText) {
		return nil
	}
	if err := f.report.Remove(); err != nil {
		return f.cannotWrite(err)
	}
	if exists(f.path(report.PageName)) {
		return refusal.New("%s was not written by tdsde; move it, or use another folder", f.path(report.PageName))
	}
	return errors.Join(f.cannotWrite(tables.Remove(f.dir)), f.remove(inspectionFile))
}

// CheckFree says why tables that are not one run's could not go into the folder without force.
func (f *Folder) CheckFree(resolved string) error {
	if f == nil {
		return nil
	}
	if HasCheckpoint(f.dir) {
		return refusal.New("%s holds the results of a run", f.dir)
	}
	return checkResults(f.dir, resolved)
}

// Clear removes all that a run wrote, but for the given experiment's tables. The
// checkpoint goes last, so that no result is ever left without its owner's name.
func (f *Folder) Clear(resolved string) error {
	if f == nil {
		return nil
	}
	saved, err := readCheckpoint(f.path(CheckpointFile)) // nil if it is damaged
	if errors.Is(err, checkpoint.ErrNewer) {
		return err
	}
	if saved, err = f.setAsideForeignWork(saved); err != nil {
		return err
	}
	names := append(listParts(f.dir), inspectionFile)
	if text, err := atomicfile.Read(f.path(ExperimentFile)); err == nil && f.wrote(string(text), saved) {
		names = append(names, ExperimentFile)
	}
	if err := f.removeResults(resolved); err != nil {
		return err
	}
	return f.remove(append(names, CheckpointFile)...)
}
