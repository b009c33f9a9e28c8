"""Runs tdsde through its command line, and measures it from outside."""

import json
import resource
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from agreement import Estimate
from workloads import Chain

Experiment = dict[str, object]

TESTS = ["theta1", "var(theta1)"]


def cpu_seconds() -> float:
    """The processor time of this process and of all the programs it has run."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


@dataclass(frozen=True)
class Run:
    cpu: float
    wall: float
    peak_mib: float
    out: Path

    def table(self, name: str) -> pl.DataFrame:
        return pl.read_parquet(self.out / f"{name}.parquet")

    def estimate(self, process: str) -> Estimate:
        last = self.table("moments").filter(pl.col("step") == pl.max("step"), process=process)
        rows = pl.concat(last.filter(test=test) for test in TESTS)
        return Estimate(rows["mean"].to_numpy(), rows["stderr"].to_numpy())


@dataclass(frozen=True)
class Tdsde:
    program: Path
    kernel: str
    scratch: Path

    def experiment(self, chain: Chain, alpha: float, horizon: float) -> Experiment:
        """TD alone, plainly averaged, with nothing else to compute."""
        problem: dict[str, object] = {"discount": chain.discount}
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        for name in ("transitions", "rewards", "features", "behavior"):
            array = getattr(chain, name)
            if array is not None:
                problem[name] = str(folder / f"{name}.npy")
                np.save(folder / f"{name}.npy", array)
        if chain.reward_std:
            problem["reward_noise"] = {"kind": "uniform", "std": chain.reward_std}
        return {
            "problem": problem,
            "initial": chain.initial.tolist(),
            "stepsizes": [alpha],
            "horizon": horizon,
            "tests": TESTS,
            "models": [],
            "variance_reduction": False,
            "floor": False,
            "exact": False,
        }

    def run(self, experiment: Experiment, workers: int = 1) -> Run:
        return self.run_file(self.write(experiment), workers)

    def run_file(self, file: str, workers: int = 1) -> Run:
        """The tables of a run last until the next one."""
        out, peak = self.scratch / "out", self.scratch / "peak"
        if out.exists():
            shutil.rmtree(out)
        # A direct child's peak memory would include that of this process, so GNU time reads it.
        command = ["time", "--format=%M", f"--output={peak}", str(self.program), "run"]
        command += [file, f"--out={out}", "--quiet"]
        command += [f"--workers={workers}", f"--kernel={self.kernel}"]
        cpu, wall = cpu_seconds(), time.perf_counter()
        subprocess.run(command, check=True, capture_output=True, text=True)
        cpu, wall = cpu_seconds() - cpu, time.perf_counter() - wall
        return Run(cpu, wall, int(peak.read_text()) / 1024, out)

    def sde_steps(self, experiment: Experiment) -> int:
        """How many integrator steps tdsde takes on a path."""
        command = [str(self.program), "inspect", self.write(experiment), "--json"]
        output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        (steps,) = (row["steps"] for row in json.loads(output)["plan"] if row["process"] == "sde")
        return int(steps)

    def write(self, experiment: Experiment) -> str:
        file = self.scratch / "experiment.json"
        file.write_text(json.dumps(experiment))
        return str(file)
