// Package exact computes, to rounding, what the simulation estimates, for tests that are polynomials:
//
//   - [Solve]: their values under a recursion and its models at every step, and the weak errors;
//   - [Stationary]: their long-run values;
//   - [Stable] and [StabilityLimit]: the stepsizes at which those exist;
//   - [PredictGaps] and [PredictCovariance]: the terms of first order in α;
//   - [SchemeBias]: what the models' integrator adds.
//
// A recursion is a Markov jump linear system and each model a polynomial diffusion, so their
// moments of any degree obey closed linear equations. With a trace they close only in the limit,
// and are truncated where that is within rounding.
//
// Values are φ − Offset, as in package observable. What is unknown is NaN, with a [Reason].
// Costs are those of package cost, and are +Inf where a computation would need over 1 GiB.
// The package quotes its costs and obeys the budget that it is handed.
//
// The work is done by the packages under internal. Begin with poly and rankone, on which the
// moment equations in discrete and continuous are written. docs/exact.md has a map of the rest.
package exact
