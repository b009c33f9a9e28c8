problem:
  policy: inputs/0140a78158e9fa37.npz
  behavior: inputs/d547c829b39eb81f.npz
  transitions: inputs/12c18afd6c1c8834.npz
  rewards: inputs/fb05ece737a9add8.npz
  features: inputs/6dd10f7d46b4fc4a.npz
  discount: 0.5
  restart: inputs/57413fac9c4d1a59.npz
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
