"""Runs the blocks of each page of the guide, in order, and compares their output with the page.

    ```yaml file=NAME     is saved under that name
    ```python             is run, with the names of the page's earlier blocks
    ```text               is what the Python block before it prints
    ```latex              must compile with nothing too wide, if pdflatex is installed
    ```console            has commands after "$ ", each followed by what it prints
    ```console varies     is the same, where the numbers differ from run to run

In a command's output, a line with only … stands for any lines. At a line ^C it is interrupted.
"""

import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

CHECKOUT = Path(os.environ.get("TDSDE_CHECKOUT") or Path(__file__).parents[3])
PAGES = sorted((CHECKOUT / "docs/guide").glob("*.md"))
ANY_LINES, INTERRUPT = "…", "^C"


def blocks(page):
    """Return each fenced block's language, attribute and text."""
    return re.findall(r"^```(\w+) ?(.*)\n((?s:.*?))^```$", page.read_text(), re.MULTILINE)


def without_numbers(text):
    """Drop what depends on the machine: counts, times, the workers and the kernel."""
    text = re.sub(r", of which .* went on setting up", "", text)
    text = re.sub(r"\(\w+\)|\bnow\b|\bworkers?\b", "#", text)
    return re.sub(r"\d[\d,.]*(?: (?:s|min|h|(?:second|minute)s? ago)\b)?", "#", text)


def shows(shown, printed, varies=False):
    """Say whether the lines on a page stand for all that was printed."""
    mask = without_numbers if varies else str
    lines = [r"(?:.*\n)*?" if line == ANY_LINES else re.escape(mask(line)) + "\n" for line in shown]
    return re.fullmatch("".join(lines), mask(printed)) is not None


def has_saved_paths():
    for checkpoint in Path().glob("results/*/checkpoint.bin"):
        status = subprocess.run(["tdsde", "status", checkpoint.parent], capture_output=True)
        if re.search(rb"^Running: .*\([1-9]", status.stdout):
            return True
    return False


def run(command, interrupted):
    """Return what a command prints, on either stream."""
    with subprocess.Popen(
        f"exec {command}", shell=True, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as process:
        printed = ""
        if interrupted:
            try:
                printed = process.stdout.readline()  # its forecast
                deadline = time.monotonic() + 120
                while not has_saved_paths():
                    assert process.poll() is None and time.monotonic() < deadline, printed
                    time.sleep(1)
            finally:
                process.send_signal(signal.SIGINT)
        printed += process.stdout.read()
    assert process.returncode == (128 + signal.SIGINT if interrupted else 0), printed
    return printed


def replay(session, varies):
    for entry in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]:
        command, *shown = entry.splitlines()
        printed = run(command, interrupted=INTERRUPT in shown)
        expected = [line for line in shown if line != INTERRUPT]
        assert shows(expected, printed, varies), f"$ {command}\n{printed}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_page_shows_what_its_commands_print(page, capsys, monkeypatch):
    monkeypatch.setenv("PATH", os.environ["PATH"] + os.pathsep + os.defpath)  # for ls and cat
    names, compared = {}, 0
    for language, attribute, text in blocks(page):
        if attribute.startswith("file="):
            Path(attribute.removeprefix("file=")).write_text(text)
        elif language == "python":
            capsys.readouterr()
            exec(text, names)
        elif language == "text":
            assert capsys.readouterr().out == text
        elif language == "latex" and shutil.which("pdflatex"):
            Path("paper.tex").write_text(text)
            assert "Overfull" not in run("pdflatex -halt-on-error paper.tex", interrupted=False)
        elif language == "console":
            replay(text, varies=attribute == "varies")
        compared += language in ("text", "console")
    assert compared


def test_the_readme_shows_what_its_first_command_prints():
    commands, output = [text for _, _, text in blocks(CHECKOUT / "README.md")[:2]]
    assert commands.startswith("go run ./cmd/tdsde run ")
    assert run("tdsde run --quiet --no-report", interrupted=False).startswith(output)


def test_a_page_that_is_out_of_date_is_caught():
    assert len(PAGES) > 5
    assert shows([ANY_LINES, "order 1.95"], "a\nb\norder 1.95\n")
    assert not shows([ANY_LINES, "order 1.95"], "a\norder 1.96\n")
    assert not shows(["order 1.95"], "order 1.95\nand more\n")
    assert shows(["done in 3 s"], "done in 1.5 min\n", varies=True)
    assert not shows(["done in 3 s"], "failed in 3 s\n", varies=True)
