"""What holds for every page in GitHub's dialect."""

import copy
from xml.etree.ElementTree import fromstring

from bs4 import BeautifulSoup
from hypothesis import example, given
from hypothesis import strategies as st

import mdsel_ext
from tests.generate import joined
from tests.generate_github import blocks, first_line, noise, on_github, outline, pages


def parse(text):
    return mdsel_ext.parse(text, github=True)


def excerpt_pages(node, **options):
    total = node.excerpt(page=0, **options).pagination.total_pages
    return [node.excerpt(page=number, **options).content for number in range(total)]


@given(blocks)
def test_each_block_returns_the_markdown_it_was_built_from(built):
    found = [(node.type, node.markdown) for node in parse(joined(built)).walk() if node.type != "root"]
    assert found == [pair for block in built for pair in block.flat()]


@given(pages)
def test_the_html_is_githubs(source):
    html = parse(source).excerpt("document", format="html", full=True).content
    ours, theirs = BeautifulSoup(html, "html.parser"), on_github(source)
    # Against the specification, cmark-gfm keeps a list tight if its blank line follows a rule. Only `<p>` tags differ.
    ignored = "p" if "___" in source else ""
    tags = [[tag.name for tag in soup() if tag.name != ignored] for soup in (ours, theirs)]
    assert tags[0] == tags[1] and outline(ours) == outline(theirs)


@given(pages)
def test_items_start_where_githubs_do(source):
    assert [item.lines[0] for item in parse(source).select("block:item")] == list(
        map(first_line, on_github(source)("li"))
    )


@given(pages | noise)
def test_every_line_with_text_belongs_to_a_node(source):
    covered = {line for node in parse(source).walk() for line in range(node.lines[0], node.lines[1] + 1)}
    skipped = len(parse(source)._page.source.header.splitlines())
    assert {number for number, line in enumerate(source.split("\n"), 1) if line.strip() and number > skipped} <= covered


@given(pages | noise)
def test_each_node_has_selectors_a_pin_and_elements(source):
    document = parse(source)
    tree = copy.deepcopy(document.tree)
    for node in [*document.walk(), *(part for kind in ("row", "cell", "link") for part in document.select(kind))]:
        assert document.select(node.selector) == document.select(node.ordinal) == [node]
        assert document.select(f"{node.selector}?pin={node.pin}") == [node]
        assert len(mdsel_ext.select_elements(tree, node.selector)) == len(node.elements)
        assert node.elements or node.type == "root"
        assert node.excerpt(format="html", full=True).content or node.type == "root"


@given(pages | noise, st.sampled_from(["\r\n", "\r"]))
def test_line_ends_and_a_byte_order_mark_change_nothing(source, end):
    clean, saved = parse(source), parse("\ufeff" + source.replace("\n", end))
    assert [(n.selector, n.pin, n.lines) for n in saved.walk()] == [(n.selector, n.pin, n.lines) for n in clean.walk()]


@example("> > ```py\n> > rope tide tide\n> > x y\n> > ```", 8)
@example("> > 10) a b c d e\n> >\n> >     $$\n> >     x^2\n> >     $$", 8)
@given(pages, st.integers(8, 30))
def test_block_pages_keep_code_as_code_and_prose_as_prose(source, size):
    def letters(soups, tag):
        return "".join("".join(found.get_text().split()) for soup in soups for found in soup(tag))

    parts = list(map(on_github, excerpt_pages(parse(source).select_one("document"), max_words=size, boundary="block")))
    assert letters(parts, "pre") == letters([on_github(source)], "pre")


@given(noise, st.integers(1, 6))
def test_block_pages_of_any_text_keep_its_words_in_order(source, size):
    document = parse(source).select_one("document")
    kept = iter("".join(excerpt_pages(document, max_words=size, boundary="block")))
    assert all(letter in kept for letter in document.markdown if letter.isalpha())


@given(pages, st.integers(3, 20))
def test_html_pages_are_well_formed(source, size):
    for html in excerpt_pages(
        parse(source.replace("&copy;", "c")).select_one("document"), max_words=size, format="html"
    ):
        assert fromstring(f"<div>{html}</div>").tag == "div"


INLINE = [
    *(
        "[a](b.md)",
        "[a](<b c.md> 't')",
        "[a](b\\_(c).md)",
        "![i](i.png)",
        "[![i](i.png)](b.md)",
        "[r]",
        "[x][R]",
        "[r][]",
    ),
    *("[`c`]", "<https://a.example>", "<me@a.example>", "https://a.example/a_(b).", "(www.a.example)", "me@a.example"),
    *("`[no](x.md)`", "\\[no](x.md)", "[no] (x.md)", "[no](x y.md)", '<a href="h.md">h</a>', "<!-- [no](x.md) -->"),
    *("me\\@a.example", "*", "word", "\nword", "[a](\nb.md)"),
]


@given(st.lists(st.sampled_from(INLINE), min_size=1, max_size=8), st.sampled_from(["", "> ", "  "]))
def test_every_link_that_github_makes_is_located(pieces, margin):
    text = "x " + " ".join(pieces).replace("\n", f"\n{margin}")
    source = f"{margin.strip() + ' ' if margin != '  ' else '- '}{text}\n\n[r]: r.md\n[`c`]: c.md"
    document, soup = parse(source), on_github(source)
    for kind, tag, attribute in (("link", "a", "href"), ("image", "img", "src")):
        assert [part.url.replace(" ", "%20") for part in document.select(kind)] == [
            found[attribute] for found in soup(tag)
        ]
