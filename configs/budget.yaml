# With 1,000 or 10,000 samples to spend, which stepsize ends nearest to θ*?
# With steps in place of horizon, every stepsize gets the same number of samples.
problem:
  preset: three-state
initial: [-1, 1]
stepsizes: {from: 2^-3, to: 2^-12}
tests: [sqerr, msve]
models: [sde]
paths: 10000
sweep:
  steps: [1000, 10000]
