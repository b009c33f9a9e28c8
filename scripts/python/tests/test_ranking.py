from pathlib import Path

import numpy as np
import pytest

import tdsde


@pytest.fixture
def result():
    sweep = {
        "algorithm": ["td", "tdc"],
        "algorithm.eta": [0.5, 2],
        "problem.seed": [1, 2],
        "paths": [256],
    }
    problem = {"preset": "garnet", "states": 5, "dimension": 2}
    return tdsde.run({"problem": problem}, steps=50, stepsizes=[0.1, 0.4], floor=False, sweep=sweep)


def test_every_frame_has_the_swept_keys(result):
    for name in result.tables:
        frame = getattr(result, name)
        assert frame.groupby(["algorithm", "algorithm.eta"]).size().sum() == len(frame), name
    settings = result.ranking.groupby(["algorithm", "algorithm.eta"], observed=True).size()
    assert settings.to_dict() == {("td", "none"): 2, ("tdc", 0.5): 2, ("tdc", 2): 2}
    assert list(result.ranking.sort_values("algorithm.eta").algorithm[:2]) == ["td", "td"]
    moments = result.moments
    chosen = moments[(moments["algorithm.eta"] == 2) & (moments["problem.seed"] == 1)]
    assert set(chosen.variant) == {"algorithm=tdc,algorithm.eta=2,paths=256,problem.seed=1"}
    assert set(moments["sweep.paths"]) == {256} and "problem.seed" not in result.ranking


def test_a_figure_has_the_rankings_numbers(result):
    figure = result.figure("sensitivity")
    assert "sensitivity" in result.figures and figure._repr_svg_().startswith("<svg")
    assert list(figure.data) == ["panel", "series", "x", "y", "low", "high"]
    assert sorted(figure.data.y) == sorted(result.ranking["mean"])

    part = result.figure("sensitivity", settings="tdc", width=3.25)
    assert len(part.data) == 4
    assert len(result.figure("sensitivity", settings={"algorithm.eta": 2.0}).data) == 2
    part.save("column.pdf")
    assert b"/MediaBox [0 0 234.00 " in Path("column.pdf").read_bytes()
    with pytest.raises(tdsde.BadInput, match=r"see .*sensitivity"):
        result.figure("sensitive")
    with pytest.raises(tdsde.BadInput, match=r"the choices are .*msve"):
        result.figure("sensitivity", tests=["mse"])


@pytest.mark.parametrize("order", ["C", "F"])
def test_updates_by_transition(order):
    rng = np.random.default_rng(0)
    a, b = np.eye(2) + rng.random((3, 3, 2, 2)) / 2, rng.random((3, 3, 2))
    updates = {"A": np.asarray(a, order=order), "b": np.asarray(b, order=order)}
    found = tdsde.inspect({"problem": {"transitions": np.full((3, 3), 1 / 3), "updates": updates}})
    want = np.linalg.solve(a.mean(axis=(0, 1)), b.mean(axis=(0, 1)))
    np.testing.assert_allclose(found["theta_star"], want)
