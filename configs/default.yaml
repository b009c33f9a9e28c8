# What `tdsde run` does when no file is named.
#
# Three states that tend to stay put and drift round a cycle, so successive
# samples are correlated. Two features cannot fit the three values, so that
# correlation shows in the noise, and the long-run covariance matters.
problem:
  transitions:
    - [0.7, 0.2, 0.1]
    - [0.1, 0.7, 0.2]
    - [0.3, 0.1, 0.6]
  rewards:
    - [1, 0, 2]
    - [0, -1, 0.5]
    - [1, 0, 3]
  reward_noise: {kind: uniform, std: 0.5}
  features:
    - [1, 0]
    - [0, 1]
    - [0.8, -0.6]
  discount: 0.6
initial: [-1, 1]
stepsizes: {from: 2^-3, to: 2^-10, ratio: 2}
horizon: 8
tests: [theta1, theta1^2, theta1*theta2, theta2^4, sqerr, var(theta1), law(theta1)]
models: [sde, ode, iid, ou, corrected]
