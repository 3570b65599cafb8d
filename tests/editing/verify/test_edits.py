"""Tests of what an edit reports or refuses because of the site's other pages."""

import re
from pathlib import Path

import pytest

from mdsel_ext import MdselError, check, edit, load

CONFIG = "markdown_extensions: [mdsel, pymdownx.snippets]\n"
PAGE = "# A\n\n## Use\n\nOne.\n\n## Use\n\nTwo.\n\n## End\n\n[own](#use_1)\n"
LINKS = "[page](a.md)\n\n[first](a.md#use)\n\n[second](a.md#use_1)\n\n[end](a.md#end)\n\n[dead](a.md#no)\n"


def places(outcome):
    return [message.partition(": ")[0] for message in outcome.unmended]


@pytest.mark.parametrize(
    ("selector", "change", "expected"),
    [
        ("#end", {"delete": True}, ["README.md:1", "docs/b.md:7", "mkdocs.yml:2"]),
        ("#end", {"old": "End", "new": "Finish"}, ["README.md:1", "docs/b.md:7", "mkdocs.yml:2"]),
        ("heading:h2[0]", {"delete": True}, ["docs/a.md:9", "docs/b.md:3", "docs/b.md:5"]),
        ("heading:h2[1]", {"before": "## Use"}, ["docs/a.md:15", "docs/b.md:5"]),
        (
            "document",
            {"replace": PAGE.replace("# A\n", "# A\n\n## Use\n")},
            ["docs/a.md:15", "docs/b.md:3", "docs/b.md:5"],
        ),
        ("#end", {"after": "## Use"}, []),
        ("#end", {"replace": "## End\n\nNew."}, []),
        ("#a", {"old": "# A", "new": "# Nobody links here"}, []),
    ],
)
@pytest.mark.parametrize("path", [".", "docs/a.md"])
def test_an_edit_lists_exactly_the_links_that_it_breaks(write, path, selector, change, expected):
    write({"mkdocs.yml": f"{CONFIG}nav: [a.md, End: 'a/#end']", "README.md": "[end](docs/a.md#end)"})
    write({"docs/a.md": PAGE, "docs/b.md": LINKS})
    outcome = edit(f"a::{selector}", path, **change)
    assert places(outcome) == expected and outcome.warnings == outcome.unmended


def test_a_lost_id_is_followed_into_copies_references_and_docstrings(write, mdsel):
    write({"mkdocs.yml": f"{CONFIG}plugins: [autorefs]", "docs/a.md": "## Kept\n\n## Glaze\n", "docs/bad.md": b"\xff"})
    write(
        {"docs/copy.md": '--8<-- "docs/a.md"', "docs/c.md": "[x](copy.md#glaze)\n\n[y][glaze] [z][kept]\n\n[Glaze][]"}
    )
    write({"kiln.py": '"""See [it](../a.md#glaze)."""'})
    ran = mdsel("edit", "a#glaze", "--delete")
    assert [text.partition(": ")[0] for text in ran.data["unmended"]] == [
        "docs/c.md:1",
        "docs/c.md:3",
        "docs/c.md:5",
        "kiln.py:1",
    ]
    assert ran.status == 0 and len(ran.json["warnings"]) == 5 and "not checked" in ran.json["warnings"][0]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("[this](kiln.md)", "new link oven.md is broken"),
        ("[kiln] and [kiln](b.md)", r"\[oven\] is not a link"),
        ('--8<-- "docs/kiln.md"', "docs/oven.md"),
        ('{% include-markdown "./kiln.md" %}', "finds no file"),
        ("::: kiln.fire", "Build the site"),
    ],
)
def test_an_edit_says_what_it_breaks_in_its_own_text(write, line, words):
    write({"mkdocs.yml": f"{CONFIG}plugins: [include-markdown, mkdocstrings]", "docs/kiln.md": "Hot.", "docs/b.md": ""})
    write({"docs/a.md": f"A kiln.\n\n{line}\n\n[KILN]: b.md\n"})
    if "8<" in line:
        outcome = edit("a::block[0]", after=line.replace("kiln", "oven"))
    else:
        outcome = edit("a::document", old="kiln", new="oven", all=True)
    assert re.search(words, outcome.warnings[-1]) and all(
        re.match(r"(docs/)?a.md:(3:)? ", text) for text in outcome.warnings
    )


def test_an_edit_warns_if_a_post_gets_another_url(write):
    write({"mkdocs.yml": "plugins: [blog]", "docs/blog/posts/p.md": "---\ndate: 2024-01-01\n---\n# Hello there\n"})
    write({"docs/index.md": "[post](blog/2024/01/01/hello-there/)"})
    outcome = edit("blog/posts/p.md", old="Hello there", new="Bye")
    assert "slug: hello-there" in outcome.warnings[0] and places(outcome) == ["docs/index.md:1"]


def test_a_link_to_a_block_is_listed_when_its_block_changes(write):
    write({"mkdocs.yml": CONFIG, "docs/a.md": "One.\n\nTwo.\n"})
    write({"docs/b.md": f"[x](a.md#mdsel=block:paragraph%3Fpin={load().select_one('a::block[0]').pin})"})
    assert places(edit("a::block[1]", replace="Three.")) == []
    assert places(edit("a::block[0]", replace="Four.")) == ["docs/b.md:1"]


@pytest.mark.parametrize(
    ("including", "selector", "change", "words"),
    [
        ('--8<-- "docs/a.md:3:3"', "block[0]", {"before": "Zero."}, "snippet would gain or lose"),
        ('--mdsel-- "a.md#a/block:paragraph[1]"', "block[0]", {"before": "Zero."}, "would show other content"),
        ('--mdsel-- "a.md#a/block:paragraph[0]"', "block[0]", {"delete": True}, "would show other content"),
        ('```\n--8<-- "docs/a.md"\n```\n\nAfter.', "block[0]", {"after": "```\ncode\n```"}, "another type or text"),
        ('{% include-markdown "./a.md" start="One." %}', "block[0]", {"replace": "Uno."}, "no longer find 'One.'"),
    ],
)
def test_an_edit_that_would_damage_an_including_page_is_refused(write, including, selector, change, words):
    write(
        {
            "mkdocs.yml": f"{CONFIG}plugins: [include-markdown]",
            "docs/a.md": "# A\n\nOne.\n\nTwo.\n",
            "docs/b.md": including,
        }
    )
    with pytest.raises(MdselError, match=words) as caught:
        edit(f"a::{selector}", **change)
    assert (caught.value.code, caught.value.file) == ("EDIT_SPILLS", "docs/b.md")
    assert Path("docs/a.md").read_text() == "# A\n\nOne.\n\nTwo.\n"
    assert edit("a::block[1]", old="Two", new="Dos").warnings == []


def test_the_definitions_of_an_included_page_count_in_the_pages_that_use_them(write):
    write({"mkdocs.yml": CONFIG, "docs/links.md": "Shared.\n\n[foo]: g/a.md\n"})
    write({"docs/g/a.md": "", "docs/b.md": 'See [foo].\n\nSee [the bar][bar].\n\n--8<-- "docs/links.md"'})
    with pytest.raises(MdselError, match="Keep the definitions"):
        edit("links.md", replace="Shared text.")
    assert edit("links.md", append="[bar]: b.md").warnings == []
    assert places(edit("links.md", old="g/a.md", new="no.md")) == ["docs/b.md:5"]


def test_an_embedded_block_may_become_equal_to_another(write):
    write({"mkdocs.yml": CONFIG, "docs/a.md": "pip3 x\n\npip x\n", "docs/b.md": '--mdsel-- "a.md/block[0]"'})
    assert edit("a.md", old="pip3", new="pip").warnings == []


def test_a_new_footnote_label_needs_a_definition(write):
    write({"a.md": "Note[^1] [sic]\n\nMore[^1]\n\n[^1]: One.\n"})
    (warning,) = edit("document", old="Note[^1] [sic]", new="Note[^2] [so]").warnings
    assert warning.startswith("a.md:1: [^2] ")


def test_an_edit_warns_of_the_embeds_in_other_pages_that_fail_or_show_the_new_text(write):
    write({"mkdocs.yml": CONFIG, "docs/a.md": "## 1.0\n\nOne.\n"})
    pinned = f"a.md/block[0]?pin={load().select_one('block').pin}"
    write({"docs/b.md": f'--mdsel-- "{pinned}"', "docs/c.md": '--mdsel-- "a.md/heading:h2[0]"'})
    (warning,) = edit("a::heading", before="## 2.0\n\nTwo.").warnings
    assert warning.startswith("docs/c.md:1: ") and "now shows other text" in warning
    (warning,) = edit("a.md", replace="## 3.0\n\n" + Path("docs/a.md").read_text(), dry_run=True).warnings
    assert "now shows other text" in warning
    (warning,) = edit("a::block[1]", replace="Uno.").warnings
    assert warning.startswith("docs/b.md:1: ") and [error.file for error in check().errors] == ["docs/b.md"]
