"""Compiles peer.c for one workload's sizes and runs it."""

import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from workloads import SDE, TD, Floats, Simulator, ziggurat_edges

SOURCE = Path(__file__).with_name("peer.c")
FLAGS = ["-O3", "-march=native", "-ffast-math"]


def prepare(job: TD | SDE, scratch: Path) -> Simulator:
    sizes = {"D": len(job.initial)}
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
        parameters = np.array([rule.trace, rule.eta, rule.radius], dtype=np.float64)
        parts = [parameters, job.initial, job.features, job.outcomes]
        parts += [job.cumulative_start, stepsizes]
    else:
        sizes |= {"MODES": len(job.modes)}
        parts = [job.initial, job.half_drift, job.drift, job.modes, ziggurat_edges()]
    tables = b"".join(part.tobytes() for part in parts)

    program = Path(tempfile.mkdtemp(dir=scratch), "peer")
    defines = [f"-D{name}={int(size)}" for name, size in sizes.items()]
    compiler = os.environ.get("CC", "cc")
    subprocess.run([compiler, *FLAGS, *defines, SOURCE, "-o", program, "-lm"], check=True)

    def simulate(paths: int, seed: int) -> Floats:
        command = [str(word) for word in (program, job.steps, paths, seed)]
        return np.frombuffer(subprocess.check_output(command, input=tables))

    return simulate
