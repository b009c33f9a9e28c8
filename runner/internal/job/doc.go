// Package job describes a simulation in full, as plain data. A [Spec] says what is simulated and recorded, and a
// [Method] says how. The plan makes a [Job] of the two, the checkpoint stores what was chosen, and the simulator
// obeys it. So the sums of a job depend on no price. Begin with job.go.
//
// A process is the recursion or a model of it, which is a diffusion. A test is a statistic of θ, such as the mean of a
// test function φ. A floor job estimates the tests' stationary values, the error floor among them, by time averages.
// The plain algorithm is the recursion without averaging. The state x holds copies of it, and then an average's sums.
//
// Time is cut in three ways:
//
//   - an interval leads from one recorded step to the next;
//   - a unit is the least that a path takes at a time: a step of the recursion, an episode,
//     a diffusion's kick, or with a radius its whole step;
//   - a stretch is a run of units over which the control variate's weights stay the same.
//
// A piece is one step of a diffusion's integrator, and a kick is the noise of half a piece.
package job
