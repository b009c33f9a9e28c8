// Package exact computes, to rounding error, what the simulation estimates. A test is a function φ of the iterate, as
// in package observable. For the mean of a polynomial, and the variance or the skewness of a linear function, it gives:
//
//   - [Solve]: the values under a recursion and its models at every step, and the weak errors;
//   - [Stationary]: the long-run values;
//   - [Stable] and [StabilityLimit]: the stepsizes at which those exist;
//   - [PredictGaps] and [PredictCovariance]: the terms of first order in α;
//   - [SchemeBias]: what the numerical scheme that simulates a model adds.
//
// The recursion is the algorithm itself, a model is an ODE or an SDE that approximates it, and a process is either. A
// gap is the recursion's value less a model's. The recursion is a Markov jump linear system and each model a polynomial
// diffusion, so their moments of any degree obey closed linear equations. With an eligibility trace the recursion's do
// not close. They are truncated at a power of the trace, which is raised until it no longer matters.
//
// The notation is that of package model. e = θ − θ* is the error, with any other weights that the algorithm keeps, and
// x = (1, e). F is the mean dynamics, Fx = (0, −Ae), and x̄ or θ̄ is the mean path, which solves x̄′ = Fx̄.
//
// A mean is given as that of φ(θ) − φ(θ*). What is unknown is NaN, with a [Reason]. Costs and budgets are in the
// nanoseconds of package cost, and a cost is +Inf where a computation would need over 1 GiB.
//
// The work is done by the packages under internal. Begin with poly and rankone, on which the moment equations in
// discrete and continuous are written. docs/internals/exact.md has a map of the rest.
package exact
