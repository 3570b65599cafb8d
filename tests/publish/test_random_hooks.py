"""Random changes to a page's HTML. The published Markdown is rendered again, and must show what the HTML shows."""

import re

from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from tests.generate import indent
from tests.publish.hooked_pages import ALTERNATE_TABS, as_seen, built_page_of, html_of, minified, outline, published

# There are few words, so that many blocks have twins.
inline = st.sampled_from(
    ["tide", "tide", "rope", "*tide*", "`>= 3`", "[rope](a.md)", "[rope](b.md)", "![](a.png)", "![map](b.png)", "✅"]
)
line = st.lists(inline, min_size=1, max_size=3).map(" ".join)
word = st.sampled_from(["tide", "rope"])
leaves = st.one_of(
    line,
    line,
    word.map(lambda text: f"```py\n{text}\n    {text}()\n```"),
    st.builds("| a | tide |\n|:-:|---|\n| {} | x |\n| y | {} |".format, line, line),
    st.lists(line, min_size=1, max_size=3).map(lambda items: "\n".join(f"1. {item}" for item in items)),
    st.builds("- {}\n    - {}\n    - {}\n- {}".format, line, line, line, line),
    st.builds("{}\n:   rope {}".format, word, line),
)


def apart(blocks):
    """Join blocks with headings between them, so that no two merge."""
    return "".join(
        f"{block}\n\n#### h\n\n" if "\n" in block or block[0] == "1" else f"{block}\n\n" for block in blocks
    ).strip()


def containers(inner):
    body = st.lists(inner, min_size=1, max_size=3).map(apart)
    return st.one_of(
        body.map(lambda text: f"!!! note\n\n{indent(text)}"),
        st.builds(lambda title, text: f'??? tip "{title}"\n\n{indent(text)}', word, body),
        st.builds(lambda one, two: f'=== "tide"\n\n{indent(one)}\n\n=== "rope"\n\n{indent(two)}', body, body),
        body.map(lambda text: indent(text, "> ")),
        st.builds(lambda first, text: f"- {first}\n\n{indent(text)}", line, leaves),
    )


nested = st.recursive(leaves, containers, max_leaves=4)
blocks = st.one_of(nested, nested, word.map("## {}".format), nested.map("<div markdown>\n\n{}\n\n</div>".format))
pages = st.lists(blocks, min_size=1, max_size=5).map(lambda items: "Start.\n\n" + apart(items))
builds = st.fixed_dictionaries({"has_marks": st.booleans(), "configs": st.sampled_from([{}, ALTERNATE_TABS])})


def pick(soup, tags, place):
    found = [tag for tag in soup.find_all(tags) if "admonition-title" not in tag.get("class", ())][1:]
    return found[place % len(found)] if found else soup.new_tag("p")


def remove(soup, place):
    pick(soup, ("p", "li", "img", "a", "pre", "table", "details", "blockquote", "h2"), place).extract()


def add_a_paragraph(soup, place):
    if (after := pick(soup, ("p", "table", "ol", "h2"), place)).parent:
        after.insert_after(BeautifulSoup(f"<p>{('tide', 'new')[place % 2]}</p>", "html.parser"))


def add_an_item(soup, place):
    if (item := pick(soup, ("p", "li"), place)).name == "li":
        (item.insert_after, item.insert_before)[place % 2](BeautifulSoup("<li>new</li>", "html.parser"))


def redirect(soup, place):
    tag = pick(soup, ("p", "a", "img"), place)
    tag.attrs.update({name: "other.png" for name in ("href", "src") if name in tag.attrs})


def move_to_the_end(soup, place):
    soup.append(pick(soup, ("p", "h2"), place).extract())


def reword(soup, place):
    if texts := soup.find_all(string=re.compile("tide|rope|✅|>=")):
        text = texts[place % len(texts)]
        text.replace_with(re.sub("tide|rope", "new", text, count=1).replace("✅", "❌").replace(">=", "<"))


def hook(changes):
    def change(html):
        soup = BeautifulSoup(html, "html.parser")
        for apply, place in changes:
            apply(soup, place)
        return str(soup)

    return change


def steps(*kinds):
    return st.lists(st.tuples(st.sampled_from(kinds), st.integers(0, 200)), min_size=1, max_size=3)


def shown(source, change, build):
    return change(html_of(source, configs=build["configs"]))


@given(pages, builds)
def test_minified_html_changes_nothing(source, build):
    assert built_page_of(source, minified, **build).edits == []


@given(pages, builds, steps(reword))
def test_a_reworded_page_keeps_its_blocks(source, build, changes):
    change = hook(changes)
    again = html_of(published(source, change, **build), configs=build["configs"])
    assert as_seen(again) == as_seen(shown(source, change, build))
    assert outline(again) == outline(shown(source, change, build))


@given(
    pages, builds, steps(remove, remove, reword, add_a_paragraph, add_an_item, redirect, move_to_the_end), st.booleans()
)
def test_the_published_page_shows_what_the_html_shows(source, build, changes, is_minified):
    build, change = {**build, "configs": {}}, hook(changes)  # In this style, a tab's label is next to its content.
    text = published(source, lambda html: minified(change(html)) if is_minified else change(html), **build)
    assert as_seen(html_of(text)) == as_seen(shown(source, change, build))
