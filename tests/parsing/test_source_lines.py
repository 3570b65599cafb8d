import re

import markdown
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown.preprocessors import Preprocessor

from mdsel_ext import parse
from tests.generate import EXTENSIONS, blocks, joined, soup


def spans(doc):
    return [(node.type.removeprefix("block:"), *node.lines) for node in doc.walk() if node.type != "root"]


@given(blocks)
def test_each_block_returns_the_markdown_it_was_built_from(built):
    doc = parse(joined(built), extensions=EXTENSIONS)
    assert [(node.type, node.markdown) for node in doc.walk()][1:] == [pair for block in built for pair in block.flat()]
    assert doc.warnings == []


@given(soup)
def test_every_non_blank_line_belongs_to_a_node(source):
    source = f"Start.\n\n{source}"
    covered = {
        n for top in parse(source).select_one("document").children for n in range(top.lines[0], top.lines[1] + 1)
    }
    assert covered >= {number for number, line in enumerate(source.split("\n"), 1) if line.strip()}


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("a\n# H\nb", [("paragraph", 1, 1), ("heading:h1", 2, 3), ("paragraph", 3, 3)]),
        ("a\n\n> q\n\nb", [("paragraph", 1, 1), ("blockquote", 3, 3), ("paragraph", 3, 3), ("paragraph", 5, 5)]),
        ("a\n[r]: /u\na\n\n[s]: /v", [("paragraph", 1, 1), ("paragraph", 3, 3)]),
        ("* a\n* \n* a", [("list", 1, 3), ("item", 1, 1), ("item", 2, 2), ("item", 3, 3)]),
        ("a\n```\nx\n```\nb", [("paragraph", 1, 1), ("code", 2, 4), ("paragraph", 5, 5)]),
        ("<div>\n```\nx\n```\n</div>", [("html", 1, 5), ("code", 2, 4)]),
        ("<!--\n```\nx\n```\n-->", [("html", 1, 5)]),
        ("<!-- c --> text", [("paragraph", 1, 1)]),
        ("T\n:   d\n\nU\n\n:   e", [("definition", 1, 2), ("definition", 4, 6), ("paragraph", 6, 6)]),
        (": a\n*[b]: c\n: d", [("definition", 1, 3), ("paragraph", 3, 3)]),
        ("!!! note\n    !!! note\n        x", [("admonition", 1, 3), ("admonition", 2, 3), ("paragraph", 3, 3)]),
        ("    w\n```\nx\n```\n# h", [("code", 1, 1), ("paragraph", 2, 4), ("heading:h1", 5, 5)]),
        ("```\nx\n```\nT\n: d", [("definition", 1, 5), ("code", 1, 3)]),
        ("- a\n\n- b", [("list", 1, 3), ("item", 1, 1), ("paragraph", 1, 1), ("item", 3, 3), ("paragraph", 3, 3)]),
        ("- `&#60`\n- `&#60;`\n- b", [("list", 1, 3), ("item", 1, 1), ("item", 2, 2), ("item", 3, 3)]),
        ("a\n\n<hr markdown class=x>\n\n```\nx\n```", [("paragraph", 1, 1), ("html", 3, 3), ("code", 5, 7)]),
        pytest.param(
            "<!-- a --!>\n\nb",
            [("html", 1, 1), ("paragraph", 3, 3)],
            marks=pytest.mark.skipif("<p>&lt;" in markdown.markdown("<!-- a --!>\n"), reason="it is no comment here"),
        ),
        ("    \ntext", [("paragraph", 2, 2)]),
        ("a\n\n[TOC]\n\n# H", [("paragraph", 1, 1), ("other", 3, 3), ("heading:h1", 5, 5)]),
        (
            "/// tab | A\nx\n///\n\n/// tab | B\n\nx\n\n///",
            [("tab", 1, 3), ("paragraph", 2, 2), ("tab", 5, 9), ("paragraph", 7, 7)],
        ),
        (
            "[^b]: two\n\n    more\n\nx[^a][^b]\n\n[^a]: one",
            [
                ("paragraph", 5, 5),
                ("footnote", 1, 3),
                ("paragraph", 1, 1),
                ("paragraph", 3, 3),
                ("footnote", 7, 7),
                ("paragraph", 7, 7),
            ],
        ),
        ("<div markdown>\n<div>\n<h2>H</h2>\n</div>\n</div>", [("html", 1, 5), ("html", 2, 4), ("heading:h2", 3, 3)]),
    ],
)
def test_lines(source, expected):
    assert spans(parse(source)) == expected


def test_plain_fenced_code_and_codehilite_keep_no_source_yet_are_found():
    doc = parse("~~~ py\n\tx\n~~~\n\n~~~ py\n\tx\n~~~\n\n    :::sh\n    ls", extensions=["fenced_code", "codehilite"])
    assert [(n.lines, n.lang, n.text) for n in doc.select("block")] == [
        ((1, 3), "py", "\tx"),
        ((5, 7), "py", "\tx"),
        ((9, 10), "sh", "ls"),
    ]


def test_callouts_captions_and_defined_terms():
    source = "> [!tip]\n> a\n> a\n\n![i](i.png)\n/// caption\nc\n///\n\n/// define\nT\n\n- d\n\n///"
    extensions = ["pymdownx.quotes", "pymdownx.blocks.caption", "pymdownx.blocks.definition"]
    doc = parse(source, extensions=extensions, extension_configs={"pymdownx.quotes": {"callouts": True}})
    assert spans(doc) == [
        ("admonition", 1, 3),
        ("paragraph", 2, 3),
        ("html", 5, 8),
        ("paragraph", 5, 5),
        ("paragraph", 7, 7),
        ("definition", 11, 13),
    ]
    assert doc.select_one("block:admonition[kind=tip]/block").markdown == "a\na"


def test_a_caption_prefix_belongs_to_the_opening_line():
    doc = parse("![i](i.png)\n/// figure-caption\n- a\n///", extensions=["pymdownx.blocks.caption"])
    prefix = doc.select_one("block:other")
    assert (prefix.text, prefix.lines, doc.warnings) == ("Figure 1.", (2, 2), [])


@pytest.mark.parametrize(("mode", "text"), [("view", "a bc"), ("accept", "a c"), ("reject", "a b")])
def test_critic(mode, text):
    source = "a {~~b~>c~~}\n\nd{>> two\nlines <<}\n\n```\na {~~b~>c~~}\n```"
    doc = parse(
        source,
        extensions=["pymdownx.critic", "pymdownx.superfences"],
        extension_configs={"pymdownx.critic": {"mode": mode}},
    )
    first, _, code = doc.select("block")
    assert (first.markdown, first.text, code.lines, code.text) == ("a {~~b~>c~~}", text, (6, 8), text)


def test_included_text_reports_the_line_that_included_it(write):
    write({"one.txt": "same\n", "two.txt": "same\n\n## Two\n", "end.txt": "appended\n\n[r]: /u\n"})
    source = '--8<-- [start:s]\n# A\n\n--8<-- "one.txt"\n--8<-- "two.txt"\n\nsame [r]\n\n--8<-- "gone.txt"\n'
    doc = parse(
        source, extensions=["pymdownx.snippets"], extension_configs={"pymdownx.snippets": {"auto_append": ["end.txt"]}}
    )
    assert spans(doc) == [
        ("heading:h1", 2, 9),
        ("paragraph", 4, 4),
        ("paragraph", 5, 5),
        ("heading:h2", 5, 9),
        ("paragraph", 7, 7),
    ]
    assert doc.select_one("root").lines == (1, 1)
    assert doc.excerpt("#two?portable=true").content == "## Two\n\n\nsame [r]\n\n[r]: /u"
    assert doc.warnings == ["doc.md: the snippet gone.txt was not found. Check its path and the snippets' base_path."]


def rewritten(source, priority, rewrite):
    """Convert `source` with a preprocessor that applies `rewrite` at this priority, and return the document."""

    class Rewrite(Preprocessor):
        def run(self, lines):
            return rewrite("\n".join(lines)).split("\n")

    md = markdown.Markdown(extensions=["mdsel"])
    md.preprocessors.register(Rewrite(md), "rewrite", priority)
    md.convert(source)
    return md.mdsel


def test_a_macro_expands_like_a_snippet():
    doc = rewritten("a\n\nMACRO\n\nb", 40, lambda text: text.replace("MACRO", "one\n\ntwo"))
    assert [(node.markdown, node.lines[0]) for node in doc.select("block")] == [
        ("a", 1),
        ("one", 3),
        ("two", 3),
        ("b", 5),
    ]


def test_consecutive_macros_cause_a_warning():
    doc = rewritten("a\n\nONE\n\nTWO\n\nb", 40, lambda text: text.replace("ONE", "x\n\ny").replace("TWO", "z"))
    assert doc.warnings == [
        "doc.md: a plugin or macro rewrote lines 3 to 5, so all blocks there are reported at the first of those lines. "
        "Only line numbers are affected."
    ]


def test_an_unknown_rewrite_stays_local_and_warns():
    doc = rewritten(
        "# H\n\nsame\n\nthe colour\n\n@@\n\nsame\n\nend",
        22,
        lambda t: t.replace("colour", "color").replace("@@", "foreign words"),
    )
    assert [node.lines for node in doc.select("block")] == [(3, 3), (5, 5), (1, 11), (9, 9), (11, 11)]
    assert doc.warnings == [
        "doc.md: the source of #h/block:paragraph[2] was not found, probably because an extension rewrote it. "
        "It has the Markdown and line numbers of #h instead, so use its text or HTML."
    ]


ITEMS = ["tide", "tides", "rope", "a long rope", "sail"]


@given(
    st.lists(
        st.tuples(st.sampled_from(ITEMS), st.sampled_from([None, None, "tide!", "ropes", "anchor"])),
        min_size=1,
        max_size=9,
    ),
    st.none() | st.sampled_from(ITEMS),
    st.integers(0),
)
def test_after_any_rewrite_each_item_has_the_right_line_or_a_warning(items, twin, place):
    if twin:  # Make this the only change. With other changes, it could be indistinguishable from a reordering.
        items = [(written, twin if index == place % len(items) else None) for index, (written, _) in enumerate(items)]
    source = "\n".join(f"- {written}" for written, _ in items)
    doc = rewritten(source, 22, lambda text: "\n".join(f"- {new or written}" for written, new in items) + "\n\n")
    marked = re.findall(r"the source of (\S+) was not found", " ".join(doc.warnings))
    for number, (node, (written, new)) in enumerate(zip(doc.select("block:item"), items, strict=True), 1):
        if not node.selector.removeprefix("doc::").startswith(tuple(marked)):
            # A line that was rewritten to equal another line cannot be distinguished from it.
            assert node.lines == (number, number) or node.markdown == f"- {new or written}"


def test_a_rewritten_line_is_not_matched_with_a_later_identical_line():
    doc = rewritten("- colour\n- a\n- a\n- color\n- a", 22, lambda text: text.replace("colour", "color"))
    assert ([node.lines[0] for node in doc.select("block:item")], doc.warnings) == ([1, 2, 3, 4, 5], [])


def test_html_that_a_preprocessor_stashed_does_not_take_the_next_fence():
    class Badge(Preprocessor):
        def run(self, lines):
            return [self.md.htmlStash.store("<div>new</div>") if line == "@badge" else line for line in lines]

    md = markdown.Markdown(extensions=["fenced_code", "mdsel"])
    md.preprocessors.register(Badge(md), "badge", 26)
    md.convert("@badge\n\n```\nx\n```\n\nend")
    assert spans(md.mdsel) == [("html", 1, 7), ("code", 3, 5), ("paragraph", 7, 7)] and len(md.mdsel.warnings) == 1
