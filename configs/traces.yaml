# Sutton and Barto's figure 12.6: the error of TD(λ) on the 19-state walk, averaged
# over the first ten episodes, against α for each λ. See figures/sensitivity.
problem:
  preset: random-walk-19
episodes: 10
stepsizes: [0.01, 0.02, 0.04, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]
tests: [rms]
rank_by: auc(rms)
paths: 2000
floor: false
sweep:
  algorithm.lambda: [0, 0.4, 0.8, 0.9, 0.95, 0.975, 0.99, 1]
