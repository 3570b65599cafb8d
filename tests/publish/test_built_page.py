"""BuiltPage edits a page to match HTML that was changed after the conversion."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mdsel_ext import parse
from mdsel_ext.publish.built_page import BuiltPage
from tests.generate import blocks, joined, pages
from tests.publish.hooked_pages import ALTERNATE_TABS, built_page_of, html_of, minified, published

with_and_without_marks = pytest.mark.parametrize("has_marks", [True, False], ids=["attributes", "no attributes"])


def removing(pattern):
    """Return a hook that deletes a pattern, in which `<p>` stands for that tag with any attributes."""
    return lambda html: re.sub(re.sub(r"<(\w+)>", r"<\1\\b[^>]*>", pattern), "", html, flags=re.DOTALL)


def replacing(old, new):
    return lambda html: html.replace(old, new)


@given(pages, st.booleans())
def test_a_page_that_the_html_has_is_left_as_it_is(source, has_marks):
    configs = {"toc": {"permalink": "link"}, "pymdownx.highlight": {"linenums": True}}
    built_page = built_page_of(source, lambda html: f"{html}<!-- a hook -->", has_marks, configs=configs)
    assert not built_page.is_withheld and built_page.page is built_page.original


def test_a_page_whose_html_is_unchanged_is_not_compared():
    built_page = built_page_of("# A\n\n[TOC]\n\n- b\n\n| c |\n|---|\n| `d|e` |")
    assert built_page.page is built_page.original and not built_page.is_withheld and not built_page.left_out_lines()
    assert "comparison" not in vars(built_page)


@given(blocks, st.integers(0), st.booleans())
def test_a_word_that_the_html_lacks_is_never_published(page_blocks, place, has_marks):
    source = f"Start.\n\n{joined(page_blocks)}"
    words = list(re.finditer(r"\b(?:tide|rope)\b", source))
    if words:
        word = words[place % len(words)]
        source = source[: word.start()] + "secret" + source[word.end() :]
        text = published(source, replacing("secret", "public"), has_marks=has_marks)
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
        ("a\n\nSee ![secret](p.png){.staff} *here*.", "<img>", "a\n\nSee *here*."),
        (
            '<video src="/secret/a.mp4"></video>\n\n<video src="/b/a.mp4"></video>',
            "<video src=./secret.*?</video>",
            '<video src="/b/a.mp4"></video>',
        ),
        (
            "!!! staff\n\n    secret\n\n    [^a]: b\n\n    [c]: d.md\n\n[e][c][^a]",
            '<div class="adm.*?</div>',
            "[^a]: b\n\n[c]: d.md\n\n[e][c][^a]",
        ),
        ('```py title="secret"\na\n```', '<span class="filename">.*?</span>', "```py\na\n```"),
        ("a[^secret].\n\n[^secret]: b", '<sup.*?</sup>|<div class="footnote".*</div>', "a."),
        ("!!! tip\n    _a_", '<p class="admonition-title">.*?</p>', '!!! tip ""\n    _a_'),
        ("a\n\nsecret\n:   b", "<dt>secret</dt>", "a\n\nb"),
        ("a\n\n[b](secret.md) c", "</?a[^>]*>", "a\n\nb c"),
        ('a\n\n[b](c.md "secret")', ' title="secret"', "a\n\n[b](c.md)"),
        ("a\n\n1. b ![](secret.png)\n    - c\n2. d", "<img>", "a\n\n1. b\n\n    - c\n\n2. d"),
        ("a\n\n| b |\n|:-:|\n| secret |\n| c |", "<tr>\\s*<td>secret.*?</tr>", "a\n\n| b |\n| :-: |\n| c |"),
        (
            "a\n\n!!! note\n    secret\n\n!!! note\n    b",
            "<div>\\s*<p>Note</p>\\s*<p>secret.*?</div>",
            "a\n\n!!! note\n    b",
        ),
    ],
)
@with_and_without_marks
def test_what_was_taken_out_is_left_out(source, gone, expected, has_marks):
    assert published(source, removing(gone), has_marks=has_marks) == expected


@with_and_without_marks
@pytest.mark.parametrize("hidden_first", [True, False])
@pytest.mark.parametrize(
    ("hidden", "shown"),
    [("Map: ![](secret.png)", "Map: ![](a.png)"), ("[Map](secret.md)", "[Map](a.md)"), ("*Map*{: .secret}", "Map")],
)
def test_a_hidden_block_is_not_published_in_place_of_its_twin(hidden, shown, hidden_first, has_marks):
    twins = [f'<div class="staff" markdown>\n{hidden}\n</div>', shown]
    source = "\n\n".join(["# A", *(twins if hidden_first else reversed(twins))])
    assert published(source, removing('<div class="staff".*?</div>'), has_marks=has_marks) == f"# A\n\n{shown}"


def test_with_attributes_the_visible_twin_keeps_its_markdown():
    source = "# A\n\n_Map_\n{: .staff}\n\n__Map__"
    assert published(source, removing('<p class="staff".*?</p>'), has_marks=True) == "# A\n\n__Map__"


@with_and_without_marks
@pytest.mark.parametrize(
    ("source", "old", "new", "expected"),
    [
        ("Needs `>= 3.11`.", "&gt;=", "&lt;", "Needs `< 3.11`."),
        ("Supported: ❌", "❌", "✅", "Supported: ✅"),
        ("Up to 10 MB.", "10 MB", "1 0MB", "Up to 1 0MB."),
        ("It is 1.5.", "1.5", "15", "It is 15."),
        ("    if a:\n        b", "\n    ", "\n", "```\nif a:\nb\n```"),
        ("[a](b.md) [c](d.md)", "b.md", "e.md", "[a](e.md) [c](d.md)"),
        ("![a](b.png)", 'alt="a"', 'alt="c"', "![c](b.png)"),
        ("!!! note\n    _a_", ">Note<", ">Hinweis<", '!!! note "Hinweis"\n    _a_'),
        ('[a](b_(c).md "secret")', "secret", "open", "[a](b_%28c%29.md)"),
        ("<div><svg><text>secret</text></svg>a</div>", "secret", "open", "a"),
        ("| a | b |\n|-|-|\n| x | |", "x</td>\n<td>", "</td>\n<td>x", "| a | b |\n| --- | --- |\n|  | x |"),
        ('<aside>See <a href="/secret">it</a></aside>', "secret", "open", '<aside>See <a href="/open">it</a></aside>'),
        ('<aside>See <img src="a.png" alt="secret"></aside>', "secret", "open", "See ![open](a.png)"),
        ('a <audio src="/secret/a.mp3"></audio>', "secret", "open", 'a <audio src="/open/a.mp3"></audio>'),
        ('==a== [b](secret.md "c"){.d} 10<sup>6</sup>', "secret", "open", '==a== [b](open.md "c"){.d} 10<sup>6</sup>'),
        ("_a_ [b][c]\n\n[c]: secret.md", "secret", "open", "_a_ [b][c]\n\n[c]: open.md"),
        ("[a][c]\n\n[b][c]\n\n[c]: d.md", 'd.md">a', 'e.md">a', "[a](e.md)\n\n[b][c]\n\n[c]: d.md"),
        ("10<sup>6</sup> $a_1$ ![secret](a.png)", "secret", "open", r"10<sup>6</sup> \(a_1\) ![open](a.png)"),
        ("[a](b.md){data-x=secret}", "secret", "open", "[a](b.md)"),
        ('```py title="secret"\na\n```', "secret", "open", '```py title="open"\na\n```'),
        ("ABC\n\n*[ABC]: secret", "secret", "open", "ABC\n\n*[ABC]: open"),
        ('!!! tip "[a](secret.md)"\n    _b_', "secret", "open", '!!! tip "[a](open.md)"\n    _b_'),
        ('<div class="secret" markdown>\n_a_\n</div>\n\nb', "secret", "open", "\n_a_\n\n\nb"),
        ("## A", "h2", "h3", "### A {#a}"),
        ("a\n:   a", "a</dt>", "b</dt>", "b\n:   a"),
        (
            "<div markdown>\n\n_a_\n\n| a | b |\n|:-|-|\n| c | d |\n\n</div>",
            "a</em>",
            "e</em>",
            "<div markdown>\n\n_e_\n\n| a | b |\n|:-|-|\n| c | d |\n\n</div>",
        ),
        ("It is x.", "It is x.", "&gt;= 3 `a` &amp;lt; &lt;b&gt;", r"\>= 3 \`a\` &amp;lt; &lt;b>"),
    ],
)
def test_symbols_whitespace_links_and_images_are_compared_exactly(source, old, new, expected, has_marks):
    assert published(f"Start.\n\n{source}", replacing(old, new), has_marks=has_marks) == f"Start.\n\n{expected}"


@with_and_without_marks
@pytest.mark.parametrize(
    "source",
    [
        "1. Load\n2. Call Acme\n3. Fire",
        "* [ ] Call Acme\n    * and _Acme_ again",
        "The Acme plan:\n\n![plan](plan.png)",
        "> Call __Acme__ or [Acme][a],[^n]\n> said Acme.\n\n[a]: a.md\n\n[^n]: Acme is $a_1$.",
        "| Acme | b |\n|:--|--:|\n|  | `Acme` |",
        '```py hl_lines="1"\nif Acme:\n    fire()\n```',
        '!!! tip "Acme"\n\n    Call Acme.',
        "/// note | The Acme plan\nb\n///",
        '=== "Acme"\n\n    a\n\n=== "b"\n\n    Acme',
        "Acme\n:   The Acme plan.",
        '<div class="card"><b>Acme</b><p>and Acme</p></div>',
        "## Acme {#plan}",
    ],
)
def test_a_reworded_block_keeps_its_markdown(source, has_marks):
    def hook(html):
        return minified(re.sub(r"Acme(?![^<>]*>)", "Zeta", html))

    text = published(f"Start.\n\n{source}", hook, has_marks=has_marks, configs=ALTERNATE_TABS)
    assert text == f"Start.\n\n{source.replace('Acme', 'Zeta')}"


@with_and_without_marks
@pytest.mark.parametrize(
    ("source", "after", "added", "expected"),
    [
        ("1. a\n2. b", "a</li>", "<li>new</li>", "1. a\n2. new\n2. b"),
        ("!!! note\n\n    a\n\nb", "a</p>", "<p>new</p>", "!!! note\n\n    a\n\n    new\n\nb"),
        ("!!! note\n\n    a\n\nb", "</div>", "<p>new</p>", "!!! note\n\n    a\n\nnew\n\nb"),
        ("!!! note\n\n    a", "Note</p>", "<p>new</p>", "!!! note\n\n    new\n\n    a"),
        ("a\n\nb", "a</p>", '<p><img src="new.png"></p>', "a\n\n![](new.png)\n\nb"),
        ("a[^n]\n\n[^n]: b\n\nc", "</ol>\n</div>", "<p>new</p>", "a[^n]\n\n[^n]: b\n\nc\n\nnew"),
    ],
)
def test_new_content_goes_into_the_container_that_shows_it(source, after, added, expected, has_marks):
    assert published(source, replacing(after, after + added), has_marks=has_marks) == expected


@with_and_without_marks
def test_a_block_from_the_html_keeps_its_footnotes_and_maths(has_marks):
    source, configs = "a[^n] $b_1$ ![](c.png)\n\n[^n]: d", {"pymdownx.arithmatex": {"generic": True}}
    assert published(source, removing("<img>"), has_marks=has_marks, configs=configs) == "a[^n] \\(b_1\\)\n\n[^n]: d"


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
    assert text == "a\n\n[b][c]\n\n[c]: https://x.test/open"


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
    assert (
        published("a\n\nb {--secret--}{>>private<<} c", configs={"pymdownx.critic": {"mode": "accept"}}) == "a\n\nb c"
    )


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
        ("# T\n\nAcme rocks.", "<h1>T</h1><p>Zeta rocks.</p>", False),
        ("# T\n\nAcme", "<h1>T</h1><p>Zeta</p>", False),
    ],
)
def test_when_a_whole_page_is_withheld(source, html, is_withheld):
    assert built_page_of(source, lambda _: html).is_withheld is is_withheld


def test_content_that_the_theme_has_only_in_a_comment_is_withheld():
    converted = built_page_of("# A\n\nsecret")
    html = f"<article><h1>A</h1><!-- {converted.html} --></article>"
    assert BuiltPage(converted.original, html, converted._parse, converted.html).is_withheld


def test_raw_html_with_tabs_is_left_as_it_is():
    tabs = html_of('=== "a"\n\n    b\n\n=== "c"\n\n    d', configs=ALTERNATE_TABS)
    assert built_page_of(f"Start.\n\n{tabs}\n\nEnd.", minified).edits == []


def test_a_label_that_contains_code_is_not_a_link_and_causes_no_edit():
    source = "# A\n\nSee [it][ref] and [the `x` tool].\n\n[ref]: http://a.org\n[the `x` tool]: http://b.org"
    assert built_page_of(source).edits == []


def test_a_surplus_cell_is_removed_and_the_rest_of_its_table_stays():
    table = "| k | v |\n|-|-|\n| a | x | secret |\n| b | ![pic](a.png) |"
    assert published(table, str) == table.replace(" secret |", "")


@with_and_without_marks
def test_a_table_with_another_table_in_a_cell_stays_as_written(has_marks):
    source = "| a | b |\n|-|-|\n| c | d <table><tr><td>e</td><td>f</td></tr></table> |"
    assert published(source, lambda html: f"{html}<p>New.</p>", has_marks=has_marks) == f"{source}\n\nNew."


@pytest.mark.parametrize("option", [{"UNIQUE_IDS": True}, {"SEPARATOR": "-"}])
def test_footnote_marks_are_recognised_with_other_ids(option):
    source = "A _mark_[^1].\n\n[^1]: First."
    assert built_page_of(source, lambda html: f"{html}<!-- a hook -->", configs={"footnotes": option}).edits == []


@with_and_without_marks
def test_a_removed_footnote_mark_is_noticed_beside_one_with_a_longer_label(has_marks):
    source = "Both[^1] marks[^11].\n\n[^1]: First.\n[^11]: Second."
    text = published(source, removing('<sup id="fnref:1">.*?</sup>'), has_marks=has_marks)
    assert text.startswith("Both marks[^11].")


@with_and_without_marks
@pytest.mark.parametrize(
    ("figure", "caption"),
    [
        ("<figure markdown>\n![a](a.png)\n</figure>", "/// caption\nThe harbour\n///\n\n"),
        ("<FIGURE markdown>\n![a](a.png)\n</FIGURE>", "/// caption\nThe harbour\n///\n\n"),
        ("<figure markdown>\n![a][r]\n</figure>\n\n[r]: a.png", "/// caption\nThe harbour\n///\n\n"),
        ("<figure markdown>\n![a](a.png)\n</figure>", "/// caption\nThe harbour\n\nEnd."),
    ],
    ids=["usual", "capitals", "definition between", "unclosed"],
)
def test_a_caption_after_a_closed_figure_is_published_as_often_as_it_is_shown(figure, caption, has_marks):
    source = f"Start.\n\n{figure}\n\n{caption}" + ("" if caption.endswith("End.") else "End.")
    options = {"has_marks": has_marks, "extensions": ["pymdownx.blocks.caption"]}
    assert published(source, str, **options) == source
    assert published(source, lambda html: f"{html}<p>New.</p>", **options).count("The harbour") == 1
    hidden = published(source, removing("<figcaption>.*?</figcaption>"), **options)
    assert hidden == source.replace(caption, "").rstrip()
