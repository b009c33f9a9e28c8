
# The rest is optional. `tdsde inspect FILE` shows what the run will cost.
# algorithm: {kind: td, lambda: 0} # td, etd, gtd2, tdc or tdrc; with lambda, eta and beta where they apply
# sampling: markov                 # markov, iid or {stay: 0.9}
# iterate: last                    # last, average or extrapolated
# initial: zero                    # θ₀: zero, fixed-point or a list
# start: stationary                # S₀: stationary, a state or a distribution
# stepsizes: {from: 2^-5, to: 2^-9, ratio: 2}   # or a list; by default five that suit the problem
# schedule: {power: 0.7, time: 2}  # the stepsize at step k is α(1 + kα/time)^−power
# horizon: 8                       # T, so that a stepsize α takes T/α steps
# steps: 10000                     # instead of horizon: which stepsize is best for this many samples? Or episodes: 100
# tests: [theta1, sqerr, msve, var(theta1)]     # polynomials in theta1…, err1…, value(s), sqerr and msve
# rank_by: auc(msve)               # with steps or episodes: the test that ranks the settings and stepsizes
# record: {every: 100}             # more steps at which to record, or a list of them
# models: [sde, ode, iid, ou, corrected]        # what TD is compared with
# paths: auto                      # or a number for each stepsize and process; 0 gives exact answers only
# budget: 30s                      # CPU time for all that is left to auto; raise it to settle more verdicts
# precision: 0.02                  # stop adding paths once each weak error is known to 2%
# seed: 1
# radius: 100                      # stop a path when ‖θ‖ exceeds this
# floor: auto                      # simulate the stationary error: auto, true, false or a number of paths
# exact: auto                      # compute exact moments: auto, true or false
# variance_reduction: true
# keep_paths: auto                 # sample paths to store: 16, and in a sweep only for the variants that are drawn
# sweep: {problem.discount: [0.5, 0.9]}         # run every combination of the lists
