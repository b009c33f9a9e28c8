// Package slurm runs the shards of an experiment as a Slurm job array, followed
// by a job that merges them.
//
// A shard is one part of an experiment's paths, and a task is one element of the
// array, which runs one shard. A folder's record lists the jobs that were submitted
// for it; those that squeue still shows are live, and are never submitted twice.
//
// Begin with [Submit]. The scripts are written in job.go, the user's options are read in
// options.go, and Slurm's commands are run in commands.go.
package slurm

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"al.essio.dev/pkg/shellescape"
)

// MaxShards keeps every array index within Slurm's default MaxArraySize.
const MaxShards = 1000

// Names within the results folder.
const (
	experimentFile = "experiment.yaml"
	slurmFolder    = "slurm" // the logs, and the record of submitted jobs
)

// A Job is an experiment to be run in shards.
type Job struct {
	Program string   // the absolute path of tdsde
	Dir     string   // the absolute results folder, which holds experiment.yaml
	Shards  int      // how many there are in all
	Missing []int    // the shards to run
	Options []string // the user's sbatch options, word by word
}

// An InputError says why a job cannot be submitted as it was given. Nothing has
// been sent to Slurm.
type InputError struct{ Message string }

func (e *InputError) Error() string { return e.Message }

func badInput(format string, args ...any) error {
	return &InputError{fmt.Sprintf(format, args...)}
}

// ShardDir returns the folder of shard i within the results folder dir.
func ShardDir(dir string, i int) string {
	return filepath.Join(dir, "shards", strconv.Itoa(i))
}

// Scripts returns the two batch scripts, each with all its options but the
// merge's dependency, whose job id is not known yet. With nothing missing,
// array is empty. It touches neither Slurm nor the disk, so it also serves to
// check a job early.
func (j Job) Scripts() (array, merge string, err error) {
	options, err := j.check()
	if err != nil {
		return "", "", err
	}
	if len(j.Missing) > 0 {
		array = j.arrayBatch(options, j.Missing).script()
	}
	return array, j.mergeBatch(options.forMerge(array != ""), nil).script(), nil
}

// check refuses a job that Slurm cannot run, and returns its parsed options.
func (j Job) check() (options, error) {
	if j.Shards < 1 || j.Shards > MaxShards {
		return nil, badInput("--shards %d: give 1 to %d, which a Slurm job array holds by default; "+
			"for more cores, give each shard several with `-- --cpus-per-task=N`", j.Shards, MaxShards)
	}
	for _, i := range j.Missing {
		if i < 0 || i >= j.Shards {
			return nil, badInput("there is no shard %d among %d; they count from 0", i, j.Shards)
		}
	}
	for _, path := range []string{j.Program, j.Dir} {
		if !filepath.IsAbs(path) {
			return nil, badInput("%q: a job needs an absolute path", path)
		}
	}
	for _, text := range append([]string{j.Program, j.Dir}, j.Options...) {
		if strings.ContainsFunc(text, unicode.IsControl) {
			return nil, badInput("%q holds a line break or another control character, "+
				"which an #SBATCH line cannot carry; take it out", text)
		}
	}
	return parseOptions(j.Options)
}

// A batch is one call of sbatch.
type batch struct {
	options options
	command string // run with exec, so that it receives Slurm's SIGTERM
}

func (j Job) arrayBatch(user options, shards []int) batch {
	const workers = `"${SLURM_CPUS_PER_TASK:-${SLURM_CPUS_ON_NODE:-1}}"`
	run := shellescape.QuoteCommand([]string{j.Program, "run", filepath.Join(j.Dir, experimentFile)})
	shardsDir := shellescape.Quote(filepath.Dir(ShardDir(j.Dir, 0)))
	command := fmt.Sprintf(`%s --shard "$SLURM_ARRAY_TASK_ID/%d" --out %s/"$SLURM_ARRAY_TASK_ID" --workers %s`,
		run, j.Shards, shardsDir, workers)
	array := option{"array", ranges(shards) + user.value("array")}
	return j.newBatch("tdsde", "shard-%a.log", command, append(options{array}, user.without("array")...))
}

// mergeBatch merges all shards once the jobs in after have ended, however they
// end: with afterok, one failed task would leave it pending for ever.
func (j Job) mergeBatch(user options, after []string) batch {
	words := []string{j.Program, "merge"}
	for i := range j.Shards {
		words = append(words, ShardDir(j.Dir, i))
	}
	all := slices.Clone(user)
	if len(after) > 0 {
		all = append(all, option{"dependency", "afterany:" + strings.Join(after, ":")})
	}
	return j.newBatch("tdsde-merge", "merge.log", shellescape.QuoteCommand(append(words, "--out", j.Dir)), all)
}

// newBatch returns a job that runs command and appends its output to the named
// log, in whose name %a stands for the shard. The later of two options counts.
func (j Job) newBatch(name, log, command string, more options) batch {
	folder := filepath.Join(j.Dir, slurmFolder)
	output := strings.ReplaceAll(folder, "%", "%%") + "/" + log
	// No escape carries a backslash through every version of Slurm, so the shell then opens the log.
	if strings.Contains(folder, `\`) && more.value("output") == "" {
		output = "/dev/null"
		log = strings.ReplaceAll(log, "%a", "$SLURM_ARRAY_TASK_ID")
		command += fmt.Sprintf(` >>%s/"%s" 2>&1`, shellescape.Quote(folder), log)
	}
	defaults := options{
		{"job-name", name}, {"chdir", j.Dir}, {"output", output},
		{"open-mode", "append"}, {"nodes", "1"}, {"requeue", ""},
	}
	return batch{append(defaults, more...), command}
}

func (b batch) script() string {
	var script strings.Builder
	script.WriteString("#!/bin/sh\n")
	for _, o := range b.options {
		fmt.Fprintf(&script, "#SBATCH %s\n", o.directive())
	}
	fmt.Fprintf(&script, "exec %s\n", b.command)
	return script.String()
}

// ranges writes indices as sbatch reads them: 0-2,5.
func ranges(indices []int) string {
	indices = slices.Compact(slices.Sorted(slices.Values(indices)))
	var parts []string
	for len(indices) > 0 {
		n := 1
		for n < len(indices) && indices[n] == indices[0]+n {
			n++
		}
		part := strconv.Itoa(indices[0])
		if n > 1 {
			part += "-" + strconv.Itoa(indices[n-1])
		}
		parts = append(parts, part)
		indices = indices[n:]
	}
	return strings.Join(parts, ",")
}
