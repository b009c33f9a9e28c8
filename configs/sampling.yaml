# How does the floor grow with the correlation time (Theorem 3.4)? Each way of
# sampling has the same A, b and θ*, so only the mixing changes: iid draws every
# transition afresh, and stay returns to the state just left with that probability.
# See figures/sweep-floor.
problem:
  preset: three-state
tests: [theta1, sqerr, var(theta1)]
models: [sde, iid]
sweep:
  sampling: [iid, markov, {stay: 0.5}, {stay: 0.75}, {stay: 0.9}]
