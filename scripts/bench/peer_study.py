"""The study of configs/gradient-td.yaml in NumPy, one run and one step at a time.

That is how such studies are written: after every step the learner's error is measured.
"""

import math
from dataclasses import dataclass

import numpy as np
from workloads import Floats

STATES, STEPS, RUNS = 5, 3000, 200
RIGHT = 0.6  # under the target policy; the behaviour goes either way alike
ALGORITHMS = ["td", "gtd2", "tdc", "tdrc"]
STEPSIZES = [2.0**-k for k in range(1, 8)]


def unit_rows(rows: Floats) -> Floats:
    return np.array(rows / np.linalg.norm(rows, axis=1, keepdims=True))


FEATURES = {
    "tabular": np.eye(STATES),
    "inverted": unit_rows(1 - np.eye(STATES)),
    "dependent": unit_rows(np.array([[1.0, 0, 0], [1, 1, 0], [1, 1, 1], [0, 1, 1], [0, 0, 1]])),
}


@dataclass(frozen=True)
class BellmanError:
    """MSPBE(θ) = (b − Aθ)ᵀC⁻¹(b − Aθ)."""

    a: Floats
    b: Floats
    c_inverse: Floats

    @staticmethod
    def of(features: Floats) -> "BellmanError":
        target = RIGHT * np.eye(STATES, k=1) + (1 - RIGHT) * np.eye(STATES, k=-1)
        rewards = np.array([RIGHT - 1, 0, 0, 0, RIGHT])
        weighted = features.T * np.array([1, 2, 3, 2, 1]) / 9  # the behaviour's visits
        a = weighted @ (features - target @ features)
        return BellmanError(a, weighted @ rewards, np.linalg.inv(weighted @ features))

    def root(self, theta: Floats) -> float:
        residual = self.b - self.a.dot(theta)
        return math.sqrt(max(residual.dot(self.c_inverse.dot(residual)), 0))


def area(features: Floats, error: BellmanError, algorithm: str, alpha: float, seed: int) -> float:
    """Return one run's mean root MSPBE."""
    theta, second, ended = np.zeros((3, features.shape[1]))
    state, total = STATES // 2, 0.0
    for goes_right in (np.random.default_rng(seed).random(STEPS) < 0.5).tolist():
        to = state + 1 if goes_right else state - 1
        ends = not 0 <= to < STATES
        reward = (1 if goes_right else -1) if ends else 0
        ratio = 2 * (RIGHT if goes_right else 1 - RIGHT)
        here, there = features[state], ended if ends else features[to]
        delta = ratio * (reward + there.dot(theta) - here.dot(theta))
        if algorithm == "td":
            theta += alpha * delta * here
        else:
            estimate = here.dot(second)
            along = ratio * estimate if algorithm == "gtd2" else delta
            theta += alpha * along * here - alpha * ratio * estimate * there
            if algorithm == "tdrc":
                second *= 1 - alpha
            second += alpha * (delta - estimate) * here
        total += error.root(theta)
        state = STATES // 2 if ends else to
    return total / STEPS


def study() -> dict[tuple[str, float], Floats]:
    """Return the area of each run, by setting and stepsize."""
    areas = {}
    with np.errstate(all="ignore"):  # the largest stepsizes may diverge
        for name, features in FEATURES.items():
            error = BellmanError.of(features)
            for algorithm in ALGORITHMS:
                for alpha in STEPSIZES:
                    runs = [area(features, error, algorithm, alpha, seed) for seed in range(RUNS)]
                    areas[f"algorithm={algorithm},problem.features={name}", alpha] = np.array(runs)
    return areas
