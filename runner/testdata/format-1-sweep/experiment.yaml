problem:
  preset: three-state
  discount: 0.6
initial: zero
start: stationary
models: []
paths: 8
seed: 1
floor: false
variance_reduction: true
exact: auto
keep_paths: 0
sweep:
  problem.features: [[[1], [2], [3]], {kind: polynomial, degree: 1}]
