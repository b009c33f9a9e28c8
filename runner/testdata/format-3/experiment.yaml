problem:
  preset: garnet
  branching: 3
  dimension: 3
  seed: 1
  states: 6
initial: zero
start: stationary
stepsizes: [0.25, 0.125, 0.0625]
horizon: 1
tests: [theta3, sqerr, var(theta3)]
models: [sde]
paths: auto
budget: 2s
seed: 1
floor: auto
variance_reduction: true
exact: auto
keep_paths: auto
sweep:
  problem.discount: [0.5, 0.9]
