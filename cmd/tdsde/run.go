package main

import (
	"fmt"

	"github.com/tdsde/tdsde/runner"
	"github.com/tdsde/tdsde/runner/claims"
	"github.com/tdsde/tdsde/runner/report"
	"github.com/tdsde/tdsde/runner/slurm"
)

type runCommand struct {
	experimentFlags
	folderFlags
	workFlags
	Check bool          `xor:"check" help:"${check}"`
	Shard *runner.Shard `xor:"check" placeholder:"I/N" help:"${shard}"`
}

func (r *runCommand) Run(c console) error {
	e, err := r.load()
	if err != nil {
		return err
	}
	ctx, done := c.stops.watch()
	defer done()
	dir := r.dir(e.Name)
	if r.Shard == nil {
		set, err := runner.Stream(ctx, e, r.options(c, dir, r.Force), report.Brief)
		if err := r.conclude(c, set, dir, err); err != nil || !r.Check {
			return err
		}
		return runner.Check(set)
	}
	if r.Out == "" {
		dir = slurm.ShardDir(dir, r.Shard.Index)
	}
	if err := runner.RunShard(ctx, e, *r.Shard, r.options(c, dir, r.Force)); err != nil {
		return r.conclude(c, nil, dir, err)
	}
	if r.JSON {
		return printJSON(c, map[string]string{"dir": dir, "shard": r.Shard.String()})
	}
	_, err = fmt.Fprintf(c.out, "Shard %s is complete in %s. When all are, join them with tdsde merge.\n", r.Shard, dir)
	return err
}

type mergeCommand struct {
	Dirs  []string `arg:"" name:"dir" help:"The shards' folders, in any order."`
	Out   string   `required:"" placeholder:"DIR" help:"The results folder."`
	Force bool     `help:"${force}"`
	Check bool     `help:"${check}"`
	workFlags
}

func (m *mergeCommand) Run(c console) error {
	ctx, done := c.stops.watch()
	defer done()
	set, err := runner.StreamMerge(ctx, m.Dirs, m.options(c, m.Out, m.Force), report.Brief)
	if err := m.conclude(c, set, m.Out, err); err != nil || !m.Check {
		return err
	}
	return runner.Check(set)
}

type reproduceCommand struct {
	experimentFlags
	folderFlags
	workFlags
}

func (r *reproduceCommand) Run(c console) error {
	e, err := r.load()
	if err != nil {
		return err
	}
	ctx, done := c.stops.watch()
	defer done()
	dir := r.dir("reproduce")
	if r.File != "" {
		dir = r.dir(e.Name + "-reproduce")
	}
	set, err := claims.Reproduce(ctx, e, r.options(c, dir, r.Force))
	if err != nil {
		return err
	}
	return r.show(c, set, dir)
}
