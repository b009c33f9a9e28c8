#!/bin/sh
# Builds a wheel from the source distribution, installs it into a fresh environment outside the checkout, and
# runs the package's tests, ruff, mypy and the notebook there. Then it installs from the repository's URL.
#
#     scripts/test-python.sh PYTHON      (one that has the packages of scripts/environment.yml)
set -eu
python=$1
checkout=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM
unset TDSDE_PROGRAM TDSDE_RESULTS PYTHONPATH TDSDE_VERSION
export TDSDE_CHECKOUT="$checkout"

cd "$checkout"
"$python" -m hatchling build --target sdist --directory "$work"
cp -R scripts/python/tests scripts/figures.ipynb pyproject.toml "$work"
program_version=$(git describe --tags --match='v[0-9]*' --always --dirty)
cd "$work"
source=$(basename tdsde-*.tar.gz .tar.gz) # tdsde, and the version as Python spells it
tar -xzf "$source.tar.gz"
(cd "$source" && "$python" -m hatchling build --target wheel --directory "$work")

# The environment borrows NumPy, pandas and the tools, so it needs no network.
"$python" -m venv --system-site-packages --without-pip env
(
	PATH=$work/env/bin:$(dirname "$python") # which has no Go
	python -m pip install --quiet --no-index "$source"-*.whl
	if [ "$(tdsde --version)" != "$program_version" ]; then
		echo "the wheel's program has version $(tdsde --version), not $program_version" >&2
		exit 1
	fi
	package=$(python -c 'import tdsde; print(*tdsde.__path__)')
	python -m ruff check --config pyproject.toml "$package"/*.py
	python -m mypy --package tdsde
	python -m pytest --quiet tests
	python -m nbconvert --to notebook --execute --log-level WARN figures.ipynb
	python -m pip uninstall --quiet --yes tdsde
)

env/bin/python -m pip install --quiet --no-index --no-build-isolation "git+file://$checkout"
env/bin/tdsde --version
