package runner_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/report"
	"github.com/tdsde/tdsde/runner/slurm"
	"github.com/tdsde/tdsde/runner/tables"
)

func ExampleRun() {
	e, err := experiment.Parse([]byte(`
problem: {preset: three-state}
initial: [-1, 1]
horizon: 8
stepsizes: {from: 2^-4, to: 2^-7}
tests: [theta1]
models: [sde]
paths: 10000
floor: false
`))
	if err != nil {
		log.Fatal(err)
	}
	results, err := runner.Run(context.Background(), e, runner.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, rate := range results.Rates {
		fmt.Printf("%s: order %.1f, %s\n", rate.Source, *rate.Order, rate.Verdict)
	}
	// Output:
	// simulated: order 1.0, consistent
	// exact: order 1.0, consistent
}

func ExampleInspect() {
	problem := &model.Problem{States: 2, Features: mat.NewDense(2, 1, []float64{1, 1})}
	for s, reward := range []float64{1, -1} {
		problem.Outcomes = append(problem.Outcomes,
			model.Outcome{From: s, To: s, Probability: 0.9, Reward: reward, Discount: 0.5},
			model.Outcome{From: s, To: 1 - s, Probability: 0.1, Reward: reward, Discount: 0.5})
	}
	e, err := experiment.FromProblem(problem, []byte("paths: 0"))
	if err != nil {
		log.Fatal(err)
	}
	theory, err := runner.Inspect(context.Background(), e)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("the error floor tends to %.3gα\n", *theory[0].FloorPerAlpha)
	// Output: the error floor tends to 9α
}

func sweep() *experiment.Experiment {
	e, err := experiment.Parse([]byte(`
problem: {preset: three-state}
stepsizes: [2^-4]
tests: [sqerr]
models: []
paths: 4096
floor: false
sweep: {problem.discount: [0.5, 0.9]}
`))
	if err != nil {
		log.Fatal(err)
	}
	return e
}

func ExampleStream() {
	results, err := runner.Stream(context.Background(), sweep(), runner.Options{}, func(rows *tables.Set) *tables.Set {
		return &tables.Set{Problems: rows.Problems} // the other rows leave memory
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, problem := range results.Problems {
		fmt.Printf("%s: ω = %.2f\n", problem.Variant, *problem.DecayRate)
	}
	// Output:
	// problem.discount=0.5: ω = 0.20
	// problem.discount=0.9: ω = 0.06
}

// Shards can run on different machines. Here they run one after the other.
func ExampleMerge() {
	dir, err := os.MkdirTemp("", "shards")
	if err != nil {
		log.Fatal(err)
	}
	ctx, shards := context.Background(), []string{slurm.ShardDir(dir, 0), slurm.ShardDir(dir, 1)}
	for i, shardDir := range shards {
		if err := runner.RunShard(ctx, sweep(), runner.Shard{Index: i, Count: 2},
			runner.Options{Dir: shardDir}); err != nil {
			log.Fatal(err)
		}
		status, err := runner.ReadStatus(ctx, dir)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(status.PathsDone, "of", status.Paths, "paths")
	}
	results, err := runner.Merge(ctx, shards, runner.Options{})
	if err := errors.Join(err, os.RemoveAll(dir)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(results.Problems), "variants of", results.Moments[0].Paths, "paths")
	// Output:
	// 4096 of 8192 paths
	// 8192 of 8192 paths
	// 2 variants of 4096 paths
}

func ExampleReport() {
	dir, err := os.MkdirTemp("", "results")
	if err != nil {
		log.Fatal(err)
	}
	if _, err := runner.Run(context.Background(), sweep(), runner.Options{Dir: dir, NoReport: true}); err != nil {
		log.Fatal(err)
	}
	if _, err := runner.Report(runner.Options{Dir: dir}); err != nil {
		log.Fatal(err)
	}
	page, err := os.Stat(filepath.Join(dir, report.PageName))
	if err := errors.Join(err, os.RemoveAll(dir)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(page.Name())
	// Output: report.html
}

func ExampleStreamMerge() {
	dir, err := os.MkdirTemp("", "shards")
	if err != nil {
		log.Fatal(err)
	}
	ctx, shards := context.Background(), []string{slurm.ShardDir(dir, 0), slurm.ShardDir(dir, 1)}
	for i, shardDir := range shards {
		if err := runner.RunShard(ctx, sweep(), runner.Shard{Index: i, Count: 2},
			runner.Options{Dir: shardDir}); err != nil {
			log.Fatal(err)
		}
	}
	results, err := runner.StreamMerge(ctx, shards, runner.Options{}, func(rows *tables.Set) *tables.Set {
		return &tables.Set{Problems: rows.Problems}
	})
	if err := errors.Join(err, os.RemoveAll(dir)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(results.Problems), "variants and", len(results.Moments), "moments kept")
	// Output: 2 variants and 0 moments kept
}

// Tables that a program has put together get a folder like any run's, which ReadSummary opens.
func ExamplePublish() {
	dir, err := os.MkdirTemp("", "results")
	if err != nil {
		log.Fatal(err)
	}
	e := sweep()
	_, err = runner.Publish(e.Resolved(), runner.Options{Dir: dir, NoReport: true}, func() (*tables.Set, error) {
		return runner.Stream(context.Background(), e, runner.Options{}, report.Brief)
	})
	if err != nil {
		log.Fatal(err)
	}
	stored, err := runner.ReadSummary(dir)
	if err := errors.Join(err, os.RemoveAll(dir)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(stored.Problems), "variants")
	// Output: 2 variants
}

// A shard that is already finished is left out of the job.
func ExamplePrepareJob() {
	dir, err := os.MkdirTemp("", "job")
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	err = runner.RunShard(ctx, sweep(), runner.Shard{Index: 1, Count: 3}, runner.Options{Dir: slurm.ShardDir(dir, 1)})
	if err != nil {
		log.Fatal(err)
	}
	const dryRun = true
	job, err := runner.PrepareJob(ctx, sweep(), slurm.Job{Program: "/opt/bin/tdsde", Shards: 3}, dryRun,
		runner.Options{Dir: dir})
	if err := errors.Join(err, os.RemoveAll(dir)); err != nil {
		log.Fatal(err)
	}
	fmt.Println("shards to run:", job.Missing)
	// Output: shards to run: [0 2]
}
