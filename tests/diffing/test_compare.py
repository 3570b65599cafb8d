"""Tests of `diff` between files and between folders."""

import pytest

from mdsel_ext import MdselError, diff

P = "block:paragraph"
LONG = "Coil the rope and hang it on its peg."


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("# A\n\na b\nc", "# A\n\na\nb c", []),
        ("# A\n\none\n\ntwo", "# A\n\nnew\n\none\n\ntwo", [("added", None, f"#a/{P}[0]")]),
        ("# A\n\none\n\n## B\n\ntwo", "# A\n\none", [("removed", "#b", None)]),
        (
            "# A\n\n!!! tip\n    - a b\n    - c d",
            "# A\n\n!!! tip\n    - a b\n    - c e",
            [("changed", *["#a/block:admonition[0]/block:list[0]/block:item[1]"] * 2)],
        ),
        (f"# A\n\n{LONG}", f"# Renamed\n\n{LONG}", [("changed", "#a", "#renamed")]),
        ("# A\n\none\n\ntwo\n\nthree", "# A\n\ntwo\n\nthree\n\none", [("moved", f"#a/{P}[0]", f"#a/{P}[2]")]),
        ("# A\n\none\n\nstay\n\n# B", "# A\n\nstay\n\n# B\n\none", [("moved", f"#a/{P}[0]", f"#b/{P}[0]")]),
        (
            f"# A\n\n## S\n\n{LONG}\n\n# B",
            f"# A\n\n# B\n\n## S\n\n{LONG} Now.",
            [("changed", f"#s/{P}[0]", f"#s/{P}[0]"), ("moved", "#s", "#s")],
        ),
        ("# A\n\n[x]\n\n[x]: /1", "# A\n\n[x]\n\n[x]: /2", [("changed", "#a", "#a")]),
        ("# A\n\n[x]\n\n[x]: /1", "# A\n\n[x]", [("changed", "#a", "#a")]),
        ("# A\n\n[x]\n\n# B", "# A\n\n[x]\n\n# B\n\n[x]: /1", [("changed", "#b", "#b")]),
        ("# A\n\nTLA\n\n*[TLA]: Short", "# A\n\nTLA", [("changed", "#a", "#a")]),
        ("# A\n\n[x]\n\n# B\n\nb\n\n[x]: /1", "# A\n\n[x]", [("removed", "#b", None)]),
        ("# A\n\n[x]\n\n[x]: /1\n\n# B", "# A\n\n[x]\n\n# B\n\n[x]: /1", []),
        ("# A\n\n[x]: u\n\n# B\n\n[x]: v", "# A\n\n[x]: u\n\n# B", [("changed", "#b", "#b")]),
        ("---\na: 1\n---\nx", "---\na: 2\n---\nx", [("changed", "document", "document")]),
    ],
)
def test_a_change_is_reported_at_the_smallest_node_that_explains_it(write, old, new, expected):
    write({"old.md": old, "new.md": new})
    found = [
        (kind, *(change[side].partition("::")[2] if side in change else None for side in ("old", "new")))
        for kind, changes in diff("old.md", "new.md").items()
        for change in changes
    ]
    assert found == expected


def test_whole_pages_are_added_removed_and_moved(write):
    write({"old/a.md": "# A\n\none", "old/gone.md": "# Gone", "new/b.md": "# A\n\none", "new/fresh.md": "# Fresh"})
    assert diff("old", "new") == {
        "added": [{"type": "document", "new": "fresh::document"}],
        "removed": [{"type": "document", "old": "gone::document"}],
        "changed": [],
        "moved": [{"type": "document", "old": "a::document", "new": "b::document"}],
    }


def test_an_unreadable_page_is_not_reported_as_removed(write, mdsel):
    write({"old/a.md": "# A", "old/b.md": "# B", "new/a.md": b"\xff", "new/b.md": "# B"})
    ran = mdsel("diff", "old", "new")
    assert (ran.status, ran.data["removed"], ran.codes) == (4, [], ["NOT_UTF8"])
    assert mdsel("diff", "old", "gone").json["data"] is None
    with pytest.raises(MdselError):
        diff("old", "new")


def test_the_text_format_marks_changed_words(write, mdsel):
    write(
        {
            "old/a.md": "# A\n\nTake 5 ml daily.\n\n```\na b\n```\n\n## B",
            "new/a.md": "# A\n\nTake 50 ml daily.\n\n```\na b\n```\n\n> New.",
        }
    )
    assert mdsel("diff", "old", "new", "-f", "text").out == (
        "changed a::#a/block:paragraph[0]  (line 3)\n    Take [-5-]{+50+} ml daily.\n\n"
        "removed a::#b  (line 9)\n    - ## B\n\nadded a::#a/block:blockquote[0]  (line 9)\n    + > New.\n\n"
        "1 added, 1 removed, 1 changed, 0 moved.\n"
    )


def numbered_lines(word):
    return "\n\n".join(f"Line {number} of the {word} text." for number in range(15))


def test_a_long_diff_opens_with_a_summary_by_page(write, mdsel):
    write({"old/mkdocs.yml": "nav: [a.md]", "new/mkdocs.yml": "nav: [A: a.md, fresh.md]"})
    write({"old/docs/a.md": f"{numbered_lines('old')}\n\n> Quote.", "new/docs/a.md": numbered_lines("new")})
    write({"old/docs/b.md": f"# B\n\n{LONG}\n\n---", "new/docs/c.md": f"# C\n\n{LONG}\n\n> Quote."})
    write({"old/docs/gone.md": "# Gone", "new/docs/fresh.md": "# Fresh"})
    assert mdsel("diff", "old", "new", "-f", "text").out.startswith(
        "Summary of 4 pages:\n"
        "    a      15 changed, 1 moved out\n"
        "    c      page moved from b, 1 removed, 1 changed, 1 moved in\n"
        "    fresh  page added\n"
        "    gone   page removed\n"
        "    (nav)  1 added, 1 retitled\n\nchanged a::"
    )


def test_two_single_pages_have_one_line_in_the_summary(write, mdsel):
    write({"old.md": f"{numbered_lines('old')}\n\n> Quote.", "new.md": numbered_lines("new")})
    text = mdsel("diff", "old.md", "new.md", "-f", "text").out
    assert text.startswith("Summary of 1 page:\n    new  1 removed, 15 changed\n\n")
