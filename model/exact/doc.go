// Package exact computes, to rounding, what the simulation estimates: the means of polynomial
// tests under a recursion and its models at every step, their stationary values, the stepsizes
// at which these stop existing, and the integrator's bias.
//
// A recursion is a Markov jump linear system and each model a polynomial diffusion, so their
// moments of any degree obey closed linear equations. With a trace they close only in the limit,
// and are truncated where that is within rounding.
//
// Values are φ − Offset, as in package observable. What is unknown is NaN, with a [Reason].
// Costs are those of package cost, and are +Inf where a computation would need over 1 GiB.
//
// Inside the package:
//
//   - a frame is the update in the states and coordinates that a computation needs;
//   - a jump is one step of the recursion's moments, which are kept by site: a state, with a
//     monomial of the trace if there is one;
//   - a leap is many steps at once, by doubling;
//   - a generator is the rate of change of a model's moments, and a course follows it in time;
//   - a balance is the equation of the stationary moments of one degree.
package exact
