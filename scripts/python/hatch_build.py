"""Builds the Go program into the wheel, for the platform that GOOS and GOARCH name.

A source distribution has no git history, so it gets its version in a file.
"""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

ROOT = Path(__file__).parents[2]
VERSION_FILE = "VERSION"
NOTICES_FILE = "THIRD-PARTY-NOTICES.txt"

# The program is linked statically, so it runs with either C library.
PLATFORM_TAGS = {
    ("linux", "amd64"): "manylinux_2_17_x86_64.musllinux_1_1_x86_64",
    ("linux", "arm64"): "manylinux_2_17_aarch64.musllinux_1_1_aarch64",
    ("darwin", "amd64"): "macosx_12_0_x86_64",
    ("darwin", "arm64"): "macosx_13_0_arm64",
    ("windows", "amd64"): "win_amd64",
    ("windows", "arm64"): "win_arm64",
}


def output_of(*command: str) -> str:
    return subprocess.check_output(command, cwd=ROOT, text=True).strip()


def program_version() -> str:
    """Return the version that `make build` would give the program."""
    if "TDSDE_VERSION" in os.environ:
        return os.environ["TDSDE_VERSION"]
    if (ROOT / VERSION_FILE).exists():
        return (ROOT / VERSION_FILE).read_text().strip()
    if not (ROOT / ".git").exists() or shutil.which("git") is None:
        return "dev"
    return output_of("git", "describe", "--tags", "--match=v[0-9]*", "--always", "--dirty")


def package_version() -> str:
    """Spell that version as Python does: v1.2.0-3-gabc becomes 1.2.0+3.gabc, and abc 0+abc."""
    described = program_version()
    tagged = re.fullmatch(r"v(\d+(?:\.\d+)*)(.*)", described)
    release, rest = tagged.groups() if tagged else ("0", described)
    local = ".".join(re.findall(r"[A-Za-z0-9]+", rest))
    return f"{release}+{local}" if local else release


class BuildProgram(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = tempfile.TemporaryDirectory()
        if self.target_name == "sdist":
            self.include(build_data, VERSION_FILE, f"{program_version()}\n".encode())
        else:
            self.add_program(build_data, editable=version == "editable")

    def include(self, build_data: dict[str, Any], name: str, content: bytes) -> None:
        path = Path(self.scratch.name, Path(name).name)
        path.write_bytes(content)
        build_data["force_include"][str(path)] = name

    def add_program(self, build_data: dict[str, Any], editable: bool) -> None:
        """An editable package is imported from the checkout, so its program goes there."""
        if shutil.which("go") is None:
            raise RuntimeError(
                "building tdsde needs Go (https://go.dev/dl); install it, or install a wheel"
            )
        system, processor = output_of("go", "env", "GOOS", "GOARCH").split()
        name = "tdsde.exe" if system == "windows" else "tdsde"
        program = (
            ROOT / "scripts/python/tdsde/bin" if editable else Path(self.scratch.name)
        ) / name
        flags = f"-s -w -X {output_of('go', 'list', '-m')}/runner.version={program_version()}"
        subprocess.run(
            ["go", "build", "-trimpath", "-ldflags", flags, "-o", program, "./cmd/tdsde"],
            cwd=ROOT,
            env=os.environ | {"CGO_ENABLED": "0"},
            check=True,
        )
        if not editable:
            build_data["force_include"][str(program)] = f"tdsde/bin/{name}"
            notices = subprocess.check_output([sys.executable, ROOT / "scripts/python/notices.py"])
            self.include(build_data, f"tdsde/{NOTICES_FILE}", notices)
        this_platform = re.sub(r"[-.]", "_", sysconfig.get_platform())
        build_data["tag"] = "py3-none-" + PLATFORM_TAGS.get((system, processor), this_platform)
        build_data["pure_python"] = False

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
