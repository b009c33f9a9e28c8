# Baird's counterexample (Sutton and Barto, figures 11.2 and 11.5): off policy, TD(0)
# diverges, while the gradient methods bring the projected Bellman error down.
# See figures/sweep-curves.
problem:
  preset: baird
steps: 5000
stepsizes: [0.005]
tests: [rms, mspbe]
models: []
paths: 2000
sweep:
  algorithm: [td, {kind: gtd2, eta: 10}, {kind: tdc, eta: 10}, tdrc]
