"""Each form of a value must give the fixed point that NumPy finds."""

import json
from fractions import Fraction
from pathlib import Path

import gymnasium
import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse

import tdsde

STATES = ["low", "été", 'a "b", c']
HALVES = [0.5, 1.5, 2.5]


def fixed_point(transitions, rewards, features, discount):
    eigenvalues, vectors = np.linalg.eig(transitions.T)
    law = vectors[:, np.argmax(eigenvalues.real)].real
    weighted = features.T * law / law.sum()
    A = weighted @ (features - discount * transitions @ features)
    return np.linalg.solve(A, weighted @ rewards)


def as_list(P):
    rows = [(s, after, p) for (s, after), p in np.ndenumerate(P)]
    return pd.DataFrame(rows, columns=["from", "to", "probability"])


FORMS = {
    "list": ("transitions", lambda P: P.tolist()),
    "rows": ("transitions", tuple),
    "float32 in Fortran order": ("transitions", lambda P: np.asfortranarray(P, np.float32)),
    "fractions": ("transitions", np.vectorize(Fraction)),
    "CSR": ("transitions", scipy.sparse.csr_array),
    "DOK": ("transitions", scipy.sparse.dok_matrix),
    "unlabelled frame": ("transitions", pd.DataFrame),
    "named columns": ("transitions", lambda P: pd.DataFrame(P, columns=STATES)),
    "list of transitions": ("transitions", as_list),
    "filtered list": ("transitions", lambda P: as_list(P).query("probability > 0")[::-1]),
    "indexed list": ("transitions", lambda P: as_list(P).set_index(["from", "to"])),
    "Polars list": ("transitions", lambda P: pl.from_pandas(as_list(P))),
    "stacked series": ("transitions", lambda P: pd.DataFrame(P).stack().rename("probability")),
    "states named by floats": ("transitions", lambda P: pd.DataFrame(P, HALVES, HALVES)),
    "long doubles": ("rewards", lambda r: r.astype(np.longdouble)),
    "columns named by floats": ("features", lambda Phi: pd.DataFrame(Phi, columns=HALVES[:2])),
    "columns of one name": ("features", lambda Phi: pd.DataFrame(Phi, columns=["x", "x"])),
    "series for rows": ("features", lambda Phi: [pd.Series(row) for row in Phi]),
    "series by state": ("transitions", lambda P: {s: pd.Series(P[s])[::-1] for s in range(3)}),
    "records": ("features", lambda Phi: pd.DataFrame(Phi).rename_axis("state")[::-1].to_records()),
    "integers": ("rewards", lambda r: r.astype(np.int8)),
    "series": ("rewards", pd.Series),
    "shuffled series": ("rewards", lambda r: pd.Series(r)[[2, 0, 1]]),
    "map": ("rewards", lambda r: dict(zip(np.arange(3), r, strict=True))),
    "sparse features": ("features", scipy.sparse.coo_array),
    "named features": ("features", lambda Phi: pd.DataFrame(Phi, columns=["x", "y"])),
    "scalar": ("discount", np.float32),
    "array of no dimensions": ("discount", np.array),
}


@pytest.mark.filterwarnings("ignore:.*matched by position")
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("as_keyword", [False, True])
def test_forms(problem, form, as_keyword):
    key, convert = FORMS[form]
    if as_keyword:
        got = tdsde.inspect({"problem": problem}, **{f"problem.{key}": convert(problem[key])})
    else:
        got = tdsde.inspect({"problem": problem | {key: convert(problem[key])}})
    np.testing.assert_allclose(got["theta_star"], fixed_point(**problem), rtol=1e-10)


def test_frames_are_matched_by_their_labels(problem):
    labelled = problem | {
        "transitions": pd.DataFrame(problem["transitions"], STATES, STATES).iloc[:, [1, 2, 0]],
        "rewards": pd.Series(problem["rewards"], pd.Index(STATES, name="state"))[::-1],
        "features": pd.DataFrame(problem["features"], STATES).iloc[[2, 0, 1]],
    }
    got = tdsde.inspect({"problem": labelled})
    assert got["labels"] == STATES
    np.testing.assert_allclose(got["theta_star"], fixed_point(**problem), rtol=1e-10)


def test_a_default_index_names_the_states(problem):
    order = [2, 0, 1]
    shuffled = pd.DataFrame(problem["transitions"]).iloc[order, order]
    frames = {
        "rewards": pd.Series(problem["rewards"]),
        "features": pd.DataFrame(problem["features"]),
    }
    got = tdsde.inspect({"problem": problem | frames | {"transitions": shuffled}})
    np.testing.assert_allclose(got["theta_star"], fixed_point(**problem), rtol=1e-10)


def test_an_index_of_rows_and_columns_is_labels_and_a_time_is_refused(problem):
    cells = pd.MultiIndex.from_tuples([(0, 0), (0, 1), (1, 0)], names=["row", "column"])
    grid = problem | {
        "transitions": pd.DataFrame(problem["transitions"], cells, cells),
        "rewards": pd.Series(problem["rewards"], cells)[::-1],
        "features": pd.DataFrame(problem["features"], cells)[::-1],
    }
    got = tdsde.inspect({"problem": grid})
    assert got["labels"] == ["(0, 0)", "(0, 1)", "(1, 0)"]
    np.testing.assert_allclose(got["theta_star"], fixed_point(**problem), rtol=1e-10)
    timed = pd.DataFrame(problem["features"]).assign(when=pd.date_range("2024-01-01", periods=3))
    with pytest.raises(tdsde.BadInput, match=r'"when" holds dates'):
        tdsde.inspect({"problem": problem | {"features": timed}})


@pytest.mark.parametrize(
    "form", [np.array, list, lambda mask: pd.Series(mask, dtype=object)[::-1], pd.DataFrame]
)
def test_a_mask_of_terminal_states(problem, form):
    episodic = problem | {"terminal": form(np.arange(3) == 2), "restart": 0, "features": "tabular"}
    live = problem["transitions"][:2, :2]
    want = np.linalg.solve(np.eye(2) - problem["discount"] * live, problem["rewards"][:2])
    with pytest.warns(tdsde.ProgramWarning, match="never paid"):
        np.testing.assert_allclose(tdsde.inspect({"problem": episodic})["theta_star"], want)


@pytest.mark.filterwarnings("ignore::tdsde.ProgramWarning")
def test_long_lists_and_dicts_as_keywords():
    n, random = 200, np.random.default_rng(1)
    P, R = random.dirichlet(np.ones(n), n), random.normal(size=(n, n))
    problem = {"features": random.normal(size=(n, 2)), "discount": 0.5}
    by_state = {s: dict(enumerate(row)) for s, row in enumerate(R)}
    keywords = {"problem.transitions": P.tolist(), "problem.rewards": by_state}
    got = tdsde.inspect({"problem": problem}, **keywords)
    want = fixed_point(P, (P * R).sum(axis=1), **problem)
    np.testing.assert_allclose(got["theta_star"], want, rtol=1e-8)


def test_the_names_of_a_frames_axes_count(problem):
    moves = {"transitions": np.stack([problem["transitions"]] * 2), "policy": "uniform"}
    rewards = pd.DataFrame(np.ones((3, 2))).rename_axis(index="state", columns="next_state")
    with pytest.raises(tdsde.BadInput, match="state 2 is entered but has no column"):
        tdsde.inspect({"problem": problem | moves | {"rewards": rewards}})
    by_arrival = pd.DataFrame(np.arange(9).reshape(3, 3)).rename_axis(columns="from")
    with pytest.raises(tdsde.BadInput, match="two readings fit"):
        tdsde.inspect({"problem": problem | {"rewards": by_arrival}})


def test_a_warning_names_the_key_and_changes_no_byte(small):
    small["problem"]["transitions"] = np.full((3, 3), 0.33)
    for folder in "first", "second":
        with pytest.warns(tdsde.ProgramWarning, match=r"^problem\.transitions: the row"):
            result = tdsde.run(small, out=folder)
    assert "problem.transitions: the row" in result.problems.note[0]
    assert (
        Path("first/problems.parquet").read_bytes() == Path("second/problems.parquet").read_bytes()
    )


def test_indicator_features(problem):
    groups = pd.get_dummies(pd.Series(["a", "b", "a"]))
    want = fixed_point(**problem | {"features": groups.to_numpy(float)})
    for features in groups, groups.to_numpy():
        got = tdsde.inspect({"problem": problem | {"features": features}})
        np.testing.assert_allclose(got["theta_star"], want, rtol=1e-10)


@pytest.mark.filterwarnings("ignore::tdsde.ProgramWarning")
def test_long_vectors():
    n, random = 300, np.random.default_rng(1)
    step = np.eye(n)
    moves = sum(step[random.permutation(n)] for _ in range(4)) / 4
    problem = {
        "transitions": moves,
        "rewards": random.normal(size=n),
        "features": random.normal(size=(n, 2)),
        "discount": 0.5,
    }
    got = tdsde.inspect({"problem": problem}, start=np.full(n, 1 / n))
    np.testing.assert_allclose(got["theta_star"], fixed_point(**problem), rtol=1e-8)


@pytest.mark.parametrize("form", [np.stack, lambda each: [*map(scipy.sparse.csr_array, each)]])
def test_a_matrix_for_each_action(problem, form):
    P, Q = problem["transitions"], np.full((3, 3), 1 / 3)
    policy = np.array([[0.25, 0.75], [0.5, 0.5], [1, 0]])
    rewards = np.array([[1, 2], [3, 4], [5, -6]])
    actions = {"transitions": form([P, Q]), "rewards": rewards, "policy": policy}
    chain = {
        "transitions": policy[:, :1] * P + policy[:, 1:] * Q,
        "rewards": (policy * rewards).sum(axis=1),
    }
    got = tdsde.inspect({"problem": problem | actions})
    np.testing.assert_allclose(got["theta_star"], fixed_point(**problem | chain), rtol=1e-10)


def test_a_linear_recursion():
    A, b = np.array([[[2, 1], [0, 1]], [[1, 0], [-1, 3]]]), np.array([[1, 0], [2, 1]])
    problem = {"transitions": np.full((2, 2), 0.5), "updates": {"A": A, "b": b}}
    want = np.linalg.solve(A.mean(axis=0), b.mean(axis=0))
    np.testing.assert_allclose(tdsde.inspect({"problem": problem})["theta_star"], want, rtol=1e-10)


def test_sweeps_of_arrays(problem):
    maps, discounts = np.stack([problem["features"], np.eye(3, 2)]), np.linspace(0.25, 0.5, 2)
    sweep = {"problem.discount": discounts, "problem.features": maps}
    got = tdsde.inspect({"problem": problem, "sweep": sweep})
    want = [
        fixed_point(**problem | {"discount": g, "features": f}) for g in discounts for f in maps
    ]
    np.testing.assert_allclose([variant["theta_star"] for variant in got], want, rtol=1e-10)
    assert got[1]["variant"] == "problem.discount=0.25,problem.features=features-1.npy"


def test_a_dicts_files_are_relative_to_the_working_directory(problem):
    np.save("P.npy", problem["transitions"])
    for path in "P.npy", Path("P.npy"):
        got = tdsde.inspect({"problem": problem | {"transitions": path}})
        np.testing.assert_allclose(got["theta_star"], fixed_point(**problem), rtol=1e-10)


def test_refusals_name_the_key(problem):
    missing = np.ma.masked_equal(problem["features"], 0.5)
    for key, value in [
        ("transitions", 2 * problem["transitions"]),
        ("features", missing),
        ("features", pd.DataFrame(missing, columns=["x", "y"])),
        ("rewards", np.array([1, np.nan, 3])),
        ("discount", np.inf),
    ]:
        with pytest.raises(tdsde.BadInput, match=f"problem.{key}") as refusal:
            tdsde.inspect({"problem": problem | {key: value}})
        assert isinstance(refusal.value, ValueError)
        assert "tdsde-" not in str(refusal.value)
    with pytest.raises(TypeError, match=r"problem\.rewards\[1\]: tdsde cannot take a complex"):
        tdsde.inspect({"problem": problem | {"rewards": [1, 2j, 3]}})


@pytest.mark.filterwarnings("ignore::tdsde.ProgramWarning")
def test_gymnasium():
    lake = gymnasium.make("FrozenLake-v1")
    P, r = np.zeros((16, 16)), np.zeros(16)
    for s, actions in lake.unwrapped.P.items():
        for outcomes in actions.values():
            for p, after, reward, done in outcomes:
                P[s, after] += p / 4 * (not done)
                r[s] += p / 4 * reward
    want = np.linalg.solve(np.eye(16) - 0.9 * P, r)
    got = tdsde.inspect({"problem": {"gymnasium": lake, "discount": 0.9}})["true_values"]
    assert np.isnan(got).sum() == 5  # the holes and the goal
    np.testing.assert_allclose(np.nan_to_num(got), want, atol=1e-12)


def test_environments_that_do_not_act_as_they_list_are_refused():
    taxi = max(name for name in gymnasium.registry if name.startswith("Taxi-"))
    for reason, env in {
        "fickle": gymnasium.make(taxi, fickle_passenger=True),
        "ClipReward": gymnasium.wrappers.ClipReward(gymnasium.make(taxi), -1, 1),
        "does not list": gymnasium.make("CartPole-v1"),
    }.items():
        with pytest.raises(tdsde.BadInput, match=reason):
            tdsde.inspect({"problem": {"gymnasium": env, "discount": 0.9}})
    tdsde.export_gymnasium(gymnasium.make(taxi), "taxi.json")
    assert len(json.loads(Path("taxi.json").read_text())["P"]) == 500
