"""Edits of files in GitHub's dialect, with and without the option."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mdsel_ext import MdselError, edit, parse
from tests.generate_github import on_github, outline, pages, tight_lists


def edited(text, selector, **options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "a.md")
        path.write_bytes(text.encode())
        edit(selector, path, cache=False, **{"github": True, **options})
        return path.read_bytes().decode()


@pytest.mark.parametrize(
    ("text", "selector", "action", "expected"),
    [
        ("* a\n  * b\n* c\n", "block:item[1]", {"after": "x\n- y"}, "* a\n  * b\n  * x\n    - y\n* c\n"),
        ("* a\n* c\n", "block:item[0]", {"after": "- x\n  - y\n- z"}, "* a\n* x\n  - y\n* z\n* c\n"),
        ("- a\n\t- b\n", "block:item[1]", {"before": "x"}, "- a\n\t- x\n\t- b\n"),
        ("- a\n    - b\n", "block:list[1]", {"append": "x"}, "- a\n    - b\n    - x\n"),
        ("  - a\n  - b\n", "block:item[0]", {"before": "- x"}, "  - x\n  - a\n  - b\n"),
        ("9) a\n", "block:item", {"after": "x\n\ny"}, "9) a\n10) x\n\n    y\n"),
        ("1. a\n2. b\n", "block:item[0]", {"append": "- x"}, "1. a\n   - x\n2. b\n"),
        ("1. a\n2. b\n", "block:item[0]", {"append": "x"}, "1. a\n\n   x\n\n2. b\n"),
        ("- a\n\n  b\n", "block:paragraph[0]", {"replace": "```\nx\n```"}, "- ```\n  x\n  ```\n\n  b\n"),
        ("- a\n  ```\n  b\n  ```\n  c\n", "block:item", {"append": "x"}, "- a\n  ```\n  b\n  ```\n  c\n\n  x\n"),
        ("- a\r\n  b\r\n", "block:item", {"old": "b", "new": "b\n  c"}, "- a\r\n  b\r\n  c\r\n"),
        ("- - a\n  - b\n", "block:item[1]", {"delete": True}, "- - b\n"),
        ("1. - a\n\n   b\n2. c\n", "block:item[1]", {"delete": True}, "1. b\n2. c\n"),
        ("> [!TIP]\n> a\n", "block:admonition", {"append": "x"}, "> [!TIP]\n> a\n>\n> x\n"),
        ("> [!TIP]\n> a\n", "block:paragraph", {"replace": "x\ny"}, "> [!TIP]\n> x\n> y\n"),
        ("a | b\n-|-\n1 | 2\n", "cell[0]", {"replace": "`x|y`"}, "a | b\n-|-\n`x\\|y` | 2\n"),
        ("a[^n]\n\n[^n]: b\n", "block:footnote", {"append": "x"}, "a[^n]\n\n[^n]: b\n\n    x\n"),
        ("# A\n\n[`r`]: r.md\n\n# B\n\n[`r`]\n", "#a", {"delete": True}, "[`r`]: r.md\n\n# B\n\n[`r`]\n"),
    ],
)
def test_an_edit_follows_the_file_s_indentation_and_markers(text, selector, action, expected):
    assert edited(text, selector, **action) == expected


@pytest.mark.parametrize(
    ("selector", "action"),
    [("#a", {"delete": True}), ("block:html[0]", {"delete": True}), ("#a/block[0]", {"after": "<details>"})],
)
def test_an_edit_may_not_move_blocks_into_or_out_of_an_html_element(selector, action):
    with pytest.raises(MdselError, match="would parse differently"):
        edited("<details>\n\n## A\n\nIn.\n\n</details>\n\n## B\n\nOut.\n", selector, **action)


@given(pages, st.integers(0, 100))
def test_deleting_an_item_removes_just_that_item_on_github(text, number):
    items = parse(text, github=True).select("block:item")
    if items:
        expected = on_github(text)
        expected("li")[number % len(items)].decompose()
        assert outline(on_github(edited(text, items[number % len(items)].ordinal[5:], delete=True))) == outline(
            expected
        )


@given(pages, st.integers(0, 100), st.sampled_from(["before", "after"]))
def test_a_new_item_is_its_neighbour_s_sibling_on_github(text, number, side):
    items = parse(text, github=True).select("block:item")
    if items:
        expected, number = on_github(text), number % len(items)
        new = expected.new_tag("li", string="new")
        getattr(expected("li")[number], f"insert_{side}")(new)
        assert outline(on_github(edited(text, f"block:item[{number}]", **{side: "new"}))) == outline(expected)


@given(tight_lists, st.integers(0, 100))
def test_without_the_option_a_deletion_is_refused_or_leaves_the_other_items_on_github(text, number):
    items = parse(text).select("block:item")
    item, before = items[number % len(items)], on_github(text)
    try:
        after = on_github(edited(text, f"block:item[{number % len(items)}]", delete=True, github=False))
    except MdselError as error:
        assert error.code == "EDIT_SPILLS"
    else:
        depths = outline(before)[1]
        assert outline(after)[1] == depths[: item.lines[0] - 1] + depths[item.lines[1] :]


def test_without_the_option_an_edit_that_damages_the_file_on_github_is_refused():
    text = "- Sow\n  - Beans\n- Water\n"
    for action in ({"delete": True}, {"after": "Dig"}, {"old": "- Sow", "new": "10. Sow"}):
        with pytest.raises(MdselError, match=r"as GitHub shows it.*--github"):
            edited(text, "block:item[0]", github=False, **action)
    assert edited(text, "block:item[2]", github=False, delete=True) == "- Sow\n  - Beans\n"


@pytest.mark.parametrize(("more", "options"), [("", {"config": False}), ("\n!!! note\n", {})])
def test_a_file_that_is_meant_for_python_markdown_is_not_protected(more, options):
    text = "- Sow\n  - Beans\n" + more
    assert edited(text, "block:item[0]", delete=True, github=False, **options) == "  - Beans\n" + more


def test_an_edit_lists_the_links_that_it_breaks_in_the_other_dialect(write, shell):
    config = "markdown_extensions: [pymdownx.snippets]"
    pages = {"docs/a.md": '## C & d\n\n--8<-- "NEWS.md"\n', "docs/b.md": "[x](a.md#e-f)\n"}
    write({"mkdocs.yml": config, **pages, "NEWS.md": "## E & f\n", "notes/n.md": "[x](/docs/a.md#c--d)\n"})
    shell("git init -q")
    (in_repository,) = edit("a::#c-d", old="C & d", new="Other", github=True, dry_run=True).unmended
    (in_site,) = edit("NEWS::#e--f", old="E & f", new="Other", github=True).unmended
    assert in_repository.startswith("notes/n.md:1: The link /docs/a.md#c--d is broken by this change")
    assert in_site.startswith("docs/b.md:1: The link a.md#e-f is broken by this change")


@pytest.mark.parametrize(
    ("text", "selector", "action"),
    [
        ("| a | b |\n|---|---|\n| 1 | 2 |\n", "cell[0]", {"replace": "`int | None`"}),
        ("| a | b |\n|---|---|\n| 1 | 2 |\n", "row", {"old": "1", "new": "`int | None`"}),
        ("- a\n  - b\n- c\n", "block:list", {"append": "d\n  - e"}),
        ("Steps:\n- a\n- b\n", "block:paragraph", {"replace": "Do:"}),
        ("## A\n\nx\n\n<details>\n\n## B\n\ny\n\n</details>\n", "#a", {"delete": True}),
    ],
)
def test_without_the_option_no_cell_or_block_is_lost_on_github(text, selector, action):
    with pytest.raises(MdselError, match=r"as GitHub shows it.*--github"):
        edited(text, selector, github=False, **action)
    assert edited(text, selector, github=False, config=False, **action) != text


@pytest.mark.parametrize(
    ("text", "selector", "action", "expected"),
    [
        ("Steps:\n- a\n", "block:paragraph", {"replace": "Do:\n- b"}, "Do:\n- b\n"),
        ("x\n", "block:paragraph", {"after": "- a\n  - b"}, "x\n\n- a\n  - b\n"),
        ("x\n\n<details>\n\ny\n\n</details>\n", "block:html", {"delete": True}, "x\n"),
    ],
)
def test_without_the_option_an_edit_that_is_right_on_github_is_made(text, selector, action, expected):
    assert edited(text, selector, github=False, **action) == expected


@pytest.mark.parametrize("github", [True, False])
def test_a_readme_is_protected_when_it_is_edited_through_a_symlinked_page(write, github):
    write({"mkdocs.yml": "site_name: s", "README.md": "- a\n  - b\n- c\n", "docs/a.md": ""})
    Path("docs/index.md").symlink_to("../README.md")
    with pytest.raises(MdselError, match=r"symlink to ../README.md"):
        edit("index::block:item[0]", delete=True, github=github)


def test_text_is_appended_in_the_same_html_element_as_its_section_s_heading():
    text = "## A\n\nx\n\n<details>\n\n## B\n\ny\n\n</details>\n"
    assert edited(text, "#a", append="new") == text.replace("x\n", "x\n\nnew\n")
    assert edited(text, "#b", append="new") == text.replace("y\n", "y\n\nnew\n")
    with pytest.raises(MdselError, match="would never be closed"):
        edited(text, "#b", delete=True)


def test_the_first_cell_of_a_row_without_outer_pipes_can_be_emptied():
    assert edited("a | b\n--|--\n1 | 2\n", "cell[0]", delete=True) == "a | b\n--|--\n| | 2\n"


@pytest.mark.parametrize(("text", "index", "count"), [("1. a\n2. b", 0, 1), ("1. a\n1. b", 0, 0), ("1. a\n2. b", 1, 0)])
def test_a_list_that_starts_at_another_number_has_a_warning(write, text, index, count):
    write({"a.md": text})
    assert len(edit(f"block:item[{index}]", delete=True, github=True).warnings) == count
