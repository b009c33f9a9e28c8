// Package tabulate turns a variant's sums and exact values into rows, and says which further work its verdicts need.
// Exact values stand beside the estimates, and never enter one.
//
// A gap is the recursion's value of a test less a model's, at one step. The weak error is the largest |gap| of a run,
// and a verdict says whether it has the order in α that is expected of the model.
//
// Begin with tabulate.go, which has the whole API. The other files make the rows, from these parts:
//
//   - internal/theory calculates the exact and the predicted values;
//   - internal/observe reads estimates from the sums, and takes away the error bars that would mislead;
//   - internal/weakerror sets each model beside the recursion, for package verdict to judge;
//   - internal/settle finds the paths and the stepsizes that would settle an open verdict.
package tabulate
