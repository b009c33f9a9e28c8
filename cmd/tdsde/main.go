// Command tdsde measures how well a stochastic differential equation models TD learning.
//
// It parses the command line, calls package runner and prints. Begin with main.go, which lists the commands. run.go has
// those that simulate, and read.go those that do not.
package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/tdsde/tdsde/runner"
)

// The exit statuses. An interrupted command gives 128 plus its signal.
const (
	exitFailed      = 1
	exitBadInput    = 2
	exitCheckFailed = 3
)

type commandLine struct {
	Run       runCommand       `cmd:"" help:"Run an experiment, or resume it. Print the answer, and write the results."`
	Init      initCommand      `cmd:"" help:"Print an experiment file to start from."`
	Presets   presetsCommand   `cmd:"" help:"List the built-in problems."`
	Inspect   inspectCommand   `cmd:"" help:"Show how an experiment is read, what theory predicts, and the run's cost."`
	Report    reportCommand    `cmd:"" help:"Print a run's answer again, and redraw its figures and LaTeX tables."`
	Reproduce reproduceCommand `cmd:"" help:"Test every claim of the paper, on the built-in problem or on yours."`
	Status    statusCommand    `cmd:"" help:"Show a run's progress and its answer so far."`
	Submit    submitCommand    `cmd:"" help:"Split an experiment into parts, called shards, and run them on Slurm."`
	Merge     mergeCommand     `cmd:"" help:"Join finished shards into the results of a single run."`
	Columns   columnsCommand   `cmd:"" hidden:"" help:"Print the tables' columns, as JSON."`

	Version       kong.VersionFlag `help:"Print the version."`
	Events        bool             `group:"For programs" help:"Write progress, warnings and errors as lines of JSON."`
	StopWithStdin bool             `group:"For programs" help:"${stopWithStdin}"`
}

func main() {
	// Collecting early lowers the peak of memory. The ballast, which is never touched and
	// so takes none, keeps the collector from running all the time on a simulation's small heap.
	if os.Getenv("GOGC") == "" {
		// The first collection is put off to 18 × 4 MiB, ballast included, which a small run never reaches.
		debug.SetGCPercent(1800)
		runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, 50)
	}
	ballast := make([]byte, 48<<20)
	terminal := console{in: bufio.NewReader(os.Stdin), out: os.Stdout, log: os.Stderr, stops: new(stopper)}
	status := execute(os.Args[1:], terminal)
	runtime.KeepAlive(ballast)
	os.Exit(status)
}

func execute(args []string, c console) int {
	if len(args) == 0 || args[0] == "help" {
		args = append(args[min(1, len(args)):], "--help")
	}
	if slices.Contains(args, "--events") { // before parsing, whose errors are events too
		c.events = &events{encoder: json.NewEncoder(c.log)}
		signal.Ignore(syscall.SIGPIPE)
	}
	var line commandLine
	parser := kong.Must(&line, kong.Name("tdsde"), kong.Writers(c.out, c.log),
		helpTexts, kong.Vars{"version": runner.Version()},
		kong.Description(description), kong.ConfigureHelp(kong.HelpOptions{Compact: true, FlagsLast: true}))
	command, err := parser.Parse(args)
	if err != nil {
		c.fail(fmt.Errorf("%w; see tdsde --help", err))
		return exitBadInput
	}
	err = line.useStdin(c, command)
	if err == nil {
		err = command.Run(c)
	}
	if err != nil {
		c.fail(err)
	}
	return statusOf(err)
}

// useStdin reads the command's experiment, if it comes from there, and then watches for the request to stop.
func (line *commandLine) useStdin(c console, command *kong.Context) error {
	type reader interface {
		readStdin(in *bufio.Reader, oneLine bool) error
	}
	if selected, ok := command.Selected().Target.Addr().Interface().(reader); ok {
		if err := selected.readStdin(c.in, line.StopWithStdin); err != nil {
			return err
		}
	}
	if line.StopWithStdin {
		go c.stops.stopWith(c.in)
	}
	return nil
}

func statusOf(err error) int {
	var stop interruption
	switch {
	case err == nil:
		return 0
	case errors.As(err, &stop):
		return stop.status()
	case errors.Is(err, runner.ErrCheckFailed):
		return exitCheckFailed
	case runner.IsBadInput(err):
		return exitBadInput
	}
	return exitFailed
}
