package main

import (
	"io"
	"path/filepath"
	"runtime"
	"testing"
)

func TestWorkersBoundTheWholeProgram(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	for _, c := range []struct {
		flag  string
		cores int
	}{{"--workers=0", 3}, {"--workers=8", 3}, {"--workers=1", 1}} {
		args := []string{
			"run",
			c.flag,
			"--set=paths=0",
			"--set=exact=false",
			"--no-report",
			"--out",
			filepath.Join(t.TempDir(), "out"),
		}
		status := execute(args, console{out: io.Discard, log: io.Discard, stops: new(stopper)})
		if got := runtime.GOMAXPROCS(0); status != 0 || got != c.cores {
			t.Errorf("%s: status %d, on %d cores", c.flag, status, got)
		}
	}
}
