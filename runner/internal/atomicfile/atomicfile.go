// Package atomicfile replaces files so that a reader, or the next program after
// a crash, finds the old content or the new, never a part of either.
//
// New content goes to a temporary, a hidden name beside its target, and is renamed
// once it has reached the disk. Windows refuses to rename or remove a file that
// another program has open, so there each operation is tried for two seconds (retry.go).
// Begin with [WriteAll].
package atomicfile

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"
)

const (
	temporarySuffix = ".tdsde-tmp"
	concurrentSyncs = 8
)

// File is the whole content of the file at Path.
type File struct {
	Path    string
	Content io.WriterTo
}

// Write replaces the file at path with data.
func Write(path string, data []byte) error {
	return WriteAll([]File{{path, bytes.NewReader(data)}})
}

// WriteAll replaces the files in order. All of them reach the disk before the
// first is replaced, so a full disk changes none.
func WriteAll(files []File) (err error) {
	temporaries := make([]string, len(files))
	defer func() {
		if err != nil {
			for _, name := range temporaries {
				_ = os.Remove(name) // some were never made, or are already renamed
			}
		}
	}()
	var group errgroup.Group
	group.SetLimit(concurrentSyncs)
	for i, file := range files {
		temporaries[i] = Temporary(file.Path)
		group.Go(func() error { return CannotWrite(file.Path, writeSynced(temporaries[i], file.Content)) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	dirs := map[string]bool{}
	for i, file := range files {
		if err := Rename(temporaries[i], file.Path); err != nil {
			return CannotWrite(file.Path, err)
		}
		dirs[filepath.Dir(file.Path)] = true
	}
	for dir := range dirs {
		SyncDir(dir)
	}
	return nil
}

// Temporary returns an unused name beside path, for a file or a folder that RemoveLeftovers may delete.
func Temporary(path string) string {
	dir, base := filepath.Split(path)
	return dir + "." + base + "." + rand.Text()[:8] + temporarySuffix
}

// writeSynced leaves the permissions to the umask, which os.CreateTemp does not.
func writeSynced(path string, content io.WriterTo) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = content.WriteTo(f)
	if err == nil {
		err = f.Sync()
	}
	return cmp.Or(err, f.Close())
}

// SyncDir makes the renames in dir durable. Windows and some network file
// systems cannot sync a folder; the files are whole either way.
func SyncDir(dir string) {
	f, err := os.Open(dir)
	if err != nil {
		return
	}
	_ = f.Sync()
	_ = f.Close()
}

// CannotWrite rewords err, if there is one, to name the file that the user knows in place of its temporary.
func CannotWrite(path string, err error) error {
	if err == nil {
		return nil
	}
	switch failed := err.(type) { //nolint:errorlint // only the outermost error is replaced
	case *fs.PathError:
		err = failed.Err
	case *os.LinkError:
		err = failed.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

// Discard deletes a temporary file, or a temporary folder of files. What cannot
// go yet harms nothing, and stays for RemoveLeftovers.
func Discard(path string) {
	if os.Remove(path) == nil {
		return
	}
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		_ = os.Remove(filepath.Join(path, entry.Name()))
	}
	_ = os.Remove(path)
}

// RemoveLeftovers deletes the temporaries that a killed writer left in dir. No
// other writer may be at work there.
func RemoveLeftovers(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		name := entry.Name()
		if strings.HasPrefix(name, ".") && strings.HasSuffix(name, temporarySuffix) {
			Discard(filepath.Join(dir, name))
		}
	}
	return err
}
