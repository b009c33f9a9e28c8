"""Times tdsde and the peers on the same work, taking turns so that they share any noise."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median

import agreement
import numpy as np
import peer_c
import peer_numba
import peer_numpy
from command import Experiment, Tdsde, cpu_seconds
from workloads import SDE, TD, Floats

# Enough paths at once that NumPy's cost per call is small beside its cost per path.
NUMPY_PATHS = {"td": 2048, "sde": 2048}
# The time of a run with this many paths is taken off that of each longer one.
FEW_PATHS = 64


@dataclass(frozen=True)
class Result:
    ns: dict[str, float]  # the median processor nanoseconds a step, by contender
    errors: dict[str, float]  # the standard error of θ₁'s mean, by experiment

    @property
    def peer(self) -> float:
        return min(self.ns["C"], self.ns.get("Numba", self.ns["C"]))


@dataclass(frozen=True)
class Race:
    process: str  # td or sde
    alpha: float
    tables: Callable[[float], TD | SDE]  # the peers' tables at a stepsize
    experiments: dict[str, Experiment]  # by name; "tdsde" is the reference
    peer_paths: int
    tdsde_paths: int
    with_python: bool = True  # Numba and NumPy race too. They know only TD(0) and its SDE

    def run(self, tdsde: Tdsde, repeats: int) -> Result:
        """Prints and returns the times. It fails unless the contenders agree."""
        job = self.tables(self.alpha)
        peers = {"C": (peer_c.prepare(job, tdsde.scratch), self.peer_paths)}
        if self.with_python:
            peers["Numba"] = peer_numba.prepare(job), self.peer_paths
            peers["NumPy"] = peer_numpy.prepare(job), NUMPY_PATHS[self.process]
        seconds: dict[str, list[float]] = defaultdict(list)
        samples: dict[str, list[Floats]] = defaultdict(list)
        estimates = {}
        set_up = {
            name: tdsde.run(self.with_paths(experiment, FEW_PATHS)).cpu
            for name, experiment in self.experiments.items()
        }
        ours = self.paths_beyond(set_up["tdsde"], tdsde)
        for repeat in range(repeats):
            for name, experiment in self.experiments.items():
                run = tdsde.run(self.with_paths(experiment, FEW_PATHS + ours))
                seconds[name].append((run.cpu - set_up[name]) / ours)
                estimates[name] = run.estimate(self.process)
            for i, (name, (simulate, paths)) in enumerate(peers.items()):
                start = cpu_seconds()
                samples[name].append(simulate(paths, 1 + i + repeat * len(peers)))
                seconds[name].append((cpu_seconds() - start) / paths)

        ns = {name: median(times) / job.steps * 1e9 for name, times in seconds.items()}
        print(
            f"  ns per {self.process.upper()} step:",
            ", ".join(f"{name} {t:.3g}" for name, t in ns.items()),
        )

        errors = {name: float(estimate.errors[0]) for name, estimate in estimates.items()}
        estimates |= {name: agreement.Estimate.of(np.hstack(s)) for name, s in samples.items()}
        wrong = peer_c.build(self.tables(1.25 * self.alpha), tdsde.scratch, ["-DPARTS=1"])(
            min(8192, 2 * self.peer_paths), 0
        )
        print(" ", agreement.check(estimates.pop("tdsde"), estimates, agreement.Estimate.of(wrong)))
        return Result(ns, errors)

    def paths_beyond(self, set_up: float, tdsde: Tdsde) -> int:
        """Returns enough paths to take as long as the set-up, so that its noise counts less."""
        paths = self.tdsde_paths
        while tdsde.run(self.with_paths(self.experiments["tdsde"], paths)).cpu < 2 * set_up:
            paths *= 2
        return paths

    def with_paths(self, experiment: Experiment, paths: int) -> Experiment:
        return experiment | {"paths": {"td": 0} | {self.process: paths}}
