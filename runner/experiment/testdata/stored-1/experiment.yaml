problem:
  policy: inputs/40e14bb6955bec64.npz
  behavior: inputs/ed38815b36273971.npz
  transitions: inputs/ce78e9a8c331283e.npz
  rewards: inputs/aa6eef0a017a4c62.npz
  features: inputs/951e1e07ba4e57bc.npz
  discount: 0.5
  restart: inputs/b9fb759f5c5ea356.npz
initial: zero
start: stationary
stepsizes: [0.1]
steps: 2
tests: [theta2, sqerr, var(theta2)]
models: []
paths: 0
budget: 30s
seed: 1
floor: auto
variance_reduction: true
exact: auto
keep_paths: auto
