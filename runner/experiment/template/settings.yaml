
# The rest is optional. `tdsde inspect FILE` shows what the run will cost.
# initial: zero                    # θ₀: zero, fixed-point or a list
# start: stationary                # S₀: stationary, a state or a distribution
# stepsizes: {from: 2^-5, to: 2^-9, ratio: 2}   # or a list; by default five that suit the problem
# horizon: 8                       # T, so that a stepsize α takes T/α steps
# steps: 10000                     # instead of horizon: which stepsize is best for this many samples?
# tests: [theta1, sqerr, msve, var(theta1)]     # polynomials in theta1…, err1…, value(s), sqerr and msve
# models: [sde, ode, iid, ou, corrected]        # what TD is compared with
# paths: 20000                     # for each stepsize and process; 0 gives exact answers only
# precision: 0.02                  # stop adding paths once each weak error is known to 2%
# seed: 1
# radius: 100                      # stop a path when ‖θ‖ exceeds this
# floor: auto                      # simulate the stationary error: auto, true, false or a number of paths
# exact: auto                      # compute exact moments: auto, true or false
# variance_reduction: true
# keep_paths: 16                   # sample paths to store
# sweep: {problem.discount: [0.5, 0.9]}         # run every combination of the lists
