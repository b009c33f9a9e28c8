package main

import (
	"path/filepath"

	"github.com/tdsde/tdsde/runner"
	"github.com/tdsde/tdsde/runner/experiment"
)

type experimentFlags struct {
	File string   `arg:"" optional:"" help:"The experiment file (default: the built-in three-state experiment)."`
	Set  []string `placeholder:"KEY=VALUE" sep:"none" help:"Override a key of the file, such as problem.discount=0.5. Repeatable."`
}

func (f experimentFlags) load() (*experiment.Experiment, error) {
	return experiment.Load(f.File, f.Set)
}

type folderFlags struct {
	Out   string `placeholder:"DIR" help:"The results folder (default: under results/)."`
	Force bool   `help:"Replace another experiment's results in the folder."`
}

// dir returns the results folder, which by default is results/name.
func (f folderFlags) dir(name string) string {
	if f.Out != "" {
		return f.Out
	}
	return filepath.Join("results", name)
}

type poolFlags struct {
	Workers int    `placeholder:"N" help:"The number of workers (default: one for each core)."`
	Kernel  string `default:"auto" enum:"auto,avx2,avx512,neon,portable" help:"One of ${enum}. All give the same bits."`
	Quiet   bool   `help:"Show no progress."`
}

func (f poolFlags) options(c console, dir string, force bool) runner.Options {
	o := runner.Options{Dir: dir, Force: force, Workers: f.Workers, Kernel: f.Kernel, Warnings: c.log}
	if !f.Quiet {
		o.Progress = c.log
	}
	return o
}
