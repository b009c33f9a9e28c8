# On a Markov chain, the long-run mean of θ misses θ* by a bias of order α. Averaging does not
# remove it. Extrapolating from the stepsizes α and 2α leaves a bias of order α². See figures/bias.
problem:
  preset: three-state
initial: fixed-point
steps: 1e5
stepsizes: {from: 2^-2, to: 2^-9}
tests: [theta1, theta2, sqerr]
paths: 1000
floor: 4000
sweep:
  iterate: [average, extrapolated]
