package filelock

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const (
	leaseSuffix = ".lease"
	renewal     = time.Second
	// A lease ends when it has been watched for a term and not renewed. That needs no two clocks to agree.
	term = 30 * renewal
	// One that looks older than a term is still watched for a while, in case a clock is wrong.
	shortWatch = 3 * renewal
)

// A holder is what a lease says of its process.
type holder struct {
	Machine   string // the running kernel, or else the host's name
	Namespace string // in which PID has its meaning; each container has its own
	PID       int
	HasFlock  bool
	Renewals  int // file times can be coarse, so each renewal changes the text too
}

func thisProcess(hasFlock bool) holder {
	// Only Linux has these two files.
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	host, _ := os.Hostname()
	machine := cmp.Or(strings.TrimSpace(string(boot)), host)
	return holder{Machine: machine, Namespace: namespace, PID: os.Getpid(), HasFlock: hasFlock}
}

// knowsDead reports whether another process has surely let go. That its pid is in use shows nothing: pids are reused.
func (h holder) knowsDead(other holder) bool {
	switch {
	case other.Machine == "" || other.Machine != h.Machine:
		return false
	case h.HasFlock && other.HasFlock: // also true of a lease that was copied with its folder
		return true
	case other.Namespace != h.Namespace:
		return false
	}
	process, err := os.FindProcess(other.PID)
	if err != nil { // as Windows says that there is none
		return !errors.Is(err, fs.ErrPermission)
	}
	defer func() { _ = process.Release() }()
	return errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}

// newLeaseName never repeats a name, so whoever removes an ended lease cannot remove its successor.
func newLeaseName(path string) string {
	return filepath.Clean(path) + leaseSuffix + "." + rand.Text()
}

func listLeases(path string) (leases []string, err error) {
	entries, err := os.ReadDir(filepath.Dir(path))
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), filepath.Base(path)+leaseSuffix) {
			leases = append(leases, filepath.Join(filepath.Dir(path), entry.Name()))
		}
	}
	return leases, err
}

// writeLease writes in place, which works on a full disk too. The text never gets shorter.
func writeLease(lease string, flag int, self holder) error {
	file, err := os.OpenFile(lease, os.O_WRONLY|flag, 0o666)
	if err != nil {
		return err
	}
	return cmp.Or(json.NewEncoder(file).Encode(self), file.Close())
}

// keepRenewing never creates the file, so a lease that was lost stays lost.
func keepRenewing(ctx context.Context, lease string, self holder) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(renewal):
			self.Renewals++
			_ = writeLease(lease, 0, self) // it is tried again long before the term ends
		}
	}
}

// A sighting is a lease as it was at one moment.
type sighting struct {
	text     string
	modified time.Time
}

func readLease(lease string) (sighting, error) {
	text, _ := os.ReadFile(lease) // another user's may be unreadable, and then its time must do
	info, err := os.Stat(lease)
	if err != nil {
		return sighting{}, err
	}
	return sighting{string(text), info.ModTime()}, nil
}

func (s sighting) recent() bool { return time.Since(s.modified).Abs() < term }

// holder is the zero holder, of whom nothing is known, if the text is unfinished or an earlier release's.
func (s sighting) holder() (h holder) {
	_ = json.Unmarshal([]byte(s.text), &h)
	return h
}

// clearLeases removes each lease on path once it has ended, and fails with ErrHeld if one is renewed.
func clearLeases(path string, self holder, waiting func(time.Duration)) error {
	leases, err := listLeases(path)
	if err != nil {
		return err
	}
	for _, lease := range leases {
		err := awaitEnd(lease, self, waiting)
		if err == nil {
			err = os.Remove(lease)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // released, or another applicant was quicker
			return err
		}
	}
	return nil
}

func awaitEnd(lease string, self holder, waiting func(time.Duration)) error {
	first, err := readLease(lease)
	if err != nil || self.knowsDead(first.holder()) {
		return err
	}
	const glance = renewal / 10
	for watched := glance; watched <= term; watched += glance {
		if watched > shortWatch && !first.recent() {
			break
		}
		if watched == shortWatch+glance {
			waiting(term - shortWatch)
		}
		time.Sleep(glance)
		now, err := readLease(lease)
		if err != nil {
			return err
		}
		if now.text != first.text || !now.modified.Equal(first.modified) {
			return ErrHeld
		}
	}
	return nil
}
