// Package sim turns a range of paths into sums: it steps a recursion or one of its
// diffusions, subtracts the control variates, and records the tests.
//
// Paths are stepped 64 at a time, in a tile, by the primitives of package vec. A block is
// the tiles that are recorded together into one [Sums]. What a path does depends on the
// [Spec] and its own index, and not on the kernel or on the paths beside it.
//
// Time is cut in three ways:
//
//   - an interval leads from one recorded step to the next;
//   - a unit is the least that a path takes at a time: a step of the recursion, an episode,
//     a diffusion's kick, or with a radius its whole step;
//   - a stretch is a run of units over which the control variate's weights stay the same.
//
// A flow is the solution of the mean dynamics over some steps, and a kick is the noise of half a
// piece of a diffusion's integrator. Vectors are x = (1, e), where e is the error from the fixed point.
package sim
