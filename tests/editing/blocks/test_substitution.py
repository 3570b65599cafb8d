"""Tests of `edit` with `old` and `new`."""

import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mdsel_ext import MdselError, edit, load
from tests.editing.blocks.test_edit import site_of
from tests.generate import pages

TABLE = "| k | v |\n|---|---|\n| a | one `x` |\n| b | one |\n"


def read(name="a.md"):
    return Path(name).read_bytes().decode()


@pytest.mark.parametrize(
    ("before", "selector", "old", "new", "after"),
    [
        ("## A\n\nx 1\n\n## B\n\nx 1\n", "#b", "x 1", "y", "## A\n\nx 1\n\n## B\n\ny\n"),
        ("## A\n\nA\n", "#a?heading=omit", "A", "B", "## A\n\nB\n"),
        ("## A\n\nb\n", "#a", "## A", "## C", "## C\n\nb\n"),
        ("# T\n\n## A\n\nb\n\nc\n", "document", "b", "b\n\n## New", "# T\n\n## A\n\nb\n\n## New\n\nc\n"),
        ("> a b\n> c d\n", "block:paragraph", "b\nc", "x\ny\n\nz", "> a x\n> y\n>\n> z d\n"),
        ("> a b\n> c d\n", "document", "b\n> c", "x", "> a x d\n"),
        ("1.\ta\n\n\t```\n\tx\n\n\ty\n\t```\n", "block:code", "\n\ny", "\nz", "1.\ta\n\n\t```\n\tx\n\tz\n\t```\n"),
        ("!!! note\n\n    ```\n    x\n\n    y\n    ```\n", "block:code", "\ny", "w\ny", None),
        ("a\nb\nc\n", "block", "a\n", "a\n\n", "a\n\nb\nc\n"),
        ("a b c\n", "block", " b", "", "a c\n"),
        ("a.*b\n", "block", ".*", r"\1$0", "a\\1$0b\n"),
        ("\ufeffa\r\nb\r\n\r\nc", "document", "a\r\nb", "x\ny\nz", "\ufeffx\r\ny\r\nz\r\n\r\nc"),
        ("- a\n    - only\n", "block", "only", "b", "- a\n    - b\n"),
        (TABLE, "row[title=b]/cell[1]", "one", "p|q", TABLE.replace("| one |", "| p\\|q |")),
        ("[v1](v1.md) v1\n", "link", "v1.md", "v2.md", "[v1](v2.md) v1\n"),
        ("---\ntitle: a\n---\na\n", "document", "a", "b", "---\ntitle: a\n---\nb\n"),
    ],
)
def test_the_old_text_is_replaced_where_it_is_written(write, before, selector, old, new, after):
    write({"a.md": before, "v2.md": ""})
    outcome = edit(selector, "a.md", old=old, new=new)
    assert read() == (after or before.replace("x\n\n", "x\n    w\n"))
    assert load("a.md").select_one(outcome.selector).pin == outcome.pin and outcome.warnings == []


def test_a_bar_in_a_cell_s_code_is_escaped_only_for_github(write):
    write({"a.md": TABLE})
    with pytest.raises(MdselError, match="--github"):
        edit("row[title=a]/cell[1]", "a.md", old="x", new="p|q")
    edit("row[title=a]/cell[1]", "a.md", old="x", new="p|q", config=False)
    assert read() == TABLE.replace("`x`", "`p|q`")
    write({"a.md": TABLE})
    edit("row[title=a]/cell[1]", "a.md", old="x", new="p|q", github=True)
    assert read() == TABLE.replace("`x`", "`p\\|q`")


@pytest.mark.parametrize(
    ("text", "selector", "arguments", "code", "words"),
    [
        ("a\n\na\n", "document", {"old": "a", "new": "b"}, "NOT_ONE_MATCH", "2 times.*paragraph\\[1\\]"),
        ("aaa\n", "document", {"old": "aa", "new": "b"}, "NOT_ONE_MATCH", "2 times"),
        ("a\nb\n", "block", {"old": "a b", "new": ""}, "NO_MATCH", "other line breaks"),
        ("Kiln\n", "block", {"old": "kiln", "new": ""}, "NO_MATCH", "letter case"),
        ("a *b*\n", "block", {"old": "a b", "new": ""}, "NO_MATCH", "markup"),
        ("a\n", "block?pin=000000000000", {"old": "a", "new": "b"}, "STALE_PIN", "pinned"),
        ("a\n", "block", {"old": "a"}, "BAD_ARGUMENT", "together"),
        ("a\n", "block", {"new": "a"}, "BAD_ARGUMENT", "together"),
        ("a\n", "block", {"delete": True, "all": True}, "BAD_ARGUMENT", "together"),
        ("a\n", "block", {"old": "", "new": "a"}, "BAD_ARGUMENT", "empty"),
        ("a\n", "block", {"old": "a", "new": "b", "delete": True}, "BAD_ARGUMENT", "exactly one"),
        ("x\n\nb\n\n```\nc\n```\n", "document", {"old": "x", "new": "```"}, "EDIT_SPILLS", "outside the change"),
        ("## A\n\n## B\n", "#a", {"old": "## A", "new": "# A"}, "EDIT_SPILLS", "#b, outside"),
        (
            "[a][r]\n\n[r]: /1\n\nx\n",
            "document",
            {"old": "x", "new": "[r]: /2"},
            "EDIT_SPILLS",
            "already defined on line 3",
        ),
        (TABLE, "document", {"old": "| v |", "new": "| v | w |"}, "EDIT_SPILLS", "no longer be in a table"),
        ("[a]\n\n[a]: /1\n", "document", {"old": "[a]:", "new": "[b]:"}, "EDIT_SPILLS", "definition that the edit"),
        (TABLE, "row[1]", {"old": "one", "new": "p | q"}, "EDIT_SPILLS", "more cells"),
        (TABLE, "row[1]/cell[1]", {"old": "one", "new": "p\nq"}, "BAD_ARGUMENT", "one line"),
        ('--mdsel-- "b.md"\n', "document", {"old": "Other", "new": "x"}, "NOT_EDITABLE", "b.md"),
    ],
)
def test_a_refusal_names_its_cause(write, text, selector, arguments, code, words):
    write({"a.md": text, "b.md": "Other."})
    with pytest.raises(MdselError, match=words) as caught:
        edit(selector, "a.md", **arguments)
    assert (caught.value.code, read()) == (code, text)


def test_all_writes_every_page_or_none(write):
    files = {"a.md": "1.2\n\n```\n1.2 1.2\n```\n", "b.md": "- x\n\n    ```\n    1.2\n    ```\n", "c.md": "1.2"}
    write(files)
    os.chmod("b.md", 0o444)
    with pytest.raises(MdselError, match="read-only"):
        edit("block:code", old="1.2", new="1.3", all=True)
    assert {name: read(name) for name in files} == files
    os.chmod("b.md", 0o644)
    outcome = edit("block:code", old="1.2", new="1.3", all=True)
    assert (outcome.files, outcome.selector) == (["a.md", "b.md"], None)
    assert (read(), read("b.md")) == ("1.2\n\n```\n1.3 1.3\n```\n", files["b.md"].replace("1.2", "1.3"))


def test_a_copy_of_the_old_text_follows_its_original(write):
    write({"mkdocs.yml": "markdown_extensions: [mdsel, pymdownx.snippets]", "docs/a.md": "## A\n\nOld.\n"})
    write({"docs/b.md": '--8<-- "docs/a.md"\n', "docs/c.md": '> --mdsel-- "a.md#a"\n'})
    os.symlink("a.md", "docs/d.md")
    assert edit("block:paragraph", old="Old", new="New").files == ["docs/a.md"]
    assert [node.text for node in load().select("block:paragraph")] == 4 * ["New."]


def test_a_page_may_have_the_old_text_itself_and_in_a_snippet(write):
    write({"mkdocs.yml": "markdown_extensions: [pymdownx.snippets]", "docs/a.md": "Use v1.\n"})
    write({"docs/b.md": 'Get v1.\n\n--8<-- "docs/a.md"\n\nEnd.\n'})
    assert edit("document", old="v1", new="v2", all=True).files == ["docs/a.md", "docs/b.md"]
    assert [node.text for node in load().select("b::block")] == ["Get v2.", "Use v2.", "End."]


def test_a_snippet_s_line_is_not_taken_for_a_copy_of_an_equal_line(write):
    write({"mkdocs.yml": "markdown_extensions: [pymdownx.snippets]", "docs/a.md": "v1", "part.txt": "v1"})
    write({"docs/b.md": '--8<-- "part.txt"'})
    with pytest.raises(MdselError, match=r"part\.txt"):
        edit("block", old="v1", new="v2", all=True)


def test_the_command_takes_values_that_look_like_options(write, mdsel):
    write({"a.md": "Pass --force - now.\n"})
    assert mdsel("edit", "block", "--old", "--force", "--new", "--all").status == 0
    assert mdsel("edit", "block", "--old", " - ", "--new", "-").status == 0
    assert mdsel("edit", "block", "--old=-now", "--new", "--").status == 0
    assert read() == "Pass --all--.\n" and mdsel("edit", "block", "--old", "Pass", "--new").status == 2


def test_a_page_that_could_not_be_searched_is_named(write):
    write({"a.md": "v1", "b.md": b"v1 \xff"})
    (warning,) = edit("block", old="v1", new="v2", all=True).warnings
    assert warning.startswith("b.md: ") and "not searched" in warning


@given(pages, st.integers(0, 999), st.sampled_from(["\n", "\r\n"]))
def test_a_word_is_replaced_in_any_node_and_no_other_byte_changes(text, number, end):
    text = text.replace("\n", end)
    with site_of(text) as nodes:
        if suitable := [node for node in nodes if "item" in node.markdown]:
            node = suitable[number % len(suitable)]
            edit(node.selector, old="item", new="ITEM", all=True)
            assert read("docs/a.md").count("ITEM") == node.markdown.count("item")
            assert read("docs/a.md").replace("ITEM", "item") == text
