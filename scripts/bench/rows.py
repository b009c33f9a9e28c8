"""The rows of the benchmark. Each measures something, and yields its ratios."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import peer_c
import peer_study
from agreement import LIMIT, DisagreementError
from command import Experiment, Tdsde
from race import Race
from workloads import CHAINS, STEPS, TD0, THREE_STATE, Chain, Rule, sde_tables, td_tables

ALPHA = 2.0**-8


@dataclass(frozen=True)
class Ratio:
    measure: str
    value: float
    low: float = 0  # the target's bounds
    high: float = float("inf")


Row = Callable[[Tdsde, int], Iterator[Ratio]]


@dataclass(frozen=True)
class Steps:
    """A recursion against its peers, and its cost with control variates."""

    title: str
    chain: Chain
    target: float  # 0 where the row is there for its control variates
    paths: int  # the peers'
    rule: Rule = TD0
    control_target: float = 1.6
    with_python: bool = False
    alpha: float = ALPHA

    def __call__(self, tdsde: Tdsde, repeats: int) -> Iterator[Ratio]:
        plain = tdsde.experiment(self.chain, self.alpha, self.alpha * STEPS) | self.rule.keys()
        reduced = "tdsde with control variates"
        experiments = {"tdsde": plain, reduced: plain | {"variance_reduction": True}}
        tables = partial(td_tables, self.chain, steps=STEPS, rule=self.rule)
        ours = int(2 * max(2, self.target) * self.paths)
        race = Race("td", self.alpha, tables, experiments, self.paths, ours, self.with_python)
        result = race.run(tdsde, repeats)
        speed, cost = result.peer / result.ns["tdsde"], result.ns[reduced] / result.ns["tdsde"]
        yield Ratio(f"{self.title}: steps a second, over the peer's", speed, self.target)
        yield Ratio(f"{self.title}: cost with control variates", cost, high=self.control_target)
        if cost > self.control_target:  # then they must pay for themselves
            effort = cost * (result.errors[reduced] / result.errors["tdsde"]) ** 2
            yield Ratio(f"{self.title}: time to the same error with them", effort, high=1)


def steps(title: str, name: str, target: float, rule: Rule = TD0) -> Steps:
    """A row on one of CHAINS, with as many paths as the C takes about 0.2 s over."""
    paths = {"L": 2000, "d32": 2000, "d64": 1500, "d128": 1000, "tabular400": 2000}.get(name, 5000)
    return Steps(f"{title} on {name}", CHAINS[name], target, paths, rule)


def td(name: str, target: float) -> Steps:
    return replace(steps("TD(0)", name, target), control_target=1.5, with_python=True)


def off_policy(title: str, name: str, target: float, rule: Rule = TD0) -> Steps:
    row = steps(f"off-policy {title}", name, target, rule)
    return replace(row, chain=row.chain.off_policy())


def in_ball(name: str, margin: float) -> Steps:
    """The paths start at θ*, a margin from the edge, and stay so near it that a few stop."""
    chain = CHAINS[name].at_fixed_point()
    rule = Rule(radius=float(np.linalg.norm(chain.initial)) + margin)
    return replace(steps("TD(0) with a radius", name, 1, rule), chain=chain)


def sde(name: str, target: float, paths: int, tdsde: Tdsde, repeats: int) -> Iterator[Ratio]:
    chain, horizon = CHAINS[name], ALPHA * STEPS
    # tdsde chooses its own step, of two kicks, so the horizon sets how many there are.
    experiment = tdsde.experiment(chain, ALPHA, horizon) | {"models": ["sde"]}
    while (steps := tdsde.sde_steps(experiment)) < STEPS * 3 / 8:
        horizon *= 2
        experiment["horizon"] = horizon
    print(f"  {steps} steps to T = {horizon:g}")
    tables = partial(sde_tables, chain, horizon=horizon, steps=steps)
    race = Race("sde", ALPHA, tables, {"tdsde": experiment}, paths, int(2 * target * paths))
    result = race.run(tdsde, repeats)
    speed = result.peer / result.ns["tdsde"]
    yield Ratio(f"SDE steps a second on {name}, over the peer's", speed, target)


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
        seconds = race.run(tdsde, repeats).peer * 1e-9 * steps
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


DECAYING = Rule(power=0.7, offset=2048)
GARNET = Rule(average=True, power=0.5, offset=64, iid=True)  # αₖ = 4/√(64 + k)


def study(tdsde: Tdsde, repeats: int) -> Iterator[Ratio]:
    """A whole parameter study, with its tables and its report. The peer is timed once."""
    config = Path(__file__).parents[2] / "configs" / "gradient-td.yaml"
    runs = [tdsde.run_file(str(config)) for _ in range(repeats)]
    start = time.perf_counter()
    areas = peer_study.study()
    peer, ours = time.perf_counter() - start, median(run.wall for run in runs)

    def distance(row: dict[str, Any], alpha: float) -> float:
        theirs = areas[row["setting"], alpha]
        spread = np.hypot(
            theirs.std(ddof=1) / np.sqrt(len(theirs)), (row["high"] - row["mean"]) / 2
        )
        return float(abs(theirs.mean() - row["mean"]) / spread)

    best = runs[-1].table("ranking").filter("best").to_dicts()
    worst = max(distance(row, row["alpha"]) for row in best)
    wrong = min(distance(row, row["alpha"] / 4) for row in best)
    if not worst <= LIMIT < wrong:
        raise DisagreementError(
            f"{worst:.1f} standard errors off, and a wrong stepsize {wrong:.1f}"
        )
    print(
        f"  NumPy {peer:.0f} s, tdsde {ours:.2f} s; they agree within {worst:.1f} standard errors"
    )
    yield Ratio(
        "a parameter study: the time of a one-step NumPy learner, over ours", peer / ours, 100
    )


ROWS: dict[str, Row] = {
    "td-S": td("S", 7),
    "td-M": td("M", 7),
    "td-L": td("L", 3),
    "td-S-noise": td("S-noise", 4),
    "td-d32": steps("TD(0)", "d32", 2),
    "td-d64": steps("TD(0)", "d64", 1.5),
    "td-d128": steps("TD(0)", "d128", 1),
    "td-tabular100": steps("TD(0)", "tabular100", 0),
    "td-tabular400": steps("TD(0)", "tabular400", 1),
    **{f"off-policy-{name}": off_policy("td", name, 7) for name in "SM"},
    "tdc-S": off_policy("tdc", "S", 7, Rule("tdc")),
    "tdc-M": off_policy("tdc", "M", 3, Rule("tdc")),
    **{f"trace-{name}": steps("TD(0.8)", name, 2, Rule(trace=0.8)) for name in "SML"},
    **{f"average-{name}": steps("averaged TD", name, 5, Rule(average=True)) for name in "SM"},
    **{f"schedule-{name}": steps("a schedule", name, 2, DECAYING) for name in "SML"},
    "garnet": replace(steps("iid, a schedule and averaging", "tabular10", 2, GARNET), alpha=0.5),
    "radius-S": in_ball("S", 0.2),
    "radius-M": in_ball("M", 0.2),
    "radius-tabular100": in_ball("tabular100", 0.1),
    "sde-S": partial(sde, "S", 2, 4000),
    "sde-M": partial(sde, "M", 2, 3000),
    "sde-L": partial(sde, "L", 2, 300),
    "weak-error": weak_error,
    "study": study,
    "workers": two_workers,
    "scaling": scaling,
}
