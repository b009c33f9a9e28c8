"""TD(0) and its SDE in NumPy, vectorised across paths."""

import numpy as np
from workloads import SDE, TD, Floats, Simulator


def prepare(job: TD | SDE) -> Simulator:
    def simulate(paths: int, seed: int) -> Floats:
        rng = np.random.Generator(np.random.SFC64(seed))
        return td(job, paths, rng) if isinstance(job, TD) else sde(job, paths, rng)

    return simulate


def td(job: TD, paths: int, rng: np.random.Generator) -> Floats:
    outcomes, branches, noisy = job.outcomes, job.branches, job.noisy
    reward, width = outcomes["reward"].copy(), job.noise_width
    keep, alias = outcomes["threshold"] / 2**32, outcomes["alias"].astype(np.intp)
    to = outcomes["to"].astype(np.intp)
    next_first = to * branches
    here = job.features.repeat(branches, axis=0)
    slope = (job.discount * job.features[to] - here).T.copy()
    push = (job.alpha * here).T.copy()

    theta = job.initial[:, None].repeat(paths, axis=1)
    first = branches * np.searchsorted(job.cumulative_start[:-1], rng.random(paths))
    for _ in range(job.steps):
        u = rng.random(paths) * branches
        slot = u.astype(np.intp)
        e = first + slot
        e += (u - slot >= keep.take(e)) * (alias.take(e) - e)
        delta = reward.take(e) + np.einsum("ip,ip->p", slope.take(e, axis=1), theta)
        if noisy:
            delta += width * rng.uniform(-1, 1, paths)
        step = push.take(e, axis=1)
        step *= delta
        theta += step
        first = next_first.take(e)
    return np.array(theta[0])


def sde(job: SDE, paths: int, rng: np.random.Generator) -> Floats:
    signed = np.concatenate([job.kicks, -job.kicks])

    def kick(x: Floats) -> Floats:
        maps = signed.take(rng.integers(len(signed), size=paths), axis=0)
        return np.array(np.einsum("pj,pji->pi", x, maps))

    x = np.append(1, job.initial)[None].repeat(paths, axis=0)
    for k in range(job.steps):
        x[:, 1:] = x @ (job.across if k else job.edge)
        first = kick(x)
        x[:, 1:] += first
        x[:, 1:] = x @ job.inner
        seen = x.copy()
        seen[:, 1:] += (np.sqrt(2) - 1) * first
        x[:, 1:] += kick(seen)
    return np.array(x @ job.edge[:, 0])
