# How do the weak error and the floor change as the chain mixes more slowly?
# The two states swap with probability flip, and 1/2 makes the samples
# independent. Each variant gets the default stepsizes for its own mixing time.
problem:
  preset: two-state
tests: [theta1, sqerr, var(theta1)]
models: [sde, iid]
sweep:
  problem.flip: [0.5, 0.2, 0.1, 0.05, 0.02]
