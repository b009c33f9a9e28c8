package store

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/atomicfile"
	"github.com/tdsde/tdsde/runner/internal/checkpoint"
	"github.com/tdsde/tdsde/runner/internal/refusal"
)

// An Archive reads the work that is saved in a folder, one variant at a time. It needs no lock.
type Archive struct {
	Dir     string
	Request *checkpoint.Request
	Saved   time.Time // when its last file was written

	files map[string][]string // by pathsKey
	whole *checkpoint.File    // format 1 keeps a whole sweep in one file, which is read once
}

// OpenArchive returns the work and the request in dir. Without a checkpoint its error is fs.ErrNotExist.
func OpenArchive(dir string) (*Archive, error) {
	saved, err := readCheckpoint(filepath.Join(dir, CheckpointFile))
	if err != nil {
		return nil, err
	}
	return newArchive(dir, saved), nil
}

func newArchive(dir string, saved *checkpoint.File) *Archive {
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

func readCheckpoint(path string) (*checkpoint.File, error) {
	data, err := atomicfile.Read(path)
	if err != nil {
		return nil, err
	}
	saved, err := checkpoint.Decode(data)
	if err != nil {
		return nil, refusal.New("%s: %w", path, err)
	}
	return saved, nil
}

// HoldsExperiment reports whether dir's experiment.yaml is the given text.
func HoldsExperiment(dir, resolved string) bool { return experimentFileIn(dir) == resolved }

// fileOf returns the file that a variant's work is saved in, relative to its folder.
func fileOf(v checkpoint.Variant) string {
	if v.Name == "" {
		return CheckpointFile
	}
	return partOf(v)
}

func partOf(v checkpoint.Variant) string {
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

// filesOf returns the files that may hold a variant's paths.
func (a *Archive) filesOf(v checkpoint.Variant) []string {
	own, files := fileOf(v), a.files[pathsKey(v)]
	if slices.Contains(files, own) {
		return []string{own} // it took in the others when it was written
	}
	return files
}

// read returns one of the archive's files, with only the jobs whose paths are a variant's.
func (a *Archive) read(name string, v checkpoint.Variant) (_ *checkpoint.File, err error) {
	saved := a.whole
	if saved == nil || name != CheckpointFile {
		saved, err = readCheckpoint(filepath.Join(a.Dir, name))
		if err != nil {
			return nil, err
		}
	}
	chosen, key := &checkpoint.File{Request: saved.Request}, pathsKey(v)
	if len(saved.Variants) == 1 && pathsKey(saved.Variants[0]) == key {
		chosen.Plan = saved.Plan
	}
	for _, j := range saved.Jobs {
		if of := saved.Variants[j.Variant]; (len(saved.Variants) == 1 || of.Name == v.Name) && pathsKey(of) == key {
			chosen.Jobs = append(chosen.Jobs, j)
		}
	}
	return chosen, nil
}
