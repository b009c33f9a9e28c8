package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tdsde/tdsde/runner/internal/atomicfile"
	"github.com/tdsde/tdsde/runner/internal/checkpoint"
)

// Save writes a variant's work, if it holds more than its file. The folder must be claimed.
func (f *Folder) Save(w *Work) error {
	if f == nil || !w.setUnsaved(false) {
		return nil
	}
	err := f.write(fileOf(w.request), w.snapshot(f.request.Request))
	if err != nil {
		w.setUnsaved(true)
	}
	return err
}

func (f *Folder) write(name string, saved *checkpoint.File) error {
	if err := f.checkHeld(); err != nil {
		return err
	}
	if dir := filepath.Dir(name); dir != "." {
		if err := os.MkdirAll(f.path(dir), 0o777); err != nil {
			return f.cannotWrite(err)
		}
	}
	return f.cannotWrite(atomicfile.WriteAll([]atomicfile.File{{Path: f.path(name), Content: saved}}))
}

// KeepSaving saves the work in the background until stop is called, and once more
// then. The context that it returns ends if a save fails.
func (f *Folder) KeepSaving(ctx context.Context, w *Work) (_ context.Context, stop func() error) {
	if f == nil {
		return ctx, func() error { return nil }
	}
	ctx, cancel := context.WithCancelCause(ctx)
	stopping, failure := make(chan struct{}), make(chan error, 1)
	go func() {
		err := f.saveUntil(stopping, w)
		if err != nil {
			cancel(err)
		}
		failure <- err
	}()
	return ctx, func() error {
		close(stopping)
		defer cancel(nil)
		return <-failure
	}
}

func (f *Folder) saveUntil(stopping <-chan struct{}, w *Work) error {
	start, took := time.Now(), time.Duration(0)
	for {
		select {
		case <-stopping:
			return f.saveLast(w)
		case <-time.After(saveInterval(time.Since(start), took)):
		}
		began := time.Now()
		// On Windows a reader can hold the file for a while. The next save makes up for it.
		if err := f.Save(w); err != nil && !errors.Is(err, atomicfile.ErrInUse) {
			return err
		}
		took = max(time.Since(began), took/2)
	}
}

// saveLast lets a whole run go on to its tables without the last save. A shard has nothing else to show.
func (f *Folder) saveLast(w *Work) error {
	err := f.Save(w)
	if f.request.Shards > 0 || !errors.Is(err, atomicfile.ErrInUse) {
		return err
	}
	f.warn(fmt.Sprintf("the last paths are not in the checkpoint, since %s is open in another program",
		f.path(fileOf(w.request))))
	return nil
}

// saveInterval keeps saving to 1% of the time, except that a young run saves at
// least once a second, and an older one never risks more than 5% of its work.
func saveInterval(elapsed, lastSave time.Duration) time.Duration {
	cheap := max(100*lastSave, 250*time.Millisecond)
	safe := max(900*time.Millisecond-lastSave, elapsed/20, lastSave)
	return min(cheap, safe)
}

// Finish is for when every variant's work is saved. It removes the parts of earlier
// requests, and marks a shard as complete.
func (f *Folder) Finish() error {
	if f == nil {
		return nil
	}
	current := map[string]bool{}
	for _, v := range f.request.Variants {
		current[fileOf(v)] = true
	}
	stale := slices.DeleteFunc(listParts(f.dir), func(name string) bool { return current[name] })
	if err := f.remove(stale...); err != nil {
		return err
	}
	_ = os.Remove(f.path(partsDir)) // if it is empty
	if f.request.Shards == 0 {
		return nil
	}
	saved, err := readCheckpoint(f.path(CheckpointFile))
	if err != nil || saved.Complete {
		return err
	}
	saved.Complete = true
	return f.write(CheckpointFile, saved)
}
