# Sensitivity curves on the Collision task of Ghiassian and Sutton (2021), "An Empirical Comparison
# of Off-policy Prediction Learning Algorithms on the Collision Task". Each algorithm learns for
# 20,000 steps, and is scored by the mean of its root MSVE over them. They draw new features for
# each run, and the preset has one set. See figures/sensitivity.
problem:
  preset: collision
start: restart
steps: 20000
stepsizes: {from: 2^-2, to: 2^-14}
tests: [sqrt(msve)]
rank_by: auc(sqrt(msve))
paths: 400
floor: false
sweep:
  algorithm: [td, tdc, tdrc, etd]
  algorithm.lambda: [0, 0.9]
