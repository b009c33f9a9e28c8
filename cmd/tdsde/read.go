package main

import (
	"context"
	"fmt"
	"text/tabwriter"

	"github.com/tdsde/tdsde/model/presets"
	"github.com/tdsde/tdsde/runner"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/report"
	"github.com/tdsde/tdsde/runner/tables"
)

// The commands in this file simulate nothing.

type inspectCommand struct {
	experimentFlags
	JSON bool `name:"json" help:"Print everything, as JSON."`
}

func (i *inspectCommand) Run(c console) error {
	e, err := i.load()
	if err != nil {
		return err
	}
	all, err := runner.Inspect(context.Background(), e)
	if err != nil {
		return err
	}
	all.WriteWarnings(c.warnings())
	if i.JSON {
		return printJSON(c, all)
	}
	_, err = fmt.Fprint(c.out, all)
	return err
}

type statusCommand struct {
	Dir string `arg:"" help:"A results folder."`
}

func (s *statusCommand) Run(c console) error {
	status, err := runner.ReadStatus(context.Background(), s.Dir)
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintln(c.out, status); err != nil || status.Tables == nil {
		return err
	}
	return report.Summary(c.out, status.Tables)
}

type initCommand struct {
	Preset string `arg:"" optional:"" help:"A built-in problem. tdsde presets lists them."`
}

func (i *initCommand) Run(c console) error {
	text, err := experiment.Template(i.Preset)
	if err == nil {
		_, err = fmt.Fprint(c.out, text)
	}
	return err
}

type presetsCommand struct{}

func (presetsCommand) Run(c console) error {
	w := tabwriter.NewWriter(c.out, 0, 0, 2, ' ', 0)
	for _, preset := range presets.List() {
		_, _ = fmt.Fprintf(w, "%s\t%s\n", preset.Name, preset.Summary) // Flush reports a failure
	}
	return w.Flush()
}

// columnsCommand lets the Python package read an earlier release's tables as this program does.
type columnsCommand struct{}

func (columnsCommand) Run(c console) error {
	columns, err := tables.Columns()
	if err != nil {
		return err
	}
	return printJSON(c, columns)
}
