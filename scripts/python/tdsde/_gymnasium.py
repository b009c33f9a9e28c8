"""Gymnasium's toy-text environments, as files for `problem.gymnasium`."""

import json
import os
from pathlib import Path
from typing import Any

from ._errors import BadInput

# These wrappers change no transition and no reward. An episode here has no time limit.
HARMLESS_WRAPPERS = {
    "Autoreset",
    "HumanRendering",
    "OrderEnforcing",
    "PassiveEnvChecker",
    "RecordEpisodeStatistics",
    "RecordVideo",
    "RenderCollection",
    "TimeLimit",
}


def export_gymnasium(env: Any, path: str | os.PathLike[str]) -> None:
    """Save an environment that lists its transitions, for an experiment file to name.

    One that does not act as its list `P` says is refused with BadInput.
    """
    core = env.unwrapped
    name = type(core).__name__
    if not (hasattr(core, "P") and hasattr(core, "initial_state_distrib")):
        raise BadInput(
            f"{name} does not list its transitions; FrozenLake, CliffWalking and Taxi do"
        )
    if getattr(core, "fickle_passenger", False):
        raise BadInput(
            f"{name} lists its transitions as if the passenger were not fickle;"
            " make it without fickle_passenger, or give the transitions yourself"
        )
    while env is not core:
        wrapper = type(env).__name__
        if wrapper not in HARMLESS_WRAPPERS:
            raise BadInput(
                f"{name} lists its transitions without what the wrapper {wrapper} does;"
                " give env.unwrapped to leave it out, or give the transitions yourself"
            )
        env = env.env
    moves = {
        int(state): {int(action): outcomes for action, outcomes in actions.items()}
        for state, actions in core.P.items()
    }
    model = {"P": moves, "initial_state_distrib": core.initial_state_distrib}
    # NumPy's arrays and scalars both turn into plain values with tolist.
    Path(path).write_text(json.dumps(model, default=lambda value: value.tolist()), "utf-8")
