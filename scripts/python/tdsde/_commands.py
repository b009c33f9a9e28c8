"""The program's commands, as functions."""

import contextlib
import json
import os
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import _program
from ._errors import CheckFailed
from ._inputs import Inputs
from ._result import Result, load_files, store_files

Folder = str | os.PathLike[str]
Experiment = str | os.PathLike[str] | Mapping[str, Any] | None

# The saved work of interrupted runs that had no `out`, by the fingerprint of their request.
_interrupted: dict[str, dict[str, bytes]] = {}


def run(
    experiment: Experiment = None,
    *,
    out: Folder | None = None,
    report: bool = False,
    workers: int | None = None,
    kernel: str | None = None,
    quiet: bool = False,
    force: bool = False,
    check: bool = False,
    shard: str | None = None,
    **keys: Any,
) -> Result:
    """Run an experiment: a file, a dict of its keys, or by default the built-in one.

    Other keywords override the experiment's keys, as in `paths=0` or
    `**{"problem.discount": 0.5}`. The results go to the folder `out`, with `report.html` and the
    figures if `report` is set, or else stay in memory. The remaining arguments are the flags of
    `tdsde run`. After an interrupt, the same call carries on.
    """
    flags = _flags(
        workers=workers, kernel=kernel, quiet=quiet, force=force, check=check, shard=shard
    )
    with _request("run", experiment, keys) as request:
        return _result(request, flags, out, report)


def reproduce(
    experiment: Experiment = None,
    *,
    out: Folder | None = None,
    report: bool = False,
    workers: int | None = None,
    kernel: str | None = None,
    quiet: bool = False,
    force: bool = False,
    **keys: Any,
) -> Result:
    """Test each claim of the paper, which the table `claims` lists. The arguments are run's."""
    flags = _flags(workers=workers, kernel=kernel, quiet=quiet, force=force)
    with _request("reproduce", experiment, keys) as request:
        return _result(request, flags, out, report)


def inspect(experiment: Experiment = None, **keys: Any) -> Any:
    """Return what the theory says of the problem, and what a run would cost. It simulates nothing.

    That is the dict of `tdsde inspect --json`, or for a sweep a list of them, with each vector
    and matrix as a NumPy array.
    """
    with _request("inspect", experiment, keys) as request:
        return _with_arrays(json.loads(request.send(["--json"]).checked_output()))


def read(folder: Folder) -> Result:
    """Return the results that a run, from here or from the command line, left in a folder."""
    path = Path(folder).absolute()
    return Result(_program.call(["report", "--summary", "--", str(path)]).checked_output(), path)


@dataclass
class _Request:
    """A command and its experiment, in the program's terms."""

    command: str
    arguments: list[str]
    line: str  # the program's input
    inputs: Inputs

    def send(self, flags: list[str]) -> _program.Reply:
        return _program.call([self.command, *flags, *self.arguments], self.line, self.inputs.reword)

    def fingerprint(self) -> str:
        return self.inputs.fingerprint([self.command, *self.arguments, self.line])


@contextlib.contextmanager
def _request(command: str, experiment: Experiment, keys: Mapping[str, Any]) -> Iterator[_Request]:
    with tempfile.TemporaryDirectory(prefix="tdsde-") as scratch:
        inputs, line = Inputs(Path(scratch)), ""
        arguments = [f"--set={key}={inputs.argument(value, key)}" for key, value in keys.items()]
        if isinstance(experiment, str | os.PathLike):
            arguments += ["--", os.fspath(experiment)]
        elif experiment is not None:
            arguments, line = [*arguments, "-"], inputs.text(experiment)
        yield _Request(command, arguments, line, inputs)


def _flags(**values: Any) -> list[str]:
    given = {name: value for name, value in values.items() if value not in (None, False)}
    return [f"--{name}" if value is True else f"--{name}={value}" for name, value in given.items()]


def _result(request: _Request, flags: list[str], out: Folder | None, report: bool) -> Result:
    folder = request.inputs.folder / "results" if out is None else Path(out).absolute()
    flags = [*flags, "--json", f"--out={folder}", *([] if report else ["--no-report"])]
    if out is None and _interrupted:
        store_files(folder, _interrupted.pop(request.fingerprint(), {}))
        flags.append("--force")  # the experiment's file may have been edited since
    try:
        reply = request.send(flags)
    except KeyboardInterrupt as interrupt:
        if out is None:
            _interrupted[request.fingerprint()] = load_files(folder)
        interrupt.add_note("tdsde has kept the finished work, and the same call carries on.")
        raise
    if reply.error is not None and not isinstance(reply.error, CheckFailed):
        raise reply.error
    printed = json.loads(reply.output)
    summary = printed.get("summary") or f"Shard {printed['shard']} is complete."
    result = Result(summary, load_files(folder) if out is None else folder)
    if reply.error is not None:
        reply.error.result = result
        raise reply.error
    return result


def _with_arrays(value: Any) -> Any:
    """Turn each list of numbers, or of such lists, into an array, with NaN for null."""
    import numpy as np

    if isinstance(value, dict):
        return {key: _with_arrays(item) for key, item in value.items()}
    if not isinstance(value, list) or not value:
        return value
    row = value[0] if isinstance(value[0], list) else value
    if all(item is None or type(item) in (int, float) for item in row):
        return np.array(value, dtype=float)
    return [_with_arrays(item) for item in value]
