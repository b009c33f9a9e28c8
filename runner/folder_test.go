package runner

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/checkpoint"
	"github.com/tdsde/tdsde/runner/internal/store"
	"github.com/tdsde/tdsde/runner/report"
	"github.com/tdsde/tdsde/runner/slurm"
	"github.com/tdsde/tdsde/runner/tables"
)

func writeText(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func requireText(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != want {
		t.Errorf("%s now holds %q (%v)", path, got, err)
	}
}

func TestAUsersExperimentFileIsNeverOverwritten(t *testing.T) {
	t.Parallel()
	resolved := parse(t, threeState).Resolved()
	for name, text := range map[string]string{
		"a note added":    resolved + "# for figure 3\n",
		"a value changed": strings.Replace(resolved, "paths: 2100", "paths: 2200", 1),
		"another's file":  "name: my conda environment\n",
	} {
		for _, dir := range []string{runInNewFolder(t), t.TempDir()} {
			path := filepath.Join(dir, store.ExperimentFile)
			writeText(t, path, text)
			for _, force := range []bool{false, true} {
				o := Options{Dir: dir, Force: force, NoReport: true}
				for _, change := range []string{"paths=3000", "seed=2"} {
					e := parse(t, threeState, change)
					_, err := Run(t.Context(), e, o)
					requireRefusal(t, err, store.ExperimentFile)
					requireRefusal(t, RunShard(t.Context(), e, Shard{0, 1}, o), store.ExperimentFile)
					_, err = PrepareJob(t.Context(), e, slurm.Job{Program: os.Args[0], Shards: 2}, false, o)
					requireRefusal(t, err, dir)
				}
			}
			claims := func() (*tables.Set, error) { return &tables.Set{Claims: []tables.Claim{{Claim: name}}}, nil }
			must(Publish("claims", Options{Dir: dir, Force: true, NoReport: true}, claims))
			requireText(t, path, text)
		}
	}
}

func TestAnEditedExperimentFileRunsInPlace(t *testing.T) {
	dir := runInNewFolder(t, "paths=1000")
	path := filepath.Join(dir, store.ExperimentFile)
	edited := "# more paths\n" + parse(t, threeState).Resolved()
	writeText(t, path, edited)
	if status, err := ReadStatus(t.Context(), dir); err != nil || !status.Finished || status.Paths != 4000 {
		t.Errorf("the edit changed the status to %v, %v", status, err)
	}
	must(Run(t.Context(), must(experiment.Load(path, nil)), Options{Dir: dir, NoReport: true}))
	requireText(t, path, edited)
	requireSameTables(t, dir, runInNewFolder(t))
}

func TestForceLeavesACheckpointOfALaterFormat(t *testing.T) {
	dir := runInNewFolder(t, "paths=8")
	path := filepath.Join(dir, store.CheckpointFile)
	data := must(os.ReadFile(path))
	data = data[:len(data)-4]
	data[len("tdsde checkpoint")]++
	later := string(binary.LittleEndian.AppendUint32(data, crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli))))
	writeText(t, path, later)
	_, err := Run(t.Context(), parse(t, threeState), Options{Dir: dir, Force: true})
	requireRefusal(t, err, "newer tdsde")
	requireText(t, path, later)
}

func TestWorkThatRoundsDifferentlyDoesNotMix(t *testing.T) {
	root := t.TempDir()
	dirs := []string{runShard(t, root, Shard{0, 2}), runShard(t, root, Shard{1, 2})}
	must(Merge(t.Context(), dirs, Options{}))
	rewrite(t, dirs[1], func(saved *checkpoint.File) { saved.Rounding = "another processor" })

	_, err := Merge(t.Context(), dirs, Options{})
	requireRefusal(t, err, dirs[1], "rounds differently")
	requireRefusal(t, RunShard(t.Context(), parse(t, threeState), Shard{1, 2}, Options{Dir: dirs[1]}),
		"rounds differently")
	if status, err := ReadStatus(t.Context(), dirs[1]); err != nil || status.PathsDone == 0 {
		t.Errorf("status %v, %v", status, err)
	}
	if progress := runAgain(t, root); strings.Contains(progress, " 0 paths to run") {
		t.Errorf("a whole run borrowed it: %s", progress)
	}
}

func TestADamagedPartIsNeverUsed(t *testing.T) {
	const sweep = "sweep={seed: [1, 2]}"
	dir := runInNewFolder(t, sweep)
	parts := must(filepath.Glob(filepath.Join(dir, "checkpoint", "*")))
	writeText(t, parts[0], "tdsde checkpoint, cut short")
	_, err := Run(t.Context(), parse(t, threeState, sweep), Options{Dir: dir})
	requireRefusal(t, err, "damaged", "--force")

	var progress strings.Builder
	run(t, Options{Dir: dir, Force: true, Progress: &progress, NoReport: true}, threeState, sweep)
	if len(parts) != 2 || !strings.Contains(progress.String(), "8,400 paths are done") {
		t.Errorf("%d parts; %s", len(parts), &progress)
	}
	requireSameTables(t, dir, runInNewFolder(t, sweep))
	if _, err := os.Stat(parts[0]); errors.Is(err, os.ErrNotExist) {
		t.Error("the part was not written again")
	}
}

func TestARunThatHasLostItsFolderWritesNothing(t *testing.T) {
	dir := t.TempDir()
	s := must(newSession(parse(t, threeState), Shard{}, Options{Dir: dir}))
	if err := s.claimFolder(); err != nil {
		t.Fatal(err)
	}
	defer s.folder.Close()
	results := must(s.folder.NewResults())
	defer results.Close()
	lease := must(filepath.Glob(filepath.Join(dir, ".lock.lease*")))[0]
	if err := errors.Join(results.AddTables(&tables.Set{Claims: []tables.Claim{{}}}), os.Remove(lease)); err != nil {
		t.Fatal(err)
	}
	checkpoint := filepath.Join(dir, store.CheckpointFile)
	writeText(t, checkpoint, "the successor's")
	_, saving := s.runVariant(t.Context(), s.variants[0])
	for _, err := range []error{saving, s.folder.Finish(), results.Publish(tables.Metadata{}, false)} {
		if err == nil || !strings.Contains(err.Error(), "another tdsde took over") {
			t.Errorf("got %v", err)
		}
	}
	requireText(t, checkpoint, "the successor's")
	if _, err := tables.ReadMetadata(dir); !errors.Is(err, tables.ErrNoTables) {
		t.Errorf("reading its tables gave %v", err)
	}
}

func TestAReportStaysWhileItIsTrue(t *testing.T) {
	dir := t.TempDir()
	publish := func(experiment, claim string, noReport bool) (hasPage bool) {
		claims := func() (*tables.Set, error) { return &tables.Set{Claims: []tables.Claim{{Claim: claim}}}, nil }
		must(Publish(experiment, Options{Dir: dir, NoReport: noReport}, claims))
		_, err := os.Stat(filepath.Join(dir, report.PageName))
		return err == nil
	}
	if !publish("budget: 1s\n", "first", false) || !publish("budget: 1s\n", "first", true) {
		t.Error("a true report is missing")
	}
	if publish("budget: 1s\n", "second", true) {
		t.Error("a report outlived its rows")
	}
	if !publish("budget: 1s\n", "second", false) || publish("budget: 2s\n", "second", true) {
		t.Error("a report outlived its experiment")
	}
}

func TestStatusOfARunThatHasSavedNothingYet(t *testing.T) {
	dir := t.TempDir()
	folder := must(store.Open(dir, func(string) {}))
	status := must(ReadStatus(t.Context(), dir))
	if !status.Running || !strings.HasPrefix(status.String(), "A run is using") {
		t.Errorf("a folder in use has the status %q", status)
	}
	folder.Close()
	if _, err := ReadStatus(t.Context(), dir); !IsBadInput(err) {
		t.Errorf("an empty folder gives the error %v", err)
	}
}
