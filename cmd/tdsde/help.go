package main

import "github.com/alecthomas/kong"

const description = `Test whether a stochastic differential equation (SDE) models TD learning,
and compare algorithms and stepsizes.

To begin:

	tdsde run                the built-in experiment
	tdsde init > mine.yaml   an experiment to edit
	tdsde run mine.yaml

The manual is in the folder docs. Start with docs/guide/first-run.md.`

// helpTexts are those that several flags share, or that are too long for a tag. A tag names one as ${name}.
var helpTexts = kong.Vars{
	"file":  "The experiment file, or - for standard input. Without one, the built-in experiment is used.",
	"set":   "Override a key of the experiment, as in problem.discount=0.5. May be repeated.",
	"out":   "The results folder. The default is under results/, and is named after the file.",
	"force": "Replace another experiment's results in the folder.",
	"check": "Exit with status 3 if the SDE is inconsistent on a test, " +
		"or if simulation and exact calculation disagree.",
	"shard":  "Run only part I of N, counting from 0. tdsde merge joins the parts.",
	"kernel": "The processor's instructions to use: auto, avx2, avx512, neon or portable. All give the same results.",
	"settings": "Show only the variants that have these swept values, as in algorithm=tdc,algorithm.lambda=0.5. " +
		"May be repeated.",
	"width":         "Draw every figure at this width, such as 3.25 for one column.",
	"chosenOut":     "The folder to draw into. The default is " + chosenDir + "/, within the results folder.",
	"stopWithStdin": "Save and stop when standard input ends, or has more to read.",
}

// Help is shown by tdsde run --help.
func (*runCommand) Help() string {
	return `Ctrl-C saves the work, and the same command carries on from there.

Examples:

	tdsde run mine.yaml
	tdsde run mine.yaml --set budget=10m   more time for unresolved verdicts
	tdsde run --set problem.preset=boyan   a built-in problem`
}

// Help is shown by tdsde report --help.
func (*reportCommand) Help() string {
	return `It simulates nothing. If the run was killed, it first writes the tables of the work that was saved.

A figure of one test for one column of a paper:

	tdsde report results/default --tests theta1 --width 3.25`
}
