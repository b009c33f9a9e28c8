"""Test the SDE model of TD learning: arrays in, data frames out.

    import tdsde

    problem = {"transitions": P, "rewards": R, "features": Phi, "discount": 0.9}
    result = tdsde.run({"problem": problem}, paths=100_000)
    result.rates

The package starts the tdsde program, which holds all the mathematics, defaults and checks.
It imports NumPy and pandas only when it needs them, so that the command starts quickly.
"""

from ._commands import inspect, read, reproduce, run
from ._errors import BadInput, CheckFailed, Failed, ProgramWarning
from ._figure import Figure
from ._gymnasium import export_gymnasium
from ._result import Result

__all__ = [
    "BadInput",
    "CheckFailed",
    "Failed",
    "Figure",
    "ProgramWarning",
    "Result",
    "export_gymnasium",
    "inspect",
    "read",
    "reproduce",
    "run",
]
