package filelock

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/gofrs/flock"
)

func failLocks(t *testing.T, err error) {
	working := tryLock
	tryLock = func(context.Context, *flock.Flock) error { return err }
	t.Cleanup(func() { tryLock = working })
}

func TestOneHolderAtATime(t *testing.T) {
	for _, failure := range []error{nil, syscall.ENOSYS, syscall.ENOLCK} {
		t.Run(fmt.Sprint(failure), func(t *testing.T) {
			if failure != nil {
				failLocks(t, failure)
			}
			path := filepath.Join(t.TempDir(), ".lock")
			for range 2 {
				release, err := Acquire(path)
				if err != nil {
					t.Fatal(err)
				}
				if _, err := Acquire(path); !errors.Is(err, ErrHeld) || !Held(path) {
					t.Errorf("a second holder got %v", err)
				}
				release()
				if Held(path) {
					t.Error("held after its release")
				}
			}
		})
	}
}

func TestALeaseEndsWithItsProcessOrItsTerm(t *testing.T) {
	failLocks(t, syscall.ENOSYS)
	ended := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^$")
	if err := ended.Run(); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		host string
		age  time.Duration
		held bool
	}{{hostname(), 0, false}, {"another node", 0, true}, {"another node", 2 * leaseTerm, false}} {
		path, then := filepath.Join(t.TempDir(), ".lock"), time.Now().Add(-c.age)
		text := fmt.Appendf(nil, "%d %q\n", ended.Process.Pid, c.host)
		if err := errors.Join(os.WriteFile(path+leaseSuffix, text, 0o600), os.Chtimes(path+leaseSuffix, then, then)); err != nil {
			t.Fatal(err)
		}
		release, err := Acquire(path)
		if err == nil {
			release()
		}
		if errors.Is(err, ErrHeld) != c.held {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
