package tables

import (
	"bytes"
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

// WriteFile replaces the file at path with data. A reader, or the next program
// after a crash, finds the old content or the new, never a part of either.
func WriteFile(path string, data []byte) error {
	return WriteFiles([]File{{path, bytes.NewReader(data)}})
}

// WriteFiles is WriteFile for files that belong together. All of them reach the
// disk before the first is replaced, so a full disk changes none.
func WriteFiles(files []File) (err error) {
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
		dir, base := filepath.Split(file.Path)
		temporaries[i] = dir + "." + base + "." + rand.Text()[:8] + temporarySuffix
		group.Go(func() error { return writeError(file.Path, writeSynced(temporaries[i], file.Content)) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	dirs := map[string]bool{}
	for i, file := range files {
		if err := os.Rename(temporaries[i], file.Path); err != nil {
			return writeError(file.Path, err)
		}
		dirs[filepath.Dir(file.Path)] = true
	}
	for dir := range dirs {
		syncDir(dir)
	}
	return nil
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
	if closeErr := f.Close(); err == nil {
		err = closeErr
	}
	return err
}

// syncDir makes renames durable. Windows and some network file systems cannot
// sync a folder; the files are whole either way.
func syncDir(dir string) {
	if f, err := os.Open(dir); err == nil {
		_ = f.Sync()
		_ = f.Close()
	}
}

// writeError names the file that the user knows in place of the temporary one.
func writeError(path string, err error) error {
	if err == nil {
		return nil
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

// RemoveLeftovers deletes the temporary files that a killed writer left in dir.
// No other writer may be at work there.
func RemoveLeftovers(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, ".") && strings.HasSuffix(name, temporarySuffix) {
			err = errors.Join(err, os.Remove(filepath.Join(dir, name)))
		}
	}
	return err
}
