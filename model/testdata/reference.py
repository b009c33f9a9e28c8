"""Recomputes the values in ../reference_test.go with NumPy and SciPy, and compares them.

It shares no code with the Go. Each rule is typed from the manual, and where the Go solves
a Poisson equation this sums the series over the lags.
"""

import itertools
import pathlib
import re
from typing import Any

import numpy as np
import scipy.linalg
from numpy.typing import NDArray

Array = NDArray[Any]

P = np.array([[0.7, 0.2, 0.1], [0.1, 0.7, 0.2], [0.3, 0.1, 0.6]])
REWARD = np.array([[1, 0, 2], [0, -1, 0.5], [1, 0, 3]])
PHI = np.array([[1, 0], [0, 1], [0.8, -0.6]])
DISCOUNT, REWARD_STD, THETA0 = 0.6, 0.5, [-1, 1]
LAGS = 600  # after which every series here is below rounding


def step(
    x: Array,
    y: Array,
    s: int,
    to: int,
    reward: float,
    rho: float,
    kind: str,
    lam: float = 0,
    eta: float = 1,
    beta: float = 0,
) -> tuple[Array, Array]:
    """Returns the change in x = (1, θ, w) per unit of α, and the next memory y = (1, γρf, γλz)."""
    phi, theta, w = PHI[s], x[1:3], x[3:]
    f = y[1] + 1
    z = rho * (y[2:] + (lam + (1 - lam) * f if kind == "etd" else 1) * phi)
    delta = reward * x[0] + DISCOUNT * PHI[to] @ theta - phi @ theta
    if kind == "gtd2":
        change = [rho * (phi @ w) * (phi - DISCOUNT * PHI[to]), eta * (rho * delta - phi @ w) * phi]
    elif kind == "tdc":
        correction = DISCOUNT * (1 - lam) * (z @ w) * PHI[to]
        change = [delta * z - correction, eta * (delta * z - (phi @ w) * phi - beta * w)]
    else:
        change = [delta * z]
    follow_on = DISCOUNT * rho * f if kind == "etd" else 0
    return np.concatenate([[0], *change]), np.concatenate([[1, follow_on], DISCOUNT * lam * z])


def matrices(size: int, *outcome: Any, **rule: Any) -> tuple[Array, Array]:
    """Returns H and T for one outcome. The step is x + α·Σ yᵢH[i]x, and the next memory is yT."""
    steps, next_memories = [], []
    for y in np.eye(4):
        y[0] = 1
        changes, memories = zip(*(step(x, y, *outcome, **rule) for x in np.eye(size)), strict=True)
        steps.append(np.transpose(changes))
        next_memories.append(memories[0])
    H, T = np.array(steps), np.array(next_memories)
    H[1:] -= H[0]  # both are affine in the memory
    T[1:] -= T[0]
    return H, T


def solve(
    off_policy: bool = False, iid: bool = False, stay: float = 0, **rule: Any
) -> dict[str, Array]:
    size = 5 if rule["kind"] in ("gtd2", "tdc") else 3
    behaviour = np.full((3, 3), 1 / 3) if off_policy else P
    mu = np.linalg.matrix_power(behaviour, LAGS)[0]
    mu /= mu.sum()

    moves = []  # state, next state, probability, H and T
    for s, to, sign in itertools.product(range(3), range(3), (-1, 1)):
        outcome = (s, to, REWARD[s, to] + sign * REWARD_STD, P[s, to] / behaviour[s, to])
        H, T = matrices(size, *outcome, **rule)
        successors = mu if iid else stay * np.eye(3)[s] + (1 - stay) * np.eye(3)[to]
        moves += [(s, n, behaviour[s, to] / 2 * p, H, T) for n, p in enumerate(successors) if p]

    second = np.zeros((3, 4, 4))  # E[yyᵀ; S = s]
    second[:, 0, 0] = mu
    for _ in range(LAGS):
        previous, second = second, np.zeros_like(second)
        for s, to, p, _, T in moves:
            second[to] += p * T.T @ previous[s] @ T
    F = np.sum([p * np.tensordot(second[s, 0], H, 1) for s, _, p, H, _ in moves], axis=0)
    moves = [(s, to, p, H - np.multiply.outer(np.eye(4)[0], F), T) for s, to, p, H, T in moves]

    future = np.zeros((3, 4, *F.shape))  # Σₘ E[Gₘ | s, y], with G = H − F
    for _ in range(LAGS):
        previous, future = future, np.zeros_like(future)
        for s, to, p, G, T in moves:
            future[s] += p * (G + np.tensordot(T, previous[to], 1))

    A = -F[1:, 1:]
    star = np.concatenate([[1], np.linalg.solve(A, F[1:, 0])])
    gamma, C = np.zeros_like(F), np.zeros_like(F)
    for s, to, p, G, T in moves:
        later = np.tensordot(T, future[to], 1)
        lagged = (G @ star).T @ second[s] @ (later @ star)
        gamma += p * ((G @ star).T @ second[s] @ (G @ star) + lagged + lagged.T)
        C += p * np.einsum("ij,iab,jbc->ac", second[s], later, G)
    gamma = gamma[1:, 1:]

    alpha, time = 1 / 32, 4
    x0 = np.concatenate([[1], THETA0, np.zeros(size - 3)])
    x0 += alpha * np.tensordot(mu, future[:, 0], 1) @ x0
    return {
        "thetaStar": star[1:],
        "a": A,
        "gamma": gamma,
        "sigma": scipy.linalg.solve_continuous_lyapunov(A, gamma),
        "bias": np.linalg.solve(A, (C @ star)[1:]),
        "average": np.linalg.solve(A, np.linalg.solve(A, gamma).T),
        "corrected": (scipy.linalg.expm(time * (F + alpha * (C - F @ F / 2))) @ x0)[1],
    }


CASES: list[dict[str, Any]] = [  # in the order of the Go table
    {"kind": "td", "lam": 0.8},
    {"kind": "gtd2", "eta": 2},
    {"kind": "tdc", "eta": 2},
    {"kind": "tdc", "beta": 1},
    {"kind": "etd"},
    {"kind": "td", "off_policy": True},
    {"kind": "td", "iid": True},
    {"kind": "td", "stay": 0.75},
]

source = (pathlib.Path(__file__).parents[1] / "reference_test.go").read_text(encoding="utf-8")
for i, case in enumerate(CASES):
    largest = 0
    for name, computed in solve(**case).items():
        typed = re.findall(rf"\t{name}: +(?:\[\]float64\{{([^}}]*)|([\d.]+))", source)[i]
        values = np.array("".join(typed).replace(",", " ").split(), dtype=float)
        differences = abs(np.ravel(computed) - values) / np.maximum(1, abs(values))
        largest = max(largest, differences.max())
    print(f"{case}: the largest difference is {largest:.1e}")
    assert largest < 1e-11
