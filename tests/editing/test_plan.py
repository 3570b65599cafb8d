"""Tests that no content is lost, whatever goes wrong while files are written."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

from mdsel_ext import MdselError, edit, mv, rename
from mdsel_ext.editing.blocks.on_github import require_no_damage_on_github

SITE = {"mkdocs.yml": "nav: [a.md, b.md]\n", "docs/a.md": "# A\n", "docs/b.md": "[a](a.md#a)\n" + "word " * 2_000}


def files():
    return {str(path): path.read_text() for path in Path().rglob("*") if path.is_file()}


def test_a_full_disk_changes_no_file(write, shell):
    write(SITE)
    # Coverage is turned off, because the size limit would also stop it from writing its data.
    ran = shell("unset ${!COVERAGE_*}; trap '' XFSZ; ulimit -f 4; mdsel rename a.md#a New --no-cache")
    assert ran.codes == ["WRITE_FAILED"] and "No file was changed" in ran.out and files() == SITE


def test_a_read_only_file_stops_the_whole_change(write):
    write(SITE)
    os.chmod("docs/b.md", 0o444)
    with pytest.raises(MdselError, match=r"b\.md: the file cannot be written \(it is read-only\)"):
        mv("a.md", "g/a.md")
    assert files() == SITE and not Path("docs/g").exists()


def test_a_failed_move_rolls_back_the_updated_links(write):
    write(SITE)
    with pytest.raises(MdselError, match="No file was changed"):
        mv("a.md", f"g/{'long' * 100}.md")
    assert files() == SITE and not Path("docs/g").exists()


def test_a_dry_run_fails_too_if_a_file_is_in_the_way(write):
    write(SITE)
    with pytest.raises(MdselError, match="needs a folder here"):
        mv("a.md", "b.md/a.md", dry_run=True)


def test_ctrl_c_waits_for_the_last_file(write, monkeypatch):
    write(SITE)
    replace = os.replace
    monkeypatch.setattr(os, "replace", lambda *paths: (replace(*paths), signal.raise_signal(signal.SIGINT)))
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt, match="All the files were written"):
            rename("a.md#a", "New")
    finally:
        signal.signal(signal.SIGINT, handler)
    assert files()["docs/a.md"] == "# New\n" and "a.md#new" in files()["docs/b.md"]


@pytest.mark.parametrize("modified", ["docs/a.md", "docs/b.md", "docs/c.md"])
def test_a_file_that_was_modified_after_reading_stops_the_change(write, monkeypatch, modified):
    write({**SITE, "docs/c.md": "No link yet."})
    monkeypatch.setattr(os, "fsync", lambda _: write({modified: "[theirs](a.md#a)"}))
    with pytest.raises(MdselError, match=f"{modified} was modified after it was read"):
        rename("a.md#a", "New")
    assert files() == {**SITE, "docs/c.md": "No link yet.", modified: "[theirs](a.md#a)"}


def test_concurrent_writers_lose_no_accepted_edit(write):
    write({"a.md": "- start\n"})
    command = ["mdsel", "edit", "block:list", "a.md", "--append"]
    writers = {f"w{n}": subprocess.Popen([*command, f"w{n}"], stdout=subprocess.PIPE, text=True) for n in range(6)}
    refused = {name for name, writer in writers.items() if "EDIT_CONFLICT" in writer.communicate()[0]}
    assert set(Path("a.md").read_text().split()) == {"-", "start", *writers} - refused


def test_a_move_needs_few_open_files(write, shell):
    write({"a.md": "# A", **{f"d{number}/p.md": "[a](../a.md)" for number in range(100)}})
    assert len(shell("ulimit -n 64; mdsel mv a.md b.md").data["files"]) == 101


def test_a_change_is_written_with_a_warning_if_the_project_cannot_have_a_journal(write, monkeypatch):
    root, access = write(SITE), os.access
    # The tests may run as root, who can write to any folder.
    monkeypatch.setattr(os, "access", lambda path, mode: path != os.path.realpath(root) and access(path, mode))
    (warning,) = rename("a.md#a", "New", keep_urls=True).warnings
    assert "not writable" in warning and "a.md#new" in files()["docs/b.md"]


def test_splitting_a_hard_link_causes_a_warning(write):
    write({"a.md": "one"})
    os.link("a.md", "../other.md")
    (warning,) = edit("block", replace="two").warnings
    assert "hard link" in warning and Path("../other.md").read_text() == "one"


def test_nothing_is_written_outside_the_project(write):
    write({**SITE, "../outside/c.md": "[a](a.md)\n"})
    os.symlink("../../outside", "docs/out")
    os.symlink("../../outside/c.md", "docs/c.md")
    for change in (
        lambda: edit("c::block", delete=True, trust=True),
        lambda: mv("a.md", "out/a.md", trust=True),
        lambda: mv("a.md", "../a.md"),
        lambda: mv("a.md", "d.md", trust=True),
    ):
        with pytest.raises(MdselError) as caught:
            change()
        assert caught.value.code == "OUTSIDE_PROJECT"
    assert os.listdir("../outside") == ["c.md"] and Path("docs/c.md").read_text() == "[a](a.md)\n"


def test_a_file_keeps_its_mode_and_a_symlink_stays_one(write):
    write({"mkdocs.yml": "", "README.md": "a\n", "docs/b.md": ""})
    os.chmod("README.md", 0o640)
    os.symlink("../README.md", "docs/index.md")
    edit("index::block", replace="b")
    assert Path("docs/index.md").is_symlink() and Path("README.md").read_text() == "b\n"
    assert os.stat("README.md").st_mode & 0o777 == 0o640


@pytest.mark.parametrize("setup", ["true", "git init -q .", "git init -q .."])
def test_git_applies_the_patch_of_a_dry_run(write, shell, setup):
    write({**SITE, "docs/a.md": "\ufeff# A\r\n\r\n[b](b.md)"})
    os.symlink("a.md", "docs/link.txt")
    assert shell(f"{setup}; mdsel mv a.md g/c.md --dry-run -f text | git apply").status == 0
    assert os.readlink("docs/link.txt") == "g/c.md"
    assert Path("docs/g/c.md").read_bytes().endswith(b"\r\n[b](../b.md)") and "g/c.md" in files()["mkdocs.yml"]


def test_a_file_that_is_saved_during_the_verification_is_a_conflict_and_not_damage(write, mdsel, shell, monkeypatch):
    def verify_after_another_edit(*arguments):
        assert shell("mdsel edit block:list a.md --append other && mdsel index a.md").status == 0
        require_no_damage_on_github(*arguments)

    write({"a.md": "- start\n"})
    monkeypatch.setattr("mdsel_ext.editing.blocks.nodes.require_no_damage_on_github", verify_after_another_edit)
    assert mdsel("edit", "block:list", "a.md", "--append", "mine").codes == ["EDIT_CONFLICT"]
