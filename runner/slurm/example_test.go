//go:build unix

package slurm_test

import (
	"fmt"
	"log"

	"github.com/tdsde/tdsde/runner/slurm"
)

// This is the merge that Submit would queue after the one shard that is missing.
func ExampleJob_Scripts() {
	job := slurm.Job{Program: "/opt/tdsde", Dir: "/runs/a", Shards: 2, Missing: []int{1},
		Options: []string{"--time=30"}}
	_, merge, err := job.Scripts()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(merge)
	// Output:
	// #!/bin/sh
	// #SBATCH --job-name=tdsde-merge
	// #SBATCH --chdir=/runs/a
	// #SBATCH --output=/runs/a/slurm/merge.log
	// #SBATCH --open-mode=append
	// #SBATCH --nodes=1
	// #SBATCH --requeue
	// #SBATCH --time=30
	// exec /opt/tdsde merge /runs/a/shards/0 /runs/a/shards/1 --out /runs/a
}
