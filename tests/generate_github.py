"""Hypothesis strategies for pages in GitHub's dialect, and GitHub's own parser to judge them by."""

import cmarkgfm
from bs4 import BeautifulSoup
from cmarkgfm.cmark import Options
from hypothesis import strategies as st

from tests.generate import Built, apart, indent, joined

WORDS = ["tide", "rope", "帆", "`a  b`", "*sail*", "&copy;", "~~old~~", "[a](b.md)", "www.sea.example"]
line = st.lists(st.sampled_from(WORDS), min_size=1, max_size=5).map(" ".join)
prose = st.lists(line, min_size=1, max_size=3).map("\n".join)
leaves = st.one_of(
    prose.map(lambda text: Built("block:paragraph", text)),
    prose.map(lambda text: Built("block:code", f"```py\n{text}\n\n\t# {text}\n```")),
    line.map(lambda text: Built("block:table", f"| a | b |\n|---|---|\n| {text} | x |")),
    line.map(lambda text: Built("block:html", f"<p>\n{text}\n</p>")),
    st.just(Built("block:math", "$$\nx^2\n$$")),
    st.just(Built("block:other", "___")),
)


def containers(inner):
    body = st.lists(inner, min_size=1, max_size=3).map(apart)

    def listed(marker, bodies):
        # An item's second block makes the list loose, so that each paragraph is a node.
        items = [[*blocks, Built("block:paragraph", "end")] for blocks in bodies]
        margin = " " * len(marker)
        items = [
            Built("block:item", marker + indent(joined(blocks), margin)[len(marker) :], blocks) for blocks in items
        ]
        return Built("block:list", joined(items), items)

    markers = st.sampled_from(["- ", "*   ", "1. ", "10) "])
    return st.one_of(
        body.map(lambda blocks: Built("block:blockquote", indent(joined(blocks), "> "), blocks)),
        st.builds(listed, markers, st.lists(body, min_size=1, max_size=3)),
    )


blocks = st.lists(st.recursive(leaves, containers, max_leaves=6), min_size=1, max_size=4).map(apart)
heading = st.builds(lambda level, title: f"{'#' * level} {title}", st.integers(1, 4), line | st.just("?!"))
tight_lists = st.builds(
    lambda marker, step, depths: "\n".join(
        f"{step * min(depth, number, previous + 1)}{marker}item {number}"
        for number, (depth, previous) in enumerate(zip(depths, [0, *depths], strict=False))
    ),
    st.sampled_from(["- ", "* [ ] ", "1. "]),
    st.sampled_from(["   ", "    ", "\t"]),
    st.lists(st.integers(0, 1), min_size=1, max_size=6),
)
pages = st.lists(heading | tight_lists | blocks.map(joined), min_size=1, max_size=5).map("\n\ntext\n\n".join)

# Lines in any order and under any margin, most of which make no sense.
FRAGMENTS = [
    *("", "", "", "text", "more text", "# Title", "===", "---", "```", "~~~ py", "| a | b |", "|---|---|", "$$"),
    *(
        "[!NOTE]",
        "[ ] task",
        "[r]: /url",
        "[r] and [a](b.md)",
        "[^n]: note",
        "see[^n]",
        "<div>",
        "</div>",
        "<!-- c -->",
    ),
]
MARGINS = ["", "", "", " ", "  ", "    ", "\t", "> ", ">", "- ", "-", "1. ", "  - ", "> - ", "- > ", "    > ", "[^m]: "]
noise = st.lists(st.tuples(st.sampled_from(MARGINS), st.sampled_from(FRAGMENTS)).map("".join), max_size=14).map(
    "\n".join
)


def on_github(text):
    """Return the HTML that GitHub's parser makes of a text, with the source lines of its blocks."""
    options = Options.CMARK_OPT_SOURCEPOS | Options.CMARK_OPT_FOOTNOTES | Options.CMARK_OPT_UNSAFE
    return BeautifulSoup(cmarkgfm.github_flavored_markdown_to_html(text, options), "html.parser")


def first_line(element):
    return int(element["data-sourcepos"].partition(":")[0])


def outline(soup):
    """Return all the text of some HTML, and the depth of each list item."""
    return "".join(soup.get_text().split()), [len(item.find_parents("li")) for item in soup("li")]
