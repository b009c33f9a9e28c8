# Which iterate ends nearest to θ*? At a constant stepsize the last one stays at its
# floor. The average falls like 1/k until it meets TD's bias, which is of order α,
# and extrapolation from two stepsizes removes that too. See figures/sweep-curves.
problem:
  preset: three-state
initial: fixed-point
steps: 1e5
stepsizes: [2^-3]
tests: [sqerr]
models: [sde]
paths: {td: 2000, default: 0}
sweep:
  iterate: [last, average, extrapolated]
