
# The rest is optional. Remove the # from a line to use it. docs/reference/experiment.md describes every key.

# The algorithm
# algorithm: {kind: td, lambda: 0} # td, etd, gtd2, tdc or tdrc
# initial: zero                    # θ₀: zero, fixed-point or a list
# start: stationary                # the first state: stationary, a state or a distribution
# sampling: markov                 # markov, iid or {stay: 0.9}
# iterate: last                    # last, average or extrapolated
# schedule: {power: 0.7, time: 2}  # a stepsize that decays, as α(1 + kα/time)^−power at step k

# What to measure
# stepsizes: {from: 2^-5, to: 2^-9, ratio: 2}   # or a list; the default suits the problem
# horizon: 8                       # a stepsize α takes horizon/α steps
# tests: [theta1, sqerr, msve, var(theta1)]     # functions of θ; sqerr is ‖θ − θ*‖², and msve the error of the values
# models: [sde, ode, iid, ou, corrected]        # what the algorithm is compared with; sde is the paper's
# radius: 100                      # stop a path when ‖θ‖ exceeds this
# floor: auto                      # simulate the long-run error: auto, true, false or a number of paths
# record: {every: 100}             # more steps at which to record the tests

# To choose a stepsize or an algorithm, give steps in place of horizon
# steps: 10000                     # the number of samples; or episodes: 100
# rank_by: auc(msve)               # the test that says which is best; auc is the mean over the run
# sweep: {problem.discount: [0.5, 0.9]}         # run every combination of the lists

# How much work to do; `tdsde inspect FILE` forecasts the time
# budget: 30s                      # CPU time; raise it if a verdict is unresolved
# paths: auto                      # simulated runs at each stepsize; 0 gives exact values only
# precision: 0.02                  # add paths until each weak error is known to 2%
# exact: auto                      # calculate exact values: auto, true or false
# variance_reduction: true         # subtract noise whose mean is known to be 0
# keep_paths: auto                 # how many sample paths to store for figures
# seed: 1
