"""Save a Gymnasium toy-text environment as a file for `problem.gymnasium`.

python export_gymnasium.py FrozenLake-v1 lake.json map_name=8x8 is_slippery=false
"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

import gymnasium

sys.path.insert(
    0, str(Path(__file__).parent / "python")
)  # so that the package need not be installed

import tdsde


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
        env = gymnasium.make(args.environment, **dict(args.options))
    except (gymnasium.error.Error, TypeError, KeyError) as error:
        parser.error(f"cannot make {args.environment}: {error}")
    try:
        tdsde.export_gymnasium(env, args.file)
    except tdsde.BadInput as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
