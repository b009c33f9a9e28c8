"""One call of the Go program, which never outlives the call."""

import contextlib
import json
import os
import queue
import subprocess
import sys
import tempfile
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from ._errors import BadInput, CheckFailed, Failed, ProgramWarning
from ._progress import Progress

ERRORS: dict[int, type[Exception]] = {2: BadInput, 3: CheckFailed}  # by exit status
LONGEST_WAIT = 0.1  # in seconds, after which Python looks for an interrupt


def locate() -> Path:
    """Return the program that TDSDE_PROGRAM names, or else the package's own."""
    own = Path(__file__).parent / "bin" / ("tdsde.exe" if sys.platform == "win32" else "tdsde")
    program = Path(os.environ.get("TDSDE_PROGRAM", own))
    if not program.is_file():
        raise Failed(f"{program} is missing; install tdsde with pip, or set TDSDE_PROGRAM")
    return program.absolute()


@dataclass
class Reply:
    """What the program printed, and the error that its exit status stands for."""

    output: str
    error: Exception | None

    def checked_output(self) -> str:
        if self.error is not None:
            raise self.error
        return self.output


def call(arguments: Sequence[str], line: str = "", reword: Callable[[str], str] = str) -> Reply:
    """Run the program, with an experiment on one line as its input if there is one.

    Any exception here, as from Ctrl-C, makes the program save and stop before it is raised. So
    does the death of this process, which closes the program's input.
    """
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            [locate(), "--events", "--stop-with-stdin", *arguments],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=subprocess.PIPE,
            # Ctrl-C must reach the program once only, through us: a second makes it stop unsaved.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        assert process.stderr
        log = _Log(process.stderr)
        try:
            if line:
                _send(process, line.encode() + b"\n")
            message = _follow(log, reword)
            process.wait()
        finally:
            _stop(process, log)
        output.seek(0)
        status = process.returncode
        crashed = message.startswith(("panic: ", "fatal error: "))  # for which Go also exits with 2
        kind = Failed if crashed else ERRORS.get(status, Failed)
        error = kind(message or f"tdsde ended with status {status}")
        return Reply(output.read().decode(), error if status else None)


class _Log:
    """The lines of the program's stderr, in a way that an interrupt can always break off.

    Some interrupts, as in Jupyter on Windows, wake no blocked call. So a thread does the reading,
    and the caller never waits for long.
    """

    def __init__(self, stream: IO[bytes]) -> None:
        self._lines: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._reader = threading.Thread(target=self._read, args=[stream], daemon=True)
        self._reader.start()

    def _read(self, stream: IO[bytes]) -> None:
        try:
            with stream:
                for line in stream:
                    self._lines.put(line)
        finally:
            self._lines.put(None)

    def __iter__(self) -> Iterator[bytes]:
        while True:
            with contextlib.suppress(queue.Empty):
                if (line := self._lines.get(timeout=LONGEST_WAIT)) is None:
                    return
                yield line

    def await_end(self) -> None:
        while self._reader.is_alive():
            self._reader.join(LONGEST_WAIT)


def _send(process: "subprocess.Popen[bytes]", data: bytes) -> None:
    assert process.stdin
    with contextlib.suppress(OSError):  # the program has ended, and its status says why
        process.stdin.write(data)
        process.stdin.flush()


def _follow(events: Iterable[bytes], reword: Callable[[str], str]) -> str:
    """Pass on progress and warnings until the program ends, and return what it said of errors."""
    progress, errors = Progress(), []
    try:
        for line in events:
            text = line.decode(errors="replace").rstrip()
            is_event = text.startswith('{"')  # the trace of a crash is not
            event = json.loads(text) if is_event else {"event": "error", "text": text}
            match event["event"]:
                case "progress":
                    progress.show(float(event.get("fraction", 0)), event["text"])
                case "note":
                    progress.note(event["text"])
                case "warning":
                    progress.clear()
                    warnings.warn(
                        reword(event["text"]), ProgramWarning, stacklevel=_callers_level()
                    )
                case "error":
                    errors.append(reword(event["text"]))
    finally:
        progress.clear()
    return "\n".join(errors)


def _callers_level() -> int:
    """Return the stacklevel at which a warning points to the first line outside this package."""
    level, frame = 1, sys._getframe(1)
    while frame.f_back is not None and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    return level


def _stop(process: "subprocess.Popen[bytes]", log: _Log) -> None:
    """Ask the program to save and stop, and wait for it. A second Ctrl-C kills it."""
    assert process.stdin
    try:
        _send(process, b"\n")  # closing is not enough while a forked child shares the pipe
        log.await_end()
        process.wait()
    finally:
        process.kill()
        process.wait()
        with contextlib.suppress(OSError):  # of what it did not read
            process.stdin.close()
