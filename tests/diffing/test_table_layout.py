"""Tests that `diff` ignores how a table is laid out, and nothing else about it."""

from textwrap import indent

import pytest

from mdsel_ext import diff, load

TABLE = "| cone | heat |\n|---|--:|\n| 6 | `a  b` |\n| 7 | |"
REALIGNED = [
    "| cone | heat   |\n| ---- | -----: |\n| 6    | `a  b` |\n| 7    |        |",
    "|cone|heat|\n|-|-:|\n|6|`a  b`|\n|7|",
    "cone | heat\n--- | ---:\n6 | `a  b`\n7 |",
]
EDITED = [
    TABLE.replace("|---|", "|:--|"),
    TABLE.replace("--:", ":-:"),
    TABLE.replace("--:", "---"),
    TABLE.replace("6", "5"),
    TABLE.replace("a  b", "a b"),
    TABLE.replace("| 7 | |", "| | 7 |"),
    TABLE.replace("6 |", "6 \\|"),
    TABLE.replace("\n| 7", " 7"),
]
PLACES = {
    "section": lambda table: table,
    "list": lambda table: f"- Item\n\n{indent(table, '    ')}\n\n- Next",
    "admonition": lambda table: f"!!! note\n{indent(table, '    ')}",
    "quote in a tab": lambda table: f'=== "Tab"\n\n{indent(table, "    > ")}',
    "footnote": lambda table: f"Text.[^1]\n\n[^1]: Note.\n\n{indent(table, '    ')}",
    "HTML": lambda table: f'<div markdown="1">\n\n{table}\n\n</div>',
}


def changes(old="old.md", new="new.md"):
    return [(kind, change["type"]) for kind, found in diff(old, new).items() for change in found]


@pytest.mark.parametrize("place", PLACES.values(), ids=PLACES)
def test_only_a_cell_or_an_alignment_changes_a_table(write, place):
    write({"old.md": f"# A\n\n## B\n\n{place(TABLE)}\n"})
    for table in [*REALIGNED, *EDITED]:
        write({"new.md": f"# A\n\n## B\n\n{place(table)}\n"})
        assert changes() == ([] if table in REALIGNED else [("changed", "block:table")]), table


def test_a_table_may_start_on_the_line_of_a_list_marker(write):
    old, new = (f"-   {indent(table, '    ').lstrip()}\n\n-   Next" for table in (TABLE, REALIGNED[0]))
    write({"old.md": old, "new.md": new})
    assert changes() == []


def test_a_realigned_table_is_recognised_after_a_move(write):
    write({"old/a.md": f"# A\n\nStay.\n\n{TABLE}", "old/b.md": "# B"})
    write({"new/a.md": "# A\n\nStay.", "new/b.md": f"# B\n\n{REALIGNED[0]}"})
    assert changes("old", "new") == [("moved", "block:table")]


def test_a_table_that_leaves_its_container_has_moved(write):
    write({"old.md": f"!!! note\n    Text.\n\n{indent(TABLE, '    ')}", "new.md": f"!!! note\n    Text.\n\n{TABLE}"})
    assert changes() == [("moved", "block:table")]


def test_a_table_in_a_code_block_is_compared_as_it_is_written(write):
    write({"old.md": f"```\n{TABLE}\n```", "new.md": f"```\n{REALIGNED[0]}\n```"})
    assert changes() == [("changed", "block:code")]


def test_a_pin_still_covers_the_dashes(write):
    write({"old.md": TABLE, "new.md": REALIGNED[0]})
    assert len({node.pin for node in load().select("block:table")}) == 2


def test_only_the_edit_is_marked_in_a_realigned_table(write, mdsel):
    write({"old.md": TABLE, "new.md": REALIGNED[0].replace("6", "5")})
    text = mdsel("diff", "old.md", "new.md", "-f", "text").out
    assert "| [-6-]{+5+} |" in text and text.count("[-") == text.count("{+") == 1
