problem:
  preset: three-state
  discount: 0.6
algorithm: {kind: tdc, lambda: 0.5}
initial: [-1, 1]
start: stationary
stepsizes: [0.25]
horizon: 1
tests: [theta1, var(theta1), skew(theta1), law(theta1), "theta1 > -1"]
models: [sde]
paths: 1100
seed: 1
floor: 8
variance_reduction: true
exact: auto
keep_paths: 1
sweep:
  iterate: [last, average]
