problem:
  transitions: inputs/afef10fa2ce13dc0.txt
  features: [[1], [2], [4]]
  discount: 0.5
initial: zero
start: stationary
stepsizes: [0.125]
steps: 2
tests: [theta1]
models: [sde]
paths: 1000000000
seed: 1
floor: 8
variance_reduction: true
exact: auto
keep_paths: 1
