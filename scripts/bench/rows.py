"""The rows of the benchmark. Each measures something, and yields its ratios."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from statistics import median

import peer_c
from command import Experiment, Tdsde
from race import Race, faster_peer
from workloads import CHAINS, STEPS, THREE_STATE, sde_tables, td_tables

ALPHA = 2.0**-8


@dataclass(frozen=True)
class Ratio:
    measure: str
    value: float
    low: float = 0  # the target's bounds
    high: float = float("inf")


Row = Callable[[Tdsde, int], Iterator[Ratio]]


def td(name: str, target: float, paths: int, tdsde: Tdsde, repeats: int) -> Iterator[Ratio]:
    chain = CHAINS[name]
    plain = tdsde.experiment(chain, ALPHA, ALPHA * STEPS)
    reduced = "tdsde with control variates"
    experiments = {"tdsde": plain, reduced: plain | {"variance_reduction": True}}
    tables = partial(td_tables, chain, steps=STEPS)
    ns = Race("td", ALPHA, tables, experiments, paths, int(2 * target * paths)).run(tdsde, repeats)
    yield Ratio(
        f"TD steps a second on {name}, over the peer's", faster_peer(ns) / ns["tdsde"], target
    )
    yield Ratio(
        f"cost of a step with control variates on {name}", ns[reduced] / ns["tdsde"], high=1.5
    )


def sde(name: str, target: float, paths: int, tdsde: Tdsde, repeats: int) -> Iterator[Ratio]:
    chain, horizon = CHAINS[name], ALPHA * STEPS
    # tdsde chooses its own step, so the horizon sets how many there are.
    experiment = tdsde.experiment(chain, ALPHA, horizon) | {"models": ["sde"]}
    while (steps := tdsde.sde_steps(experiment)) < STEPS * 3 / 4:
        horizon *= 2
        experiment["horizon"] = horizon
    print(f"  {steps} steps to T = {horizon:g}")
    tables = partial(sde_tables, chain, horizon=horizon, steps=steps)
    race = Race("sde", ALPHA, tables, {"tdsde": experiment}, paths, int(2 * target * paths))
    ns = race.run(tdsde, repeats)
    yield Ratio(
        f"SDE steps a second on {name}, over the peer's", faster_peer(ns) / ns["tdsde"], target
    )


def weak_error(tdsde: Tdsde, repeats: int) -> Iterator[Ratio]:
    """The time until the 95% half-width of theta1's gap, where it is largest, is 2% of it.

    Plain Monte Carlo is given tdsde's integrator step and the best split of paths between TD
    and the SDE. tdsde takes as many paths of each, and its set-up counts.
    """
    alpha, horizon, paths = 2.0**-11, 8, 50_000
    plain = tdsde.experiment(THREE_STATE, alpha, horizon)
    both = plain | {"models": ["sde"], "tests": ["theta1"], "variance_reduction": True}
    found = tdsde.run(both | {"paths": paths}).table("weak_error").row(0, named=True)
    variance_wanted = (0.02 * found["error"] / 1.96) ** 2
    needed = round(paths * found["stderr"] ** 2 / variance_wanted)
    ours = median(tdsde.run(both | {"paths": needed}).cpu for _ in range(repeats))

    td_steps, sde_steps = round(horizon / alpha), tdsde.sde_steps(both)
    share = found["time"] / horizon
    td_job = partial(td_tables, THREE_STATE, steps=td_steps)
    sde_job = partial(sde_tables, THREE_STATE, horizon=horizon, steps=sde_steps)
    td_peak = td_tables(THREE_STATE, alpha, round(share * td_steps))
    sde_peak = sde_tables(THREE_STATE, alpha, found["time"], max(1, round(share * sde_steps)))
    effort = 0.0
    for race, steps, peak in (
        (Race("td", alpha, td_job, {"tdsde": plain}, 2048, 32768), td_steps, td_peak),
        (
            Race("sde", alpha, sde_job, {"tdsde": plain | {"models": ["sde"]}}, 32768, 32768),
            sde_steps,
            sde_peak,
        ),
    ):
        seconds = faster_peer(race.run(tdsde, repeats)) * 1e-9 * steps
        effort += (seconds * peer_c.prepare(peak, tdsde.scratch)(16384, 0).var()) ** 0.5
    theirs = effort**2 / variance_wanted
    print(f"  tdsde {ours:.2f} s for {needed:,} paths; the peer {theirs:,.0f} s, extrapolated")
    yield Ratio("time to know the weak error to 2%, the peer's over tdsde's", theirs / ours, 10_000)


def small_td(tdsde: Tdsde, paths: int, steps: int = STEPS) -> Experiment:
    return tdsde.experiment(CHAINS["S"], ALPHA, ALPHA * steps) | {"paths": paths}


def two_workers(tdsde: Tdsde, repeats: int) -> Iterator[Ratio]:
    few, many = small_td(tdsde, 20_000), small_td(tdsde, 400_000)
    turns = [
        [tdsde.run(many, workers).wall - tdsde.run(few, workers).wall for workers in (1, 2)]
        for _ in range(repeats)
    ]
    one, two = map(median, zip(*turns, strict=True))
    print(f"  {one:.2f} s with one worker, {two:.2f} s with two")
    yield Ratio("speed of two workers over one", one / two, 1.9)


def scaling(tdsde: Tdsde, repeats: int) -> Iterator[Ratio]:
    paths = 40_000
    experiments = {
        "set-up": small_td(tdsde, 16),
        "base": small_td(tdsde, paths),
        "paths": small_td(tdsde, 10 * paths),
        "steps": small_td(tdsde, paths, 10 * STEPS),
    }
    turns = [{name: tdsde.run(e) for name, e in experiments.items()} for _ in range(repeats)]
    cpu = {name: median(t[name].cpu - t["set-up"].cpu for t in turns) for name in experiments}
    peak = {name: median(t[name].peak_mib for t in turns) for name in experiments}
    print(f"  {paths:,} paths of {STEPS:,} steps: {cpu['base']:.2f} s and {peak['base']:.0f} MiB")
    for name in ("paths", "steps"):
        yield Ratio(f"time for ten times the {name}", cpu[name] / cpu["base"], high=12)
        yield Ratio(f"peak memory for ten times the {name}", peak[name] / peak["base"], high=1.2)


ROWS: dict[str, Row] = {
    "td-S": partial(td, "S", 7, 10_000),
    "td-M": partial(td, "M", 7, 10_000),
    "td-L": partial(td, "L", 2.5, 6000),
    "td-S-noise": partial(td, "S-noise", 4, 10_000),
    "sde-S": partial(sde, "S", 3, 3000),
    "sde-M": partial(sde, "M", 4, 1000),
    "weak-error": weak_error,
    "workers": two_workers,
    "scaling": scaling,
}
