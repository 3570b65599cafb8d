"""Tests of `edit`."""

import contextlib
import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mdsel_ext import MdselError, edit, load
from tests.generate import EXTENSIONS, pages

SECTION = (
    "# A\n\n## B\n\n[x][r] [y][s] z[^n]\n\n  [r]: /r\n  [s]: /s\n\n[^n]: See [t].\n\n[t]: /t\n\n## C\n\n[r] z[^n]\n"
)
KEPT = "  [r]: /r\n\n[^n]: See [t].\n\n[t]: /t\n\n## C\n\n[r] z[^n]\n"
TABLE = "> k | v | w\n> -|-|-\n> a | 1 | x\n> b |\n"


@pytest.mark.parametrize(
    ("before", "selector", "change", "after"),
    [
        ("- a\n\n    > b\n", "block:blockquote/block", {"replace": "c\n\nd"}, "- a\n\n    > c\n    >\n    > d\n"),
        ("1.\ta\n\n\tb\n", "block:paragraph[0]", {"before": "c\nd"}, "1.\tc\n\td\n\n\ta\n\n\tb\n"),
        ("- a\n\n    b\n", "block:paragraph[0]", {"delete": True}, "- b\n"),
        ("1. a\n2. b\n", "block:list", {"append": "c"}, "1. a\n2. b\n3. c\n"),
        ("- a\n    - b\n- c\n", "block:item[0]", {"append": "- d"}, "- a\n    - b\n    - d\n- c\n"),
        ("| a | b |\n|---|---|\n", "block:table", {"append": "c | d"}, "| a | b |\n|---|---|\n| c | d |\n"),
        ("# A\n\n- a\n\n## B\n", "#a", {"append": "- b\n- c"}, "# A\n\n- a\n- b\n- c\n\n## B\n"),
        ("# A\n\n1. a\n\n2. b\n", "document", {"append": "3. c"}, "# A\n\n1. a\n\n2. b\n\n3. c\n"),
        ("# A\n\n- a\n", "#a", {"append": "b"}, "# A\n\n- a\n\nb\n"),
        ("# A\n\n|a|b|\n|-|-|\n", "#a?heading=omit", {"append": "|c|d|"}, "# A\n\n|a|b|\n|-|-|\n|c|d|\n"),
        ("# A\n\n|a|\n|-|\n", "#a", {"append": "|c|\n|-|"}, "# A\n\n|a|\n|-|\n\n|c|\n|-|\n"),
        ("# A\n\n|a|b|\n|-|-|\n", "#a", {"append": "c `|` d"}, "# A\n\n|a|b|\n|-|-|\n\nc `|` d\n"),
        ("# A\n\n|a|b|\n|-|-|\n", "#a", {"append": "An int | None."}, "# A\n\n|a|b|\n|-|-|\n\nAn int | None.\n"),
        ("# A\n\na|b\n-|-\n", "#a", {"append": "## In | Out"}, "# A\n\na|b\n-|-\n\n## In | Out\n"),
        ("# A\n\na|b\n-|-\n", "#a", {"append": "c|d\n\nText."}, "# A\n\na|b\n-|-\nc|d\n\nText.\n"),
        ("!!! x\n    - a\n", "block:admonition", {"append": "- b\n\nc"}, "!!! x\n    - a\n    - b\n\n    c\n"),
        ("- a\n\n- b\n", "block:item[0]", {"after": "- c"}, "- a\n\n- c\n\n- b\n"),
        ("- a\n- b\n- c\n", "block:item[1]", {"delete": True}, "- a\n- c\n"),
        ("- a\n- b\n\nc\n", "block:item[1]", {"delete": True}, "- a\n\nc\n"),
        ("T\n:   a\n", "block:definition", {"append": "b"}, "T\n:   a\n\n    b\n"),
        ("x[^n]\n\n[^n]: a\n", "block:footnote/block", {"replace": "b\nc"}, "x[^n]\n\n[^n]: b\n    c\n"),
        ("/// note\na\n///\n", "block:admonition", {"append": "b"}, "/// note\na\n\nb\n\n///\n"),
        ("a\n```\nb\n```\nc\n", "block:code", {"replace": "d"}, "a\n\nd\n\nc\n"),
        ("# A\nb\n## C", "block:paragraph", {"replace": "d"}, "# A\nd\n## C"),
        ("> a\n>\n\nb\n", "block:blockquote", {"after": "c"}, "> a\n>\n\nc\n\nb\n"),
        ("# A\n\nb\n\n## C\n", "#a", {"append": "d"}, "# A\n\nb\n\nd\n\n## C\n"),
        ("# A\n\nb\n\n## C", "#a", {"append": "## D"}, "# A\n\nb\n\n## C\n\n## D"),
        ("A\n=\n\nb\n\n# C\n", "#a?heading=omit", {"replace": "d"}, "A\n=\n\nd\n\n# C\n"),
        ("# A\n\nb\n\n# C\n", "#a?heading=omit", {"delete": True}, "# A\n\n# C\n"),
        ("# A\n# C\n", "#a?heading=omit", {"replace": "d"}, "# A\n\nd\n\n# C\n"),
        ("---\ntitle: T\n---\n", "document", {"append": "a"}, "---\ntitle: T\n---\na\n"),
        ("\ufeffa\r\n\r\nb  \nc", "block[1]", {"replace": "b  \nd\r\ne\n"}, "\ufeffa\r\n\r\nb  \nd\r\ne"),
        (SECTION, "#b", {"delete": True}, f"# A\n\n{KEPT}"),
        (SECTION, "#b", {"replace": "## D"}, f"# A\n\n## D\n\n{KEPT}"),
        (TABLE, "row[0]/cell[1]", {"replace": "`p|q` | r", "config": False}, TABLE.replace("1", "`p|q` \\| r")),
        (TABLE, "row[1]/cell[2]", {"replace": "z"}, TABLE.replace("b |", "b | | z")),
        (TABLE, "row[0]/cell[1]", {"delete": True}, TABLE.replace("1", "")),
        (TABLE, "block:table", {"append": "c | 2"}, TABLE + "> c | 2\n"),
        (TABLE, "row[0]", {"delete": True}, TABLE.replace("> a | 1 | x\n", "")),
        ('# A\n\nb\n\n--mdsel-- "b.md"\n', "#a", {"replace": "# A\n\nc\n\nOther."}, '# A\n\nc\n\n--mdsel-- "b.md"\n'),
        ('a\n\n# A\n\n--mdsel-- "b.md"\n', "#a", {"delete": True}, "a\n"),
    ],
)
def test_an_edit_writes_the_expected_text(write, before, selector, change, after):
    write({"a.md": before, "b.md": "Other."})
    outcome = edit(selector, "a.md", **change)
    assert Path("a.md").read_bytes().decode() == after and outcome.files == ["a.md"]
    assert not outcome.selector or load("a.md").select_one(outcome.selector).pin == outcome.pin


@pytest.mark.parametrize(
    ("text", "selector", "change", "code"),
    [
        ("- a\n\nb\n\n- c\n", "block:paragraph", {"delete": True}, "EDIT_SPILLS"),
        ("# A\n\nb\n\nc\n", "block[0]", {"after": "## New"}, "EDIT_SPILLS"),
        ("a\n\nb\n", "block[0]", {"replace": "---\ntitle: T\n---"}, "EDIT_SPILLS"),
        ("## A\n", "#a", {"append": "## B"}, "EDIT_SPILLS"),
        ("- a\n\nb\n", "block:paragraph", {"replace": "    c"}, "EDIT_SPILLS"),
        ("# A\n\n1. a\n", "#a", {"append": "- b"}, "EDIT_SPILLS"),
        ("x[^n]\n\n[^n]: a\n", "block:footnote", {"delete": True}, "EDIT_SPILLS"),
        ("# A\n\n# B\n\nx[^n]\n\n[^n]: a\n", "#a", {"append": "y[^n]\n\n[^n]: b"}, "EDIT_SPILLS"),
        ("# A\n\n# B\n\n[x][r]\n\n[r]: /1\n", "#a", {"append": "[y][r]\n\n[R]: /2"}, "EDIT_SPILLS"),
        (TABLE, "row[0]", {"after": "1 | 2 | 3 | 4"}, "EDIT_SPILLS"),
        ("|a|b|\n|-|-|\n|c|d|\n", "cell[0]", {"replace": "e\\"}, "EDIT_SPILLS"),
        (TABLE, "cell[0]", {"replace": "a\nb"}, "BAD_ARGUMENT"),
        ("a\n", "block", {"replace": " \n"}, "BAD_ARGUMENT"),
        ("a\n", "block", {"append": "b"}, "BAD_ARGUMENT"),
        ("a\n", "block", {"before": "b", "delete": True}, "BAD_ARGUMENT"),
        ("[a](b)\n", "link", {"delete": True}, "NOT_EDITABLE"),
        ('--mdsel-- "b.md"\n', "block[0]", {"replace": "c"}, "NOT_EDITABLE"),
        ('--mdsel-- "b.md"\n', "block[0]", {"after": "c"}, "NOT_EDITABLE"),
        ("b\n\na\n\na\n", "block[0]?pin=13a2a4f8d5c9", {"delete": True}, "STALE_PIN"),
    ],
)
def test_a_refusal_changes_nothing(write, text, selector, change, code):
    write({"a.md": text, "b.md": "One.\n\nTwo."})
    with pytest.raises(MdselError) as caught:
        edit(selector, "a.md", **change)
    assert (caught.value.code, Path("a.md").read_text()) == (code, text)


def test_a_pin_is_followed_within_its_page_but_not_to_a_copy(write):
    write({"a.md": "one\n\ntwo\n", "b.md": "one\n"})
    pinned = "a::block[0]?pin=" + load().select_one("a::block[0]").pin
    write({"a.md": "new\n\none\n"})
    assert "has moved" in edit(pinned, replace="uno").warnings[0] and Path("a.md").read_text() == "new\n\nuno\n"
    with pytest.raises(MdselError, match="may be a copy"):
        edit(pinned, delete=True)


def test_snapshots_and_standard_input_are_read_only(write, mdsel, shell):
    write({"docs/a.md": "a\n"})
    mdsel("export", "docs", "--out", "out")
    assert mdsel("edit", "block", "out/mdsel.json", "--delete").codes == ["NOT_EDITABLE"]
    assert shell("echo a | mdsel edit block - --delete").codes == ["NOT_EDITABLE"]


@contextlib.contextmanager
def site_of(text):
    """Enter a temporary site whose only page has this text, and yield the page's nodes."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.mkdir("docs")
        Path("mkdocs.yml").write_text(f"markdown_extensions: {EXTENSIONS}")
        Path("docs/a.md").write_bytes(text.encode())
        yield list(load()["a"].walk())


@given(pages, st.integers(0, 999), st.sampled_from(["\n", "\r\n"]))
def test_replacing_a_node_by_itself_changes_no_byte(text, number, end):
    text = text.replace("\n", end)
    with site_of(text) as nodes:
        node = nodes[number % len(nodes)]
        assert edit(node.selector, replace=node.markdown).files == []
        if node.type == "block:paragraph":
            edit(edit(node.selector, replace="other\nwords").selector, replace=node.markdown)
        assert Path("docs/a.md").read_bytes() == text.encode()


NEW_TEXTS = ["Zz", "Zz\n\nZz", "```\nZz", "- Zz", "    Zz", "> Zz", "## Zz", "<div>Zz"]


def try_edit(text, nodes, node, action, new):
    """Return whether the edit is accepted. Assert that it changes no other node, or no byte if it is refused."""

    def leaves(nodes):
        leaf_types = ("block:paragraph", "block:code", "block:table", "block:math")
        # An item's own text is a paragraph only while its list is loose.
        others = (node for node in nodes if "Zz" not in node.markdown and node.markdown != "item")
        return [(node.type, node.markdown) for node in others if node.type in leaf_types]

    Path("docs/a.md").write_text(text)
    try:
        edit(node.selector, **{action: new})
    except MdselError:
        assert Path("docs/a.md").read_text() == text
        return False
    assert "Zz" in Path("docs/a.md").read_text()
    is_changed = action == "replace" or (action, node.type) == ("append", "block:table")
    changed = [node, *node.select("block")] if is_changed else []
    assert leaves(load()["a"].walk()) == leaves(other for other in nodes if other not in changed)
    return True


def test_an_accepted_edit_changes_no_other_node():
    # Long runs accept over 80% of these edits, and over 70% of appends. The limits leave room for an unlucky short run.
    least_shares = {"replace": 0.5, "before": 0.5, "after": 0.5, "append": 0.35}
    results = {action: [] for action in least_shares}

    @given(pages, st.integers(0, 999), st.sampled_from(NEW_TEXTS))
    def run(text, number, new):
        with site_of(text) as nodes:
            for action, accepted in results.items():
                accepted.append(try_edit(text, nodes, nodes[number % len(nodes)], action, new))

    run()
    shares = {action: sum(accepted) / len(accepted) for action, accepted in results.items()}
    assert all(shares[action] >= least for action, least in least_shares.items()), shares


@given(pages, st.integers(0, 999), st.sampled_from(["replace", "before", "after", "append"]))
def test_a_plain_paragraph_is_always_accepted(text, number, action):
    """It can replace any paragraph, go beside any paragraph, and be appended to any section."""
    text = f"# Top\n\nFirst.\n\n{text}"
    with site_of(text) as nodes:
        suitable = [node for node in nodes if node.type.startswith("heading" if action == "append" else "block:para")]
        assert try_edit(text, nodes, suitable[number % len(suitable)], action, "Zz")
