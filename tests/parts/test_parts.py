"""Rows, cells, links and images."""

import copy
from collections import Counter

import markdown
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from mdsel_ext import MdselError, load, parse, select_elements
from tests.generate import EXTENSIONS

PAGE = """# A

!!! note

    | Name | Default | Meaning |
    |---|--:|---|
    | `port` | 80 | see [**the** docs][d] |
    | timeout | 80 | a `x|y` \\| b | dropped [no](no.md) |
    | short |

> A [wrapped
> link](b.md "title") and [![a badge](b.svg)](<c d.md>), <https://e.org>, `[code](no.md)`.

<p><a href="raw.html?a=1&amp;b=2">raw <b>text</b></a> <img alt="a &amp; b" src="i.png"> <!-- [no](no.md) --></p>

[d]: https://example.org/d
"""


@pytest.mark.parametrize(
    ("selector", "markdowns"),
    [
        ("row[0]", ["| `port` | 80 | see [**the** docs][d] |"]),
        ("row[title=timeout]/cell", ["timeout", "80", "a `x|y` \\| b"]),
        ("row[-1]/cell", ["short", "", ""]),
        ("cell[title=name][text^=t]", ["timeout"]),
        ("cell/link", ["[**the** docs][d]"]),
        (
            "block:blockquote/link",
            ['[wrapped\nlink](b.md "title")', "[![a badge](b.svg)](<c d.md>)", "<https://e.org>"],
        ),
        ("link/image", ["![a badge](b.svg)"]),
        ("link[url$=b=2]", ['<a href="raw.html?a=1&amp;b=2">raw <b>text</b></a>']),
        ("link[url=no.md]", []),
        ("row/block", []),
    ],
)
def test_selectors_match_rows_cells_links_and_images(selector, markdowns):
    assert [node.markdown for node in parse(PAGE).select(selector)] == markdowns


def test_titles_urls_and_lines():
    assert [(node.title, node.url, node.lines) for kind in ("link", "image") for node in parse(PAGE).select(kind)] == [
        ("the docs", "https://example.org/d", (7, 7)),
        ("wrapped link", "b.md", (11, 12)),
        ("a badge", "c d.md", (12, 12)),
        ("https://e.org", "https://e.org", (12, 12)),
        ("raw text", "raw.html?a=1&b=2", (14, 14)),
        ("a badge", "b.svg", (12, 12)),
        ("a & b", "i.png", (14, 14)),
    ]


def test_each_part_has_selectors_an_element_and_html(write, mdsel):
    write({"docs/a.md": PAGE})
    mdsel("export", "docs", "--out", "out")
    document, stored = load("docs")["a"], load("out/mdsel.json")
    tree = copy.deepcopy(document.tree)
    for kind, tag in {"row": "tr", "cell": "td", "link": "a", "image": "img"}.items():
        for node in document.select(kind):
            pinned = f"{node.selector}?pin={node.pin}"
            assert document.select(node.selector) == document.select(node.ordinal) == document.select(pinned) == [node]
            assert [element.tag for element in (*node.elements, *select_elements(tree, pinned))] == [tag, tag]
            assert node.excerpt(format="html").content.startswith(f"<{tag}") and not node.children
            assert stored.select_one(pinned).markdown == node.markdown
    assert [element.text for element in select_elements(tree, "row[title=timeout]/cell[title=default]")] == ["80"]
    assert {node.type for node in document.walk()}.isdisjoint(("row", "cell", "link", "image"))


def test_a_pinned_cell_follows_its_row_and_never_matches_another_row():
    cell = parse(PAGE).select_one("row[title=timeout]/cell[title=default]")
    pinned = f"{cell.selector}?pin={cell.pin}"
    moved = parse(PAGE.replace("    | timeout", "    | new | 80 |\n    | timeout"))
    assert moved.select_one(pinned).parent.title == "timeout"
    assert not parse(PAGE.replace("timeout | 80", "timeout | 81")).select(pinned)


@pytest.mark.parametrize(
    ("selector", "words"),
    [
        ("row[title=timout]", "The rows there are 'port', 'timeout', 'short'."),
        ("row[0]/cell[title=value]", "The columns there are 'Name', 'Default', 'Meaning'."),
        ("image[url^=https]", "The images there are 'b.svg', 'i.png'."),
        ("row[7]", "has 3 rows"),
    ],
)
def test_a_failed_match_lists_the_available_parts(selector, words):
    document = parse(PAGE)
    with pytest.raises(MdselError) as caught:
        document.select_one(selector)
    assert words in caught.value.message and all(map(document.select, caught.value.suggestions))


def test_parts_are_embedded_and_portable(write):
    embeds = '--mdsel-- "a::row[:2]"\n\n--mdsel-- "a#a/row[0]/cell[-1]"'
    write({"a.md": PAGE, "b.md": embeds})
    site = load()
    assert [row[0] for row in site.select_one("b::block:table").rows] == ["Name", "port", "timeout"]
    assert site.select_one("b::block:paragraph/link").url == "https://example.org/d"
    assert site.excerpt("a::link[0]", portable=True).content == "[**the** docs][d]\n\n[d]: https://example.org/d"


cells = st.lists(st.sampled_from(["a", " ", "|", "|", "\\|", "`", "``", "\\`", "\\\\"]), max_size=9).map("".join)


@given(st.sampled_from(["| a | b |", "a | b", "| a | b", "a | b |"]), cells)
def test_cells_are_split_as_the_extension_splits_them(header, row):
    table = markdown.Markdown(extensions=["tables"]).parser.parseDocument([header, "-|-", f"x{row}".rstrip()])
    # The extension drops backslashes before a row's last pipe.
    made = [cell.text.rstrip("\\ ") for cell in table.iter("td")]
    assert [cell.markdown.rstrip("\\ ") for cell in parse(f"{header}\n-|-\nx{row}".rstrip()).select("cell")] == made


INLINE = [
    *("[a](a.md)", "![i](i.png)", "[b][r]", "[r]", "[r][]", "[c][none]", "`[d](d.md)`", "\\[e](e.md)", "$[f](f.md)$"),
    *(
        "<http://g.org>",
        "<h@i.org>",
        "http://j.org/k_l.",
        "www.m.org",
        '<a href="n.html">o</a>',
        "[![p](p.png)](q.md)",
    ),
    *(
        "<!-- [s](s.md) -->",
        "[http://t.org](u.md)",
        "text",
        "\n",
        "\n\n",
        "\n\n- [x]",
        "\n\n>",
        "\n\n<div>x</div>",
        "\n\n<!-- [v](v.md)\n\n-->",
    ),
]


@given(st.lists(st.sampled_from(INLINE), max_size=12))
def test_the_links_found_match_those_in_the_html(pieces):
    source = "start " + " ".join(pieces).replace("\n ", "\n") + "\n\n[r]: r.md"
    document = parse(source, extensions=[*EXTENSIONS, "pymdownx.magiclink", "pymdownx.tasklist"])
    assume(not document.warnings)  # Otherwise a block's source was not found.
    made = [
        element.get("href") or element.get("src") for element in document.tree.iter() if element.tag in ("a", "img")
    ]
    assert Counter(node.url for kind in ("link", "image") for node in document.select(kind)) == Counter(made)


@pytest.mark.parametrize("cell", ["# of items", "> 5", "---", "1. first", "- one"])
def test_an_embedded_cell_is_inline_text(write, cell):
    write({"a.md": f"| k |\n|---|\n| {cell} |", "b.md": '--mdsel-- "a::cell"'})
    assert [node.text for node in load().select("b::block:paragraph")] == [cell]


def test_an_attribute_list_is_part_of_its_image():
    assert parse("![i](a.png){ width=20 } {b}").select_one("image").markdown == "![i](a.png){ width=20 }"
