package runner

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tdsde/tdsde/runner/internal/store"
	"github.com/tdsde/tdsde/runner/internal/tabulate"
	"github.com/tdsde/tdsde/runner/slurm"
	"github.com/tdsde/tdsde/runner/tables"
)

func runShard(t *testing.T, dir string, shard Shard, sets ...string) string {
	t.Helper()
	dir = slurm.ShardDir(dir, shard.Index)
	if err := RunShard(t.Context(), parse(t, threeState, sets...), shard, Options{Dir: dir}); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestShardsMergeToASingleRun(t *testing.T) {
	sets, root := []string{"paths=5003", "floor=100"}, t.TempDir()
	var dirs []string
	for i := range 3 {
		dirs = append(dirs, runShard(t, root, Shard{i, 3}, sets...))
	}
	if _, err := Merge(t.Context(), []string{dirs[2], dirs[0], dirs[2], dirs[1]},
		Options{Dir: root, NoReport: true}); err != nil {
		t.Fatal(err)
	}
	requireSameTables(t, root, runInNewFolder(t, sets...))

	for want, given := range map[string][]string{
		"shard 1/3 is missing":     {dirs[0], dirs[2], dirs[0]},
		"no checkpoint in nowhere": {dirs[0], "nowhere", dirs[2]},
		"seed is 2 there and 1 here": {dirs[0], runShard(t, t.TempDir(), Shard{1, 3}, append(sets, "seed=2")...),
			dirs[2]},
		"experiment than " + dirs[0]: {dirs[0], runShard(t, t.TempDir(), Shard{1, 3}, "floor=100"), dirs[2]},
	} {
		out := filepath.Join(t.TempDir(), "merged")
		_, err := Merge(t.Context(), given, Options{Dir: out})
		requireRefusal(t, err, want)
		if exists(out) {
			t.Error("a refused merge left a folder")
		}
	}
	requireRefusal(t, RunShard(t.Context(), parse(t, threeState, sets...), Shard{1, 3}, Options{Dir: dirs[0]}),
		"shard 0/3")
	requireRefusal(t, RunShard(t.Context(), parse(t, threeState, "precision=0.1"), Shard{1, 3}, Options{Dir: root}),
		"precision")
	requireRefusal(t, RunShard(t.Context(), parse(t, threeState), Shard{3, 3}, Options{Dir: root}), "from 0 to 2")
}

func TestEveryRecursionExtendsAndShardsToTheSameBytes(t *testing.T) {
	t.Parallel()
	skipIfShort(t)
	for _, sets := range [][]string{
		{"algorithm=tdc", "problem.behavior=uniform", "floor=64"},
		{"algorithm={kind: td, lambda: 0.5}", "exact=false"},
		{"iterate=extrapolated", "average_from=0.5", "schedule={power: 0.7, time: 2}", "sampling={stay: 0.5}"},
		{"iterate=average", "sampling=iid", "tests=[law(theta1), skew(theta1), theta1 > 1]", "floor=64"},
		{"problem={preset: random-walk}", "initial=0.5", "horizon=null", "episodes=5", "models=[]", "tests=[rms]",
			"floor=64"},
	} {
		sets = append(sets, "stepsizes=[2^-3]")
		whole, root := runInNewFolder(t, sets...), t.TempDir()
		extended := runInNewFolder(t, append(sets, "paths=1100")...)
		runAgain(t, extended, sets...)
		requireSameTables(t, extended, whole)
		shards := []string{runShard(t, root, Shard{0, 2}, sets...), runShard(t, root, Shard{1, 2}, sets...)}
		must(Merge(t.Context(), shards, Options{Dir: root, NoReport: true}))
		requireSameTables(t, root, whole)
	}
}

func TestNearbyWorkIsReused(t *testing.T) {
	root := t.TempDir()
	for i := range 4 {
		runShard(t, root, Shard{i, 4}, "paths=4096")
	}
	if status, err := ReadStatus(t.Context(), root); err != nil || status.Done != 1 || status.Shards != 4 {
		t.Errorf("status %v, %v", status, err)
	}
	larger := parse(t, threeState, "paths=8192")
	must(PrepareJob(t.Context(), larger, slurm.Job{Program: os.Args[0], Shards: 2}, false,
		Options{Dir: root, Force: true}))
	var progress strings.Builder
	for i := range 2 {
		if err := RunShard(t.Context(), larger, Shard{i, 2},
			Options{Dir: slurm.ShardDir(root, i), Progress: &progress}); err != nil {
			t.Fatal(err)
		}
	}
	run(t, Options{Dir: root, NoReport: true, Progress: &progress}, threeState, "paths=8192")
	for _, want := range []string{"16,384 paths are done; 0 paths to run", "32,768 paths are done; 0 paths to run"} {
		if !strings.Contains(progress.String(), want) || len(store.ShardDirs(root)) != 2 {
			t.Errorf("no %q in %s", want, &progress)
		}
	}
	requireSameTables(t, root, runInNewFolder(t, "paths=8192"))
}

func TestShardsCostAboutTheSame(t *testing.T) {
	e := parse(t, threeState, "paths=100003", "stepsizes={from: 2^-3, to: 2^-9}")
	planned := must(must(newSession(e, Shard{}, Options{})).plan(t.Context(), e.Variants[0], nil))
	total, block := 0.0, 0.0 // the costliest block cannot be split
	for _, j := range planned.Jobs() {
		total, block = total+j.Cost(), max(block, j.PathCost*float64(j.Method.BlockPaths))
	}
	for _, count := range []int{1, 2, 7, 64} {
		costs, paths := make([]float64, count), 0
		for i, spans := range planned.Divide(count) {
			for _, span := range spans {
				costs[i] += float64(span.Paths()) * span.Job.PathCost
				paths += span.Paths()
			}
		}
		if slices.Max(costs) > total/float64(count)+block || paths != 14*100003 {
			t.Errorf("%d shards: %d paths, costs %v", count, paths, costs)
		}
	}
}

func TestSubmittingAgainFindsWhatIsMissing(t *testing.T) {
	root := t.TempDir()
	prepare := func(shards int, dryRun, force bool, sets ...string) (string, error) {
		job := slurm.Job{Program: os.Args[0], Shards: shards}
		job, err := PrepareJob(t.Context(), parse(t, threeState, sets...), job, dryRun,
			Options{Dir: root, Force: force})
		return fmt.Sprint(job.Missing), err
	}
	expect := func(want string, shards int, dryRun, force bool, sets ...string) {
		t.Helper()
		if missing, err := prepare(shards, dryRun, force, sets...); err != nil || missing != want {
			t.Errorf("missing %s, want %s (%v)", missing, want, err)
		}
	}
	expect("[0 1 2]", 3, true, false)
	if exists(filepath.Join(root, store.ExperimentFile)) {
		t.Error("a dry run wrote to the folder")
	}
	expect("[0 1 2]", 3, false, false)
	runShard(t, root, Shard{1, 3})
	expect("[0 2]", 3, false, false)
	if status, err := ReadStatus(t.Context(), root); err != nil || !slices.Equal(status.Unfinished, []int{0, 2}) {
		t.Errorf("status %v, %v", status, err)
	}
	_, err := prepare(4, true, false)
	requireRefusal(t, err, "shard 1/3")
	expect("[0 1 2]", 3, false, false, "paths=2101")
	expect("[0 1 2 3]", 4, false, true, "seed=2")
	runShard(t, root, Shard{1, 4}, "seed=2")
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func TestAnUnfinishedRunHasNoErrorBarWhereRarePathsMayMatter(t *testing.T) {
	e := parse(t, "{problem: {preset: random-walk, features: dependent}, algorithm: etd, steps: 2500, stepsizes: 2^-8}",
		"tests=[theta1]", "models=[]", "paths=256", "exact=false")
	work, _ := simulate(t, e)
	fresh := tabulate.New(work.Plan) // as status has it, with the saved paths and nothing else
	fresh.Inspection = must(Inspect(t.Context(), e))[0]
	if m := find(t, fresh.Rows(work.Sums(nil)).Moments,
		func(m tables.Moment) bool { return m.Step == 2500 }); m.Mean == nil || m.Stderr != nil {
		t.Errorf("got %+v", m)
	}
}

func TestAShardThatHasLostWorkIsNotComplete(t *testing.T) {
	const sweep = "sweep={seed: [1, 2]}"
	for _, c := range []struct {
		lost string
		sets []string
	}{
		{"checkpoint", []string{sweep, "paths=8"}},
		{"checkpoint/*", []string{sweep, "paths=8", "stepsizes=[2^-3]"}},
		{"checkpoint", []string{sweep, "paths=auto", "budget=0.05s", "stepsizes=[2^-2, 2^-3, 2^-4]"}}, // a variant each
	} {
		root, sets := t.TempDir(), append([]string{"horizon=0.5", "exact=false"}, c.sets...)
		shards := []string{runShard(t, root, Shard{0, 2}, sets...), runShard(t, root, Shard{1, 2}, sets...)}
		remove(t, shards[1], must(fs.Glob(os.DirFS(shards[1]), c.lost))[0])
		_, err := Merge(t.Context(), shards, Options{})
		requireRefusal(t, err, "shard 1/2 in "+shards[1]+" lacks")
		job := slurm.Job{Program: os.Args[0], Shards: 2}
		job = must(PrepareJob(t.Context(), parse(t, threeState, sets...), job, true, Options{Dir: root}))
		status := statusOf(t, root)
		if statusOf(t, shards[1]).Finished || fmt.Sprint(status.Unfinished, job.Missing) != "[1] [1]" {
			t.Errorf("%v: the status is %v, and submit would run %v", c, status, job.Missing)
		}
		runShard(t, root, Shard{1, 2}, sets...)
		if unfinished := statusOf(t, root).Unfinished; unfinished != nil {
			t.Errorf("%v: %v did not make up for it", c, unfinished)
		}
	}
}

func TestAShardWithNothingToRunIsComplete(t *testing.T) {
	for _, sets := range [][]string{{"paths=8"}, {"paths=0"}, {"paths=auto", "budget=0s"}} {
		root := t.TempDir()
		sets := append(sets, "sweep={seed: [1, 2]}", "stepsizes=[2^-3]", "horizon=0.5", "exact=false")
		for i := range 5 {
			runShard(t, root, Shard{i, 5}, sets...)
		}
		if _, err := Merge(t.Context(), store.ShardDirs(root), Options{}); err != nil {
			t.Errorf("%v: %v", sets, err)
		}
	}
}
