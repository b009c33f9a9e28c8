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

func runCommandIn(t *testing.T, dir, paths string) *exec.Cmd {
	return exec.CommandContext(t.Context(), "tdsde", "run", "--out", dir, "--workers", "2",
		"--set", "paths="+paths, "--set", "stepsizes=[2^-4, 2^-6, 2^-8]", "--set", "models=[sde]", "--set", "tests=[theta1]", "--set", "floor=64")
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
		status, log := interrupt(t, runCommandIn(t, dir, "1e9"), signal, 50*time.Millisecond)
		set, err := tables.Read(dir)
		if status != 128+int(signal) || !strings.Contains(log, "the same command carries on") || err != nil || !set.Metadata.Partial {
			t.Errorf("%v: status %d, tables %v, log %s", signal, status, err, log)
		}
	}
}

func TestAKilledRunEndsWithTheTablesOfAnUnbrokenOne(t *testing.T) {
	if testing.Short() {
		t.Skip("many runs")
	}
	const paths = "700001"
	broken, whole := t.TempDir(), t.TempDir()
	r := rand.New(rand.NewPCG(1, 2))
	for i := range 20 {
		signal := []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM, syscall.SIGKILL, syscall.SIGINT}[i%4]
		if status, log := interrupt(t, runCommandIn(t, broken, paths), signal, time.Duration(r.IntN(300))*time.Millisecond); status == 1 || status == 2 {
			t.Fatalf("run %d failed: %s", i, log)
		}
	}
	for _, dir := range []string{broken, whole} {
		if log, err := runCommandIn(t, dir, paths).CombinedOutput(); err != nil {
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
