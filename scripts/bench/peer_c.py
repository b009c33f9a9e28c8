"""Compiles peer.c for one workload's sizes and runs it.

As a script it times the C peer alone, for a quick yardstick while tuning a kernel.
"""

import os
import resource
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from workloads import (
    CHAINS,
    SDE,
    STEPS,
    TD,
    Floats,
    Simulator,
    sde_tables,
    td_tables,
    ziggurat_edges,
)

SOURCE = Path(__file__).with_name("peer.c")
FLAGS = ["-O3", "-march=native", "-ffast-math"]


def prepare(job: TD | SDE, scratch: Path) -> Simulator:
    sizes = {"D": len(job.initial)}
    if isinstance(job, TD):
        sizes |= {"STATES": len(job.features), "BRANCHES": job.branches, "NOISY": int(job.noisy)}
        parts = [np.array(job.alpha), job.initial, job.features, job.outcomes, job.cumulative_start]
    else:
        sizes |= {"MODES": len(job.modes)}
        parts = [job.initial, job.half_drift, job.drift, job.modes, ziggurat_edges()]
    tables = b"".join(part.tobytes() for part in parts)

    program = Path(tempfile.mkdtemp(dir=scratch), "peer")
    defines = [f"-D{name}={size}" for name, size in sizes.items()]
    compiler = os.environ.get("CC", "cc")
    subprocess.run([compiler, *FLAGS, *defines, SOURCE, "-o", program, "-lm"], check=True)

    def simulate(paths: int, seed: int) -> Floats:
        command = [str(word) for word in (program, job.steps, paths, seed)]
        return np.frombuffer(subprocess.check_output(command, input=tables))

    return simulate


def main() -> None:
    jobs: dict[str, TD | SDE] = {f"TD {k}": td_tables(c, 2**-8, STEPS) for k, c in CHAINS.items()}
    jobs |= {f"SDE {k}": sde_tables(CHAINS[k], 2**-8, 32, STEPS) for k in "SM"}
    with tempfile.TemporaryDirectory() as folder:
        for name, tables in jobs.items():
            run = prepare(tables, Path(folder))
            before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
            run(2048, 1)
            spent = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before
            print(f"{name}: {spent / 2048 / STEPS * 1e9:.2f} ns a step")


if __name__ == "__main__":
    main()
