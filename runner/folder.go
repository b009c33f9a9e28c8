package runner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/tdsde/tdsde/runner/internal/ledger"
	"github.com/tdsde/tdsde/runner/tables"
)

// The files of a results folder, beside the tables and the report.
const (
	experimentFile = "experiment.yaml"
	inspectionFile = "inspect.json"
	checkpointFile = "checkpoint.bin"
	lockFile       = ".lock"
)

// A folder is a results folder that this process alone writes to. A nil folder writes nothing.
type folder struct {
	dir  string
	lock *flock.Flock
}

// openFolder creates and locks dir. The system drops the lock when a process dies.
func openFolder(dir string) (*folder, error) {
	f := &folder{dir, flock.New(filepath.Join(dir, lockFile), flock.SetPermissions(0o666))}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, f.cannotWrite(err)
	}
	// `tdsde status` holds the lock for an instant.
	patience, cancel := context.WithTimeout(context.Background(), 200*time.Millisecond)
	defer cancel()
	if _, err := f.lock.TryLockContext(patience, 10*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, badInput("%s is in use by another tdsde; wait for it, or choose another folder with --out", dir)
	} else if err != nil {
		return nil, f.cannotWrite(err)
	}
	if _, err := tables.ReadMetadata(dir); errors.Is(err, tables.ErrForeign) { // not even Force replaces it: it may be an input
		f.close()
		return nil, badInput("%w", err)
	}
	if err := tables.RemoveLeftovers(dir); err != nil {
		f.close()
		return nil, f.cannotWrite(err)
	}
	return f, nil
}

func (f *folder) close() {
	if f != nil {
		_ = f.lock.Close()
	}
}

// inUse reports whether a process has dir open.
func inUse(dir string) bool {
	lock := flock.New(filepath.Join(dir, lockFile), flock.SetFlag(os.O_RDONLY))
	defer func() { _ = lock.Close() }()
	free, err := lock.TryRLock()
	return err == nil && !free
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (f *folder) path(name string) string { return filepath.Join(f.dir, name) }

func (f *folder) cannotWrite(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write to %s: %w; what was saved is kept, so mend this and run again, or choose another folder with --out", f.dir, err)
}

func readCheckpoint(dir string) (*ledger.Checkpoint, error) {
	data, err := os.ReadFile(filepath.Join(dir, checkpointFile))
	if err != nil {
		return nil, err
	}
	saved, err := ledger.Decode(data)
	if err != nil {
		return nil, badInput("%s: %w", filepath.Join(dir, checkpointFile), err)
	}
	return saved, nil
}

func (f *folder) save(p *plan) error {
	return f.cannotWrite(tables.WriteFiles([]tables.File{f.checkpointOf(p)}))
}

func (f *folder) checkpointOf(p *plan) tables.File {
	return tables.File{Path: f.path(checkpointFile), Content: p.checkpoint()}
}

func (f *folder) writeInspection(inspections Inspections) error {
	if f == nil {
		return nil
	}
	data, err := json.MarshalIndent(inspections, "", " ")
	if err != nil {
		return err
	}
	return f.cannotWrite(tables.WriteFile(f.path(inspectionFile), append(data, '\n')))
}
