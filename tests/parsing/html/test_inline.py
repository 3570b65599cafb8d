from html import escape

from hypothesis import given, seed, settings
from hypothesis import strategies as st

from tests.parsing.html.reading import in_main, in_material, markdown

PIECES = [
    *("$", "$$", "{#x}", "{: .a}", "!!! note", "??? a", "///", "/// html | div", '=== "a"', "===", ": ", "[^1]"),
    *("]:", "[a]: b", "*[A]: b", '--8<-- "a"', "|", "`", "```", "~~~", '"', "'", "\\", "\\(", "\\)", "*", "_", "#"),
    *(">", "-", "---", "+", "1. ", "<", "<b>", "</div>", "<!--", "&", "&amp;", "&#", "!", "(", ")", "[", "]", "[x] "),
    *("a", "title: a", "語", " ", "\n", "\n\n", "    ", "\xa0", "[TOC]"),
]
INLINE = ["{}", "{}", "<em>{}</em>", "<strong>{}</strong>", "<code>{}</code>", "<a href=u>{}</a>", "<br>{}"]
PLACES = [
    *("<p>{}</p>", "<h2>{}</h2>", "<ul><li>{}<li>{}</ul>", "<blockquote>{}</blockquote>", "<pre>{}</pre>"),
    *("<dl><dt>{}<dd>{}</dl>", "<table><tr><th>{}<tr><td>{}</table>", "<div class=a><p>{}</div>"),
    *("<details><summary>{}</summary><pre>{}</pre></details>", "<ol><li><p>{}</p><pre>{}</pre></ol>"),
    "<div class=tabbed-set><label>{}</label><div class=tabbed-content>{}</div></div>",
]
texts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join)
lines = st.lists(st.tuples(st.sampled_from(INLINE), texts), min_size=1, max_size=3)


@seed(1)
@settings(max_examples=5 * settings().max_examples)
@given(st.lists(st.tuples(st.sampled_from(PLACES), lines), min_size=1, max_size=3), st.booleans())
def test_text_stays_text(blocks, is_mkdocs):
    html = expected = ""
    for place, line in blocks:
        html += place.replace("{}", "".join(tag.format(escape(text)) for tag, text in line))
        expected += "".join(text for _, text in line) * place.count("{}")
    page = (in_material if is_mkdocs else in_main)(html)
    assert "".join(page.text.split()) == "".join(expected.split())
    assert (page.source.header, page.warnings, list(page.source.embeds), list(page.definitions)) == ("", [], [], [])
    assert {link.url for link in page.rendered_links} <= {"u"}


def test_ordinary_text_is_written_plainly():
    page = in_main("<p>A <b>bold</b>, <i>snake_case</i> <code>List&lt;T&gt;</code> in C:\\dir | 3 > 2 &amp; --all!")
    assert markdown(page) == "A **bold**, *snake_case* `List<T>` in C:\\dir | 3 > 2 & --all!"


def test_urls_stay_whole():
    page = in_main('<p>!<a href="a?$b=1&amp;$c=_d_">x</a> <a href="e (f)">y</a> <img src="g.png" alt="[h]">')
    links = [(link.kind, link.url) for link in page.rendered_links]
    assert links == [("link", "a?$b=1&$c=_d_"), ("link", "e%20%28f%29"), ("image", "g.png")]
