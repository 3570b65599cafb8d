"""Tests that a page's links are those of Python-Markdown's own HTML, and that each is found where it is written."""

from pathlib import Path

import markdown
import pytest
from bs4 import BeautifulSoup
from hypothesis import example, given
from hypothesis import strategies as st

from mdsel_ext import check, load, mv, parse, rename

EXTENSIONS = ["attr_list", "md_in_html", "tables", "footnotes", "fenced_code", "wikilinks"]


def urls_in_html(text):
    soup = BeautifulSoup(markdown.markdown(text, extensions=EXTENSIONS), "html.parser")
    tags = (tag for tag in soup.find_all(["a", "img"]) if "footnote" not in str(tag.get("class")))
    return sorted(tag.get("href", tag.get("src")) for tag in tags)


def located_urls(text):
    document = parse(text, extensions=EXTENSIONS)
    return sorted(node.url for kind in ("link", "image") for node in document.select(kind))


WRITTEN_LINKS = [
    '[a](b.md "A title")',
    '[a](b.md "A title\nthat wraps")',
    "> [a](\n> b.md 'A (title')",
    "Call <code>[a](b.md)</code> first.",
    "[a](b.md?q=(1(2(3))))",
    "[a](b.md?it's)",
    '[a](b.md?it\'s "A title")',
    "[a](<b.md> 'A title')",
    "[![a](p.png)](b.md)",
    '<pre><code><span>x</span></code></pre>\n\n<div>`<a href="../b/">a</a>`</div>',
    '<figure markdown>\n<a href="../b/">a</a>\n</figure>',
    '<div>\n<input title="<script> <!--">\n<a href="../b/">a</a>\n</div>',
    "[![a](p.png){ .twemoji }](b.md){ .headerlink }",
    "Note[^1].\n\n[^1]: [a](b.md)",
]


@pytest.mark.parametrize("text", WRITTEN_LINKS)
def test_a_link_is_located_checked_and_updated(write, text):
    assert located_urls(text) == urls_in_html(text) != []
    config = f"site_name: s\nmarkdown_extensions: {EXTENSIONS}"
    write({"mkdocs.yml": config, "docs/a.md": text, "docs/p.png": ""})
    assert len(check(links=True).errors) == 1
    write({"docs/b.md": "# B"})
    assert not mv("b.md", "c.md").unmended
    assert Path("docs/a.md").read_text() == text.replace("b.md", "c.md").replace("../b/", "../c/")


@pytest.mark.parametrize(
    "text",
    [
        "| a |\n|---|\n| `x | [a](b.md)` | [c](d.md) |",
        "[a [b](c.md)](d.md)",
        "![a [b](c.md)](d.png)",
        '<div data="b.md">x</div>',
        "<script>\nlet a = '<a href=\"b.md\">';\n</script>",
        "<!-- [a](b.md) --> [c](d.md)",
    ],
)
def test_text_that_only_looks_like_a_link_is_not_one(write, text):
    write({"mkdocs.yml": f"site_name: s\nmarkdown_extensions: {EXTENSIONS}", "docs/a.md": text})
    assert sorted(link["url"] for link in load().links()) == urls_in_html(text)


@pytest.mark.parametrize(
    "text",
    [
        "![[a](b.md)](p.png) [a](b.md)",
        '<figure markdown="span">\n<figcaption>[a](b.md)</figcaption>\n</figure>\n\nTerm\n:   [a](b.md)',
    ],
)
def test_a_link_is_updated_even_if_other_text_looks_the_same(write, text):
    config = f"site_name: s\nmarkdown_extensions: {[*EXTENSIONS, 'def_list']}"
    write({"mkdocs.yml": config, "docs/a.md": text, "docs/b.md": "", "docs/p.png": ""})
    assert all("may mean" in problem for problem in mv("b.md", "c.md").unmended) and not check(links=True).errors


def test_emoji_and_footnote_marks_are_not_links(write):
    write(
        {"mkdocs.yml": "markdown_extensions: [pymdownx.emoji, footnotes]", "docs/a.md": ":smile:[^1]\n\n[^1]: A note."}
    )
    assert load().links() == []


DESTINATION_PIECES = ["a", "b.md", "(", ")", " ", '"', "'", "\n", "[x](", "![y]("]


@given(st.lists(st.sampled_from(DESTINATION_PIECES), max_size=10).map("".join))
@example("a \"b) [x](c 'd')")
def test_a_destination_ends_where_the_parser_ends_it(rest):
    text = f"[link]({rest})".replace("\n\n", "\n")
    located, rendered = located_urls(text), urls_in_html(text)
    assert set(located) <= set(rendered)
    if text.count("](") == 1 and "\n" not in text and not ('"' in text or "'" in text):
        assert located == rendered


@pytest.mark.parametrize(
    ("text", "line"), [("First.\n\nSee\n[[b]].", 3), ('![a](p.png){\n}\n\n[a](p.png){ href="b.md" }', 4)]
)
def test_a_link_that_cannot_be_located_is_checked_and_listed_by_a_move(write, text, line):
    config = "site_name: s\nsite_url: https://example.org/\nmarkdown_extensions: [attr_list, wikilinks]"
    write({"mkdocs.yml": config, "docs/a.md": text, "docs/p.png": ""})
    assert [error.line for error in check(links=True).errors] == [line]
    write({"docs/b.md": "# B"})
    assert not check(links=True).errors
    (unmended,) = mv("b.md", "c.md").unmended
    assert unmended.startswith(f"docs/a.md:{line}: The link ") and Path("docs/a.md").read_text() == text


def test_a_rename_lists_a_link_that_it_cannot_locate(write):
    config = "site_name: s\nmarkdown_extensions: [attr_list]"
    write({"mkdocs.yml": config, "docs/a.md": '## Old\n\n## Other\n\n[a](){ href="#old" } [b](){ href="#other" }'})
    (unmended,) = rename("a#old", "New").unmended
    assert "The link #old is broken" in unmended and "not written out" in unmended


def test_the_urls_of_any_tag_are_links(write):
    text = '<script src="a.js"></script>\n\n<img srcset="a.png 1x, data:image/png;base64,AA 2x, b.png 3x">'
    text += '\n\n<object data="a.pdf">'
    write({"a.md": text})
    assert [link["url"] for link in load().links()] == ["a.js", "a.png", "data:image/png;base64,AA", "b.png", "a.pdf"]
