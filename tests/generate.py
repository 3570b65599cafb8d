"""Hypothesis strategies for random pages. Each block records its own Markdown, so the expected result is known."""

from dataclasses import dataclass, field

from hypothesis import strategies as st

EXTENSIONS = [
    *("abbr", "admonition", "attr_list", "def_list", "footnotes", "md_in_html", "tables", "toc"),
    *("pymdownx.arithmatex", "pymdownx.details", "pymdownx.superfences", "pymdownx.tabbed"),
    *("pymdownx.blocks.admonition", "pymdownx.highlight", "pymdownx.critic"),
]

# There are few words, so that identical blocks are common. The parser completes `&#60`, which makes it identical to
# `&#60;`.
WORDS = ["tide", "note", "rope", "帆", "`a  b`", "*sail*", "&copy;", "`&#60`", "`&#60;`"]
words = st.lists(st.sampled_from(WORDS), min_size=1, max_size=6)
line = words.map(" ".join)
prose = st.lists(line, min_size=1, max_size=3).map("\n".join)


@dataclass
class Built:
    """A generated block, with the type and Markdown that the parser should report for it."""

    type: str
    markdown: str
    children: list = field(default_factory=list)

    def flat(self):
        """Yield the type and Markdown of this block and its descendants, in tree order."""
        yield self.type, self.markdown
        for child in self.children:
            yield from child.flat()


def indent(text, margin="    "):
    return "\n".join((margin + line) if line else margin.rstrip() for line in text.split("\n"))


def joined(blocks):
    return "\n\n".join(block.markdown for block in blocks)


paragraph = prose.map(lambda text: Built("block:paragraph", text))
leaves = st.one_of(
    paragraph,
    prose.map(lambda text: Built("block:code", f"```py\n{text}\n\n\t# {text}\n```")),
    line.map(lambda text: Built("block:table", f"| a | b |\n|---|---|\n| {text} | x |")),
    st.just(Built("block:math", "$$\nx^2\n$$")),
    st.just(Built("block:other", "***")),
)


def apart(blocks):
    """Insert a paragraph after each container that another block follows, as adjacent lists or quotes would merge."""
    spaced = []
    for block in blocks:
        spaced += [Built("block:paragraph", "and")] * bool(spaced and spaced[-1].children) + [block]
    return spaced


def containers(inner):
    """Return a strategy for containers whose content is drawn from `inner`."""
    body = st.lists(inner, min_size=1, max_size=3).map(apart)

    def opened_by(type, opening):
        return body.map(lambda blocks: Built(type, f"{opening}\n\n{indent(joined(blocks))}", blocks))

    def listed(bodies):
        items = [[Built("block:paragraph", "item"), *blocks] for blocks in bodies]
        items = [Built("block:item", "-" + indent(joined(blocks))[1:], blocks) for blocks in items]
        return Built("block:list", joined(items), items)

    return st.one_of(
        opened_by("block:admonition", '!!! note "note"'),
        opened_by("block:admonition", "??? tip"),
        opened_by("block:tab", '=== "rope"'),
        body.map(lambda blocks: Built("block:blockquote", indent(joined(blocks), "> "), blocks)),
        st.lists(st.lists(leaves, min_size=1, max_size=2), min_size=1, max_size=3).map(listed),
    )


nested = st.recursive(leaves, containers, max_leaves=6)
wrapped = st.lists(nested, min_size=1, max_size=2).map(apart)
blocks = st.lists(
    st.one_of(
        nested,
        line.map(lambda text: Built("block:html", f"<div>\n{text}\n</div>")),
        wrapped.map(lambda inner: Built("block:html", f"<div markdown>\n\n{joined(inner)}\n\n</div>", inner)),
        st.lists(leaves, min_size=1, max_size=2).map(
            lambda inner: Built("block:admonition", f"/// note\n{joined(inner)}\n///", inner)
        ),
    ),
    min_size=1,
    max_size=5,
).map(apart)

heading = st.builds(lambda level, title: f"{'#' * level} {title}", st.integers(1, 4), line | st.just("?!"))
pages = st.lists(heading | blocks.map(joined), min_size=1, max_size=8).map("\n\n".join)


@st.composite
def pages_with_snippets(draw):
    """Draw a page, the files that it includes, and its Markdown after they are expanded."""
    parts = draw(st.lists(heading | blocks.map(joined), min_size=1, max_size=5))
    files, written = {}, []
    for number, part in enumerate(parts):
        form = draw(st.sampled_from(["written", "included", "marked"]))
        if form == "included":
            files[f"{number}.txt"] = part
            part = f'--8<-- "{number}.txt"'
        elif form == "marked":
            part = f"--8<-- [start:s{number}]\n{part}\n--8<-- [end:s{number}]"
        written.append(part)
    return "\n\n".join(written), files, "\n\n".join(parts)


# Lines in any order and at any indentation, most of which make no sense.
FRAGMENTS = [
    *("", "", "", "", "text", "text", "more text", "# Title", "## Title {#id}", "===", "---", "***", "[TOC]"),
    *("- a", "- ", "1. a", "- [x]: /u", "> q", ">", "> - a", ": described", "```", "```py", "~~~", "> ```"),
    *("!!! note", '??? tip "T"', '=== "Tab"', "/// note", "///", "| a | b |", "|---|---|", "$$", "{: .c }"),
    *("<div>", "</div>", "<div markdown>", "<p markdown>x</p>", "<!-- c -->", "<!--", "-->", "<hr>", "&amp;"),
    *("[r]: /url", "[^n]: foot", "see [^n] [r]", "*[text]: abbr", "{++", "++}", "{--gone--}", "<a id='x'></a>"),
    *("&#60", "&#x3c b", "<hr markdown>", "<!-- c --!>"),
]
soup = st.lists(
    st.builds(
        str.__add__, st.sampled_from(["", "", "", "", "    ", "  ", "\t", "        "]), st.sampled_from(FRAGMENTS)
    ),
    max_size=25,
).map("\n".join)
# pymdownx.blocks itself never finishes some pages with two unclosed blocks.
soup = soup.filter(lambda text: text.count("/// note") < 2)
