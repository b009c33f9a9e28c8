import html
import multiprocessing
import os
import pickle
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import tdsde

CHECKOUT = Path(os.environ.get("TDSDE_CHECKOUT") or Path(__file__).parents[3])


def test_a_result_is_the_commands():
    Path("boyan.yaml").write_text("problem: {preset: boyan}\nmodels: [sde]\nstepsizes: [0.1]")
    command = ["tdsde", "run", "boyan.yaml", "--set=paths=64", "--out=command", "--no-report"]
    printed = subprocess.check_output(command, text=True)
    result = tdsde.run("boyan.yaml", paths=np.int64(64), workers=1)
    assert printed.startswith(str(result)) and "sde" in str(result)
    assert str(tdsde.read("command")) == str(result)
    assert {"rates", "moments", "problems"} <= set(result.tables) <= set(dir(result))
    for name in result.tables:
        assert_frame_equal(getattr(result, name), pd.read_parquet(f"command/{name}.parquet"))
    with pytest.raises(AttributeError, match=r"it has .*rates"):
        _ = result.rate


def test_fastparquet_reads_every_table(small):
    # Some columns then have nulls among their integers, and several pages.
    sweep = {"start": ["stationary", "uniform"], "paths": [0, 64], "problem.discount": [0.25, 0.5]}
    tests = [f"theta1 + {i}" for i in range(20)]
    result = tdsde.run(small, tests=tests, floor=False, out="out", sweep=sweep)
    for name in result.tables:
        got = pd.read_parquet(f"out/{name}.parquet", engine="fastparquet")
        want = pd.read_parquet(f"out/{name}.parquet")
        assert got.isna().equals(want.isna())
        assert all(
            got[column].dropna().tolist() == want[column].dropna().tolist() for column in want
        )


def test_without_out_nothing_is_written_until_it_is_saved(small):
    result = tdsde.run(small)
    assert result.folder is None and not list(Path().iterdir())
    result.save("saved")
    assert Path("saved/report.html").read_text("utf-8") == result.html
    assert_frame_equal(tdsde.run("saved/experiment.yaml").rates, result.rates)
    assert tdsde.run(small, paths=32, out="saved").moments.paths.max() == 32
    with pytest.raises(tdsde.BadInput, match="not empty"):
        result.save("saved")


def test_the_report_is_drawn_only_when_asked_for(small):
    result = tdsde.run(small, out="out")
    assert not Path("out/report.html").exists() and not Path("out/figures").exists()
    assert "<svg" in result.html and html.escape(result.html) in result._repr_html_()
    tdsde.run(small, out="out", report=True)
    assert Path("out/report.html").read_text("utf-8") == result.html
    tdsde.run(small, out="out")
    assert Path("out/report.html").read_text("utf-8") == result.html
    tdsde.run(small, out="out", paths=32)
    assert not Path("out/report.html").exists() and not Path("out/figures").exists()


@pytest.mark.parametrize("version", [1, 2])
def test_earlier_formats_have_every_column(small, version):
    folder = CHECKOUT / f"runner/tables/testdata/format-{version}"
    old, new = tdsde.read(folder), tdsde.run(small, floor=False)
    for name in old.tables:
        stored = pd.read_parquet(folder / f"{name}.parquet")
        assert_frame_equal(getattr(old, name)[stored.columns], stored)
    for name in set(new.tables) & set(old.tables):
        columns = list(getattr(new, name))
        assert list(getattr(old, name))[: len(columns)] == columns  # swept keys come after
    assert set(old.stationary.iterate) == {"last"} and old.rates.budget_needed.isna().all()
    if version == 1:
        assert set(old.problems.algorithm) == {"td"} and set(old.problems["lambda"]) == {0}
        assert set(old.outcomes.ratio) == {1} and set(old.rates.reason) == {""}
        assert old.problems.off_policy.dtype == bool and old.problems.eta.dtype == float


def test_a_result_never_shows_a_later_runs_tables(small):
    first = tdsde.run(small, out="out")
    rates = first.rates
    with pytest.raises(tdsde.BadInput, match="another experiment"):
        tdsde.run(small, horizon=1, out="out")
    tdsde.run(small, horizon=1, out="out", force=True)
    assert first.rates is rates
    with pytest.raises(tdsde.Failed, match="replaced"):
        _ = first.moments


def test_read_refuses_a_folder_without_results():
    with pytest.raises(tdsde.BadInput, match="no tables"):
        tdsde.read(".")


def test_inspect_gives_arrays(small):
    got = tdsde.inspect(small)
    A, sigma = got["A"], got["sigma"]
    np.testing.assert_allclose(A @ sigma + sigma @ A.T, got["gamma_star"], rtol=1e-10)
    assert got["tests"] == ["theta1"] and got["warnings"] == []


def test_warnings_point_to_the_caller(small):
    dependent = np.array([[1, 2], [2, 4], [3, 6]])
    with pytest.warns(tdsde.ProgramWarning, match="A3") as caught:
        tdsde.run(small, **{"problem.features": dependent})
    assert caught[0].filename == __file__


def test_shards_merge_to_the_whole(small):
    for i in range(2):
        assert tdsde.run(small, paths=4000, shard=f"{i}/2", out=f"shard-{i}").tables == []
    subprocess.check_output(["tdsde", "merge", "shard-0", "shard-1", "--out=all", "--no-report"])
    assert_frame_equal(tdsde.read("all").moments, tdsde.run(small, paths=4000).moments)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # of fork, beside pandas's threads
@pytest.mark.parametrize(
    "method", sorted({"fork", "spawn"} & {*multiprocessing.get_all_start_methods()})
)
def test_multiprocessing(small, method):
    experiments = [small | {"horizon": horizon} for horizon in (1, 2, 3)]
    here = pickle.loads(pickle.dumps(tdsde.run(small)))
    with multiprocessing.get_context(method).Pool(2) as pool:
        results = pool.map(tdsde.run, experiments)
        with pytest.raises(tdsde.BadInput, match="horizon"):
            pool.apply(tdsde.run, [small | {"horizon": -1}])
    assert [result.problems.horizon.item() for result in results] == [1, 2, 3]
    assert_frame_equal(results[1].rates, here.rates)


@pytest.mark.filterwarnings("ignore::tdsde.ProgramWarning")
def test_reproduce(problem):
    result = tdsde.reproduce({"problem": problem}, paths=0)
    assert "weak-order" in set(result.claims.claim) and "weak-order" in str(result)


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a shell script")
def test_exit_statuses(small, monkeypatch):
    assert tdsde.run(small, check=True).rates.verdict.isin(["inconsistent"]).sum() == 0
    # No problem refutes the theorem, so a stand-in ends a real run badly.
    real, stand_in = shlex.quote(str(tdsde._program.locate())), Path("stand-in")
    stand_in.write_text(f'#!/bin/sh\n{real} "$@"\necho "$LAST_WORDS" >&2\nexit $STATUS')
    stand_in.chmod(0o755)
    monkeypatch.setenv("TDSDE_PROGRAM", str(stand_in))
    monkeypatch.setenv("STATUS", "3")
    monkeypatch.setenv("LAST_WORDS", "")
    with pytest.raises(tdsde.CheckFailed) as failure:
        tdsde.run(small, check=True)
    assert set(pickle.loads(pickle.dumps(failure.value)).result.rates.model) == {"sde"}
    monkeypatch.setenv("LAST_WORDS", "panic: trouble")
    for status in "1", "2":  # Go's status for a crash is also that of a refusal
        monkeypatch.setenv("STATUS", status)
        with pytest.raises(tdsde.Failed, match="panic: trouble"):
            tdsde.run(small)
