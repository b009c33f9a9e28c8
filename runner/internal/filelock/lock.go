// Package filelock lets one process at a time hold a name, on any file system. A lock
// ends with its process. Where the file system has no locks, a lease stands in.
package filelock

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

const (
	leaseSuffix  = ".lease"
	lockPatience = 200 * time.Millisecond // Held takes the lock for an instant
	leaseRenewal = 5 * time.Second
	leaseTerm    = 2 * time.Minute // NFS may show a file's time a minute late
)

// ErrHeld is the error for a lock that another holds.
var ErrHeld = errors.New("in use")

// tryLock is a variable so that a test can stand in for a file system without locks.
var tryLock = func(ctx context.Context, lock *flock.Flock) error {
	_, err := lock.TryLockContext(ctx, 10*time.Millisecond)
	return err
}

// Acquire takes the lock at path, or fails at once with ErrHeld.
func Acquire(path string) (release func(), err error) {
	if leased(path + leaseSuffix) {
		return nil, ErrHeld
	}
	// NFS grants an exclusive lock only on a file that is open for writing.
	file := flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
	patience, cancel := context.WithTimeout(context.Background(), lockPatience)
	defer cancel()
	switch err := tryLock(patience, file); {
	case errors.Is(err, context.DeadlineExceeded):
		return nil, ErrHeld
	case errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.ENOLCK):
		return lease(path + leaseSuffix)
	case err != nil:
		return nil, err
	}
	return func() { _ = file.Close() }, nil
}

// Held reports whether a process holds the lock at path.
func Held(path string) bool {
	file := flock.New(path, flock.SetFlag(os.O_RDONLY))
	defer func() { _ = file.Close() }()
	free, err := file.TryRLock()
	return err == nil && !free || leased(path+leaseSuffix)
}

// lease stands in for a lock where the file system has none: a file that names this
// process, and whose time it keeps fresh.
func lease(path string) (release func(), err error) {
	if _, err := os.Lstat(path); err == nil && !leased(path) {
		_ = os.Remove(path) // another process may have been quicker
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return nil, ErrHeld
	} else if err != nil {
		return nil, err
	}
	_, err = fmt.Fprintf(file, "%d %q\n", os.Getpid(), hostname())
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, errors.Join(err, os.Remove(path))
	}
	held, end := context.WithCancel(context.Background())
	go func() {
		for {
			select {
			case now := <-time.After(leaseRenewal):
				_ = os.Chtimes(path, now, now) // it is tried again long before the term ends
			case <-held.Done():
				return
			}
		}
	}()
	return func() {
		end()
		_ = os.Remove(path)
	}, nil
}

// leased reports whether path is a fresh lease whose holder is not known to have died.
func leased(path string) bool {
	info, err := os.Stat(path)
	if err != nil || time.Since(info.ModTime()) > leaseTerm {
		return false
	}
	var pid int
	var host string
	text, _ := os.ReadFile(path) // it may still be empty
	if _, err := fmt.Sscanf(string(text), "%d %q", &pid, &host); err != nil || host != hostname() {
		return true
	}
	holder, err := os.FindProcess(pid)
	if err != nil {
		return false
	}
	defer func() { _ = holder.Release() }()
	return !errors.Is(holder.Signal(syscall.Signal(0)), os.ErrProcessDone)
}

func hostname() string {
	name, _ := os.Hostname()
	return name
}
