package slurm

import (
	"cmp"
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
// array, block sbatch, hide jobs from squeue and scancel, send the commands to
// different clusters, or pass the CPU count of the job in which we run for that of a shard.
var unwanted = regexp.MustCompile(
	`^(SBATCH_(ARRAY_INX|WAIT|CLUSTERS)|SQUEUE_\w+|SCANCEL_\w+|SLURM_(CPUS_PER_TASK|CLUSTERS))=`)

// A clusterName is the value of --clusters, or empty for the cluster that we are on.
type clusterName string

// requestedCluster returns the cluster, or the list to choose from, that sbatch would use.
func requestedCluster(user options) clusterName {
	return clusterName(cmp.Or(user.value("clusters"), os.Getenv("SLURM_CLUSTERS"), os.Getenv("SBATCH_CLUSTERS")))
}

func (c clusterName) allows(chosen clusterName) bool {
	return c == "" || c == "all" || slices.Contains(strings.Split(string(c), ","), string(chosen))
}

// before returns the arguments of a command that is meant for c.
func (c clusterName) before(args ...string) []string {
	if c == "" {
		return args
	}
	return append([]string{"--clusters=" + string(c)}, args...)
}

// call runs one of Slurm's commands and returns its output.
func call(ctx context.Context, input, name string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), unwanted.MatchString)
	cmd.Stdin = strings.NewReader(input)
	output, err := cmd.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return "", fmt.Errorf("%s is not on the PATH; "+
			"submit from a login node of the cluster, or see the scripts with --dry-run", name)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", fmt.Errorf("%s failed (%w): %s", name, err, strings.TrimSpace(string(exit.Stderr)))
	}
	return string(output), err
}

// parsableID matches "id" or "id;cluster", among whatever a site's plugins print.
var parsableID = regexp.MustCompile(`(?m)^(\d+)(?:;(.+))?$`)

// submit returns the id of a new job on the record's cluster. If that is a list, it
// becomes the one that Slurm chose, since ids and dependencies hold within one cluster.
//
// The options go on the command line as well, since SBATCH_* variables override those in
// the script. An interruption does not stop sbatch, or a job could be queued whose id nobody knows.
func (r *record) submit(ctx context.Context, b batch) (string, error) {
	args := r.Cluster.before("--parsable")
	for _, o := range b.options.without("clusters") {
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
	if r.Cluster != "" {
		r.Cluster = cmp.Or(clusterName(id[2]), r.Cluster)
	}
	return id[1], nil
}

// A task is an unfinished job, or one element of an unfinished array.
type task struct{ id, index, state string }

// The states of a task that matter here.
const (
	pending = "PENDING"
	ending  = "COMPLETING"
)

// unfinished returns the user's tasks that run in dir. Checking the folder
// guards against ids that were reused, or copied along with another folder.
func unfinished(ctx context.Context, on clusterName, dir string) ([]task, error) {
	folder, err := os.Stat(dir)
	if err != nil {
		return nil, err
	}
	const format = "--format=%F|%K|%T|%Z" // id, index, state and working folder
	output, err := call(ctx, "", "squeue", on.before("--me", "--all", "--array", "--noheader", format)...)
	if err != nil {
		return nil, err
	}
	var tasks []task
	for line := range strings.SplitSeq(output, "\n") {
		fields := strings.SplitN(line, "|", 4)
		if len(fields) < 4 {
			continue
		}
		workDir, err := os.Stat(fields[3])
		if err == nil && os.SameFile(workDir, folder) {
			tasks = append(tasks, task{fields[0], fields[1], fields[2]})
		}
	}
	return tasks, nil
}

// cancelIfPending leaves alone a job of dir that has started or ended. Newer
// versions of scancel count that as a failure, so the queue has the last word.
func cancelIfPending(ctx context.Context, on clusterName, dir, id string) error {
	_, err := call(ctx, "", "scancel", on.before("--quiet", "--state="+pending, id)...)
	if err == nil {
		return nil
	}
	tasks, listErr := unfinished(ctx, on, dir)
	stillPending := slices.ContainsFunc(tasks, func(t task) bool { return t.id == id && t.state == pending })
	if listErr != nil || stillPending {
		return err
	}
	return nil
}
