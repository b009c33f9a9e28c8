//go:build unix

package slurm

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The stand-ins keep their state in files beside themselves. sbatch numbers its
// jobs from 101; squeue prints the file queue, and then moves queue.next there.
// The cluster far has a queue of its own, and is what sbatch picks from any list.
var fakes = map[string]string{
	"sbatch": `
		if grep -qsxF -e "$2" refuse; then echo "Invalid partition name" >&2; exit 1; fi
		id=$(($(cat last) + 1)) && echo $id >last
		printf '%s\n' "$@" >$id.args && cat >$id.script && env >$id.env
		echo "a site's greeting"; 
		case "$1$SLURM_CLUSTERS$SBATCH_CLUSTERS" in *far*) echo "$id;far" ;; *) echo $id ;; esac`,
	"squeue": `
		case "$1$SLURM_CLUSTERS" in *far*) echo "CLUSTER: far"; cat far.queue ;; *) cat queue ;; esac
		if [ -e queue.next ]; then mv queue.next queue; fi`,
	"scancel": `echo "$@" >>cancelled; [ ! -e scancel.fails ]`,
	"tdsde":   `printf '%s\n' "$@"`,
}

type cluster struct {
	*testing.T
	state string
}

// newCluster puts the stand-ins first on the PATH, and returns a job of four missing shards.
func newCluster(t *testing.T, folder string) (cluster, Job) {
	c := cluster{t, filepath.Join(t.TempDir(), "the cluster's")}
	for name, body := range fakes {
		c.write(filepath.Join(c.state, name), "#!/bin/sh\ncd \"$(dirname \"$0\")\"\n"+body+"\n")
	}
	c.set("last", "100")
	c.set("queue", "")
	t.Setenv("PATH", c.state+":"+os.Getenv("PATH"))

	dir := filepath.Join(t.TempDir(), folder)
	c.write(filepath.Join(dir, experimentFile), "paths: 1000")
	return c, Job{Program: filepath.Join(c.state, "tdsde"), Dir: dir, Shards: 4, Missing: []int{0, 1, 2, 3}}
}

func (c cluster) write(path, text string) {
	c.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		c.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
		c.Fatal(err)
	}
}

func (c cluster) set(name, text string) { c.write(filepath.Join(c.state, name), text) }

// get returns "" for a file that no stand-in has written.
func (c cluster) get(name string) string {
	data, _ := os.ReadFile(filepath.Join(c.state, name))
	return strings.TrimSpace(string(data))
}

// listing writes tasks, each given as id|index|state, as squeue lists those of dir.
func listing(dir string, tasks ...string) string {
	return strings.Join(append(tasks, ""), "|"+dir+"\n")
}

// option returns the value that sbatch would use for a job.
func (c cluster) option(id, name string) string {
	c.Helper()
	given, err := parseWords(strings.Split(c.get(id+".args"), "\n"))
	if err != nil {
		c.Fatalf("job %s: %v", id, err)
	}
	return given.value(name)
}
