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
)

// An Archive reads the work that is saved in a folder, one variant at a time. It needs no lock.
type Archive struct {
	Dir     string
	Request *ledger.Request
	Saved   time.Time // when its last file was written

	files map[string][]string // by pathsKey
	whole *ledger.Checkpoint  // format 1 keeps a whole sweep in one file, which is read once
}

// OpenArchive returns the work and the request in dir. Without a checkpoint its error is fs.ErrNotExist.
func OpenArchive(dir string) (*Archive, error) {
	saved, err := readCheckpoint(filepath.Join(dir, CheckpointFile))
	if err != nil {
		return nil, err
	}
	return newArchive(dir, saved), nil
}

func newArchive(dir string, saved *ledger.Checkpoint) *Archive {
	a := &Archive{Dir: dir, Request: new(saved.Request), files: map[string][]string{}}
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

// HoldsExperiment reports whether dir's experiment.yaml is the given text.
func HoldsExperiment(dir, resolved string) bool { return experimentFileIn(dir) == resolved }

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
	for _, name := range a.filesOf(w.request) {
		err := a.restoreFile(w, name, use)
		if err != nil && use <= Join && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%w; running in %s with --force runs those paths again", err, a.Dir)
		}
		if use == Continue && name == fileOf(w.request) {
			w.setUnsaved(false)
		}
	}
	return nil
}

// filesOf returns the files that may hold a variant's paths.
func (a *Archive) filesOf(v ledger.Variant) []string {
	own, files := fileOf(v), a.files[pathsKey(v)]
	if slices.Contains(files, own) {
		return []string{own} // it took in the others when it was written
	}
	return files
}

// read returns one of the archive's files, with only the jobs whose paths are a variant's.
func (a *Archive) read(name string, v ledger.Variant) (_ *ledger.Checkpoint, err error) {
	saved := a.whole
	if saved == nil || name != CheckpointFile {
		saved, err = readCheckpoint(filepath.Join(a.Dir, name))
		if err != nil {
			return nil, err
		}
	}
	chosen, key := &ledger.Checkpoint{Request: saved.Request}, pathsKey(v)
	for _, j := range saved.Jobs {
		if of := saved.Variants[j.Variant]; (len(saved.Variants) == 1 || of.Name == v.Name) && pathsKey(of) == key {
			chosen.Jobs = append(chosen.Jobs, j)
		}
	}
	return chosen, nil
}

func (a *Archive) restoreFile(w *Work, name string, use Use) error {
	saved, err := a.read(name, w.request)
	if err != nil {
		return err
	}
	path, foreign := filepath.Join(a.Dir, name), CheckBuild(&saved.Request)
	if foreign != nil && use != Show {
		return refusal.New("%s cannot be continued: %w", path, foreign)
	}
	jobs := map[ledger.Key]*plan.Job{}
	for _, j := range w.Plan.Jobs() {
		jobs[j.Key()] = j
	}
	for _, done := range saved.Jobs {
		switch j := jobs[done.Key]; {
		case foreign != nil:
			w.show(j, done)
		case j != nil && !w.adopt(j, done):
			err = refusal.New("%s: another build of tdsde planned %s at α = %g differently",
				path, done.Key.Process, done.Key.Alpha)
		}
	}
	return err
}
