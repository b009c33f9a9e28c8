"""The problems that the benchmarks run, and the tables that the peers step with."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

STEPS = 8192
KICKS = 1024

OUTCOME = np.dtype(
    [("reward", "f8"), ("ratio", "f8"), ("threshold", "u4"), ("alias", "u4"), ("to", "u4")]
)


@dataclass(frozen=True)
class Chain:
    """A Markov reward process with features and uniform reward noise, and TD's θ₀."""

    transitions: Floats
    rewards: Floats
    reward_std: float
    features: Floats
    discount: float
    initial: Floats
    behavior: Floats | None = None  # the chain that is followed, off policy

    @property
    def followed(self) -> Floats:
        return self.transitions if self.behavior is None else self.behavior

    def stationary(self) -> Floats:
        n = len(self.transitions)
        return np.linalg.solve((np.eye(n) - self.followed + 1).T, np.ones(n)).astype(np.float64)

    def off_policy(self) -> "Chain":
        """The behaviour picks each of the target's successors equally often."""
        possible = self.transitions > 0
        return replace(self, behavior=possible / possible.sum(axis=1, keepdims=True))

    def tabular(self) -> "Chain":
        n = len(self.transitions)
        return replace(self, features=np.eye(n), initial=np.ones(n))

    def at_fixed_point(self) -> "Chain":
        weighted = self.features.T * self.stationary()
        slopes = self.features - self.discount * self.transitions @ self.features
        rewards = (self.transitions * self.rewards).sum(axis=1)
        return replace(self, initial=np.linalg.solve(weighted @ slopes, weighted @ rewards))


@dataclass(frozen=True)
class Rule:
    """A recursion. Its default is TD(0)."""

    kind: str = "td"
    trace: float = 0  # λ
    eta: float = 1
    average: bool = False
    power: float = 0  # of the schedule
    offset: int = 1  # the schedule's k₀
    iid: bool = False
    radius: float = 0

    def keys(self) -> dict[str, object]:
        """The keys of an experiment."""
        keys: dict[str, object] = {}
        if self.kind != "td" or self.trace:
            keys["algorithm"] = {"kind": self.kind, "lambda": self.trace}
        if self.average:
            keys["iterate"] = "average"
        if self.power:
            keys["schedule"] = {"power": self.power, "steps": self.offset}
        if self.iid:
            keys["sampling"] = "iid"
        if self.radius:
            keys["radius"] = self.radius
        return keys

    def stepsizes(self, alpha: float, steps: int) -> Floats:
        """One for each step, or one for all."""
        return alpha * (1 + np.arange(steps if self.power else 1) / self.offset) ** -self.power


TD0 = Rule()


def random_chain(states: int, successors: int, dimension: int, reward_std: float = 0) -> Chain:
    """A chain in which s can always step to s + 1, so that every state is recurrent."""
    rng = np.random.default_rng(states)
    transitions = np.zeros((states, states))
    for s in range(states):
        others = rng.choice(np.arange(2, states + 1), successors - 1, replace=False)
        weights = rng.uniform(0.5, 1.5, successors)
        transitions[s, (s + np.append(others, 1)) % states] = weights / weights.sum()
    return Chain(
        transitions=transitions,
        rewards=rng.standard_normal((states, states)) * (transitions > 0),
        reward_std=reward_std,
        features=rng.standard_normal((states, dimension)) / np.sqrt(dimension),
        discount=0.9,
        initial=np.ones(dimension),
    )


CHAINS = {
    "S": random_chain(5, 5, 2),
    "M": random_chain(13, 2, 4),
    "L": random_chain(500, 10, 16),
    "S-noise": random_chain(5, 5, 2, reward_std=0.5),
    "d32": random_chain(100, 5, 32),
    "d64": random_chain(200, 5, 64),
    "d128": random_chain(400, 5, 128),
    "tabular10": random_chain(10, 6, 1).tabular(),
    "tabular100": random_chain(100, 5, 1).tabular(),
    "tabular400": random_chain(400, 5, 1).tabular(),
}

THREE_STATE = Chain(
    transitions=np.array([[0.7, 0.2, 0.1], [0.1, 0.7, 0.2], [0.3, 0.1, 0.6]]),
    rewards=np.array([[1, 0, 2], [0, -1, 0.5], [1, 0, 3]]),
    reward_std=0.5,
    features=np.array([[1, 0], [0, 1], [0.8, -0.6]]),
    discount=0.6,
    initial=np.array([-1.0, 1.0]),
)


@dataclass(frozen=True)
class TD:
    """What a peer needs for a recursion. Each state has the same number of outcomes."""

    steps: int
    alpha: float
    initial: Floats
    features: Floats
    discount: float
    noise_width: float  # half the range of the uniform reward noise
    outcomes: NDArray[np.void]
    cumulative_start: Floats
    rule: Rule

    @property
    def branches(self) -> int:
        return len(self.outcomes) // len(self.features)

    @property
    def noisy(self) -> bool:
        return self.noise_width > 0


def alias_table(probabilities: Floats) -> tuple[Floats, NDArray[np.intp]]:
    """Walker's table: slot j gives j with probability keep[j], and otherwise alias[j]."""
    keep = probabilities * len(probabilities)
    alias = np.arange(len(keep))
    open_slots = list(range(len(keep)))
    while len(open_slots) > 1:
        open_slots.sort(key=lambda j: keep[j])
        poorest, richest = open_slots.pop(0), open_slots[-1]
        alias[poorest] = richest
        keep[richest] -= 1 - keep[poorest]
    return keep, alias


def td_tables(chain: Chain, alpha: float, steps: int, rule: Rule = TD0) -> TD:
    branches, law = (chain.followed > 0).sum(axis=1).max(), chain.stationary()
    to = np.argsort(-chain.followed, axis=1)[:, :branches].ravel()
    start = np.repeat(np.arange(len(law)), branches)
    chances = chain.followed[start, to]
    outcomes = np.zeros(len(to), OUTCOME)
    outcomes["to"] = to
    outcomes["reward"] = chain.rewards[start, to]
    outcomes["ratio"] = chain.transitions[start, to] / chances
    # One alias table for each state, or one for all when the samples are independent.
    tables = [law[start] * chances] if rule.iid else np.split(chances, len(law))
    for i, table in enumerate(tables):
        keep, alias = alias_table(table)
        slots = outcomes[i * len(table) : (i + 1) * len(table)]
        slots["threshold"] = np.clip(keep * 2**32, 0, 2**32 - 1)
        slots["alias"] = i * len(table) + alias
    width, start_law = np.sqrt(3) * chain.reward_std, np.cumsum(law)
    return TD(
        steps,
        alpha,
        chain.initial,
        chain.features,
        chain.discount,
        width,
        outcomes,
        start_law,
        rule,
    )


@dataclass(frozen=True)
class SDE:
    """What a peer needs for steps of two kicks. A map m takes θ to m[0] + θ @ m[1:]."""

    steps: int
    initial: Floats
    # The drifts to the first kick, between the two, and from the second to the next step's first.
    edge: Floats
    inner: Floats
    across: Floats
    kicks: Floats  # the table of maps, of which a kick takes one with a random sign


def drift_and_modes(chain: Chain) -> tuple[Floats, Floats]:
    """F and the q modes of B(θ), each d×(d + 1) on x = (1, θ), worked out apart from tdsde."""
    phi, p, mu = chain.features, chain.transitions, chain.stationary()
    n, d = phi.shape
    weights = mu[:, None] * p
    td_error = np.dstack([chain.rewards, chain.discount * phi[None] - phi[:, None]])
    update = np.einsum("si,stj->stij", phi, td_error)
    drift = np.einsum("st,stij->ij", weights, update)
    centred = update - drift
    fundamental = np.linalg.inv(np.eye(n) - p + mu)
    poisson = np.einsum("rs,st,stij->rij", fundamental, p, centred)
    increments = centred + poisson[None] - poisson[:, None]
    reward_noise = np.zeros_like(increments)
    reward_noise[..., 0] = chain.reward_std * phi[:, None]
    rows = np.sqrt(weights)[..., None, None] * np.array([increments, reward_noise])
    _, sizes, directions = np.linalg.svd(rows.reshape(-1, d * (d + 1)), full_matrices=False)
    modes = (sizes[:, None] * directions)[sizes > 1e-10 * sizes[0]]
    return drift, modes.reshape(-1, d, d + 1)


def sde_tables(chain: Chain, alpha: float, horizon: float, steps: int) -> SDE:
    drift, modes = drift_and_modes(chain)
    h = horizon / steps
    rates, basis = np.linalg.eig(np.vstack([np.zeros(drift.shape[1]), drift]))

    def flow(t: float) -> Floats:
        return np.array(((basis * np.exp(rates * t)) @ np.linalg.inv(basis)).real[1:].T, order="C")

    normals, _ = np.linalg.qr(np.random.default_rng(0).standard_normal((KICKS, len(modes))))
    kicks = np.einsum("kl,lij->kji", np.sqrt(KICKS * alpha * h / 2) * normals, modes, order="C")
    node = 1 / 2 - np.sqrt(3) / 6
    edge, inner, across = (flow(share * h) for share in (node, 1 - 2 * node, 2 * node))
    return SDE(steps, chain.initial, edge, inner, across, kicks)


# A peer made ready for one workload: (paths, seed) -> the last θ₁ of each path.
Simulator = Callable[[int, int], Floats]
