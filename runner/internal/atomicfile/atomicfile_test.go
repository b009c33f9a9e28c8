package atomicfile

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantFiles(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	got := map[string]string{}
	for _, entry := range entries {
		data, _ := Read(filepath.Join(dir, entry.Name()))
		got[entry.Name()] = string(data)
	}
	if !maps.Equal(got, want) {
		t.Errorf("the folder holds %v, want %v", got, want)
	}
}

func TestAFailedWriteChangesNoFile(t *testing.T) {
	dir := t.TempDir()
	first, last := filepath.Join(dir, "first"), filepath.Join(dir, "absent", "last")
	must(t, Write(first, []byte("old")))
	err := WriteAll([]File{{first, strings.NewReader("new")}, {last, bytes.NewReader(nil)}})
	if err == nil || !strings.Contains(err.Error(), "cannot write "+last+":") ||
		strings.Contains(err.Error(), temporarySuffix) {
		t.Errorf("got error %v", err)
	}
	wantFiles(t, dir, map[string]string{"first": "old"})
}

func TestOnlyTemporariesAreLeftovers(t *testing.T) {
	dir := t.TempDir()
	folder := Temporary(filepath.Join(dir, "folder"))
	must(t, os.Mkdir(folder, 0o777))
	for _, path := range []string{
		filepath.Join(dir, ".hidden"), Temporary(filepath.Join(dir, "file")), filepath.Join(folder, "inner"),
	} {
		must(t, os.WriteFile(path, nil, 0o666))
	}
	must(t, RemoveLeftovers(dir))
	wantFiles(t, dir, map[string]string{".hidden": ""})
}

func TestWriteFollowsTheUmask(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "plain"), nil, 0o666))
	must(t, Write(filepath.Join(dir, "atomic"), nil))
	plain, err := os.Stat(filepath.Join(dir, "plain"))
	must(t, err)
	atomic, err := os.Stat(filepath.Join(dir, "atomic"))
	must(t, err)
	if plain.Mode() != atomic.Mode() {
		t.Errorf("mode %v, want %v", atomic.Mode(), plain.Mode())
	}
}

func TestAnOpenFileCanBeMovedAndStillRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	must(t, Write(path, []byte("old")))
	f, err := Open(path)
	must(t, err)
	defer func() { _ = f.Close() }()
	must(t, Rename(path, path+".moved"))
	data, err := io.ReadAll(f)
	if err != nil || string(data) != "old" {
		t.Errorf("read %q, %v", data, err)
	}
	must(t, Remove(path))
	_, err = Open(path)
	if !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got error %v", err)
	}
}

func TestRemoveSparesAFolderThatHoldsFiles(t *testing.T) {
	dir := t.TempDir()
	must(t, Write(filepath.Join(dir, "file"), []byte("kept")))
	if Remove(dir) == nil {
		t.Error("no error")
	}
	wantFiles(t, dir, map[string]string{"file": "kept"})
}
