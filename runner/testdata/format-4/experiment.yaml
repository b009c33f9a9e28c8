problem:
  preset: garnet
  discount: 0.9
  branching: 3
  dimension: 3
  seed: 1
  states: 6
initial: zero
start: stationary
stepsizes: [0.25]
horizon: 1
tests: [var(theta3), law(theta1)]
models: [sde]
paths: auto
budget: 200ms
seed: 1
radius: 0.5
floor: 64
variance_reduction: true
exact: auto
keep_paths: 0
