package runner

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tdsde/tdsde/runner/report"
	"github.com/tdsde/tdsde/runner/tables"
)

func seeds(count int) string {
	values := make([]string, count)
	for i := range values {
		values[i] = fmt.Sprint(i + 1)
	}
	return "sweep={seed: [" + strings.Join(values, ", ") + "]}"
}

func liveHeap() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// The heap is measured, from the tenth variant to the last. Keeping the rows is the control.
// Package tables tests its writer in the same way.
func TestASweepsMemoryIsFlat(t *testing.T) {
	skipIfShort(t)
	const variants, settled = 40, 10
	growth := func(keep Keep) int64 {
		var seen int
		var before, after int64
		e := parse(t, threeState, "paths=64", "keep_paths=64", seeds(variants))
		must(Stream(t.Context(), e, Options{Workers: 1}, func(rows *tables.Set) *tables.Set {
			seen++
			switch seen {
			case settled:
				before = liveHeap()
			case variants:
				after = liveHeap()
			}
			return keep(rows)
		}))
		return (after - before) / (variants - settled)
	}
	// A variant's sums take 400 kB, and its rows 250 kB.
	streamed, held := growth(report.Brief), growth(func(rows *tables.Set) *tables.Set { return rows })
	if streamed > 80_000 || held < 160_000 {
		t.Errorf("a variant adds %d bytes, and %d with its rows kept", streamed, held)
	}
}

func TestAnInterruptedSweepLosesNoVariant(t *testing.T) {
	dir, stopped := t.TempDir(), errors.New("stopped")
	ctx, cancel := context.WithCancelCause(t.Context())
	seen := 0
	_, err := Stream(ctx, parse(t, threeState, seeds(9)), Options{Dir: dir, Workers: 1, NoReport: true},
		func(*tables.Set) *tables.Set {
			seen++
			if seen == 3 {
				cancel(stopped)
			}
			return nil
		})
	partial := must(tables.Read(dir))
	if !errors.Is(err, stopped) || !partial.Metadata.Partial || len(partial.Problems) != seen || seen > 5 {
		t.Fatalf("%v, with %d of %d variants in the tables", err, len(partial.Problems), seen)
	}
	status := must(ReadStatus(t.Context(), dir))
	if status.Finished || status.Paths != 9*8400 || status.PathsDone < 3*8400 || len(status.Tables.Problems) < 3 {
		t.Errorf("status %v", status)
	}
	if progress := runAgain(t, dir, seeds(9)); !strings.Contains(progress,
		commas(float64(status.PathsDone))+" paths are done") {
		t.Errorf("%d paths were saved, but: %s", status.PathsDone, progress)
	}
	requireSameTables(t, dir, runInNewFolder(t, seeds(9)))
}

func TestASingleRunExtendsToASweep(t *testing.T) {
	dir := runInNewFolder(t)
	if progress := runAgain(t, dir, seeds(2)); !strings.Contains(progress, "8,400 paths are done") {
		t.Error(progress)
	}
	if parts := must(filepath.Glob(filepath.Join(dir, "checkpoint", "*"))); len(parts) != 2 {
		t.Errorf("parts: %v", parts)
	}
	requireSameTables(t, dir, runInNewFolder(t, seeds(2)))
}

func TestASweepWhoseDefaultTestsChangeIsToldWhy(t *testing.T) {
	t.Parallel()
	const garnets = "problem: {preset: garnet}\npaths: 0\nmodels: [sde]\nbudget: 0.1s"
	options := Options{Dir: t.TempDir(), NoReport: true}
	run(t, options, garnets, "sweep={problem.seed: [2]}")
	_, err := Run(t.Context(), parse(t, garnets, "sweep={problem.seed: [1, 2]}"), options)
	requireRefusal(t, err, "list new values last")
	run(t, options, garnets, "sweep={problem.seed: [2, 1]}")
}

func TestShardsOfASweepMergeToASingleRun(t *testing.T) {
	t.Parallel()
	for _, paths := range []string{"paths=2100", "paths=auto"} {
		root, sets := t.TempDir(), []string{seeds(2), paths}
		dirs := []string{runShard(t, root, Shard{0, 2}, sets...), runShard(t, root, Shard{1, 2}, sets...)}
		var progress strings.Builder
		must(StreamMerge(t.Context(), dirs, Options{Dir: root, Progress: &progress, NoReport: true}, report.Brief))
		if !strings.Contains(progress.String(), " 0 paths to run") {
			t.Errorf("%s: %s", paths, &progress)
		}
		requireSameTables(t, root, runInNewFolder(t, sets...))
	}
}
