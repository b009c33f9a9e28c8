# Average-reward TD(0), as a recursion given by transition. θ₁ estimates the reward per step, and
# θ₂ weighs the feature φ = (1, 0, −1) in the differential values:
#
#   θ₁ ← θ₁ + α(r − θ₁),   θ₂ ← θ₂ + α(r − θ₁ + (φ(s′) − φ(s))θ₂)φ(s).
#
# So A(s, s′) = [[1, 0], [φ(s), φ(s)(φ(s) − φ(s′))]], and b(s, s′) = (r, rφ(s)).
# The reward r is 2 on a move from state 0 to 1, −1 from 2 to 0, and otherwise 0.
problem:
  transitions:
    - [0.5, 0.5, 0]
    - [0.25, 0.25, 0.5]
    - [0.5, 0, 0.5]
  updates:
    A: # a row for each state, with a matrix for each next state
      - [[[1, 0], [1, 0]], [[1, 0], [1, 1]], [[1, 0], [1, 2]]]
      - [[[1, 0], [0, 0]], [[1, 0], [0, 0]], [[1, 0], [0, 0]]]
      - [[[1, 0], [-1, 2]], [[1, 0], [-1, 1]], [[1, 0], [-1, 0]]]
    b:
      - [[0, 0], [2, 2], [0, 0]]
      - [[0, 0], [0, 0], [0, 0]]
      - [[-1, 1], [0, 0], [0, 0]]
tests: [theta1, theta2, var(theta1)]
