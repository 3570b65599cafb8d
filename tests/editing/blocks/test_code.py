"""Tests that an edit neither loses a code block nor trusts a fence that did not parse."""

from pathlib import Path

import markdown
import pytest

from mdsel_ext import MdselError, edit, load

CONFIG = "markdown_extensions: [def_list, footnotes, pymdownx.superfences]"
FENCE = "    ``` sh\n    fire\n\n    cool\n    ```\n"
MISREAD = (
    "# A\n\n## One\n\n```toml sample\nx = 1\n```\n\n"
    "## Two\n\nPrecious.\n\n```toml sample\ny = 2\n```\n\n## Three\n\nZ.\n"
)


def html():
    return markdown.markdown(
        Path("docs/a.md").read_text(), extensions=["def_list", "footnotes", "pymdownx.superfences"]
    )


@pytest.mark.parametrize("start", ["1.  Run:", "- Run:", "- Other\n\n- Run:", "Term\n:   Run:", "x[^n]\n\n[^n]: Run:"])
def test_deleting_a_first_paragraph_keeps_the_fence_after_it(write, start):
    write({"mkdocs.yml": CONFIG, "docs/a.md": f"{start}\n\n{FENCE}"})
    code = load().select_one("block:code")
    edit("block:paragraph[text*=Run]", delete=True)
    after = load().select_one("block:code")
    assert (after.text, after.lang, after.parent.type) == (code.text, "sh", code.parent.type)
    assert html().count("<pre") == 1 and "Run" not in html()


@pytest.mark.parametrize("action", ["replace", "before"])
def test_a_new_fence_is_not_put_after_a_marker(write, action):
    write({"mkdocs.yml": CONFIG, "docs/a.md": "1.  Run.\n\n2.  Done.\n"})
    assert edit("block:paragraph[0]", **{action: "```sh\nfire\n```"}).warnings == []
    assert (html().count("<pre"), html().count("<li"), "Run." in html()) == (1, 2, action == "before")


@pytest.mark.parametrize(
    ("text", "selector", "change"),
    [
        (MISREAD, "#one", {"delete": True}),
        (MISREAD, "#one", {"replace": "## One"}),
        (MISREAD, "#one", {"append": "More."}),
        (MISREAD, "block:code", {"delete": True}),
        (MISREAD.replace("toml sample", 'toml sample="a""'), "#one", {"delete": True}),
        ("## One\n\n```toml sample\n\n## a comment\n\nx = 1\n```\n", "#one", {"delete": True}),
    ],
)
def test_an_edit_across_a_misread_fence_is_refused(write, text, selector, change):
    write({"mkdocs.yml": CONFIG, "docs/a.md": text})
    with pytest.raises(MdselError, match=r"```toml sample.* did not parse") as caught:
        edit(selector, **change)
    assert (caught.value.code, Path("docs/a.md").read_text()) == ("NOT_EDITABLE", text)


def test_the_rest_of_such_a_page_can_be_edited_and_the_fence_can_be_repaired(write):
    write({"mkdocs.yml": CONFIG, "docs/a.md": MISREAD})
    edit("#three", delete=True)
    edit("document", old="toml sample", new="toml", all=True)
    edit("#one", delete=True)
    assert Path("docs/a.md").read_text() == "# A\n\n## Two\n\nPrecious.\n\n```toml\ny = 2\n```\n"


def test_the_repair_of_a_fence_has_no_warning(write, mdsel):
    write({"mkdocs.yml": CONFIG, "docs/a.md": "``` sh oops\ncode\n```\n\nProse.\n\n```\nmore\n```\n"})
    assert "warnings" in mdsel("select", "block").json
    assert "warnings" not in mdsel("edit", "document", "--old", " oops", "--new", "").json
    assert html().count("<pre") == 2


@pytest.mark.parametrize(
    ("selector", "change", "warnings"),
    [
        ("block:code", {"replace": "pip install y"}, ["no longer a code block"]),
        ("#a", {"replace": "# A\n\npip install x"}, ["no longer a code block"]),
        ("block:code", {"old": "```sh", "new": "```sh oops"}, ["does not parse"]),
        ("#a", {"append": "```sh\nunclosed"}, ["does not parse"]),
        ("block:code", {"replace": "    pip install y"}, []),
        ("#a", {"replace": "# A\n\nNo code is needed."}, []),
        ("block:code", {"delete": True}, []),
    ],
)
def test_a_warning_says_when_code_becomes_something_else(write, selector, change, warnings):
    write({"mkdocs.yml": CONFIG, "docs/a.md": "# A\n\n```sh\npip install x\n```\n"})
    found = edit(selector, **change).warnings
    assert len(found) == len(warnings) and all(words in text for words, text in zip(warnings, found, strict=True))
