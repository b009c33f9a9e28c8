// Package tabulate turns a variant's sums and exact values into rows and verdicts. Exact values
// stand beside the estimates, and never enter one.
//
// A cell is one stepsize. An observation is what the paths of one process show in a cell, and a
// reading one estimate of it. A reading is doubted if its error bar would mislead; the tables then
// give none. A comparison sets a model beside the recursion on one test in one cell, and ends in a weak
// error. A series is those comparisons at all stepsizes, and ends in a verdict.
package tabulate
