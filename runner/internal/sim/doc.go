// Package sim turns a job and a range of paths into sums: it steps a recursion or one of its diffusions, subtracts
// the control variates, and records the tests. It chooses nothing and knows no price: the job names its method.
//
// Paths are stepped 64 at a time, in a tile, by the primitives of package vec. A block is the tiles that are recorded
// together into one [Sums]. What a path does depends on the job and its own index, and not on the kernel or on the
// paths beside it. Vectors are x = (1, e), where e is the error from the fixed point. The mean path x̄ follows the
// mean dynamics from x₀, and the control variate Y is the path's noise, linearised about x̄.
//
// Read package job first, for the ways in which time is cut. Then begin with simulator.go and block.go, and read
// control.go for the control variates. The steps themselves are in the packages below this one: recursion for the
// recursion, and flow and kick for a diffusion's drift and noise.
package sim
