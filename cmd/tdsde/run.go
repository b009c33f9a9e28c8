package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner"
	"github.com/tdsde/tdsde/runner/report"
	"github.com/tdsde/tdsde/runner/slurm"
	"github.com/tdsde/tdsde/runner/tables"
)

type runCommand struct {
	experimentFlags
	folderFlags
	poolFlags
	Check bool          `xor:"check" help:"Exit with status 3 if a verdict on sde is inconsistent."`
	Shard *runner.Shard `xor:"check" placeholder:"I/N" help:"Run only shard I of N, counting from 0; merge joins the shards."`
}

func (r *runCommand) Run(c console) error {
	e, err := r.load()
	if err != nil {
		return err
	}
	ctx, stop := watchSignals()
	defer stop()
	dir := r.dir(e.Name)
	if r.Shard == nil {
		set, err := runner.Run(ctx, e, r.options(c, dir, r.Force))
		return c.conclude(set, dir, r.Check, err)
	}
	if r.Out == "" {
		dir = slurm.ShardDir(dir, r.Shard.Index)
	}
	if err := runner.RunShard(ctx, e, *r.Shard, r.options(c, dir, r.Force)); err != nil {
		return c.conclude(nil, dir, false, err)
	}
	_, err = fmt.Fprintf(c.out, "Shard %s is complete in %s. When all are, join them with tdsde merge.\n", r.Shard, dir)
	return err
}

type mergeCommand struct {
	Dirs  []string `arg:"" name:"dir" help:"The shards' folders, in any order."`
	Out   string   `required:"" placeholder:"DIR" help:"The results folder."`
	Force bool     `help:"Replace another experiment's results in the folder."`
	Check bool     `help:"Exit with status 3 if a verdict on sde is inconsistent."`
	poolFlags
}

func (m *mergeCommand) Run(c console) error {
	ctx, stop := watchSignals()
	defer stop()
	set, err := runner.Merge(ctx, m.Dirs, m.options(c, m.Out, m.Force))
	return c.conclude(set, m.Out, m.Check, err)
}

// conclude prints what a command has to show, even if err cut it short, and returns its error.
func (c console) conclude(set *tables.Set, dir string, check bool, err error) error {
	if errors.As(err, new(interruption)) {
		err = fmt.Errorf("%w; the finished work is saved in %s, and the same command carries on", err, dir)
	}
	if set == nil {
		return err
	}
	if printErr := c.show(set, dir); printErr != nil {
		return printErr
	}
	refuted := func(r tables.Rate) bool {
		return r.Model == model.SDE.String() && r.Verdict == string(estimators.Inconsistent)
	}
	if err == nil && check && slices.ContainsFunc(set.Rates, refuted) {
		return errInconsistent
	}
	return err
}

func (c console) show(set *tables.Set, dir string) error {
	if err := report.Summary(c.out, set); err != nil {
		return err
	}
	_, err := fmt.Fprintf(c.out, "\nTables and figures: %s\n", filepath.Join(dir, "report.html"))
	return err
}
