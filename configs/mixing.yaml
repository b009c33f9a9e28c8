# How do the weak error and the floor change as the chain mixes more slowly?
# The two states swap with probability flip. At 1/2 the states are independent,
# but the samples (s, s′) are not, since each shares a state with the next.
# The flip changes A and θ* too; sampling.yaml changes the mixing alone.
# Each variant gets the default stepsizes for its own mixing time.
problem:
  preset: two-state
tests: [theta1, sqerr, var(theta1)]
models: [sde, iid]
sweep:
  problem.flip: [0.5, 0.2, 0.1, 0.05, 0.02]
