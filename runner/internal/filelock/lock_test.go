package filelock

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gofrs/flock"
)

// These tests run on synctest's clock, so a term passes at once.

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func unheard(time.Duration) {}

// withoutFlock stands for a flock that fails, or that does not reach the other holder's node.
func withoutFlock(t *testing.T) {
	working := tryFlock
	tryFlock = func(*flock.Flock, func() (bool, error)) answer { return unknown }
	t.Cleanup(func() { tryFlock = working })
}

func acquire(t *testing.T, path string) *Lock {
	t.Helper()
	lock, err := Acquire(path, unheard)
	must(t, err)
	return lock
}

// leaveLease returns the path of a lock with a lease that nobody renews.
func leaveLease(t *testing.T, of holder, age time.Duration) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), ".lock")
	lease, then := newLeaseName(path), time.Now().Add(-age)
	must(t, os.WriteFile(path, nil, 0o600))
	must(t, writeLease(lease, os.O_CREATE, of))
	must(t, os.Chtimes(lease, then, then))
	return path
}

func TestOneHolderAtATime(t *testing.T) {
	test := func(t *testing.T) {
		path := filepath.Join(t.TempDir(), ".lock")
		for range 2 {
			lock := acquire(t, path)
			must(t, os.Chtimes(lock.lease, time.Now(), time.Now()))
			if !Held(path) {
				t.Error("not seen to be held")
			}
			time.Sleep(2 * term)
			// By synctest's clock the lease's time is now decades off, as on a node whose clock is wrong.
			if _, err := Acquire(path, unheard); !errors.Is(err, ErrHeld) {
				t.Errorf("a second holder got %v", err)
			}
			must(t, lock.Check())
			lock.Release()
			if leases, _ := listLeases(path); Held(path) || len(leases) > 0 {
				t.Errorf("held after its release, with %q", leases)
			}
		}
	}
	synctest.Test(t, test)
	withoutFlock(t)
	synctest.Test(t, test)
}

func TestOnlyAFlockThatKeepsOthersOutIsBelieved(t *testing.T) {
	path := leaveLease(t, holder{}, 0)
	for _, failure := range []error{nil, errors.New("errno 524")} {
		if got := tryFlock(flock.New(path), func() (bool, error) { return failure == nil, failure }); got != unknown {
			t.Errorf("a flock that locks nothing and returns %v gave the answer %d", failure, got)
		}
	}
}

func TestALeaseEndsWithItsProcessOrItsTerm(t *testing.T) {
	ended := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^$")
	must(t, ended.Run())
	self, gone := thisProcess(false), ended.Process.Pid
	for name, c := range map[string]struct {
		holder    holder
		age, wait time.Duration
	}{
		"killed":                        {holder{self.Machine, self.Namespace, gone, false, 0}, 0, 0},
		"killed, with flock, or copied": {holder{self.Machine, self.Namespace, self.PID, true, 0}, 0, 0},
		"in a container, with flock":    {holder{self.Machine, "another", 1, true, 0}, 0, 0},
		"in a container":                {holder{self.Machine, "another", gone, false, 0}, 0, term},
		"its pid is reused":             {self, 0, term},
		"on another node":               {holder{"another", self.Namespace, gone, true, 0}, 0, term},
		"on another node, long ago":     {holder{Machine: "another"}, time.Hour, shortWatch},
		"on a node whose clock is fast": {holder{Machine: "another"}, -time.Hour, shortWatch},
	} {
		synctest.Test(t, func(t *testing.T) {
			path := leaveLease(t, c.holder, c.age)
			held, start, told := Held(path), time.Now(), false
			lock, err := Acquire(path, func(time.Duration) { told = true })
			must(t, err)
			defer lock.Release()
			if waited, long := time.Since(start), c.wait == term; waited != c.wait || held != long || told != long {
				t.Errorf("%s: waited %v, seen as held: %v, told to wait: %v", name, waited, held, told)
			}
		})
	}
}

func TestOneOfManyTakesAnEndedLease(t *testing.T) {
	withoutFlock(t)
	for range 20 {
		synctest.Test(t, func(t *testing.T) {
			path := leaveLease(t, holder{Machine: "another"}, time.Hour)
			const applicants = 4
			locks, holders := make(chan *Lock), 0
			for range applicants {
				go func() {
					lock, err := Acquire(path, unheard)
					if err != nil && !errors.Is(err, ErrHeld) {
						t.Error(err)
					}
					locks <- lock
				}()
			}
			for range applicants {
				if lock := <-locks; lock != nil {
					defer lock.Release()
					holders++
				}
			}
			if holders != 1 {
				t.Errorf("%d holders", holders)
			}
		})
	}
}

func TestASuspendedHolderFindsItsLeaseLostAndLeavesTheNewOne(t *testing.T) {
	withoutFlock(t)
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), ".lock")
		suspended := acquire(t, path)
		suspended.stop()
		next := acquire(t, path)
		defer next.Release()
		if writeLease(suspended.lease, 0, holder{}) == nil || suspended.Check() == nil {
			t.Error("the suspended holder goes on")
		}
		suspended.Release()
		must(t, next.Check())
	})
}

func TestHeldWritesNothing(t *testing.T) {
	dir := t.TempDir()
	held := Held(filepath.Join(dir, ".lock"))
	if entries, _ := os.ReadDir(dir); held || len(entries) > 0 {
		t.Errorf("held: %v, and the folder has %v", held, entries)
	}
}
