package tables

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"testing"

	"github.com/tdsde/tdsde/runner/internal/atomicfile"
)

// version returns one of some small sets, each of which has a table that the next lacks.
func version(n int64) *Set {
	set := &Set{Problems: []Problem{{States: n}}, Rates: []Rate{{Expected: float64(n)}}}
	if n%2 == 0 {
		set.Moments = []Moment{{Step: n}}
	} else {
		set.Claims = []Claim{{Position: n}}
	}
	return set
}

func replaceRename(t *testing.T, with func(from, to string) error) {
	rename = with
	t.Cleanup(func() { rename = atomicfile.Rename })
}

func wantSet(t *testing.T, dir string, want *Set) {
	t.Helper()
	got, err := Read(dir)
	must(t, err)
	if !reflect.DeepEqual(got, want) {
		t.Errorf("read %+v, want %+v", got, want)
	}
}

// inPlace returns the tables that other programs see.
func inPlace(t *testing.T, dir string) map[string]string {
	files := contents(t, dir)
	maps.DeleteFunc(files, func(name, _ string) bool { return filepath.Ext(name) != fileExtension })
	return files
}

func within(part, whole map[string]string) bool {
	for name, content := range part {
		if whole[name] != content {
			return false
		}
	}
	return true
}

func TestAKillBetweenRenamesNeverShowsAMixedSet(t *testing.T) {
	before, after := contents(t, written(t, version(0))), contents(t, written(t, version(1)))
	dir := written(t, version(0))
	var killed []string // a copy of the folder after each rename
	replaceRename(t, func(from, to string) error {
		err := atomicfile.Rename(from, to)
		killed = append(killed, t.TempDir())
		return errors.Join(err, os.CopyFS(killed[len(killed)-1], os.DirFS(dir)))
	})
	must(t, Write(dir, version(1)))
	rename = atomicfile.Rename
	if len(killed) != 1+len(before)+len(after) {
		t.Errorf("%d renames", len(killed))
	}
	for i, dir := range killed {
		seen := inPlace(t, dir)
		if !within(seen, before) && !within(seen, after) {
			t.Errorf("a mixed set after rename %d", i)
		}
		wantSet(t, dir, version(1))
		must(t, Settle(dir))
		must(t, atomicfile.RemoveLeftovers(dir))
		if !maps.Equal(contents(t, dir), after) {
			t.Errorf("not settled after rename %d", i)
		}
	}
}

// holdOpen keeps a file from being renamed, as a notebook's reader does on Windows. Elsewhere it pretends to.
func holdOpen(t *testing.T, path string) (release func()) {
	if runtime.GOOS == "windows" {
		f, err := os.Open(path)
		must(t, err)
		return func() { must(t, f.Close()) }
	}
	replaceRename(t, func(from, to string) error {
		if from == path {
			return atomicfile.ErrInUse
		}
		return atomicfile.Rename(from, to)
	})
	return func() { rename = atomicfile.Rename }
}

func TestATableHeldOpenKeepsBothSetsWhole(t *testing.T) {
	dir := written(t, version(0))
	before := contents(t, dir)
	release := holdOpen(t, filepath.Join(dir, "rates.parquet"))
	for n := int64(1); n <= 2; n++ {
		err := Write(dir, version(n))
		if !errors.Is(err, atomicfile.ErrInUse) || !maps.Equal(inPlace(t, dir), before) {
			t.Errorf("got %v, and %d files", err, len(inPlace(t, dir)))
		}
		wantError(t, err, "rates.parquet", pendingDir(dir))
		wantSet(t, dir, version(n))
	}
	wantError(t, Remove(dir), "rates.parquet")
	wantSet(t, dir, version(2))
	release()
	must(t, Settle(dir))
	if !maps.Equal(contents(t, dir), contents(t, written(t, version(2)))) {
		t.Error("not settled")
	}
	must(t, Remove(dir))
	if left := contents(t, dir); len(left) > 0 {
		t.Errorf("left %d files", len(left))
	}
}

func TestReadersBesideAWriterGetOneSet(t *testing.T) {
	const last = openAttempts - 1 // each commit can spoil one attempt
	dir := written(t, version(0))
	early, err := Open(dir)
	must(t, err)
	defer early.Close()
	done := make(chan error, 1)
	go func() {
		var err error
		for n := int64(1); n <= last; n++ {
			err = errors.Join(err, Write(dir, version(n)))
		}
		done <- err
	}()
	for len(done) == 0 {
		got, err := Read(dir)
		if err != nil || !reflect.DeepEqual(got, version(got.Problems[0].States)) {
			t.Errorf("read %+v, %v", got, err)
		}
	}
	must(t, <-done)
	got, err := early.Select(Selection{})
	if err != nil || !reflect.DeepEqual(got, version(0)) {
		t.Errorf("the first reader got %+v, %v", got, err)
	}
}
