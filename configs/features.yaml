# Which feature map learns the five-state walk best? θ means something else under
# each, so they are compared by msve, the error in the values.
problem:
  preset: random-walk
stepsizes: {from: 2^-3, to: 2^-7}
horizon: 64
tests: [msve]
models: [sde]
paths: 10000
sweep:
  problem.features: [tabular, inverted, dependent]
