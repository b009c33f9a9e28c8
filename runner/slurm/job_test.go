//go:build unix

package slurm

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestScripts(t *testing.T) {
	j := Job{
		Program: "/opt/tdsde", Dir: "/data/5% run", Shards: 4, Missing: []int{3, 0, 1},
		Options: []string{"-Hc4", "--time", "30", "--arr=%2", "--exclusive", "-o", "%a.out", "--comment", `a "b" #1`},
	}
	const wantArray = `#!/bin/sh
#SBATCH --job-name=tdsde
#SBATCH --chdir="/data/5% run"
#SBATCH --output="/data/5%% run/slurm/shard-%a.log"
#SBATCH --open-mode=append
#SBATCH --nodes=1
#SBATCH --requeue
#SBATCH --array=0-1,3%2
#SBATCH --hold
#SBATCH --cpus-per-task=4
#SBATCH --time=30
#SBATCH --exclusive
#SBATCH --output=%a.out
#SBATCH --comment="a \"b\" #1"
exec /opt/tdsde run `
	const wantMerge = `#!/bin/sh
#SBATCH --job-name=tdsde-merge
#SBATCH --chdir="/data/5% run"
#SBATCH --output="/data/5%% run/slurm/merge.log"
#SBATCH --open-mode=append
#SBATCH --nodes=1
#SBATCH --requeue
#SBATCH --cpus-per-task=4
#SBATCH --time=30
#SBATCH --comment="a \"b\" #1"
exec /opt/tdsde merge `
	array, merge, err := j.Scripts()
	if err != nil || !strings.HasPrefix(array, wantArray) || !strings.HasPrefix(merge, wantMerge) {
		t.Errorf("error %v, scripts:\n%s\n%s", err, array, merge)
	}

	j.Missing = nil
	if array, merge, _ = j.Scripts(); array != "" || !strings.Contains(merge, "--hold") {
		t.Errorf("with nothing missing, want a held merge alone, got:\n%s\n%s", array, merge)
	}
}

// arguments runs a script and returns what the stand-in for tdsde was given.
func arguments(t *testing.T, script string, env ...string) []string {
	t.Helper()
	cmd := exec.Command("sh", "-c", script)
	cmd.Env = append([]string{"PATH=/bin:/usr/bin", "SLURM_ARRAY_TASK_ID=1"}, env...)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s\n%s", err, output, script)
	}
	return strings.Split(strings.TrimSuffix(string(output), "\n"), "\n")
}

func TestPathsStayText(t *testing.T) {
	for _, folder := range []string{
		"plain", "two  words", `it's "so"`, "$(echo no)`echo no`$HOME;*", `5%d #1`, "résultats",
	} {
		_, j := newCluster(t, folder)
		j.Shards, j.Missing = 2, []int{1}
		array, merge, err := j.Scripts()
		if err != nil {
			t.Fatal(err)
		}
		want := []string{
			"run", filepath.Join(j.Dir, "experiment.yaml"), "--shard", "1/2", "--out", j.Dir + "/shards/1",
			"--workers", "1",
		}
		if got := arguments(t, array); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
		want = []string{"merge", j.Dir + "/shards/0", j.Dir + "/shards/1", "--out", j.Dir}
		if got := arguments(t, merge); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSlurmNeverSeesABackslashInTheLogsPath(t *testing.T) {
	c, j := newCluster(t, `a\b $HOME %j`)
	c.submit(j, Submission{ArrayID: "101", MergeID: "102"})
	for id, log := range map[string]string{"101": "shard-1.log", "102": "merge.log"} {
		c.expect(id, "output", "/dev/null")
		arguments(t, c.get(id+".script"))
		logged, err := os.ReadFile(filepath.Join(j.Dir, slurmFolder, log))
		if err != nil || !strings.Contains(string(logged), j.Dir) {
			t.Errorf("%s holds %q, %v", log, logged, err)
		}
	}
}

func TestWorkersFollowTheAllocation(t *testing.T) {
	_, j := newCluster(t, "out")
	array, _, _ := j.Scripts()
	for want, env := range map[string][]string{
		"8": {"SLURM_CPUS_ON_NODE=8"},
		"3": {"SLURM_CPUS_ON_NODE=8", "SLURM_CPUS_PER_TASK=3"},
	} {
		if got := arguments(t, array, env...); got[len(got)-1] != want {
			t.Errorf("%v: got %q, want %s workers", env, got, want)
		}
	}
}

func TestBadInput(t *testing.T) {
	with := func(options ...string) func(*Job) { return func(j *Job) { j.Options = options } }
	for want, spoil := range map[string]func(*Job){
		"--shards 0":           func(j *Job) { j.Shards = 0 },
		"give 1 to 1000":       func(j *Job) { j.Shards = 1002 },
		"no shard 4":           func(j *Job) { j.Missing = []int{4} },
		"absolute":             func(j *Job) { j.Dir = "results" },
		`a\nb" holds a line`:   func(j *Job) { j.Dir += "/a\nb" },
		"go install":           func(j *Job) { j.Program = "/tmp/go-build123/b001/exe/tdsde" },
		`\n#SBATCH -H" holds`:  with("--comment=\n#SBATCH -H"),
		"--array=%10":          with("-a", "0-9"),
		"raise --shards":       with("-N2"),
		"replace the job's":    with("--wra", "true"),
		"--wait: ":             with("-vW"),
		"use --dry-run":        with("--test-only"),
		`"job.sh" belongs to`:  with("--time=5", "job.sh"),
		`"-5" is not one of s`: with("--nice", "-5"),
	} {
		c, j := newCluster(t, "out")
		spoil(&j)
		_, err := Submit(t.Context(), j)
		if bad := new(InputError); !errors.As(err, &bad) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an InputError with %q", err, want)
		}
		if c.get("last") != "100" {
			t.Errorf("%s: a job was submitted", want)
		}
	}
}

func TestOptionsThatOnlyResembleRefusedOnes(t *testing.T) {
	words := []string{
		"--wait-all-nodes=1", "--nodelist=a", "--nodes=1", "--cluster-constraint=x", "--exclude=b", "--time=5",
	}
	parsed, err := parseOptions(words)
	if err != nil {
		t.Fatal(err)
	}
	for i, word := range words {
		if parsed[i].String() != word {
			t.Errorf("%s became %s", word, parsed[i])
		}
	}
}

func TestRangesNameEachIndexOnce(t *testing.T) {
	generate := rapid.SliceOfN(rapid.IntRange(0, 30), 1, 40)
	for seed := range 200 {
		indices := generate.Example(seed)
		var named []int
		for part := range strings.SplitSeq(ranges(indices), ",") {
			ends := strings.Split(part, "-")
			first, _ := strconv.Atoi(ends[0])
			last, _ := strconv.Atoi(ends[len(ends)-1])
			for i := first; i <= last; i++ {
				named = append(named, i)
			}
		}
		if slices.Sort(indices); !slices.Equal(named, slices.Compact(indices)) {
			t.Fatalf("%v became %v", indices, named)
		}
	}
}
