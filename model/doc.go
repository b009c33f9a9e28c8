// Package model holds the objects of the theory. Data flows through them in this order:
//
//   - A [Problem] is a Markov reward process with features, as the user gave it (problem.go). An outcome
//     is one thing that can happen in a state: a next state, a reward and a discount.
//   - An [Algorithm] turns it into an [Update], one step x ← (I + αHₑ)x of a linear recursion (update.go).
//     A transition e is a move of the chain that drives it.
//   - A [System] is the update, solved (system.go): the mean dynamics F = E[H], the noise Gₑ = Hₑ − F, the
//     solution W of its Poisson equation, and its long-run covariance Γ with the factor B.
//   - A [Diffusion] is a model of the recursion at one stepsize, and a [Process] says which (diffusion.go).
//
// Begin with [NewSystem], which joins them. Everything is expressed in the error e from the fixed point,
// or in (1, e) where a map is affine, so that large rewards do not cancel away the noise.
//
// The mathematics is in packages under internal, and this one gives their types names that users can import:
//
//	markov      the chain: its classes, μ, its Poisson equation and its mixing
//	update      the form of a step
//	trace       the stationary law of an eligibility trace
//	dynamics    A and b, the span of the features, and Lyapunov equations
//	noise       W, Γ, B and C
//	integrator  schedules, and the splitting that takes a model through the steps
package model
