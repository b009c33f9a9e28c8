package tables

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/tdsde/tdsde/runner/internal/atomicfile"
)

// No system renames several files at once, so a new set replaces the old in three steps:
//
//  1. One rename turns the folder that it was written in into the pending folder.
//     From here on a Reader finds the new set, each file there or in its final place.
//  2. All the old files leave. If one cannot, the others come back.
//  3. The new files move in.
//
// Other programs, which look only at the final places, never find old beside new.

// rename is replaced in tests, which stop or refuse each step in turn.
var rename = atomicfile.Rename

func pendingDir(dir string) string { return filepath.Join(dir, "pending-tables.tdsde") }

// replace makes the files in staging the tables of dir.
func replace(dir, staging string) error {
	written, err := os.ReadDir(staging)
	if err != nil {
		return err
	}
	if len(written) == 0 {
		return Remove(dir)
	}
	// An earlier set that still waits is settled if it can be, so that one set is whole at every moment.
	_ = Settle(dir)
	if err := removeAll([]string{pendingDir(dir)}); err != nil {
		return lost(err)
	}
	atomicfile.SyncDir(staging)
	if err := rename(staging, pendingDir(dir)); err != nil {
		return lost(atomicfile.CannotWrite(pendingDir(dir), err))
	}
	atomicfile.SyncDir(dir)
	return Settle(dir)
}

// lost hides an ErrInUse, which would promise that the new set is stored.
func lost(err error) error { return errors.New(err.Error()) }

// Settle finishes a Commit that was stopped, by a kill or by a file that another
// program has open. If that file still is, the error says so, and a Reader finds
// the new tables all the same. No Writer may be at work in dir.
func Settle(dir string) error {
	pending := pendingDir(dir)
	waiting := existingTables(pending)
	if len(waiting) > 0 {
		if err := moveIn(dir, waiting); err != nil {
			return fmt.Errorf("%w; the new tables wait in %s until you run the same command again", err, pending)
		}
	}
	_ = os.Remove(pending) // an empty one that stays misleads nobody
	return nil
}

// moveIn takes steps 2 and 3 for the files that still wait.
func moveIn(dir string, waiting []string) error {
	if err := refuseForeign(dir); err != nil {
		return err
	}
	first, err := openInput(waiting[0])
	if err != nil {
		return err
	}
	first.close()
	old := slices.DeleteFunc(existingTables(dir), func(path string) bool {
		name := filepath.Base(path)
		movedIn := first.lists(name) && !slices.Contains(waiting, filepath.Join(pendingDir(dir), name))
		return movedIn
	})
	if err := removeAll(old); err != nil {
		return err
	}
	for _, path := range waiting {
		place := filepath.Join(dir, filepath.Base(path))
		if err := rename(path, place); err != nil {
			return atomicfile.CannotWrite(place, err)
		}
	}
	atomicfile.SyncDir(dir)
	return nil
}

// Remove deletes the tables in dir: all of them, or none.
func Remove(dir string) error {
	if err := refuseForeign(dir); err != nil {
		return err
	}
	return removeAll(append(existingTables(dir), pendingDir(dir)))
}

// removeAll deletes those of the paths that exist, or none if one cannot be moved.
func removeAll(paths []string) error {
	aside := map[string]string{}
	for _, path := range paths {
		if !exists(path) {
			continue
		}
		temporary := atomicfile.Temporary(path)
		if err := rename(path, temporary); err != nil {
			for place, moved := range aside {
				_ = rename(moved, place) // one that stays away leaves the set short, but not mixed
			}
			return atomicfile.CannotWrite(path, err)
		}
		aside[path] = temporary
	}
	for _, temporary := range aside {
		atomicfile.Discard(temporary)
	}
	return nil
}

// refuseForeign returns an ErrForeign if anything in dir has a table's name and is someone else's.
func refuseForeign(dir string) error {
	for _, path := range existingTables(dir) {
		in, err := openInput(path)
		if errors.Is(err, ErrForeign) {
			return err
		}
		in.close()
	}
	return nil
}

// existingTables returns the paths in dir that have a table's name.
func existingTables(dir string) []string {
	var paths []string
	for _, name := range FileNames() {
		path := filepath.Join(dir, name)
		if exists(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
