// Package filelock lets one process at a time hold a name, on any file system.
//
// The holder is whoever has the only lease, a file that it keeps renewing. flock
// cannot decide, since on some file systems it fails and on others it succeeds once on
// every node. It only saves waiting: a refusal shows that the holder is alive, and on the
// holder's own machine a success shows that it has died.
//
// Begin with [Acquire]. How a lease is renewed, and when it ends, is in lease.go.
package filelock

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

const (
	flockPatience = 200 * time.Millisecond // Held takes the flock for an instant
	longestPause  = 50 * time.Millisecond  // before two that applied together try again
)

// ErrHeld is the error for a lock that another holds.
var ErrHeld = errors.New("in use")

// A Lock is a name that this process holds, unless Check says otherwise.
type Lock struct {
	flock    *flock.Flock
	lease    string
	stop     context.CancelFunc
	renewing sync.WaitGroup
}

// Acquire takes the lock at path, or fails with ErrHeld. If the holder gives no sign of
// life or of death, Acquire waits for its lease to end, and first tells waiting how long that may take.
func Acquire(path string, waiting func(atMost time.Duration)) (*Lock, error) {
	// NFS grants an exclusive flock only on a file that is open for writing.
	file := flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
	got := tryFlock(file, file.TryLock)
	deadline := time.Now().Add(flockPatience)
	for got == refused {
		if time.Now().After(deadline) {
			return nil, ErrHeld
		}
		time.Sleep(flockPatience / 20)
		got = tryFlock(file, file.TryLock)
	}
	self := thisProcess(got == granted)
	lease, err := becomeHolder(path, self, waiting)
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	held, stop := context.WithCancel(context.Background())
	lock := &Lock{flock: file, lease: lease, stop: stop}
	lock.renewing.Go(func() { keepRenewing(held, lease, self) })
	return lock, nil
}

// becomeHolder returns a new lease that is the only one. Each applicant makes its own before it
// looks for others, so of two that apply together at least one sees the other, and withdraws.
func becomeHolder(path string, self holder, waiting func(time.Duration)) (lease string, err error) {
	for {
		if err := clearLeases(path, self, waiting); err != nil {
			return "", err
		}
		lease = newLeaseName(path)
		var all []string
		if err = writeLease(lease, os.O_CREATE|os.O_EXCL, self); err == nil {
			all, err = listLeases(path)
		}
		if err == nil && !slices.ContainsFunc(all, func(other string) bool { return other != lease }) {
			return lease, nil
		}
		_ = os.Remove(lease) // it may never have been made
		if err != nil {
			return "", err
		}
		time.Sleep(rand.N(longestPause))
	}
}

// Check fails if the lease has gone, as it may while the process is suspended. Call it before each write.
func (l *Lock) Check() error {
	file, err := os.Open(l.lease) // NFS may answer Stat from its cache, but not Open
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("another tdsde took over while this one stood still, or the lock was removed (%w)", err)
	}
	_ = file.Close()
	return nil
}

// Release ends this process's own lease, and no other.
func (l *Lock) Release() {
	l.stop()
	l.renewing.Wait()
	_ = os.Remove(l.lease) // one that stays ends like a killed holder's
	_ = l.flock.Close()
}

// Held reports whether a process seems to hold the lock at path. It neither writes nor waits,
// so for a holder that flock does not reach it goes by the clock.
func Held(path string) bool {
	file := flock.New(path, flock.SetFlag(os.O_RDONLY))
	got := tryFlock(file, file.TryRLock)
	_ = file.Close()
	if got == refused {
		return true
	}
	self := thisProcess(got == granted)
	leases, _ := listLeases(path) // a folder that cannot be listed shows no holder
	return slices.ContainsFunc(leases, func(lease string) bool {
		seen, err := readLease(lease)
		return err == nil && seen.recent() && !self.knowsDead(seen.holder())
	})
}

// An answer is what flock said.
type answer int

const (
	unknown answer = iota // it failed, for whatever reason, or it keeps nobody out
	granted
	refused
)

// tryFlock is a variable so that a test can stand in for another file system.
var tryFlock = func(file *flock.Flock, try func() (bool, error)) answer {
	if got, err := try(); err != nil {
		return unknown
	} else if !got {
		return refused
	}
	// Some file systems grant every request.
	rival := flock.New(file.Path(), flock.SetFlag(os.O_RDWR))
	defer func() { _ = rival.Close() }()
	if got, err := rival.TryLock(); got || err != nil {
		return unknown
	}
	return granted
}
