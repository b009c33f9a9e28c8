# The parameter study of Ghiassian and others (2020), "Gradient Temporal-Difference Learning with
# Regularized Corrections", on their five-state walk. Each algorithm learns off policy for 3,000
# steps, with each of three sets of features. It is scored by the mean of its root MSPBE over
# those steps. See figures/sensitivity.
problem:
  preset: random-walk
  right: 0.6
  left_reward: -1
  behavior: uniform
start: restart
steps: 3000
stepsizes: {from: 2^-1, to: 2^-7}
tests: [sqrt(mspbe)]
rank_by: auc(sqrt(mspbe))
paths: 200
floor: false
sweep:
  problem.features: [tabular, inverted, dependent]
  algorithm: [td, gtd2, tdc, tdrc]
