"""A long run's progress, on one line that is gone when the run ends."""

import shutil
import sys
import time

BAR_WIDTH = 20
LINES_IN_A_LOG = 10
QUIET_SECONDS = 0.5  # so that a loop of small runs prints nothing


class Progress:
    """Redraws its line in a terminal or a notebook, and adds a few lines to a log."""

    def __init__(self) -> None:
        in_notebook = type(sys.stderr).__module__.startswith(("ipykernel", "google.colab"))
        # A notebook shows stderr as an alarm.
        self.stream = sys.stdout if in_notebook else sys.stderr
        self.redraws = in_notebook or (self.stream is not None and self.stream.isatty())
        self.drawn = 0  # the length of the line on show
        self.logged = 0
        self.started = time.monotonic()

    def show(self, fraction: float, text: str) -> None:
        if self.redraws:
            filled = round(fraction * BAR_WIDTH)
            self._draw(f"[{'#' * filled:{BAR_WIDTH}}] {text}")
        elif fraction * LINES_IN_A_LOG >= self.logged:
            print(f"tdsde: {fraction:.0%}, {text}", file=self.stream, flush=True)
            self.logged = int(fraction * LINES_IN_A_LOG) + 1

    def note(self, text: str) -> None:
        """Show the stage that the work has reached."""
        if time.monotonic() - self.started < QUIET_SECONDS:
            return
        if self.redraws:
            self._draw(" ".join(text.split()))
        else:
            print(f"tdsde: {text}", file=self.stream, flush=True)

    def _draw(self, line: str) -> None:
        line = line[: shutil.get_terminal_size().columns - 1]
        print("\r" + line.ljust(self.drawn), end="", file=self.stream, flush=True)
        self.drawn = len(line)

    def clear(self) -> None:
        if self.drawn:
            print("\r" + " " * self.drawn + "\r", end="", file=self.stream, flush=True)
            self.drawn = 0
