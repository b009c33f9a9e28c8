"""The problems that the benchmarks run, and the tables that the peers step with."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

STEPS = 8192
LAYERS = 256

# The layout of `struct tables` in peer.c.
OUTCOME = np.dtype(
    [(name, "f8") for name in ("reward", "noise_width", "discount")]
    + [(name, "u4") for name in ("threshold", "alias", "to", "padding")]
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

    def stationary(self) -> Floats:
        n = len(self.transitions)
        return np.linalg.solve((np.eye(n) - self.transitions + 1).T, np.ones(n)).astype(np.float64)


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
    """What a peer needs for TD(0). Each state has the same number of outcomes."""

    steps: int
    alpha: float
    initial: Floats
    features: Floats
    outcomes: NDArray[np.void]
    cumulative_start: Floats

    @property
    def branches(self) -> int:
        return len(self.outcomes) // len(self.features)

    @property
    def noisy(self) -> bool:
        return bool(self.outcomes["noise_width"].any())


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


def td_tables(chain: Chain, alpha: float, steps: int) -> TD:
    states = len(chain.transitions)
    branches = (chain.transitions > 0).sum(axis=1).max()
    outcomes = np.zeros((states, branches), OUTCOME)
    for s, row in enumerate(outcomes):
        to = np.argsort(-chain.transitions[s])[:branches]
        keep, alias = alias_table(chain.transitions[s, to])
        row["to"] = to
        row["reward"] = chain.rewards[s, to]
        row["noise_width"] = np.sqrt(3) * chain.reward_std
        row["discount"] = chain.discount
        row["threshold"] = np.clip(keep * 2**32, 0, 2**32 - 1)
        row["alias"] = s * branches + alias
    start = np.cumsum(chain.stationary())
    return TD(steps, alpha, chain.initial, chain.features, outcomes.ravel(), start)


@dataclass(frozen=True)
class SDE:
    """What a peer needs for Strang steps. A map m takes θ to m[0] + θ @ m[1:]."""

    steps: int
    initial: Floats
    half_drift: Floats
    drift: Floats
    modes: Floats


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

    kicks = np.array(np.sqrt(alpha * h) * modes.transpose(0, 2, 1), order="C")
    return SDE(steps, chain.initial, flow(h / 2), flow(h), kicks)


def ziggurat_edges() -> Floats:
    """The half-widths of 256 layers of equal area under e^(−x²/2), the base layer first."""
    tail, area = 3.6541528853610088, 4.92867323399e-3
    edges = [area / np.exp(-(tail**2) / 2), tail]
    while len(edges) < LAYERS:
        edges.append(np.sqrt(-2 * np.log(area / edges[-1] + np.exp(-(edges[-1] ** 2) / 2))))
    return np.array([*edges, 0])


# A peer made ready for one workload: (paths, seed) -> the last θ₁ of each path.
Simulator = Callable[[int, int], Floats]
