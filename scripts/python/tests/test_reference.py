"""Checks that the manual's links lead somewhere, and that it names all that the program has."""

import json
import re
import subprocess

import pytest
from test_guide import CHECKOUT

PAGES = [*CHECKOUT.glob("*.md"), *(CHECKOUT / "docs").rglob("*.md")]


def prose(page):
    return re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    """Return the names that GitHub gives a page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """Yield the file and the anchor of each link within the project."""
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose(page)):
        yield ((page.parent / target).resolve() if target else page), anchor


def printed(*arguments):
    return subprocess.run(["tdsde", *arguments], capture_output=True, text=True).stdout


def unmentioned(names, *pages):
    """Return the names that no page of the reference sets as code."""
    text = " ".join((CHECKOUT / "docs/reference" / page).read_text() for page in pages)
    mentioned = set(re.findall(r"[\w-]+", " ".join(re.findall(r"`+([^`]+)`+", text))))
    assert names
    return set(names) - mentioned


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(CHECKOUT)))
def test_links_lead_somewhere(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{target.name}#{anchor}"


def test_the_contents_list_every_page():
    contents = CHECKOUT / "docs/README.md"
    listed = {target for target, _ in links(contents)} | {contents.resolve()}
    assert {page.resolve() for page in (CHECKOUT / "docs").rglob("*.md")} <= listed


def test_every_command_and_flag_is_described():
    commands = re.findall(r"^  ([a-z]+)  ", printed("--help"), re.MULTILINE)
    helps = "".join(printed(command, "--help") for command in commands)
    flags = re.findall(r"--[a-z][a-z-]+", helps)
    assert not unmentioned(commands + flags, "commands.md", "slurm.md")


def test_every_key_is_described():
    keys = re.findall(r"^[# ]*([a-z_]+):", printed("init"), re.MULTILINE)
    assert not unmentioned(keys, "experiment.md")
    assert unmentioned(["no_such_key"], "experiment.md")


def test_every_preset_is_described():
    assert not unmentioned(re.findall(r"^\S+", printed("presets"), re.MULTILINE), "presets.md")


def test_every_column_is_described():
    tables = json.loads(printed("columns"))
    columns = [column["name"] for table in tables.values() for column in table]
    assert not unmentioned([*tables, *columns], "tables.md")


def test_every_key_of_inspect_is_described():
    assert not unmentioned(list(json.loads(printed("inspect", "--json"))), "commands.md")
