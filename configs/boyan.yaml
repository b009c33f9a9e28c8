# Boyan's chain (Boyan, 2002): 13 states, episodes that count down from 12 to 0,
# and four triangular features that fit the values exactly, so that
# θ* = (−24, −16, −8, 0). The horizon, stepsizes and paths are the defaults.
problem:
  preset: boyan
tests: [theta1, theta1^2, sqerr, msve, var(theta1)]
