//go:build unix

package main

import (
	"bufio"
	"bytes"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tdsde/tdsde/runner/tables"
)

func runCommandIn(t *testing.T, dir string, sets ...string) *exec.Cmd {
	args := []string{"run", "--out", dir, "--workers", "2", "--no-report"}
	for _, set := range append(sets, "stepsizes=[2^-4, 2^-6, 2^-8]", "models=[sde]", "tests=[theta1]", "floor=64") {
		args = append(args, "--set", set)
	}
	return exec.CommandContext(t.Context(), "tdsde", args...)
}

// interrupt signals a run some time after it has announced its work, and returns its status and messages.
func interrupt(t *testing.T, run *exec.Cmd, signal syscall.Signal, after time.Duration) (int, string) {
	t.Helper()
	pipe, _ := run.StderrPipe()
	if err := run.Start(); err != nil {
		t.Fatal(err)
	}
	log := bufio.NewReader(pipe)
	first, _ := log.ReadString('\n')
	time.Sleep(after)
	_ = run.Process.Signal(signal) // it may have finished
	rest, _ := io.ReadAll(log)
	return exitStatus(run.Wait()), first + string(rest)
}

func TestSignalsSaveAndSayHowToGoOn(t *testing.T) {
	dir := t.TempDir()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		status, log := interrupt(t, runCommandIn(t, dir, "paths=1e9"), signal, 50*time.Millisecond)
		set, err := tables.Read(dir)
		if status != 128+int(signal) || !strings.Contains(log, "the same command carries on") || err != nil ||
			!set.Metadata.Partial {
			t.Errorf("%v: status %d, tables %v, log %s", signal, status, err, log)
		}
	}
}

func TestAKilledRunEndsWithTheTablesOfAnUnbrokenOne(t *testing.T) {
	if testing.Short() {
		t.Skip("many runs")
	}
	t.Run("single", func(t *testing.T) { killAndCompare(t, "paths=300001") })
	t.Run("sweep", func(t *testing.T) { killAndCompare(t, "paths=40001", "sweep={seed: [1, 2, 3, 4, 5, 6, 7, 8]}") })
}

func killAndCompare(t *testing.T, sets ...string) {
	t.Parallel()
	broken, whole := t.TempDir(), t.TempDir()
	r := rand.New(rand.NewPCG(1, 2))
	for i := range 8 {
		signal := []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM, syscall.SIGKILL, syscall.SIGINT}[i%4]
		status, log := interrupt(t, runCommandIn(t, broken, sets...), signal,
			time.Duration(r.IntN(400))*time.Millisecond)
		if status == 1 || status == 2 {
			t.Fatalf("run %d failed: %s", i, log)
		}
	}
	for _, dir := range []string{broken, whole} {
		if log, err := runCommandIn(t, dir, sets...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, log)
		}
	}
	for _, name := range []string{"moments", "gaps", "weak_error", "rates", "floor", "covariance", "trajectories"} {
		got, err := os.ReadFile(filepath.Join(broken, name+".parquet"))
		if want, _ := os.ReadFile(filepath.Join(whole, name+".parquet")); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s differs (%v)", name, err)
		}
	}
}
