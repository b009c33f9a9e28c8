package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime"

	"github.com/tdsde/tdsde/runner"
	"github.com/tdsde/tdsde/runner/experiment"
)

const stdinFile = "-"

type experimentFlags struct {
	File string   `arg:"" optional:"" help:"${file}"`
	Set  []string `placeholder:"KEY=VALUE" sep:"none" help:"${set}"`

	stdin []byte
}

// readStdin takes the experiment from in, if the file is "-": all of it, or its first line.
func (f *experimentFlags) readStdin(in *bufio.Reader, oneLine bool) (err error) {
	if f.File != stdinFile {
		return nil
	}
	if oneLine {
		f.stdin, err = in.ReadBytes('\n')
	} else {
		f.stdin, err = io.ReadAll(io.LimitReader(in, experiment.MaxFileBytes+1))
	}
	if len(f.stdin) > experiment.MaxFileBytes {
		tooLong := fmt.Errorf("standard input has over %d MiB; put large arrays in files", experiment.MaxFileBytes>>20)
		return &experiment.Error{Err: tooLong}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (f *experimentFlags) load() (*experiment.Experiment, error) {
	if f.File != stdinFile {
		return experiment.Load(f.File, f.Set)
	}
	e, err := experiment.ParseIn("", "standard input", f.stdin, f.Set...)
	if err == nil {
		e.Name = "stdin"
	}
	return e, err
}

type folderFlags struct {
	Out   string `placeholder:"DIR" help:"${out}"`
	Force bool   `help:"${force}"`
}

// dir returns the results folder, which by default is results/name.
func (f folderFlags) dir(name string) string {
	if f.Out != "" {
		return f.Out
	}
	return filepath.Join("results", name)
}

type workFlags struct {
	Workers  int    `placeholder:"N" help:"How many cores to keep busy (default: all)."`
	Kernel   string `default:"auto" enum:"auto,avx2,avx512,neon,portable" help:"${kernel}"`
	Quiet    bool   `help:"Show no progress."`
	NoReport bool   `help:"Write only the Parquet tables. tdsde report can draw the figures later."`
	JSON     bool   `name:"json" help:"Print the answer as JSON."`
}

// AfterApply keeps the whole program to the cores that were asked for, with its set-up and its garbage collector.
func (f workFlags) AfterApply() error { //nolint:unparam // kong asks for this signature
	if 0 < f.Workers && f.Workers < runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(f.Workers)
	}
	return nil
}

func (f workFlags) options(c console, dir string, force bool) runner.Options {
	o := runner.Options{
		Dir: dir, Force: force, NoReport: f.NoReport, Workers: f.Workers, Kernel: f.Kernel, Warnings: c.warnings(),
	}
	if !f.Quiet {
		o.Progress = c.notes()
	}
	if !f.Quiet && c.events != nil {
		o.OnProgress = c.events.progress
	}
	return o
}
