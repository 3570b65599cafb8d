"""Tests of `check` and `check --update`."""

import os
from unittest.mock import Mock

import pytest

from mdsel_ext import check, load, parse, rename

PIN = parse("Keep this.").select_one("block").pin


def test_problems_have_a_file_a_line_and_suggestions(write, mdsel):
    write(
        {
            "docs/a.md": '---\nt: x\n---\n--mdsel-- "b.md#tide"\n\n--mdsel-- "b.md#tied"',
            "docs/b.md": "# Tide",
            "list.txt": "# a comment\n\n#tide\nb::[\nb::#tide/page[1]",
        }
    )
    ran = mdsel("check", "docs", "--selectors", "list.txt", "-f", "text")
    first, second, third, summary = ran.out.splitlines()
    assert first == "docs/a.md:6: The page 'b' has no section or block named #tied. Try: b::#tide"
    assert second.startswith("list.txt:4: Invalid selector")
    assert third.startswith("list.txt:5: The excerpt of b::#tide has 1 page")
    assert (summary, ran.status) == ("5 checked, 0 updated, 3 failed.", 4)
    assert mdsel("check", "docs", "--selectors", "gone.txt").codes == ["NO_MATCH", "FILE_NOT_FOUND"]


def test_update_rewrites_moved_selectors_and_no_other_byte(write):
    page = (
        '\ufeff# Host\r\n\r\n!!! note\r\n\t--mdsel-- "{}?pin={}&heading=keep"  \r\n'
        '\r\n--mdsel-- "b.md#b/block?pin=000000000000"'
    )
    root = write(
        {
            "sub/a.md": page.format("../old.md#x/block[0]", PIN),
            "b.md": "# B\n\nKeep this.",
            "list.txt": f"  old::root?pin={PIN}\r",
        }
    )
    (root / "sub/a.md").chmod(0o640)
    report = check(selectors="list.txt")
    assert (report.checked, report.updated, len(report.warnings)) == (3, 0, 2)

    report = check(selectors="list.txt", update=True)
    assert (report.updated, [error.code for error in report.errors]) == (2, ["STALE_PIN"])
    assert (root / "sub/a.md").read_bytes() == page.format("../b.md#b/block:paragraph[0]", PIN).encode()
    assert (root / "list.txt").read_bytes() == f"  b::#b/block:paragraph[0]?pin={PIN}\r".encode()
    assert (root / "sub/a.md").stat().st_mode & 0o777 == 0o640 and len(list((root / "sub").iterdir())) == 1
    assert check(selectors="list.txt").warnings == []


def test_update_writes_no_file_if_one_is_read_only(write):
    embed = f'--mdsel-- "old.md?pin={PIN}"'
    root = write({"a.md": embed, "b.md": "Keep this.", "c.md": embed})
    os.chmod("c.md", 0o444)
    report = check(update=True)
    assert (report.updated, [error.code for error in report.errors]) == (0, ["WRITE_FAILED"])
    assert (root / "a.md").read_text() == (root / "c.md").read_text() == embed


@pytest.mark.parametrize("name", ["a.md", "../list.txt"])
def test_update_does_not_erase_a_concurrent_edit(write, monkeypatch, name):
    root = write({"a.md": f'--mdsel-- "old.md?pin={PIN}"', "b.md": "Keep this.", "../list.txt": f"old.md?pin={PIN}"})
    monkeypatch.setattr(os, "fsync", lambda _: write({name: "Theirs."}))
    report = check(selectors="../list.txt", update=True)
    assert [error.code for error in report.errors] == ["EDIT_CONFLICT"] and (root / name).read_text() == "Theirs."
    assert "b.md" not in (root / "a.md").read_text() + (root / "../list.txt").read_text()


def test_update_writes_nothing_if_the_new_selector_would_fail(write, monkeypatch):
    root = write({"a.md": "## Old\n\nText."})
    embed = f'--mdsel-- "a.md#old?pin={load().select_one("#old").pin}"'
    write({"a.md": "## New\n\nText.", "b.md": embed})
    monkeypatch.setattr("mdsel_ext.checking.readdressed", lambda *_: "a.md#wrong")
    assert [error.code for error in check(update=True).errors] == ["EDIT_SPILLS"]
    assert (root / "b.md").read_text() == embed


def test_update_rewrites_a_list_for_a_snapshot(write, mdsel):
    root = write({"docs/b.md": "Keep this.", "list.txt": f"old::root?pin={PIN}"})
    mdsel("export", "docs", "--out", "out")
    assert check("out/mdsel.json", selectors="list.txt", update=True).updated == 1
    assert (root / "list.txt").read_text().startswith("b::")


def test_the_result_does_not_depend_on_the_cache(write, mdsel):
    write({"a.md": "## What's *new*, again?\n\nText.\n\n## Other"})
    node = load().select_one("heading[0]")
    write({"list.txt": f"{node.selector}?pin={node.pin}"})
    rename(node.selector, "Changes")
    assert mdsel("select", node.selector).json["errors"][0]["suggestions"][0] == "a::#changes"
    command = ["check", "--selectors", "list.txt", "--update"]
    with_cache, without = mdsel(*command).json, mdsel(*command, "--no-cache").json
    assert with_cache["errors"] == without["errors"] != [] and with_cache["data"] == without["data"]


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid() != 0, reason="only root can give a file away")
@pytest.mark.parametrize("may_chown", [True, False])
def test_update_keeps_a_file_s_owner(write, monkeypatch, may_chown):
    path = write({"a.md": f'--mdsel-- "old.md?pin={PIN}"', "b.md": "Keep this."}) / "a.md"
    os.chown(path, 1234, 4321)
    if not may_chown:
        monkeypatch.setattr(os, "chown", Mock(side_effect=PermissionError))
    assert check(update=True).updated == 1 and "b.md" in path.read_text()
    assert (path.stat().st_uid, path.stat().st_gid) == (1234, 4321)
