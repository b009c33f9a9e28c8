# A problem to replace with your own. `tdsde presets` lists ready-made ones.
# Run it with: tdsde run FILE
# Any matrix may be a file instead (.csv, .txt, .npy), relative to this one.
problem:
  transitions:                     # row s is the law of the next state; states count from 0
    - [0.9, 0.1]
    - [0.2, 0.8]
  rewards: [1, -1]                 # one number, one for each state left, or a matrix by transition
  features: [[1], [2]]             # a row for each state, tabular, or {kind: aggregate, groups: 10} and its like
  discount: 0.9
  # reward_noise: {kind: uniform, std: 0.5}   # uniform, two-point or normal
  # terminal: [0]                  # entering one of these ends the episode,
  # restart: 1                     # and the next begins in this state, or by this distribution
  # normalize: true                # the rows are counts or percentages
