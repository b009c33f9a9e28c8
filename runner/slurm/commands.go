package slurm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

// unwanted matches the environment variables that would turn the merge into an
// array, block sbatch, hide jobs from squeue and scancel, or pass the CPU count
// of the job in which we run for that of a shard.
var unwanted = regexp.MustCompile(`^(SBATCH_ARRAY_INX|SBATCH_WAIT|SQUEUE_\w+|SCANCEL_\w+|SLURM_CPUS_PER_TASK)=`)

// call runs one of Slurm's commands and returns its output.
func call(ctx context.Context, input, name string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), unwanted.MatchString)
	cmd.Stdin = strings.NewReader(input)
	output, err := cmd.Output()
	var exit *exec.ExitError
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "", fmt.Errorf("%s is not on the PATH; submit from a login node of the cluster, or see the scripts with --dry-run", name)
	case errors.As(err, &exit):
		return "", fmt.Errorf("%s failed (%w): %s", name, err, strings.TrimSpace(string(exit.Stderr)))
	}
	return string(output), err
}

// parsableID matches "id" or "id;cluster", among whatever a site's plugins print.
var parsableID = regexp.MustCompile(`(?m)^(\d+)(;.*)?$`)

// submit returns the id of the new job. The options go on the command line as
// well, since SBATCH_* variables override those in the script. An interruption
// does not stop sbatch, or a job could be queued whose id nobody knows.
func (b batch) submit(ctx context.Context) (string, error) {
	args := []string{"--parsable"}
	for _, o := range b.options {
		args = append(args, o.String())
	}
	output, err := call(context.WithoutCancel(ctx), b.script(), "sbatch", args...)
	if err != nil {
		return "", err
	}
	id := parsableID.FindStringSubmatch(output)
	if id == nil {
		return "", fmt.Errorf("sbatch printed %q, not a job id; see with squeue whether it queued a job", output)
	}
	return id[1], nil
}

// A task is an unfinished job, or one element of an unfinished array.
type task struct {
	id, index string
	ending    bool
}

// unfinished returns the user's tasks that run in dir. Checking the folder
// guards against ids that were reused, or copied along with another folder.
func unfinished(ctx context.Context, dir string) ([]task, error) {
	folder, err := os.Stat(dir)
	if err != nil {
		return nil, err
	}
	output, err := call(ctx, "", "squeue", "--me", "--all", "--array", "--noheader", "--format=%F|%K|%T|%Z")
	if err != nil {
		return nil, err
	}
	var tasks []task
	for line := range strings.SplitSeq(output, "\n") {
		fields := strings.SplitN(line, "|", 4)
		if len(fields) < 4 {
			continue
		}
		if workDir, err := os.Stat(fields[3]); err == nil && os.SameFile(workDir, folder) {
			tasks = append(tasks, task{fields[0], fields[1], fields[2] == "COMPLETING"})
		}
	}
	return tasks, nil
}
