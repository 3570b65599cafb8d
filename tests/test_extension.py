import re

import markdown
import pytest
from hypothesis import example, given

import mdsel_ext
from tests.generate import EXTENSIONS, pages, soup

MDSEL_ATTRIBUTES = re.compile(r' data-mdsel(?:-words)?="[^"]*"')


def convert(source, extensions=EXTENSIONS, **options):
    md = markdown.Markdown(extensions=[*extensions, "mdsel_ext"], extension_configs={"mdsel_ext": options})
    return md.convert(source), md.mdsel


@given(pages | soup)
@example("{++\n\nnew\n\n++}\n\n{==\n\nmarked\n\n==}")
@example('<div\nclass="a">x</div>\n\n&copy;\n\n<hr/>\n\n<!-- c -->')
@example("[TOC]\n\n[TOC]\n\n# A")
def test_the_html_is_unchanged_except_for_the_mdsel_attributes(source):
    assert MDSEL_ATTRIBUTES.sub("", convert(source)[0]) == markdown.markdown(source, extensions=EXTENSIONS)


@given(pages)
def test_every_block_carries_its_selector_and_word_count(source):
    html, doc = convert(source)
    marked = dict(re.findall(r'data-mdsel="([^"]*)" data-mdsel-words="(\d+)"', html))
    assert marked == {n.selector.removeprefix("doc::"): str(n.word_count) for n in doc.walk() if n.type != "root"}


@given(pages | soup)
def test_parse_agrees_with_a_live_conversion(source):
    def nodes(doc):
        return [(node.selector, node.lines, node.markdown, node.text, node.pin) for node in doc.walk()]

    source = f"Start.\n\n{source}"
    assert nodes(mdsel_ext.parse(source, extensions=EXTENSIONS)) == nodes(convert(source)[1])


def test_the_attributes_words_and_namespace_options():
    source = "# 地図\n\nText."
    assert convert(source, [], attributes="none")[0] == "<h1>地図</h1>\n<p>Text.</p>"
    html, doc = convert(source, [], attributes="headings", words="whitespace", namespace="a/b")
    assert html == '<h1 data-mdsel="#地図" data-mdsel-words="2">地図</h1>\n<p>Text.</p>'
    assert doc.select_one("block").selector == "a/b::#地図/block:paragraph[0]"
    with pytest.raises(mdsel_ext.MdselError, match="all, headings, none"):
        convert(source, attributes="some")


def test_a_reused_instance_keeps_its_pages_apart():
    md = markdown.Markdown(extensions=["mdsel", "footnotes", "fenced_code"])
    md.convert("One[^a]\n\n```\nfirst\n```\n\n[^a]: Note.")
    first = md.mdsel
    md.convert("```\nsecond\n```")
    assert [node.type for node in md.mdsel.walk()] == ["root", "block:code"]
    assert md.convert(" \n") == "" and list(md.mdsel.walk()) == []
    assert md.mdsel.excerpt("document").content == "" and len(md.mdsel.tree) == 0
    assert md.reset().mdsel is None
    assert first.excerpt("block:code[0]", format="html").content == "<pre><code>first\n</code></pre>"


def test_an_extension_may_convert_part_of_the_page_by_itself():
    def nested(source, language, css_class, options, md, **more):
        return f"<aside>{md.convert(source)}</aside>"

    fences = {"pymdownx.superfences": {"custom_fences": [{"name": "md", "class": "md", "format": nested}]}}
    md = markdown.Markdown(extensions=["pymdownx.superfences", "mdsel"], extension_configs=fences)
    assert "<h1>Inner</h1>" in md.convert("# Outer\n\n```md\n# Inner\n```")
    assert [node.title for node in md.mdsel.select("heading")] == ["Outer"]


def test_the_extension_accepts_very_deep_nesting():
    assert len(convert("> " * 150 + "deep", [])[1].select("block:blockquote")) == 150


def test_quotes_and_tags_stay_text_in_attributes():
    source = "# T {id='a\"><script>x</script>&amp;'}\n\n```\ncode\n```"
    html, doc = convert(source, ["attr_list", "fenced_code"])
    assert html.count('data-mdsel="#a&quot;&gt;&lt;script&gt;x&lt;%2Fscript&gt;%26') == 2
    assert [doc.select(node.selector) for node in doc.walk()] == [[node] for node in doc.walk()]


def test_the_meta_extension_supplies_front_matter():
    _, doc = convert("Title: Tides\n    and more\n\n# A\r\n\r\nB", ["meta"])
    assert doc.meta == {"title": "Tides and more"}
    assert (doc.select_one("document").markdown, doc.select_one("#a").lines) == ("# A\n\nB", (4, 6))


@pytest.mark.parametrize("place", [0, 1])
def test_another_extension_s_wrapper_of_the_block_parser_still_runs(place):
    calls = []

    class Counting(markdown.Extension):
        def extendMarkdown(self, md):
            inner = md.parser.parseBlocks
            md.parser.parseBlocks = lambda parent, blocks: calls.append(parent.tag) or inner(parent, list(blocks))

    extensions = ["mdsel"]
    extensions.insert(place, Counting())
    md = markdown.Markdown(extensions=extensions)
    md.convert("a\n\n> b")
    assert calls == ["div", "div", "blockquote"] and md.mdsel.select_one("block:blockquote/block").lines == (3, 3)


def test_an_instance_made_from_the_registered_extensions_converts_no_page():
    outer = markdown.Markdown(extensions=["mdsel"])
    assert markdown.markdown("a", extensions=outer.registeredExtensions) == "<p>a</p>"
