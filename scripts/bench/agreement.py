"""Checks that two simulations sampled the same law, by the mean and variance of θ₁."""

from dataclasses import dataclass

import numpy as np
from workloads import Floats

# Chance exceeds this once in 150,000 comparisons, and a whole run makes about fifty.
LIMIT = 4.5


class DisagreementError(Exception):
    pass


@dataclass(frozen=True)
class Estimate:
    values: Floats  # the mean and the variance
    errors: Floats  # their standard errors

    @staticmethod
    def of(sample: Floats) -> "Estimate":
        terms = np.array([sample, (sample - sample.mean()) ** 2])
        return Estimate(terms.mean(axis=1), terms.std(axis=1) / np.sqrt(len(sample)))

    def distance(self, other: "Estimate") -> float:
        """The larger of the two differences, in standard errors."""
        return float(np.max(abs(self.values - other.values) / np.hypot(self.errors, other.errors)))


def check(reference: Estimate, others: dict[str, Estimate], control: Estimate) -> str:
    """Requires the others to agree with tdsde's estimate, and a wrong simulation not to."""
    distances = {name: other.distance(reference) for name, other in others.items()}
    for name, distance in distances.items():
        if not distance <= LIMIT:
            raise DisagreementError(
                f"{name} is {distance:.1f} standard errors from tdsde: "
                f"mean and variance {others[name].values} against {reference.values}"
            )
    wrong = control.distance(reference)
    if not wrong > LIMIT:
        raise DisagreementError(f"a wrong stepsize went unnoticed, at {wrong:.1f} standard errors")
    worst = max(distances.values())
    return f"all agree within {worst:.1f} standard errors; a wrong stepsize is off by {wrong:.0f}"
