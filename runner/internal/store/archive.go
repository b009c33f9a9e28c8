package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/atomicfile"
	"github.com/tdsde/tdsde/runner/internal/ledger"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/internal/refusal"
	"github.com/tdsde/tdsde/runner/internal/sim"
	"github.com/tdsde/tdsde/runner/tables"
)

// An Archive reads the work that is saved in a folder, one variant at a time. It needs no lock.
type Archive struct {
	Dir   string
	Saved time.Time // when its last file was written

	files map[string][]string // by pathsKey
	whole *ledger.Checkpoint  // format 1 keeps a whole sweep in one file, which is read once
}

// OpenArchive returns the work and the request in dir. Without a checkpoint its error is fs.ErrNotExist.
func OpenArchive(dir string) (*Archive, *ledger.Request, error) {
	path := filepath.Join(dir, CheckpointFile)
	saved, err := readCheckpoint(path)
	if err != nil {
		return nil, nil, err
	}
	return newArchive(dir, saved), new(saved.Request), nil
}

func newArchive(dir string, saved *ledger.Checkpoint) *Archive {
	a := &Archive{Dir: dir, files: map[string][]string{}}
	if len(saved.Jobs) > 0 && len(saved.Variants) > 1 {
		a.whole = saved
	}
	a.noteTime(filepath.Join(dir, CheckpointFile))
	if len(saved.Jobs) > 0 {
		for _, v := range saved.Variants {
			a.files[pathsKey(v)] = []string{CheckpointFile}
		}
	}
	for _, name := range listParts(dir) {
		key, _, _ := strings.Cut(filepath.Base(name), "-")
		a.files[key] = append(a.files[key], name)
		a.noteTime(filepath.Join(dir, name))
	}
	return a
}

func (a *Archive) noteTime(path string) {
	if info, err := os.Stat(path); err == nil && info.ModTime().After(a.Saved) {
		a.Saved = info.ModTime()
	}
}

func readCheckpoint(path string) (*ledger.Checkpoint, error) {
	data, err := atomicfile.Read(path)
	if err != nil {
		return nil, err
	}
	saved, err := ledger.Decode(data)
	if err != nil {
		return nil, refusal.New("%s: %w", path, err)
	}
	return saved, nil
}

// ReadExperiment returns the experiment that a folder's checkpoint is for, whatever has become of experiment.yaml.
func ReadExperiment(dir string) (*experiment.Experiment, *ledger.Request, error) {
	path := filepath.Join(dir, CheckpointFile)
	saved, err := readCheckpoint(path)
	if err != nil {
		return nil, nil, err
	}
	var e *experiment.Experiment
	if saved.Format1() { // it keeps no copy
		e, err = experiment.Load(filepath.Join(dir, ExperimentFile), nil)
	} else {
		e, err = experiment.ParseIn(dir, "the experiment in "+path, []byte(saved.Experiment))
	}
	if err == nil && saved.Streams != sim.StreamVersion {
		err = takeDefaults(e, &saved.Request)
	}
	if err != nil {
		return nil, nil, err
	}
	if err := NewRequest(e, 0, 0).Extends(&saved.Request); err != nil {
		return nil, nil, refusal.New("the checkpoint in %s is not that of %s: %w", dir, ExperimentFile, err)
	}
	return e, new(saved.Request), nil
}

// HoldsExperiment reports whether dir's experiment.yaml is the given text.
func HoldsExperiment(dir, resolved string) bool {
	text, err := atomicfile.Read(filepath.Join(dir, ExperimentFile))
	return err == nil && string(text) == resolved
}

// Finished reports whether dir holds all that its request asks for: a shard's paths, or a run's whole tables.
func Finished(dir string, saved *ledger.Request) bool {
	if saved.Shards > 0 {
		return saved.Complete
	}
	metadata, err := tables.ReadMetadata(dir)
	if err != nil || metadata.Partial {
		return false
	}
	return metadata.Experiment == saved.Experiment || saved.Format1() && HoldsExperiment(dir, metadata.Experiment)
}

// fileOf returns the file that a variant's work is saved in, relative to its folder.
func fileOf(v ledger.Variant) string {
	if v.Name == "" {
		return CheckpointFile
	}
	return partOf(v)
}

func partOf(v ledger.Variant) string {
	return filepath.Join(partsDir, pathsKey(v)+"-"+shortHash(v.Name)+".bin")
}

// listParts returns the parts in dir, relative to it.
func listParts(dir string) []string {
	digits := strings.Repeat("[0-9a-f]", len(shortHash("")))
	names, _ := fs.Glob(os.DirFS(dir), partsDir+"/"+digits+"-"+digits+".bin") // the pattern is sound
	for i, name := range names {
		names[i] = filepath.FromSlash(name)
	}
	return names
}

// Has reports whether the archive may hold paths of a variant.
func (a *Archive) Has(v *experiment.Variant) bool { return len(a.files[pathsKey(describe(v))]) > 0 }

// A Use says what saved work is wanted for.
type Use int

// The uses of saved work.
const (
	// Continue is for a folder's own work, which must be sound and planned as this program would.
	Continue Use = iota
	// Join is Continue for the work of a shard.
	Join
	// Borrow takes whatever fits. The rest is run again.
	Borrow
	// Show is for a report. It also takes the work of other releases.
	Show
)

// Restore adds to w the archive's paths that are also w's, whichever experiment they were run for.
func (a *Archive) Restore(w *Work, use Use) error {
	own, files := fileOf(w.request), a.files[pathsKey(w.request)]
	if slices.Contains(files, own) {
		files = []string{own} // it took in the others when it was written
	}
	for _, name := range files {
		err := a.restoreFile(w, name, use)
		if err != nil && use <= Join && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%w; running in %s with --force runs those paths again", err, a.Dir)
		}
		if use == Continue && name == own {
			w.setUnsaved(false)
		}
	}
	return nil
}

func (a *Archive) restoreFile(w *Work, name string, use Use) (err error) {
	path, saved := filepath.Join(a.Dir, name), a.whole
	if saved == nil || name != CheckpointFile {
		saved, err = readCheckpoint(path)
		if err != nil {
			return err
		}
	}
	foreign := CheckBuild(&saved.Request)
	if foreign != nil && use != Show {
		return refusal.New("%s cannot be continued: %w", path, foreign)
	}
	jobs, key := map[ledger.Key]*plan.Job{}, pathsKey(w.request)
	for _, j := range w.Plan.Jobs() {
		jobs[j.Key()] = j
	}
	for _, done := range saved.Jobs {
		j, v := jobs[done.Key], saved.Variants[done.Variant]
		switch {
		case len(saved.Variants) > 1 && v.Name != w.request.Name || pathsKey(v) != key:
		case foreign != nil:
			w.show(j, done)
		case j != nil && !w.adopt(j, done):
			err = refusal.New("%s: another build of tdsde planned %s at α = %g differently", path, done.Key.Process, done.Key.Alpha)
		}
	}
	return err
}
