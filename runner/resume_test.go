package runner

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tdsde/tdsde/runner/internal/atomicfile"
	"github.com/tdsde/tdsde/runner/internal/checkpoint"
	"github.com/tdsde/tdsde/runner/internal/store"
	"github.com/tdsde/tdsde/runner/tables"
)

func requireRefusal(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if !IsBadInput(err) || !strings.Contains(err.Error(), word) {
			t.Errorf("got %v, want a refusal with %q", err, word)
		}
	}
}

func TestWorkersAndKernelChangeNoBit(t *testing.T) {
	dir, sets := t.TempDir(), []string{allModels, "floor=70"}
	run(t, Options{Dir: dir, NoReport: true, Workers: 5, Kernel: "portable"}, threeState, sets...)
	requireSameTables(t, dir, runInNewFolder(t, sets...))
}

func TestExtensionEqualsAFreshRun(t *testing.T) {
	dir := runInNewFolder(t, "paths=1500", "stepsizes=[2^-4]")
	run(t, Options{Dir: dir, NoReport: true}, threeState, "paths=1700", "sweep={seed: [1]}")
	var progress strings.Builder
	run(t, Options{Dir: dir, NoReport: true, Progress: &progress}, threeState, "sweep={seed: [3, 1]}")
	requireSameTables(t, dir, runInNewFolder(t, "sweep={seed: [3, 1]}"))
	if !strings.Contains(progress.String(), "6,800 paths are done") {
		t.Errorf("the earlier work was not reused: %s", &progress)
	}
}

func TestAddingAModelRunsOnlyItsPaths(t *testing.T) {
	dir := runInNewFolder(t)
	if progress := runAgain(t, dir, "models=[sde, iid]"); !strings.Contains(progress,
		"8,400 paths are done; 4,200 paths to run") {
		t.Error(progress)
	}
	requireSameTables(t, dir, runInNewFolder(t, "models=[sde, iid]"))
	_, err := Run(t.Context(), parse(t, threeState), Options{Dir: dir})
	requireRefusal(t, err, "models has iid there")
}

func TestAVariantEqualsItsOwnRun(t *testing.T) {
	swept := run(t, Options{}, threeState, "sweep={problem.discount: [0.3, 0.8]}")
	alone := run(t, Options{}, threeState, "problem.discount=0.8")
	rows := slices.DeleteFunc(swept.Gaps, func(g tables.Gap) bool { return g.Variant != "problem.discount=0.8" })
	for i := range rows {
		rows[i].Variant = ""
	}
	if !reflect.DeepEqual(rows, alone.Gaps) {
		t.Error("the gaps differ")
	}
}

func TestAnotherExperimentIsRefusedByName(t *testing.T) {
	dir := runInNewFolder(t)
	for set, want := range map[string]string{
		"paths=2000": "paths", "stepsizes=[2^-3]": "stepsizes", "seed=2": "seed",
		"problem.discount=0.5": "problem.discount",
		"tests=[theta1]":       "tests", "horizon=4": "horizon", "variance_reduction=false": "variance_reduction",
		"algorithm={kind: tdc}": "algorithm", "sampling=iid": "sampling", "iterate=average": "iterate",
		"schedule={power: 1, steps: 9}": "schedule", "problem.behavior=uniform": "problem",
	} {
		_, err := Run(t.Context(), parse(t, threeState, set), Options{Dir: dir})
		requireRefusal(t, err, want, "--force")
	}
	requireSameTables(t, dir, runInNewFolder(t))
	run(t, Options{Dir: dir, NoReport: true, Force: true}, threeState, "seed=2")
	requireSameTables(t, dir, runInNewFolder(t, "seed=2"))
}

func TestForcingFewerPathsKeepsThoseThatFit(t *testing.T) {
	dir := runInNewFolder(t, "paths=3100")
	var progress strings.Builder
	run(t, Options{Dir: dir, NoReport: true, Force: true, Progress: &progress}, threeState)
	reference := runInNewFolder(t)
	requireSameTables(t, dir, reference)
	got, _ := os.ReadFile(filepath.Join(dir, store.CheckpointFile))
	want, _ := os.ReadFile(filepath.Join(reference, store.CheckpointFile))
	if !slices.Equal(got, want) || !strings.Contains(progress.String(), "8,192 paths are done") {
		t.Errorf("the checkpoints differ, or nothing was reused: %s", &progress)
	}
}

func TestMoreFloorPathsAndMoreSweptKeysExtend(t *testing.T) {
	dir := runInNewFolder(t, "floor=auto", "sweep={paths: [500, 1000]}")
	larger := []string{"floor=1100", "sweep={paths: [1000, 500], seed: [1, 2]}"}
	run(t, Options{Dir: dir, NoReport: true}, threeState, larger...)
	requireSameTables(t, dir, runInNewFolder(t, larger...))
}

func TestAUsersFilesAreNotOverwritten(t *testing.T) {
	for _, name := range []string{store.ExperimentFile, "report.html", "moments.parquet"} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, name), []byte("mine"), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := Run(t.Context(), parse(t, threeState), Options{Dir: dir})
		requireRefusal(t, err, name)
	}
}

func TestTablesWithoutTheirCheckpointAreProtected(t *testing.T) {
	dir := runInNewFolder(t)
	for _, name := range []string{store.CheckpointFile, store.ExperimentFile} {
		if err := os.Remove(filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	_, err := Run(t.Context(), parse(t, threeState, "seed=2"), Options{Dir: dir})
	requireRefusal(t, err, "another experiment")
	run(t, Options{Dir: dir, NoReport: true}, threeState)
}

func TestADamagedCheckpointIsNeverUsed(t *testing.T) {
	dir := runInNewFolder(t)
	path := filepath.Join(dir, store.CheckpointFile)
	whole, _ := os.ReadFile(path)
	flipped := slices.Clone(whole)
	flipped[len(flipped)/2] ^= 1
	for _, damaged := range [][]byte{nil, whole[:len(whole)/2], whole[:len(whole)-1], flipped} {
		if err := os.WriteFile(path, damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := Run(t.Context(), parse(t, threeState), Options{Dir: dir})
		requireRefusal(t, err, "damaged")
		_, err = Merge(t.Context(), []string{dir}, Options{})
		requireRefusal(t, err, "damaged")
	}
	s := must(newSession(parse(t, threeState), Shard{}, Options{Dir: dir, Force: true}))
	if err := s.claimFolder(); err != nil {
		t.Fatal(err)
	}
	s.folder.Close()
	if _, err := tables.Read(dir); err != nil {
		t.Errorf("starting again lost the tables: %v", err)
	}
}

func readCheckpoint(dir string) (*checkpoint.File, error) {
	data, _ := os.ReadFile(filepath.Join(dir, store.CheckpointFile))
	return checkpoint.Decode(data)
}

func rewrite(t *testing.T, dir string, change func(*checkpoint.File)) {
	t.Helper()
	saved := must(readCheckpoint(dir))
	change(saved)
	if err := atomicfile.WriteAll([]atomicfile.File{{Path: filepath.Join(dir, store.CheckpointFile),
		Content: saved}}); err != nil {
		t.Fatal(err)
	}
}

func TestOlderStreamsReportButDoNotContinue(t *testing.T) {
	dir := t.TempDir()
	if err := RunShard(t.Context(), parse(t, threeState), Shard{0, 2}, Options{Dir: dir}); err != nil {
		t.Fatal(err)
	}
	rewrite(t, dir, func(saved *checkpoint.File) { saved.Streams-- })
	_, err := Run(t.Context(), parse(t, threeState), Options{Dir: dir})
	requireRefusal(t, err, "random streams")
	status, err := ReadStatus(t.Context(), dir)
	if err != nil || status.PathsDone == 0 || status.Note == "" {
		t.Errorf("status %v, %v", status, err)
	}
	if tablesSoFar(t, dir).WeakErrors[0].Error == nil {
		t.Error("the tables lack the paths")
	}
}

func TestOneRunAFolder(t *testing.T) {
	dir := t.TempDir()
	first, err := openFolder(Options{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	_, err = Run(t.Context(), parse(t, threeState), Options{Dir: dir, Force: true})
	requireRefusal(t, err, "in use")
	_, err = Report(Options{Dir: dir})
	requireRefusal(t, err, "in use")
	first.Close()
	run(t, Options{Dir: dir, NoReport: true}, threeState)
}

func TestAnInterruptedRunCoversTheGrid(t *testing.T) {
	dir, stopped := t.TempDir(), errors.New("stopped")
	ctx, cancel := context.WithCancelCause(t.Context())
	go func() {
		defer cancel(stopped)
		for ctx.Err() == nil {
			if saved, err := readCheckpoint(dir); err == nil && len(saved.Jobs) == 4 {
				return
			}
			time.Sleep(10 * time.Millisecond)
		}
	}()
	set, err := Run(ctx, parse(t, threeState, "paths=1e9"), Options{Dir: dir})
	if !errors.Is(err, stopped) || slices.ContainsFunc(set.Moments,
		func(m tables.Moment) bool { return m.Mean == nil }) {
		t.Fatalf("got %v, or a row without paths", err)
	}
	status, err := ReadStatus(t.Context(), dir)
	if metadata, _ := tables.ReadMetadata(dir); err != nil || !metadata.Partial || status.Finished || status.Running ||
		status.PathsDone == 0 {
		t.Errorf("metadata %+v, status %v, %v", metadata, status, err)
	}
}

func TestAFailedSaveStopsTheRun(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "gone")
	s := must(newSession(parse(t, threeState, "paths=1e9"), Shard{}, Options{Dir: dir}))
	if err := errors.Join(s.claimFolder(), os.RemoveAll(dir)); err != nil {
		t.Skip("the folder cannot be removed while it is locked:", err)
	}
	defer s.folder.Close()
	if _, err := s.runVariant(t.Context(), s.variants[0]); !errors.Is(err, os.ErrNotExist) ||
		!strings.Contains(err.Error(), "cannot write") {
		t.Errorf("got %v", err)
	}
}

func pathsByStepsize(set *tables.Set) map[float64]int64 {
	paths := map[float64]int64{}
	for _, m := range set.Moments {
		paths[m.Alpha] = max(paths[m.Alpha], m.Paths)
	}
	return paths
}

func TestPrecision(t *testing.T) {
	t.Parallel()
	sets := []string{"precision=0.1", "tests=[theta1]", "paths=1e7"}
	dir := t.TempDir()
	set := run(t, Options{Dir: dir, NoReport: true, Workers: 3}, threeState, sets...)
	for _, w := range set.WeakErrors {
		paths := pathsByStepsize(set)[w.Alpha]
		if half := (*w.High - *w.Low) / 2 / *w.Error; half > 0.1 || half < 0.06 || paths >= 1e6 {
			t.Errorf("α = %v: half-width %v with %d paths", w.Alpha, half, paths)
		}
	}
	// A run that met a cap, or a cap on one process, goes on to the same place.
	for _, limit := range []string{"paths=1500", "paths={td: 40000, sde: 20}"} {
		capped := runInNewFolder(t, append(sets, limit)...)
		run(t, Options{Dir: capped, NoReport: true, Workers: 1}, threeState, sets...)
		requireSameTables(t, capped, dir)
	}
	for alpha, paths := range pathsByStepsize(run(t, Options{}, vanishing, "precision=0.01", "paths=1e8",
		"exact=false")) {
		if paths != 1024 {
			t.Errorf("α = %v: %d paths for an error of 0", alpha, paths)
		}
	}
}

func TestPathsGrowUntilAVerdictAndAlwaysToTheSamePlace(t *testing.T) {
	t.Parallel()
	skipIfShort(t)
	sets := []string{"paths=auto", "tests=[theta2^4]", "stepsizes={from: 2^-4, to: 2^-6}"}
	firstStage := run(t, Options{}, threeState, append(sets, "paths=16384")...)
	dir := runInNewFolder(t, sets...)
	grown := must(tables.Read(dir))
	before := rate(t, firstStage, "sde", "theta2^4", tables.Simulated)
	after := rate(t, grown, "sde", "theta2^4", tables.Simulated)
	if before.Verdict != "unresolved" || after.Verdict != "consistent" {
		t.Fatalf("the first stage is %s, and the last %s with %v paths", before.Verdict, after.Verdict,
			pathsByStepsize(grown))
	}
	if progress := runAgain(t, dir, sets...); strings.Contains(progress, "more paths") {
		t.Errorf("a finished run ran more: %s", progress)
	}

	extended := runInNewFolder(t, append(sets, "stepsizes=[2^-5]")...)
	runAgain(t, extended, sets...)
	requireSameTables(t, extended, dir)

	root := t.TempDir()
	shards := []string{runShard(t, root, Shard{0, 2}, sets...), runShard(t, root, Shard{1, 2}, sets...)}
	must(Merge(t.Context(), shards, Options{Dir: root, NoReport: true}))
	requireSameTables(t, root, dir)
}

// The stored checkpoint was written by the release that introduced its format. It is never rewritten.
func TestAReleasedCheckpointOpens(t *testing.T) {
	status, err := ReadStatus(t.Context(), filepath.Join("testdata", "format-1"))
	if err != nil {
		t.Fatal(err)
	}
	last := find(t, status.Tables.Moments, func(m tables.Moment) bool {
		return m.Process == "td" &&
			m.Test == "theta1" && m.Time == 1
	})
	requireNear(t, "the stored mean", last.Mean, 0.023688681874823647, 1e-12)
	if status.PathsDone != 2*(3100+8) || len(status.Tables.Trajectories) == 0 || status.Tables.Floors[0].MSE == nil {
		t.Errorf("status %v", status)
	}
}

// Its variants have different default stepsizes, horizons and tests, which its experiment.yaml leaves out.
func TestAReleasedSweepOpens(t *testing.T) {
	status := must(ReadStatus(t.Context(), filepath.Join("testdata", "format-1-sweep")))
	if status.PathsDone != status.Paths || status.Paths == 0 || len(status.Tables.Problems) != 2 {
		t.Fatalf("status %v", status)
	}
	for alpha, want := range map[float64]float64{0x1p-9: 0.01139397313676843,
		0x1p-3: 1.964362986086671} { // one of each variant
		last := find(t, status.Tables.Moments,
			func(m tables.Moment) bool { return m.Test == "sqerr" && m.Alpha == alpha })
		requireNear(t, last.Variant, last.Mean, want, 1e-12)
	}
	if name := status.Tables.Problems[1].Variant; name != "problem.features=e4a74670" {
		t.Errorf("the stored name has become %s", name)
	}
}

// Its sums have every kind of test, and each of its variants has a file of its own.
func TestAReleasedCheckpointOfFormat2Opens(t *testing.T) {
	status := must(ReadStatus(t.Context(), filepath.Join("testdata", "format-2")))
	if status.PathsDone != 4*(1100+8) || status.Paths != status.PathsDone || len(status.Tables.Problems) != 2 {
		t.Fatalf("status %v", status)
	}
	for test, want := range map[string]float64{
		"theta1": -0.53513745590541673, "var(theta1)": 0.11249137171552447, "skew(theta1)": 0.34881499964654811,
		"theta1 > -1": 985.0 / 1100,
	} {
		last := find(t, status.Tables.Moments, func(m tables.Moment) bool {
			return m.Variant == "iterate=average" && m.Process == "td" && m.Test == test && m.Step == 4
		})
		requireNear(t, test, last.Mean, want, 1e-12)
	}
}

// Both left their paths and their tests to the defaults, which need not be this release's.
func TestReleasedCheckpointsWithOpenPathsOpen(t *testing.T) {
	for name, want := range map[string]struct {
		paths    int
		variance float64
	}{"format-2-auto": {202752, 0.011850324774589392}, "format-3": {198656, 0.01185032477458943}} {
		status := must(ReadStatus(t.Context(), filepath.Join("testdata", name)))
		last := find(t, status.Tables.Moments, func(m tables.Moment) bool {
			return m.Variant == "problem.discount=0.9" && m.Alpha == 0.25 && m.Process == "td" &&
				m.Test == "var(theta3)"
		})
		floor := find(t, status.Tables.Floors,
			func(f tables.Floor) bool { return f.Variant == last.Variant && f.Alpha == 0.25 && f.Process == "td" })
		requireNear(t, name, last.Mean, want.variance, 1e-12)
		requireNear(t, name, floor.MSE, 0.8656379067735114, 1e-12)
		if status.PathsDone != want.paths {
			t.Errorf("%s: status %v", name, status)
		}
	}
}
