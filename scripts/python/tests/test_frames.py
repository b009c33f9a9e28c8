"""A frame gives one problem in every form that pandas saves, or is refused."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

import tdsde

pytestmark = pytest.mark.filterwarnings("ignore::tdsde.ProgramWarning")

N = 4
LABELS = [list(range(N)), ["low", "#2", "a/b", "é"], [10, 30, 20, 5]]
# Each form's writer, and what its outermost keys are if it is a map of maps.
FORMS = {
    "f.csv": (pd.DataFrame.to_csv, None),
    "f.parquet": (pd.DataFrame.to_parquet, None),
    "f.xlsx": (pd.DataFrame.to_excel, None),
    **{
        f"{orient}.json": (partial(pd.DataFrame.to_json, orient=orient, double_precision=15), outer)
        for orient, outer in {"columns": "columns", "index": "rows", "split": None}.items()
    },
    "table.json": (partial(pd.DataFrame.to_json, orient="table", double_precision=15), None),
}


def forms_of(frame):
    """Yield the frame itself and each file of it, with what settles that file's two readings."""
    yield frame, None
    for name, (write, outer) in FORMS.items():
        write(frame, name)
        yield name, outer
    # These two keep no index, so it goes into a column.
    records = frame.rename_axis("state").reset_index()
    for lines in False, True:
        records.to_json("records.json", orient="records", lines=lines, double_precision=15)
        yield "records.json", None


def values_by_label(problem):
    got = tdsde.inspect({"problem": problem}, paths=0, models=[], exact=False)
    return dict(zip(got["labels"] or map(str, range(N)), got["values"], strict=True))


@pytest.mark.parametrize("seed", range(9))
def test_every_form_of_a_frame_gives_the_same_problem(seed):
    random = np.random.default_rng(seed)
    labels, key = LABELS[seed % 3], ["transitions", "rewards", "features"][seed // 3]
    P, R = random.dirichlet(np.ones(N), N), random.normal(size=(N, N))
    Phi = random.normal(size=(N, random.integers(1, N + 1)))
    law = np.linalg.matrix_power(P, 1000)[0]
    weighted = Phi.T * law
    theta = np.linalg.solve(weighted @ (Phi - 0.5 * P @ Phi), weighted @ (P * R).sum(axis=1))
    want = dict(zip(map(str, labels), Phi @ theta, strict=True))

    arrays = {"transitions": P, "rewards": R, "features": Phi}
    problem = {name: dict(zip(labels, array, strict=True)) for name, array in arrays.items()}
    problem["discount"] = 0.5
    frame = pd.DataFrame(arrays[key], labels, None if key == "features" else labels)
    order = [np.arange(N), random.permutation(N), slice(None, None, -1)][(seed + seed // 3) % 3]
    frame = frame.iloc[order].rename_axis(random.choice([None, "id", "state"]))
    for value, outer in forms_of(frame):
        try:
            got = values_by_label(problem | {key: value})
        except tdsde.BadInput as refusal:
            assert outer and "outer: rows" in str(refusal), value
            got = values_by_label(problem | {key: {"file": value, "outer": outer}})
        assert got == pytest.approx(want), value
