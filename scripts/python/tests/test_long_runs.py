"""Progress, interrupts and death, on a run that would take minutes."""

import _thread
import io
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import tdsde
from tdsde import _progress

LONG = {"problem": {"preset": "three-state"}, "stepsizes": [2**-8], "models": [], "paths": 2e8}
posix = pytest.mark.skipif(sys.platform == "win32", reason="it sends signals")


def interrupted(monkeypatch, **keys):
    """Run LONG until its progress shows."""

    def press_control_c(self, fraction, text):
        if fraction > 0:
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(_progress.Progress, "show", press_control_c)
    with pytest.raises(KeyboardInterrupt):
        tdsde.run(LONG, workers=1, **keys)


def paths_done(folder):
    return tdsde.read(folder).moments.paths.max()


@pytest.fixture
def started(monkeypatch):
    """The processes that the test starts."""
    processes, start = [], subprocess.Popen

    def note(*args, **options):
        processes.append(start(*args, **options))
        return processes[-1]

    monkeypatch.setattr(subprocess, "Popen", note)
    return processes


@posix
def test_an_interrupt_saves_the_work_and_leaves_no_process(monkeypatch, started):
    interrupted(monkeypatch, out="out")
    assert started[0].returncode > 128
    assert 0 < paths_done("out") < LONG["paths"]


def test_an_interrupt_that_wakes_no_read_stops_a_quiet_run(started):
    def interrupt_once_it_has_begun():
        while not Path("out/checkpoint.bin").exists():
            time.sleep(0.01)
        _thread.interrupt_main()

    threading.Thread(target=interrupt_once_it_has_begun, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        tdsde.run(LONG, out="out", workers=1, quiet=True)
    assert started[0].returncode > 128  # it was stopped, and did not run to its end


@posix
def test_without_out_the_same_call_carries_on(monkeypatch):
    monkeypatch.setattr(tdsde._commands, "_interrupted", {})
    done = []
    for attempt in "first", "second":
        interrupted(monkeypatch)
        (files,) = tdsde._commands._interrupted.values()
        tdsde._result.store_files(Path(attempt), files)
        done.append(paths_done(attempt))
        files["marker"] = files.get("marker", b"") + b"+"
    assert 0 < done[0] < done[1] and files["marker"] == b"++"


@posix
def test_the_program_saves_and_stops_when_python_is_killed():
    script = f"import tdsde; tdsde.run({LONG}, out='out', workers=1)"
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE) as python:
        assert any(b"%, about" in line for line in python.stderr)  # progress, as a log gets it
        python.kill()
    deadline = time.monotonic() + 30
    while not Path("out/moments.parquet").exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert paths_done("out") < LONG["paths"]
    for scratch in Path(os.environ["TMPDIR"]).glob(
        "tdsde-*"
    ):  # which a killed Python cannot remove
        scratch.rmdir()


class Terminal(io.StringIO):
    def isatty(self):
        return True


class Notebook(io.StringIO):
    __module__ = "ipykernel.iostream"


@pytest.mark.parametrize("kind", [Terminal, Notebook])
def test_progress_is_one_line_that_goes_away(monkeypatch, kind):
    screen = kind()
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setattr(sys, "stdout", screen)
    progress = _progress.Progress()
    progress.show(0.25, "a minute left")
    progress.show(0.5, "soon")
    progress.clear()
    _, first, second, blank, end = screen.getvalue().split("\r")
    assert (first.count("#"), second.count("#"), end) == (5, 10, "")
    assert len(second) == len(first) and blank.isspace()
