"""Compiles peer.c for one workload's sizes, in the way that runs it fastest."""

import os
import platform
import subprocess
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
from command import cpu_seconds
from numpy.typing import NDArray
from workloads import SDE, TD, Floats, Simulator

SOURCE = Path(__file__).with_name("peer.c")
FLAGS = ["-O3", "-march=native", "-ffast-math"]
# GCC keeps to half the width of AVX-512 on some processors, unless it is told otherwise.
WIDTHS = [[], ["-mprefer-vector-width=512"]] if platform.machine() == "x86_64" else [[]]
SLOT = np.dtype([("threshold", "u4"), ("alias", "u2"), ("to", "u2")])  # as in peer.c
TRIAL_STEPS = 4_000_000


def prepare(job: TD | SDE, scratch: Path) -> Simulator:
    """Tries each way to tune the loop, and returns the fastest."""
    dimension = len(job.initial)
    parts = [count for count in (1, 8, 16, 32) if dimension % count == 0 and isinstance(job, TD)]
    builds = [
        build(job, scratch, [f"-DPARTS={count}", *width])
        for count, width in product(parts or [1], WIDTHS)
    ]

    def seconds(simulate: Simulator) -> float:
        start = cpu_seconds()
        simulate(1 + TRIAL_STEPS // job.steps, 0)
        return cpu_seconds() - start

    return min(builds, key=lambda simulate: min(seconds(simulate) for _ in range(3)))


def build(job: TD | SDE, scratch: Path, tuning: list[str]) -> Simulator:
    sizes = {"D": len(job.initial)}
    parts: list[NDArray[np.generic]]
    if isinstance(job, TD):
        rule = job.rule
        stepsizes = rule.stepsizes(job.alpha, job.steps)
        sizes |= {
            "STATES": len(job.features),
            "BRANCHES": job.branches,
            "SCHEDULED": len(stepsizes),
            "NOISY": job.noisy,
            "OFF_POLICY": bool((job.outcomes["ratio"] != 1).any()),
            "TABULAR": np.array_equal(job.features, np.eye(len(job.features))),
            "TRACE": rule.trace > 0,
            "TDC": rule.kind == "tdc",
            "AVERAGE": rule.average,
            "IID": rule.iid,
            "RADIUS": rule.radius > 0,
        }
        outcomes = job.outcomes
        constants = [rule.trace, rule.eta, rule.radius, job.discount, job.noise_width]
        slots = outcomes[list(SLOT.names or ())].astype(SLOT)
        parts = [job.features, job.initial, np.array(constants, dtype=np.float64)]
        parts += [outcomes["reward"], outcomes["ratio"], job.cumulative_start, stepsizes, slots]
    else:
        sizes |= {"KICKS": len(job.kicks)}
        parts = [job.kicks, job.edge, job.inner, job.across, job.initial]
    tables = b"".join(part.tobytes() for part in parts)

    program = Path(tempfile.mkdtemp(dir=scratch), "peer")
    defines = [f"-D{name}={int(size)}" for name, size in sizes.items()]
    compiler = os.environ.get("CC", "cc")
    subprocess.run([compiler, *FLAGS, *tuning, *defines, SOURCE, "-o", program, "-lm"], check=True)

    def simulate(paths: int, seed: int) -> Floats:
        command = [str(word) for word in (program, job.steps, paths, seed)]
        return np.frombuffer(subprocess.check_output(command, input=tables))

    return simulate
