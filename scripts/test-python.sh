#!/bin/sh
# Builds the wheel, installs it into a fresh environment outside the checkout, and runs the
# package's tests, ruff, mypy and the notebook there. Then it installs from the repository's URL.
#
#     scripts/test-python.sh PYTHON      (one that has the packages of scripts/environment.yml)
set -eu
python=$1
checkout=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM
unset TDSDE_PROGRAM TDSDE_RESULTS PYTHONPATH

cd "$checkout"
"$python" -m hatchling build --target wheel --directory "$work"
cp -R scripts/python/tests scripts/figures.ipynb pyproject.toml "$work"
cd "$work"

# The environment borrows NumPy, pandas and the tools, so it needs no network.
"$python" -m venv --system-site-packages --without-pip env
(
	PATH=$work/env/bin:$(dirname "$python") # which has no Go
	python -m pip install --quiet --no-index ./*.whl
	package=$(python -c 'import tdsde; print(*tdsde.__path__)')
	python -m ruff check --config pyproject.toml "$package"/*.py
	python -m mypy --package tdsde
	python -m pytest --quiet tests
	python -m nbconvert --to notebook --execute --log-level WARN figures.ipynb
	python -m pip uninstall --quiet --yes tdsde
)

env/bin/python -m pip install --quiet --no-index --no-build-isolation "git+file://$checkout"
env/bin/tdsde --version
