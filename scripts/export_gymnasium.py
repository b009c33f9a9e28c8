"""Save a Gymnasium toy-text environment as a file for `problem.gymnasium`.

python export_gymnasium.py FrozenLake-v1 lake.json map_name=8x8 is_slippery=false
"""

import argparse
import json
from pathlib import Path
from typing import Any

import gymnasium


def option(text: str) -> tuple[str, Any]:
    """Split key=value, where the value is JSON or else plain text."""
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"write {text!r} as key=value")
    # As text, Python's spelling of false would count as true.
    value = {"True": "true", "False": "false", "None": "null"}.get(value, value)
    try:
        return key, json.loads(value)
    except json.JSONDecodeError:
        return key, value


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("environment", help="such as FrozenLake-v1")
    parser.add_argument("file", type=Path, help="where to write the JSON")
    parser.add_argument("options", nargs="*", type=option, help="key=value, for gymnasium.make")
    args = parser.parse_args()

    try:
        env: Any = gymnasium.make(args.environment, **dict(args.options)).unwrapped
    except (gymnasium.error.Error, TypeError, KeyError) as error:
        parser.error(f"cannot make {args.environment}: {error}")
    if not (hasattr(env, "P") and hasattr(env, "initial_state_distrib")):
        parser.error(
            f"{args.environment} does not list its transitions;"
            " FrozenLake, CliffWalking and Taxi do"
        )
    model = {"P": env.P, "initial_state_distrib": env.initial_state_distrib}
    # NumPy's arrays and scalars both turn into plain values with tolist.
    args.file.write_text(json.dumps(model, default=lambda value: value.tolist()))


if __name__ == "__main__":
    main()
