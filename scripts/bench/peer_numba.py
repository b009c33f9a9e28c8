"""The loops of peer.c in Numba. Sizes and tables are closed over, so they are constants."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba
import numpy as np
from workloads import KICKS, SDE, TD, Floats, Simulator

Function = TypeVar("Function", bound=Callable[..., object])
U64 = np.uint64


def compiled(function: Function) -> Function:
    return cast(
        Function, numba.njit(fastmath=True, error_model="numpy", forceinline=True)(function)
    )


def prepare(job: TD | SDE) -> Simulator:
    simulate = td(job) if isinstance(job, TD) else sde(job)
    simulate(1, 0)  # compiles it
    return simulate


@compiled
def next_bits(state: U64) -> tuple[U64, U64]:
    """SplitMix64. Like every draw here, it returns the value and the next state."""
    state += U64(0x9E3779B97F4A7C15)
    z = (state ^ state >> U64(30)) * U64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> U64(27)) * U64(0x94D049BB133111EB)
    return z ^ z >> U64(31), state


@compiled
def symmetric(bits: U64) -> float:
    return float(np.int64(bits) >> 11) * 2.0**-52


@compiled
def uniform(state: U64) -> tuple[float, U64]:
    bits, state = next_bits(state)
    return float(np.int64(bits >> U64(11)) + 1) * 2.0**-53, state


def td(job: TD) -> Simulator:
    steps, alpha, initial, features = job.steps, job.alpha, job.initial, job.features
    d, branches, noisy, start = len(initial), U64(job.branches), job.noisy, job.cumulative_start
    width, discount = job.noise_width, job.discount
    reward, threshold, alias, to = (
        job.outcomes[name].copy() for name in ("reward", "threshold", "alias", "to")
    )

    @compiled
    def simulate(paths: int, seed: int) -> Floats:
        results, theta, random = np.empty(paths), np.empty(d), U64(seed)
        for p in range(paths):
            for i in range(d):
                theta[i] = initial[i]
            u, random = uniform(random)
            s = U64(np.searchsorted(start[:-1], u))
            for _ in range(steps):
                bits, random = next_bits(random)
                e = s * branches + ((bits >> U64(32)) * branches >> U64(32))
                e += U64(np.uint32(bits) >= threshold[e]) * (alias[e] - e)
                after = U64(to[e])
                delta = reward[e]
                if noisy:
                    bits, random = next_bits(random)
                    delta += width * symmetric(bits)
                for i in range(d):
                    delta += (discount * features[after, i] - features[s, i]) * theta[i]
                for i in range(d):
                    theta[i] += alpha * features[s, i] * delta
                s = after
            results[p] = theta[0]
        return results

    return simulate


def sde(job: SDE) -> Simulator:
    steps, initial, kicks = job.steps, job.initial, job.kicks
    edge, inner, across, d, echo = job.edge, job.inner, job.across, len(initial), np.sqrt(2) - 1

    @compiled
    def apply(y: Floats, affine: Floats, x: Floats) -> None:
        for i in range(d):
            total = affine[0, i]
            for j in range(d):
                total += affine[j + 1, i] * x[j]
            y[i] = total

    @compiled
    def kick(y: Floats, x: Floats, state: U64) -> U64:
        bits, state = next_bits(state)
        index, sign = bits % U64(KICKS), np.copysign(1.0, symmetric(bits))
        for i in range(d):
            total = kicks[index, 0, i]
            for j in range(d):
                total += kicks[index, j + 1, i] * x[j]
            y[i] = sign * total
        return state

    @compiled
    def simulate(paths: int, seed: int) -> Floats:
        results, random = np.empty(paths), U64(seed)
        theta, moved, seen, drawn = np.empty(d), np.empty(d), np.empty(d), np.empty(d)
        for p in range(paths):
            apply(theta, edge, initial)
            for _ in range(steps):
                random = kick(drawn, theta, random)
                for i in range(d):
                    theta[i] += drawn[i]
                apply(moved, inner, theta)
                for i in range(d):
                    seen[i] = moved[i] + echo * drawn[i]
                random = kick(drawn, seen, random)
                for i in range(d):
                    moved[i] += drawn[i]
                apply(theta, across, moved)
            apply(theta, edge, moved)
            results[p] = theta[0]
        return results

    return simulate
