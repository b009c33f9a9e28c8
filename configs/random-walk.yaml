# Sutton and Barto's example 6.2: TD(0) on the five-state walk, episode by episode,
# from values of 1/2. At α = 0.1 and episode 100, rms is 0.0553. See figures/curves.
problem:
  preset: random-walk
initial: 0.5
episodes: 100
stepsizes: [0.05, 0.1, 0.15]
tests: [rms]
