package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/robustio"
)

// ErrInUse is the error for a file that Windows will not let go of. What was to be replaced is still whole.
var ErrInUse = errors.New("another program has it open, or it is read-only")

// Rename is os.Rename, retried.
func Rename(from, to string) error {
	err := robustio.Rename(from, to)
	if inUse(err) {
		return &os.LinkError{Op: "rename", Old: from, New: to, Err: ErrInUse}
	}
	return err
}

// Remove deletes the file at path, if there is one. It refuses a folder that holds anything.
func Remove(path string) error {
	err := os.Remove(path)
	if inUse(err) { // renaming waits for the other program, and frees the name at once
		aside := Temporary(path)
		err = Rename(path, aside)
		_ = os.Remove(aside)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func inUse(err error) bool {
	return robustio.IsEphemeralError(err) && !errors.Is(err, fs.ErrNotExist)
}

// Read is os.ReadFile for a file that a writer may be replacing.
func Read(path string) ([]byte, error) { return robustio.ReadFile(path) }

// Open is os.Open, but leaves a writer free to move the file away: on Windows
// only a file opened through an os.Root shares that right.
func Open(path string) (*os.File, error) {
	f, err := os.OpenInRoot(filepath.Dir(path), filepath.Base(path))
	if err != nil {
		return os.Open(path) // which follows links out of the folder, and names the whole path in its error
	}
	return f, nil
}
