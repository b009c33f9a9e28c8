problem:
  preset: three-state
  discount: 0.6
initial: [-1, 1]
start: stationary
stepsizes: [0.25]
horizon: 1
tests: [theta1, var(theta1)]
models: [sde]
paths: 3100
seed: 1
floor: 8
variance_reduction: true
exact: auto
keep_paths: 1
