// Command tdsde measures how well a stochastic differential equation models TD(0) learning.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/alecthomas/kong"

	"github.com/tdsde/tdsde/runner"
)

// The exit statuses. An interrupted command gives 128 plus its signal.
const (
	exitFailed       = 1
	exitBadInput     = 2
	exitInconsistent = 3
)

var errInconsistent = errors.New("check failed: a verdict on sde is inconsistent")

type commandLine struct {
	Run       runCommand       `cmd:"" help:"Run an experiment, print its verdicts and write its tables."`
	Inspect   inspectCommand   `cmd:"" help:"Print what the theory says of a problem, and what the run will cost."`
	Reproduce reproduceCommand `cmd:"" help:"Test every claim of the paper, on the built-in problem or on that of a file."`
	Report    reportCommand    `cmd:"" help:"Rebuild report.html from the tables."`
	Init      initCommand      `cmd:"" help:"Print an experiment file to start from."`
	Presets   presetsCommand   `cmd:"" help:"List the built-in problems."`
	Status    statusCommand    `cmd:"" help:"Show a run's progress and its verdicts so far."`
	Merge     mergeCommand     `cmd:"" help:"Join shards into the tables of a single run."`
	Submit    submitCommand    `cmd:"" help:"Run an experiment in shards on Slurm."`

	Version kong.VersionFlag `help:"Print the version."`
}

// A console takes results on out, and progress and warnings on log.
type console struct{ out, log io.Writer }

func (c console) logf(format string, args ...any) { _, _ = fmt.Fprintf(c.log, format, args...) }

func main() {
	// Collecting early lowers the peak of memory. The ballast, which is never touched and
	// so takes none, keeps the collector from running all the time on a simulation's small heap.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(20)
	}
	ballast := make([]byte, 40<<20)
	status := execute(os.Args[1:], console{os.Stdout, os.Stderr})
	runtime.KeepAlive(ballast)
	os.Exit(status)
}

func execute(args []string, c console) int {
	if len(args) == 0 || args[0] == "help" {
		args = append(args[min(1, len(args)):], "--help")
	}
	parser := kong.Must(&commandLine{}, kong.Name("tdsde"), kong.Writers(c.out, c.log), kong.Vars{"version": runner.Version()},
		kong.Description("Measure how well a stochastic differential equation models TD(0) learning."))
	command, err := parser.Parse(args)
	if err != nil {
		c.logf("tdsde: %v; see tdsde --help\n", err)
		return exitBadInput
	}
	if err = command.Run(c); err == nil {
		return 0
	}
	c.logf("tdsde: %v\n", err)
	var stop interruption
	switch {
	case errors.As(err, &stop):
		return 128 + int(stop.signal)
	case errors.Is(err, errInconsistent):
		return exitInconsistent
	case runner.IsBadInput(err):
		return exitBadInput
	}
	return exitFailed
}
