"""Tests of how `diff` recognises a page under a new name."""

import random

import pytest

from mdsel_ext import diff
from mdsel_ext.diffing import renames, similarity

ROPE = "Coil the rope and hang it on its peg.\n\n## Knots\n\nA bowline holds under load, and is easy to untie."
TEMPLATE = "This function is part of the public interface. Call it from any thread, and report faults to the team."


def changes(old="old", new="new"):
    return {(kind, item.get("old"), item.get("new")) for kind, found in diff(old, new).items() for item in found}


def moved_pages():
    return {(item["old"], item["new"]) for item in diff("old", "new")["moved"] if item["type"] == "document"}


def test_a_renamed_and_retitled_page_has_moved_and_has_a_changed_heading(write):
    write({"old/a.md": f"# Rope\n\n{ROPE}", "new/b.md": f"# Lines\n\n{ROPE}"})
    expected = {("moved", "a::document", "b::document"), ("changed", "a::#rope", "b::#lines")}
    assert changes() == expected
    write({"new/b.md": f"# Lines\n\n{ROPE.replace('easy', 'simple')}"})
    assert changes() == {*expected, ("changed", "a::#knots/block:paragraph[0]", "b::#knots/block:paragraph[0]")}


def test_a_page_without_spaces_is_recognised(write):
    text = "縄を巻いて、釘に掛けてください。もやい結びは荷重に強い。"
    write({"old/a.md": f"# 縄\n\n{text}", "new/b.md": f"# 綱\n\n{text}"})
    assert moved_pages() == {("a::document", "b::document")}


@pytest.mark.parametrize(
    ("old", "new", "node"),
    [
        (f"---\ntitle: Rope\n---\n{ROPE}", f"---\ntitle: Lines\n---\n{ROPE}", "document"),
        ("# A\n\n[x]\n\n[x]: /1", "# A\n\n[x]\n\n[x]: /2", "#a"),
    ],
)
def test_the_front_matter_and_definitions_of_a_renamed_page_are_compared(write, old, new, node):
    write({"old/a.md": old, "new/b.md": new})
    assert changes() == {("moved", "a::document", "b::document"), ("changed", f"a::{node}", f"b::{node}")}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (f"# Rope\n\n{ROPE}", "# Sails\n\nFold the sail and put it in its bag, and it is easy to find."),
        ("# Rope\n\nThis page is coming soon.", "# Sails\n\nThis page is coming soon."),
        ("---\ntitle: Rope\n---\n", "---\ntitle: Sails\n---\n"),
        (f"# Rope\n\n{TEMPLATE}\n\nIt coils a rope.", f"# Sails\n\n{TEMPLATE}\n\nIt folds a sail."),
    ],
)
def test_unrelated_pages_are_not_paired(write, old, new):
    write({"old/a.md": old, "new/b.md": new, "old/c.md": TEMPLATE, "new/c.md": TEMPLATE})
    assert moved_pages() == set()


def test_a_long_page_is_recognised_although_the_site_has_a_copy(write):
    text = " ".join(f"word{number}" for number in range(60))
    write({"old/a.md": f"# A\n\n{text}", "new/b.md": f"# B\n\n{text}", "old/c.md": text, "new/c.md": text})
    assert moved_pages() == {("a::document", "b::document")}


@pytest.mark.parametrize(("copied", "heir"), [(22, "same"), (38, "other")])
def test_the_page_that_kept_the_title_wins_unless_another_is_much_closer(write, copied, heir):
    words = [f"word{number}" for number in range(40)]
    write({"old/a.md": f"# A\n\n{' '.join(words)}", "new/other.md": f"# B\n\n{' '.join(words[:copied])}"})
    write({"new/same.md": f"# A\n\n{' '.join(reversed(words[15:]))}"})
    assert moved_pages() == {("a::document", f"{heir}::document")}


def test_identical_pages_are_paired_by_their_file_names(write):
    write(dict.fromkeys(["old/x/a.md", "old/x/b.md", "new/y/b.md", "new/z/a.md"], ROPE))
    assert moved_pages() == {("x/a::document", "z/a::document"), ("x/b::document", "y/b::document")}


def test_what_a_snapshot_omits_from_a_renamed_page_is_not_a_change(write, mdsel):
    page = "---\nowner: me\n---\n# Rope\n\n<!-- secret -->\n\n| a |\n|---|\n| 1 |\n\n[unused]: /1"
    write({"old/a.md": page, "new/b.md": page})
    mdsel("export", "old", "--out", "out")
    assert changes("out/mdsel.json", "new") == {("moved", "a::document", "b::document")}


def test_each_page_of_a_big_site_is_compared_with_few_others(write, monkeypatch):
    count, compared = 200, []
    for owner, name in ((renames, "_overlap"), (similarity.WordCounts, "similarity")):
        original = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given, original=original: compared.append(1) or original(*given))
    for number in range(count):
        text = " ".join(f"w{word}" for word in random.Random(number).choices(range(300), k=40))
        write({f"old/a{number}.md": f"# Old {number}\n\n{TEMPLATE}\n\n{text}"})
        write({f"new/b{count - number}.md": f"# New {number}\n\n{TEMPLATE}\n\n{text} more"})
    assert moved_pages() == {(f"a{number}::document", f"b{count - number}::document") for number in range(count)}
    assert len(compared) <= 4 * count
