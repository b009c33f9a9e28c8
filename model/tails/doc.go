// Package tails finds the paths that are too rare to be drawn, and may yet carry a moment.
//
// A step multiplies the error by a random matrix. A run of steps that each enlarge it can have a chance of 10⁻¹⁰⁰ and
// still decide the mean: where a trace has grown large, at a stepsize that overshoots, or where no noise holds up an
// error that most paths lose. Neither a sample nor a truncated trace shows such runs.
//
// [Survey] follows them with a weighted ensemble (Huber and Kim, 1996): a few paths, each with the probability that
// it stands for. Those on their way into the tail are split and the others thinned, which leaves every mean unbiased.
// The result only says whether a value can be trusted, and never enters one.
//
// Begin with survey.go. ensemble.go splits and thins the paths, recursion.go and diffusion.go move
// them, and bounds.go bounds a trace, which says where there is nothing to look for.
package tails
