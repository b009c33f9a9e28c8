"""Times tdsde beside C, Numba and NumPy, and prints the ratios with their targets.

"The peer" is C, or for TD(0) and the SDE the faster of C and Numba.
A missed target is shown, and is no failure; the exit status is 1 when the simulations disagree.
"""

import argparse
import math
import subprocess
import sys
import tempfile
from fnmatch import fnmatch
from pathlib import Path

from agreement import DisagreementError
from command import Tdsde, cpu_seconds
from rows import ROWS, Ratio


def line(ratio: Ratio) -> str:
    value = f"{ratio.value:,.0f}" if ratio.value >= 100 else f"{ratio.value:#.3g}"
    target = f"≥ {ratio.low:,g}×" if math.isinf(ratio.high) else f"≤ {ratio.high:g}×"
    if ratio.low == 0 and math.isinf(ratio.high):
        target = "none"
    if ratio.value <= 0:
        target += ", lost in the machine's noise"
    elif not ratio.low <= ratio.value <= ratio.high:
        target += ", missed"
    return f"| {ratio.measure} | {value}× | {target} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the tdsde to time")
    parser.add_argument(
        "--rows", nargs="+", default=["*"], help=f"names or patterns among {', '.join(ROWS)}"
    )
    parser.add_argument("--kernel", default="auto", help="passed to tdsde run")
    parser.add_argument("--repeats", type=int, default=3, help="timings behind each median")
    args = parser.parse_args()
    if args.repeats < 1:
        parser.error("--repeats must be at least 1")
    names = [name for name in ROWS if any(fnmatch(name, pattern) for pattern in args.rows)]
    for pattern in args.rows:
        if not any(fnmatch(name, pattern) for name in names):
            parser.error(f"no row is called {pattern}; the rows are {', '.join(ROWS)}")

    ratios: list[Ratio] = []
    with tempfile.TemporaryDirectory() as scratch:
        tdsde = Tdsde(args.program.resolve(), args.kernel, Path(scratch))
        for name in names:
            print(name, flush=True)
            start = cpu_seconds()
            try:
                ratios += ROWS[name](tdsde, args.repeats)
            except DisagreementError as error:
                sys.exit(f"{name}: {error}")
            except subprocess.CalledProcessError as error:
                sys.exit(f"{name}: {error}\n{error.stderr or ''}")
            print(f"  the row took {cpu_seconds() - start:.0f} s of processor time")
    print(f"\nMedians of {args.repeats}, with --kernel {args.kernel}.\n")
    print("| measure | ratio | target |", "|---|---|---|", *map(line, ratios), sep="\n")


if __name__ == "__main__":
    main()
