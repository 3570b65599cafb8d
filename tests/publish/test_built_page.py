"""BuiltPage edits a page to match HTML that was changed after the conversion."""

import re

import markdown
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mdsel_ext import parse
from mdsel_ext.publish.built_page import BuiltPage
from tests.generate import EXTENSIONS, blocks, joined, pages


def built_page_of(source, change=str, **configs):
    html = change(markdown.markdown(source, extensions=EXTENSIONS, extension_configs=configs))

    def page_of(text):
        return parse(text, extensions=EXTENSIONS, extension_configs=configs)._page

    whole = f"<nav><p>tide</p></nav><article>{html}</article><footer>rope</footer>"
    return BuiltPage(page_of(source), whole, lambda source: page_of("\n".join(source.lines)))


def published(source, change, **configs):
    page = built_page_of(source, change, **configs).page
    return page.markdown_of(page.blocks[0])


@given(pages)
def test_a_page_that_the_html_has_is_left_as_it_is(source):
    built_page = built_page_of(source, toc={"permalink": "link"}, **{"pymdownx.highlight": {"linenums": True}})
    assert not built_page.is_withheld and built_page.page is built_page.original


@given(blocks, st.integers(0))
def test_a_word_that_the_html_lacks_is_never_published(page_blocks, place):
    source = f"Start.\n\n{joined(page_blocks)}"
    words = list(re.finditer(r"\b(?:tide|rope)\b", source))
    if words:
        word = words[place % len(words)]
        source = source[: word.start()] + "secret" + source[word.end() :]
        text = published(source, lambda html: html.replace("secret", "public"))
        assert "secret" not in text and text.count("public") == 1 and text.count("tide") == source.count("tide")


@pytest.mark.parametrize(
    ("source", "gone", "expected"),
    [
        ("# A\n\none\n\nsecret\n\ntwo", "<p>secret</p>", "# A\n\none\n\ntwo"),
        ("a\n\n!!! staff\n    secret\n\nb", "<div.*</div>", "a\n\nb"),
        ("- a\n- secret\n- b", "<li>secret</li>", "- a\n- b"),
        ("> a\n>\n> secret", "<p>secret</p>", "> a\n>"),
        ("a\n\n## Secret\n\nplan\n\n## B\n\nb", "<h2[^>]*>Secret.*plan</p>", "a\n\n## B\n\nb"),
        ("a\n\n![](secret.png)\n\n![](open.png)", "<img[^>]*secret[^>]*>", "a\n\n![](open.png)"),
        ('a\n\n<div><iframe src="https://x.test/secret/"></iframe></div>', "<div.*</div>", "a"),
        ('a\n\n<form><input value="secret"></form>', "<form.*</form>", "a"),
        ("![](p.png)\n\n![secret](p.png)", "<img[^>]*secret[^>]*>", "![](p.png)"),
        ("a\n\n[b](https://x.test/?k=secret)", "secret", "a\n\n[b](https://x.test/?k=)"),
        ("a\n\n[b](https://x.test/secret) c", "</?a[^>]*>", "a\n\nb c"),
        ("a\n\n| b |\n|---|\n| 1 | secret |", "secret", "a\n\n| b |\n|---|\n| 1 |"),
        ("a\n\n<div markdown>\nsecret\n</div>", "<p>secret</p>", "a"),
        ('=== "A"\n\n    a\n\n=== "Secret"\n\n    plan', "Secret|plan", '=== "A"\n\n    a'),
    ],
)
def test_what_was_taken_out_is_left_out(source, gone, expected):
    assert published(source, lambda html: re.sub(gone, "", html, flags=re.DOTALL)) == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("a *b*\n\nNow @v@.", "a *b*\n\nNow 4.2."),
        ("!!! tip\n\n    a\n\n    Now @v@.", "!!! tip\n\n    a\n\n    Now 4.2."),
        ("- a\n- Now @v@.", "- a\n- Now 4.2."),
        ("a\n\nNow @v@\n===\n\nb", "a\n\n# Now 4.2 {#now-v}\n\nb"),
        ("a[^n]\n\n[^n]: Now @v@.", "a[^n]\n\n[^n]: Now 4.2."),
    ],
)
def test_what_was_changed_is_as_the_reader_sees_it(source, expected):
    assert published(source, lambda html: html.replace("@v@", "4.2")) == expected


def test_a_reference_whose_url_was_changed_is_as_the_reader_sees_it():
    text = published("a\n\n[b][c]\n\n[c]: https://x.test/secret", lambda html: html.replace("secret", "open"))
    assert "[b](https://x.test/open)" in text and "[b][c]" not in text


@pytest.mark.parametrize(
    ("source", "main"),
    [
        ("One.\n\n<article>Card.</article>\n\nTwo.", "<p>One.</p><article>Card.</article><p>Two.</p>"),
        ("# News", "<h1>News</h1><article><h2>Post</h2><p>Lead.</p></article>"),
    ],
)
def test_an_article_is_not_always_the_page(source, main):
    built_page = BuiltPage(parse(source)._page, f"<main>{main}</main>", parse)
    assert not built_page.is_withheld and built_page.page is built_page.original


@pytest.mark.parametrize("name", ["Boat.__init__", "_Boat.in_", "row_fast"])
def test_a_heading_that_is_taken_from_the_html_keeps_its_id(name):
    page = built_page_of("a", lambda html: f'{html}<h2 id="{name}">{name}</h2>').page
    assert [(heading.id, heading.title) for heading in page.blocks_of("heading")] == [(name, name)]


@pytest.mark.parametrize("source", ["ABC\n\n*[ABC]: secret", '<div data-x="secret">b</div>', 'b\n{: title="secret" }'])
def test_a_redacted_attribute_or_abbreviation_stays_out(source):
    assert "secret" not in published(f"a\n\n{source}", lambda html: html.replace("secret", "xxx"))


def test_what_critic_took_out_stays_out():
    assert published("a\n\nb {--secret--}{>>private<<} c", str, **{"pymdownx.critic": {"mode": "accept"}}) == "a\n\nb c"


@pytest.mark.parametrize(
    ("source", "html", "is_withheld"),
    [
        ("# T\n\nsecret", "<h1>T</h1><p>For staff only.</p>", True),
        ("# T\n\n```\nsecret\n```", "<h1>T</h1><form><input type=password></form>", True),
        ("# T\n\n![](secret.png)", "<h1>T</h1>", True),
        ("# T\n\n```\nprint(1)\n```", "<h1>T</h1><p>Printed</p>", False),
        ("::: boat", "<h1>boat</h1><p>Rows.</p>", False),
        ("# T\n\nThe version is @v@.", "<h1>T</h1><p>The version is 3.1.</p>", False),
        ("<input type=password>\n\nThis is @v@.", "<input type=password><p>This is 3.1.</p>", False),
        ("# T", "<h1>T</h1>", False),
    ],
)
def test_when_a_whole_page_is_withheld(source, html, is_withheld):
    assert built_page_of(source, lambda _: html).is_withheld is is_withheld


def test_a_label_that_contains_code_is_not_a_link_and_causes_no_edit():
    source = "# A\n\nSee [it][ref] and [the `x` tool].\n\n[ref]: http://a.org\n[the `x` tool]: http://b.org"
    assert built_page_of(source).edits == []


def test_a_surplus_cell_is_removed_and_the_rest_of_its_table_stays():
    table = "| k | v |\n|-|-|\n| a | x | secret |\n| b | ![pic](a.png) |"
    assert published(table, str) == table.replace(" secret |", "")
