# What the benchmarks, the notebook, and the Python package and its checks need. The Makefile installs it.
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
  - scipy
  - gymnasium
  - fastparquet
  - openpyxl
  - pytest
  - pip
  - hatchling
  - ruff=0.16
  - mypy=1.20
