"""Print the licence notices of all that is linked into the program for GOOS and GOARCH.

Tools such as go-licenses take one file for each package. So they miss the standard library,
the fonts' own licences, and those of the code that gonum took from others.
"""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).parents[2]
NOTICE = re.compile(r"licen[cs]e|copying|copyright|notice|patents", re.IGNORECASE)
STANDARD_LIBRARY = "The Go standard library and runtime"
HEADING = "The tdsde program contains the software and fonts below, each under its own terms.\n"


def go(*arguments: str) -> list[str]:
    environment = os.environ | {"CGO_ENABLED": "0"}  # as the program is built
    output = subprocess.check_output(["go", *arguments], cwd=ROOT, env=environment)
    return output.decode().splitlines()


def linked_modules() -> dict[str, tuple[Path, set[Path]]]:
    """Return each module's folder, and its linked packages' folders, by its path and version."""
    fields = "{{.Path}} {{.Version}}\t{{.Dir}}\t{{$.Dir}}"
    template = "{{with .Module}}{{if not .Main}}" + fields + "{{end}}{{end}}"
    modules: dict[str, tuple[Path, set[Path]]] = {}
    for line in go("list", "-deps", "-f", template, "./cmd/tdsde"):
        module, root, package = line.split("\t")
        modules.setdefault(module, (Path(root), set()))[1].add(Path(package))
    return modules


def notices_in(folder: Path) -> Iterator[Path]:
    for path in folder.iterdir():
        if path.name != "testdata" and any(path.glob("*.ttf")):  # the Go fonts' are in a README
            yield from path.glob("README*")
        elif NOTICE.search(path.name) and path.suffix != ".go":
            yield from filter(Path.is_file, [path, *path.glob("*")])


def notices_of(root: Path, packages: set[Path]) -> dict[str, str]:
    """Return the notices in the packages' folders and in those above them, by relative path."""
    above = {folder for package in packages for folder in [package, *package.parents]}
    paths = [path for folder in above if folder.is_relative_to(root) for path in notices_in(folder)]
    return {path.relative_to(root).as_posix(): path.read_text("utf-8", "replace") for path in paths}


def all_notices() -> Iterator[str]:
    modules = linked_modules()
    version, goroot = go("env", "GOVERSION", "GOROOT")
    # Some distributions move Go's licence away. Its own modules have the same one.
    copies = [
        root for name, (root, _) in sorted(modules.items()) if name.startswith("golang.org/x/")
    ]
    root = next(folder for folder in [Path(goroot), *copies] if (folder / "LICENSE").exists())
    modules[f"{STANDARD_LIBRARY} {version}"] = (root, {root})
    for module, folders in sorted(modules.items()):
        notices = notices_of(*folders)
        if not notices:
            sys.exit(f"{module} has no licence file, so it may not be distributed")
        for name, text in sorted(notices.items()):
            yield f"{'=' * 80}\n{module}: {name}\n\n{text.rstrip()}\n"


if __name__ == "__main__":
    sys.stdout.buffer.write("\n".join([HEADING, *all_notices()]).encode())
