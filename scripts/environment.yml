# What the benchmarks, the notebook and the Python checks need. The Makefile installs it.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - numpy
  - numba
  - polars
  - pandas
  - pyarrow
  - matplotlib-base
  - nbconvert-core
  - ipykernel
  - time
  - ruff=0.16
  - mypy=1.20
