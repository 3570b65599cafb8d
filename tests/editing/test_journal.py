"""Tests that a killed change is finished by the next command."""

import itertools
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from mdsel_ext import MdselError, edit, mv, rename

SITE = {
    "mkdocs.yml": "nav: [g/a.md, b.md]\n",
    "docs/g/a.md": "# A\n\n[b](../b.md) [c](../c.md)\n",
    "docs/b.md": "[a](g/a.md#a)\n",
    "docs/c.md": "Text.\n",
}
MOVED = {
    "mkdocs.yml": "nav: [x/y/a.md, b.md]\n",
    "docs/x/y/a.md": "# A\n\n[b](../../b.md) [c](../../c.md)\n",
    "docs/b.md": "[a](x/y/a.md#a)\n",
    "docs/c.md": "Text.\n",
}
# This runs the move, and kills it just before its Nth step that changes the project.
KILLER = """
import os, signal, sys
import mdsel_ext

def count(event, arguments, left=[int(sys.argv[1])]):
    is_step = event in ("os.rename", "os.remove", "os.mkdir") or (event == "open" and arguments[1] == "x")
    if is_step and str(arguments[0]).startswith(os.getcwd()):
        left[0] -= 1
        if left[0] < 0:
            os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(count)
mdsel_ext.mv(*sys.argv[2:])
"""


def files():
    return {path.as_posix(): path.read_text() for path in Path().rglob("*") if path.is_file()}


def kill_at_each_step(folder, monkeypatch, old="g", new="x/y"):
    """Enter a new copy of the site for each step of the move, and yield when the move has been killed there."""
    for step in itertools.count():
        (folder / str(step)).mkdir()
        monkeypatch.chdir(folder / str(step))
        for name, text in SITE.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text)
        if (
            subprocess.run([sys.executable, "-c", KILLER, str(step), old, new], check=False).returncode
            != -signal.SIGKILL
        ):
            return
        yield


@pytest.fixture
def half_moved(tmp_path, monkeypatch):
    """Kill the move when it has rewritten one file."""
    assert any(files()["docs/b.md"] == MOVED["docs/b.md"] for _ in kill_at_each_step(tmp_path, monkeypatch))


def test_running_a_killed_move_again_finishes_it(tmp_path, monkeypatch):
    states = set()
    for _ in kill_at_each_step(tmp_path, monkeypatch):
        states.add(frozenset(item for item in files().items() if ".mdsel-" not in item[0]))
        assert mv("g", "x/y").files == ["docs/b.md", "docs/x/y/a.md", "mkdocs.yml"]
        assert files() == MOVED and not os.path.exists("docs/g")
    assert files() == MOVED and len(states) == 5  # It was killed before each of its four changes, and after the last.


def test_another_command_finishes_the_change_first_but_a_dry_run_does_not(half_moved):
    with pytest.raises(MdselError, match="earlier change was interrupted"):
        edit("c::block", replace="New.", dry_run=True)
    assert "was finished first" in rename("x/y/a#a", "New").warnings[0]
    assert files() == {name: text.replace("# A", "# New").replace("#a", "#new") for name, text in MOVED.items()}


def test_a_file_that_was_edited_after_the_crash_is_kept_and_named(half_moved):
    Path("mkdocs.yml").write_text("nav: [g/a.md]  # Mine\n")
    assert any(warning.startswith("mkdocs.yml: ") for warning in mv("g", "x/y").warnings)
    assert files() == {**MOVED, "mkdocs.yml": "nav: [g/a.md]  # Mine\n"}


def test_the_change_is_finished_even_if_the_rewritten_file_was_edited_since(half_moved):
    Path("docs/b.md").write_text(MOVED["docs/b.md"] + "More.\n")
    mv("g", "x/y")
    assert files() == {**MOVED, "docs/b.md": MOVED["docs/b.md"] + "More.\n"}


def test_a_change_that_the_user_has_undone_is_discarded(half_moved):
    Path("docs/b.md").write_text(SITE["docs/b.md"])
    assert edit("c::block", replace="New.").warnings == [] and files() == {**SITE, "docs/c.md": "New.\n"}


@pytest.mark.parametrize("path", ["../outside.md", ".git/config"])
def test_a_journal_cannot_name_a_file_that_mdsel_may_not_change(write, path):
    journal = {"files": [], "move": [path, "docs/d.md"], "request": "", "outcome": {"files": [], "patch": ""}}
    write({**SITE, path: "Mine.", ".mdsel-journal.json": json.dumps(journal)})
    with pytest.raises(MdselError, match="Delete the journal"):
        edit("c::block", replace="New.")
    assert Path(path).read_text() == "Mine."


@pytest.mark.parametrize(("old", "new"), [("g/a.md#a", "x/n.md"), ("c.md", "g/a.md#a")])
def test_a_killed_move_of_text_never_loses_it_and_is_finished(tmp_path, monkeypatch, old, new):
    results = []
    for _ in kill_at_each_step(tmp_path, monkeypatch, old, new):
        pages = "".join(text for name, text in files().items() if name.endswith(".md"))
        assert "# A" in pages and "Text." in pages
        mv(old, new)
        results.append(files())
    assert len(results) > 5 and all(result == files() for result in results)


def test_a_merged_page_stays_if_its_destination_was_edited_after_the_crash(tmp_path, monkeypatch):
    steps = kill_at_each_step(tmp_path, monkeypatch, "c.md", "g/a.md#a")
    assert any("complete" in files().get(".mdsel-journal.json", "") for _ in steps)
    Path("docs/g/a.md").write_text("# Mine\n")
    assert "left the moved text here" in "".join(mv("c.md", "g/a.md#a").warnings)
    assert (files()["docs/c.md"], files()["docs/g/a.md"]) == ("Text.\n", "# Mine\n")
