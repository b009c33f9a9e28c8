"""Measures how well whole commands spread over the cores. It needs Linux.

Each command runs with 1 worker, 2, and one for each core. It then runs with 16 workers on
whatever cores there are, while its threads are counted: the time during which at most one of
them is ready to run is the part that no number of cores can shorten.
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

MANY_WORKERS = 16
SAMPLE_SECONDS = 0.005


def discounts(count: int) -> dict[str, object]:
    values = [round(0.01 + 0.94 * i / (count - 1), 4) for i in range(count)]
    return {"problem": "three-state", "sweep": {"problem.discount": values}}


COMMANDS: dict[str, tuple[str, dict[str, object] | None]] = {
    "run": ("run", None),
    "gridworld-5x5": ("run", {"problem": "gridworld-5x5"}),
    "sweep-60": ("run", discounts(60)),
    "reproduce": ("reproduce", None),
    "random-walk-1000": ("run", {"problem": "random-walk-1000"}),
    "sweep-100": ("run", discounts(100) | {"paths": 2000, "floor": False}),
}


@dataclass(frozen=True)
class Timing:
    wall: float
    cpu: float
    peak_mib: float
    collector: float  # its share of the processor time
    ready: Counter[int]  # milliseconds, by how many threads were ready to run


def ready_threads(pid: int) -> int:
    count = 0
    with suppress(OSError):  # a thread may end at any time
        for thread in Path(f"/proc/{pid}/task").iterdir():
            stat = (thread / "stat").read_text()
            count += stat.rpartition(") ")[2].startswith("R")
    return count


def collector_seconds(log: str) -> float:
    """Adds up the pauses, assists and background work in gctrace, but not the idle cores' help."""
    phases = re.findall(r"([\d.]+)\+([\d.]+)/([\d.]+)/[\d.]+\+([\d.]+) ms cpu", log)
    return sum(float(milliseconds) for phase in phases for milliseconds in phase) / 1000


def measure(program: Path, name: str, workers: int, count_threads: bool = False) -> Timing:
    verb, experiment = COMMANDS[name]
    with tempfile.TemporaryDirectory() as scratch, Path(scratch, "log").open("w+") as log:
        command = [str(program), verb, "--quiet", f"--workers={workers}", f"--out={scratch}/out"]
        if experiment is not None:
            Path(scratch, "experiment.json").write_text(json.dumps(experiment))
            command.append(f"{scratch}/experiment.json")
        environment = os.environ | {"GODEBUG": "gctrace=1"}
        if count_threads:
            environment["GOMAXPROCS"] = str(workers)
        ready: Counter[int] = Counter()
        began = sampled = time.perf_counter()
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=log, env=environment)
        while not (ended := os.wait4(child.pid, os.WNOHANG if count_threads else 0))[0]:
            time.sleep(SAMPLE_SECONDS)
            threads, now = ready_threads(child.pid), time.perf_counter()
            ready[threads] += round(1000 * (now - sampled))
            sampled = now
        wall, (_, child.returncode, usage) = time.perf_counter() - began, ended
        log.seek(0)
        if child.returncode:
            raise SystemExit(f"{name} failed:\n{log.read()}")
        cpu = usage.ru_utime + usage.ru_stime
        return Timing(wall, cpu, usage.ru_maxrss / 1024, collector_seconds(log.read()) / cpu, ready)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the tdsde to time")
    parser.add_argument("--rows", nargs="+", default=["*"], help=f"among {', '.join(COMMANDS)}")
    args = parser.parse_args()
    counts = sorted({1, 2, len(os.sched_getaffinity(0))})
    headings = [f"seconds with {workers}" for workers in counts]
    headings += ["cores busy with 1", "collector", "MiB", "on one thread"]
    print("| command |", " | ".join(headings), "|\n|" + "---|" * (1 + len(headings)))
    for name in COMMANDS:
        if not any(fnmatch(name, pattern) for pattern in args.rows):
            continue
        timings = [measure(args.program, name, workers) for workers in counts]
        many = measure(args.program, name, MANY_WORKERS, count_threads=True)
        alone = (many.ready[0] + many.ready[1]) / 1000
        cells = [f"{timing.wall:.1f}" for timing in timings]
        cells += [f"{timings[0].cpu / timings[0].wall:.2f}", f"{timings[-1].collector:.1%}"]
        cells += [f"{timings[-1].peak_mib:.0f}", f"{alone:.2f} s, {alone / timings[0].cpu:.1%}"]
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
