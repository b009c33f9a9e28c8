package runner

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/checkpoint"
	"github.com/tdsde/tdsde/runner/internal/store"
	"github.com/tdsde/tdsde/runner/slurm"
	"github.com/tdsde/tdsde/runner/tables"
)

// released returns a copy of a folder that a released build wrote, less the files that match some patterns.
func released(t *testing.T, name string, without ...string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join("testdata", "released", name))); err != nil {
		t.Fatal(err)
	}
	remove(t, dir, without...)
	return dir
}

func remove(t *testing.T, dir string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		paths := must(filepath.Glob(filepath.Join(dir, pattern)))
		if len(paths) == 0 {
			t.Fatalf("%s has no %s", dir, pattern)
		}
		for _, path := range paths {
			if err := os.RemoveAll(path); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func statusOf(t *testing.T, dir string) *Status {
	t.Helper()
	status, err := ReadStatus(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	return status
}

func tablesSoFar(t *testing.T, dir string) *tables.Set {
	t.Helper()
	if err := WriteTablesSoFar(t.Context(), Options{Dir: dir}); err != nil {
		t.Fatal(err)
	}
	return must(tables.Read(dir))
}

func storedExperiment(dir string, sets ...string) *experiment.Experiment {
	return must(experiment.Load(filepath.Join(dir, store.ExperimentFile), sets))
}

func lastOfTD(t *testing.T, set *tables.Set) tables.Moment {
	t.Helper()
	return find(t, set.Moments, func(m tables.Moment) bool { return m.Process == "td" && m.Step == 2 })
}

func TestReleasedFoldersGiveWhatTheirReleasePrinted(t *testing.T) {
	mean := func(set *tables.Set) *float64 { return lastOfTD(t, set).Mean }
	exact := func(set *tables.Set) *float64 { return lastOfTD(t, set).Exact }
	floorPerAlpha := func(set *tables.Set) *float64 { return new(*floorOf(t, set, "td", 0.125).MSE / 0.125) }
	for name, want := range map[string]struct {
		progress        string
		value           func(*tables.Set) *float64
		printed, within float64
	}{
		"format-1/finished":    {"Finished.", floorPerAlpha, 2.46, 5e-3},
		"format-1/killed":      {"(16,089,104 of 2,000,000,016 paths)", mean, 0.33686, 5e-6},
		"format-1/interrupted": {"(7,515,152 of 2,000,000,016 paths)", mean, 0.33695, 5e-6},
		"format-1/unmerged": {"(8,432 of 8,432 paths)|2 of 2 shards are complete.", floorPerAlpha, 0.386,
			5e-4},
		"format-1/unfinished-shards": {"(44,210,184 of|complete; unfinished: 1, 2.", mean, 0.33693, 5e-6},
		"format-2/finished":          {"Finished.", exact, 0.3369, 5e-5},
		"format-2/killed":            {"(17,326,096 of 2,000,000,016 paths)", mean, 0.33688, 5e-6},
		"format-2/interrupted":       {"(5,926,928 of 2,000,000,016 paths)", mean, 0.33669, 5e-6},
		"format-2/unmerged":          {"(8,432 of 8,432 paths)|2 of 2 shards are complete.", mean, 0.341, 5e-4},
		"format-2/unfinished-shards": {"(43,234,312 of|complete; unfinished: 1, 2.", mean, 0.33690, 5e-6},
	} {
		dir := released(t, name)
		status := statusOf(t, dir)
		for words := range strings.SplitSeq(want.progress, "|") {
			if text := status.String(); !strings.Contains(text, words) || strings.Contains(text, "continues") {
				t.Errorf("%s: no %q in %s", name, words, text)
			}
		}
		set := tablesSoFar(t, dir)
		requireNear(t, name+": status", want.value(status.Tables), want.printed, want.within)
		requireNear(t, name+": tables", want.value(set), want.printed, want.within)
		if set.Metadata.Partial == status.Finished || len(set.Trajectories) == 0 || len(set.Outcomes) == 0 {
			t.Errorf("%s: the tables are not whole, or are wrongly marked: %+v", name, set.Metadata)
		}
	}
}

func TestEachReleasedShardKnowsWhetherItIsFinished(t *testing.T) {
	for _, format := range []string{"format-1", "format-2"} {
		root := released(t, format+"/unfinished-shards", "shards/*/inputs")
		for i, want := range []bool{true, false} {
			if status := statusOf(t, slurm.ShardDir(root, i)); status.Finished != want {
				t.Errorf("%s: %v", format, status)
			}
		}
	}
	// Of three blocks, one shard has two. Only beside the other shard does it show that the second is missing.
	root := released(t, "format-1/unmerged")
	rewrite(t, slurm.ShardDir(root, 0), func(saved *checkpoint.File) {
		i := slices.IndexFunc(saved.Jobs, func(j checkpoint.Job) bool { return j.Tree.Paths() == 2048 })
		block := &saved.Jobs[i].Tree.Nodes[0]
		block.Level, block.Sums.Paths = 0, 1024
	})
	if run := must(store.ReadRun(root)); !slices.Contains(run.Unfinished(2), 0) {
		t.Errorf("%d of %d paths are taken for all", run.Done, run.Paths)
	}
}

func TestAFinishedFolderOpensWithoutItsInputs(t *testing.T) {
	for _, dir := range []string{
		released(t, "format-1/finished", "inputs", store.ExperimentFile),
		released(t, "format-2/finished", "inputs", store.ExperimentFile),
	} {
		if status := statusOf(t, dir); !status.Finished || status.PathsDone != 8432 ||
			len(status.Tables.Problems) != 2 {
			t.Errorf("status %v", status)
		}
		if set, err := Report(Options{Dir: dir}); err != nil || set.Metadata.Partial {
			t.Errorf("report: %v", err)
		}
	}
}

func TestAProblemThatCannotBeReadAgainStillHasItsProgress(t *testing.T) {
	for dir, want := range map[string]struct {
		done  int
		cause string
	}{
		released(t, "format-1/reordered"):        {13529104, "problem.transitions"},
		released(t, "format-2/killed", "inputs"): {17326096, "inputs"},
	} {
		status := statusOf(t, dir)
		if status.PathsDone != want.done || status.Tables != nil || !strings.Contains(status.Note, want.cause) {
			t.Errorf("status %v", status)
		}
		_, err := Report(Options{Dir: dir})
		requireRefusal(t, err, want.cause, "the tdsde that began the run")
	}
}

func TestReportReplacesOnlyTablesThatLackPaths(t *testing.T) {
	dir, reference := released(t, "format-2/interrupted"), released(t, "format-2/interrupted")
	tablesSoFar(t, dir)
	requireSameTables(t, dir, reference)

	// The run went on, and was killed.
	later := must(os.ReadFile(filepath.Join(released(t, "format-2/killed"), store.CheckpointFile)))
	writeText(t, filepath.Join(dir, store.CheckpointFile), string(later))
	requireNear(t, "the mean", lastOfTD(t, tablesSoFar(t, dir)).Mean, 0.33688, 5e-6)
}

func TestReportKeepsTheRowsOfVariantsThatHaveNoNewPaths(t *testing.T) {
	dir := runInNewFolder(t, "paths=8", "sweep={seed: [1, 2]}")
	first := must(store.ReadVariant(dir, "seed=1"))
	first.Metadata.Partial = true // as if the run was interrupted after that variant, and later killed
	if err := tables.Write(dir, first); err != nil {
		t.Fatal(err)
	}
	exact := map[string]bool{}
	for _, m := range tablesSoFar(t, dir).Moments {
		exact[m.Variant] = m.Exact != nil
	}
	if len(exact) != 2 || !exact["seed=1"] || exact["seed=2"] {
		t.Errorf("exact values: %v", exact)
	}
}

func TestForceSetsAsideWhatItCannotContinue(t *testing.T) {
	small := parse(t, threeState, "paths=8", "exact=false")
	whole := func(o Options) error { _, err := Run(t.Context(), small, o); return err }
	byHand := func(o Options) (err error) {
		for i, root := 0, o.Dir; i < 2 && err == nil; i++ {
			o.Dir = slurm.ShardDir(root, i)
			err = RunShard(t.Context(), small, Shard{i, 2}, o)
		}
		return err
	}
	submit := func(o Options) error {
		_, err := PrepareJob(t.Context(), small, slurm.Job{Program: os.Args[0], Shards: 2}, false, o)
		return err
	}
	for name, replace := range map[string]func(Options) error{
		"format-1/reordered": whole, "format-2/finished": whole, "format-1/unmerged": byHand,
		"format-2/unmerged": submit,
	} {
		dir := released(t, name)
		before := statusOf(t, dir)
		requireRefusal(t, replace(Options{Dir: dir}), "random streams", "tdsde report", "earlier/")
		if err := replace(Options{Dir: dir, Force: true, NoReport: true}); err != nil {
			t.Fatal(err)
		}
		aside := must(filepath.Glob(filepath.Join(dir, "earlier", "*")))
		if len(aside) != 1 {
			t.Fatalf("%s is in %v", name, aside)
		}
		after := statusOf(t, aside[0])
		if after.PathsDone != before.PathsDone || after.Finished != before.Finished ||
			(after.Tables == nil) != (before.Tables == nil) {
			t.Errorf("%s was %v and is %v", name, before, after)
		}
		if now := statusOf(t, dir); now.Note != "" || now.PathsDone > 32 {
			t.Errorf("%s has left %v", name, now)
		}
	}
}

func TestFormat3WithCopiesOfItsInputsIsContinuedAndMerged(t *testing.T) {
	root := released(t, "format-3/unmerged")
	shards := store.ShardDirs(root)
	if err := store.CheckBuild(must(store.OpenArchive(shards[0])).Request); err != nil {
		t.Skip(err)
	}
	var progress strings.Builder
	o := Options{Dir: shards[1], Progress: &progress, NoReport: true}
	if err := RunShard(t.Context(), storedExperiment(shards[1]), Shard{1, 2}, o); err != nil {
		t.Fatal(err)
	}
	tablesSoFar(t, root) // which must not stand in the merge's way
	o.Dir = root
	must(Merge(t.Context(), shards, o))
	if strings.Count(progress.String(), "; 0 paths to run") != 2 || !statusOf(t, root).Finished {
		t.Error(&progress)
	}
}
