import tempfile

import numpy as np
import pytest


@pytest.fixture(autouse=True)
def leaves_nothing_behind(tmp_path_factory, monkeypatch):
    """Every test works in an empty folder, and must leave no temporary file."""
    temporary = tmp_path_factory.mktemp("temporary")
    monkeypatch.setenv("TMPDIR", str(temporary))
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    monkeypatch.chdir(tmp_path_factory.mktemp("work"))
    yield
    assert not list(temporary.glob("*tdsde*"))


@pytest.fixture
def problem():
    return {
        "transitions": np.array([[0.5, 0.25, 0.25], [0.125, 0.5, 0.375], [0.75, 0.25, 0]]),
        "rewards": np.array([1.0, -2.0, 3.0]),
        "features": np.array([[1, 0], [0.5, 1], [0.25, -1]]),
        "discount": 0.75,
    }


@pytest.fixture
def small(problem):
    """An experiment that takes a few milliseconds."""
    settings = {"stepsizes": [2**-5, 2**-6, 2**-7], "horizon": 2, "models": ["sde"], "paths": 0}
    return {"problem": problem, "tests": ["theta1"], **settings}
