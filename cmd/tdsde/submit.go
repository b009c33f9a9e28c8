package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/tdsde/tdsde/runner"
	"github.com/tdsde/tdsde/runner/slurm"
)

type submitCommand struct {
	File   string   `arg:"" help:"The experiment file, or - for standard input."`
	Sbatch []string `arg:"" optional:"" sep:"none" help:"Options for sbatch, after --."`
	Shards int      `required:"" placeholder:"N" help:"How many parts to split the run into. Each is one Slurm task."`
	Set    []string `placeholder:"KEY=VALUE" sep:"none" help:"${set}"`
	DryRun bool     `help:"Only print the job scripts."`
	folderFlags
}

func (s *submitCommand) Run(c console) error {
	source := experimentFlags{File: s.File, Set: s.Set}
	if err := source.readStdin(c.in, false); err != nil {
		return err
	}
	e, err := source.load()
	if err != nil {
		return err
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	ctx := context.Background()
	job, err := runner.PrepareJob(ctx, e, slurm.Job{Program: program, Shards: s.Shards, Options: s.Sbatch}, s.DryRun,
		runner.Options{Dir: s.dir(e.Name), Force: s.Force, Progress: c.notes(), Warnings: c.warnings()})
	if err != nil {
		return err
	}
	if s.DryRun {
		array, merge, err := job.Scripts()
		if err == nil {
			_, err = fmt.Fprint(c.out, strings.TrimLeft(array+"\n"+merge, "\n"))
		}
		return err
	}

	submission, err := slurm.Submit(ctx, job)
	var text strings.Builder
	if len(submission.Queued) > 0 {
		fmt.Fprintf(&text, "already queued or running: shards %v\n", submission.Queued)
	}
	if submission.ArrayID != "" {
		fmt.Fprintf(&text, "array job %s\n", submission.ArrayID)
	}
	if submission.MergeID != "" {
		fmt.Fprintf(&text, "merge job %s\n", submission.MergeID)
		fmt.Fprintf(c.notes(), "follow it with: tdsde status %s\n", job.Dir)
	}
	if _, printErr := fmt.Fprint(c.out, text.String()); err == nil {
		err = printErr
	}
	return err
}
