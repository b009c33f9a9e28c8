package store

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/checkpoint"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/internal/refusal"
)

// A Use says what saved work is wanted for.
type Use int

// The uses of saved work.
const (
	// Continue is for a folder's own work, which must be sound and planned as this run is.
	Continue Use = iota
	// Join is Continue for the work of a shard.
	Join
	// Borrow takes whatever fits. The rest is run again.
	Borrow
	// Show is for a report. It also takes the work of other releases.
	Show
)

// A Source is an archive, with what its work is wanted for.
type Source struct {
	*Archive
	Use Use
}

// Saved is what some sources hold of one variant's paths, whichever experiment they were run for.
type Saved []savedFile

type savedFile struct {
	Source
	name    string
	content *checkpoint.File // nil if it cannot be used
	fault   error
}

// ReadSaved reads a variant's files in the sources.
func ReadSaved(sources []Source, v *experiment.Variant) (saved Saved) {
	request := describe(v)
	for _, from := range sources {
		for _, name := range from.filesOf(request) {
			file := savedFile{Source: from, name: name}
			file.content, file.fault = from.read(name, request)
			if file.fault == nil && from.Use != Show {
				if foreign := CheckBuild(&file.content.Request); foreign != nil {
					file.content, file.fault = nil, refusal.New("%s cannot be continued: %w", file.path(), foreign)
				}
			}
			saved = append(saved, file)
		}
	}
	return saved
}

func (f savedFile) path() string { return filepath.Join(f.Dir, f.name) }

// Plan returns the record of the plans under which the work was done. Where they differ, the first source's holds.
func (saved Saved) Plan() checkpoint.Plan {
	joined := checkpoint.Plan{}
	for _, file := range slices.Backward(saved) {
		if file.content != nil {
			maps.Copy(joined, file.content.Plan)
		}
	}
	return joined
}

// Work returns the work of a plan, with the saved paths that are also the plan's.
func (saved Saved) Work(v *plan.Variant) (*Work, error) {
	w := newWork(v)
	for _, file := range saved {
		err := file.fault
		if err == nil {
			err = file.addTo(w)
		}
		mustFit := file.Use == Continue || file.Use == Join
		if err != nil && mustFit && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%w; running in %s with --force runs those paths again", err, file.Dir)
		}
		if file.Use == Continue && file.name == fileOf(w.request) {
			w.setUnsaved(false)
		}
	}
	return w, nil
}

func (f savedFile) addTo(w *Work) (err error) {
	jobs := map[checkpoint.Key]*plan.Job{}
	for _, j := range w.Plan.Jobs() {
		jobs[j.Key()] = j
	}
	foreign := CheckBuild(&f.content.Request) != nil
	for _, done := range f.content.Jobs {
		switch j := jobs[done.Key]; {
		case foreign:
			w.show(j, done)
		case j == nil:
		case !j.IsAsRecorded(f.content.Plan) || !w.adopt(j, done):
			err = refusal.New("%s: another build of tdsde planned %s at α = %g differently",
				f.path(), done.Key.Process, done.Key.Alpha)
		}
	}
	return err
}
