package main

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/tdsde/tdsde/runner"
	"github.com/tdsde/tdsde/runner/report"
)

// chosenDir, within the results, takes the report of a choice that names no folder.
const chosenDir = "chosen"

type reportCommand struct {
	Dir      string `arg:"" help:"A results folder."`
	Summary  bool   `xor:"only,summary" help:"Only print the answer, and draw nothing."`
	Markdown bool   `xor:"only,markdown" help:"Only print the outcomes of reproduce, as a Markdown table."`

	Tests    []string `group:"What to show" sep:"none" placeholder:"TEST,…" help:"Show only these tests."`
	Models   []string `group:"What to show" sep:"none" placeholder:"MODEL,…" help:"Show only these models, or none."`
	Settings []string `group:"What to show" sep:"none" placeholder:"KEY=VALUE,…" help:"${settings}"`
	Width    float64  `group:"What to show" placeholder:"INCHES" help:"${width}"`
	Out      string   `group:"What to show" xor:"summary,markdown" placeholder:"DIR" help:"${chosenOut}"`
}

func (r *reportCommand) Run(c console) error {
	o := runner.Options{Dir: r.Dir, Warnings: c.warnings()}
	choice := report.Choice{Tests: r.Tests, Models: r.Models, Settings: r.Settings}
	switch isWhole := choice.IsAll(); {
	case r.Markdown || r.Summary && isWhole:
		return r.printOnly(c, o)
	case !isWhole || r.Width != 0 || r.Out != "":
		return r.drawPart(c, o, choice)
	}
	set, err := runner.Report(o)
	if err != nil {
		return err
	}
	return workFlags{}.show(c, set, r.Dir)
}

func (r *reportCommand) printOnly(c console, o runner.Options) error {
	if err := runner.WriteTablesSoFar(context.Background(), o); err != nil {
		return err
	}
	set, err := runner.ReadSummary(r.Dir)
	if err != nil {
		return err
	}
	if r.Markdown {
		return report.ClaimsMarkdown(c.out, set)
	}
	return report.Summary(c.out, set)
}

func (r *reportCommand) drawPart(c console, o runner.Options, choice report.Choice) error {
	into := report.Folder{Choice: choice, Inches: r.Width}
	if !r.Summary {
		into.Dir = cmp.Or(r.Out, filepath.Join(r.Dir, chosenDir))
	}
	set, err := runner.ReportPart(o, into)
	if err != nil {
		return err
	}
	if err := choice.Summary(c.out, set); err != nil || r.Summary {
		return err
	}
	_, err = fmt.Fprintf(c.out, "\n%s\n", whereDrawn(into.Dir))
	return err
}
