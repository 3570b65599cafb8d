import re
from xml.etree import ElementTree

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from mdsel_ext import MdselError, count_words, paginate, parse, truncate
from tests.generate import EXTENSIONS, pages, soup


def pages_of(node, **options):
    total = node.excerpt(page=0, **options).pagination.total_pages
    return [node.excerpt(page=index, **options).content for index in range(total)]


@given(st.text(" \n\ta.帆「。") | st.text(), st.integers(1, 8))
def test_word_pages_join_to_the_text_and_are_full(text, size):
    parts = paginate(text, size)
    assert "".join(parts) == text
    assert [count_words(part) for part in parts[:-1]] == [size] * (len(parts) - 1) and count_words(parts[-1]) <= size


@given(pages, st.integers(1, 30))
def test_a_node_s_pages_join_to_its_markdown(source, size):
    for node in list(parse(source).walk())[:3]:
        assert "".join(pages_of(node, max_words=size)) == node.markdown


def test_a_cut_leaves_indentation_with_its_line():
    assert paginate("a b \n\n    c d", 2) == ["a b \n\n", "    c d"]
    assert (truncate("a b \n c", 2), truncate("a b ", 2), truncate("")) == ("a b [truncated]", "a b ", "")


@pytest.mark.parametrize("boundary", ["word", "block"])
@pytest.mark.parametrize(
    "text", ["x" * 60_000, ("y" * 999 + " ") * 60, "a" + " " * 30_000 + "b" * 30_000], ids=range(3)
)
def test_no_page_is_over_the_character_limit(text, boundary):
    parts = pages_of(parse(text).select_one("block"), boundary=boundary)
    assert max(map(len, parts)) <= 25_000 and "".join("".join(parts).split()) == "".join(text.split())


def test_a_fence_stays_closed_around_a_line_longer_than_a_page():
    parts = pages_of(parse(f"```\n{'x' * 60_000}\n```").select_one("block"), boundary="block")
    assert "".join(parse(part).select_one("block:code").text for part in parts) == "x" * 60_000


def test_selector_options_override_arguments_and_bad_values_are_errors(monkeypatch):
    doc = parse("one two three")
    assert tuple(doc.excerpt("block", max_words=2)) == ("one two [truncated]", True, (1, 2, 2, True))
    assert tuple(doc.excerpt("block/page[1]?max_words=2", max_words=1, full=True)) == ("three", False, (2, 2, 1, False))
    monkeypatch.setenv("MDSEL_MAX_WORDS", "1")
    assert doc.excerpt("block").truncated and not doc.excerpt("block?full=true").truncated
    for wrong in ({"max_words": 0}, {"page": -1}, {"format": "pdf"}, {"boundary": "line"}):
        with pytest.raises(MdselError, match=next(iter(wrong))):
            doc.excerpt("block", **wrong)


@pytest.mark.parametrize(
    ("source", "size", "expected"),
    [
        ("a b\n\nc d\n\ne f g", 4, ["a b\n\nc d", "e f g"]),
        ("a\n\nOne two. Three four five.", 4, ["a\n\nOne two.", "Three four five."]),
        ("a b - c *d e*", 2, ["a", "b -", "c", "*d e*"]),
        ("1. a\n2. b c d e f", 4, ["1. a\n2. b", "2. \n\n    c d e", "2. \n\n    f"]),
        ("T\n:   a b c d.\n:   e f g h.", 7, ["T\n:   a b c d.", "T\n:   \n\n:   e f g h."]),
        ("<style>\na b\nc d\n</style>", 4, ["<style>\na b\n</style>", "<style>c d\n</style>"]),
        ("```\na\nb\nc\nd\n```", 5, ["```\na\nb\nc\n```", "```\nd\n```"]),
        ("a b [c d](u) e", 3, ["a b", "[c d](u) e"]),
        ("```py\na\nb\nc\n```", 4, ["```py\na\nb\n```", "```py\nc\n```"]),
        ("a | b\n--|--\n1 | 2\n3 | 4", 7, ["a | b\n--|--\n1 | 2", "a | b\n--|--\n3 | 4"]),
        ("!!! tip\n\n    a b\n\n    c d", 4, ["!!! tip\n\n    a b", "!!! tip\n\n    c d"]),
        ("/// note\na b\n\nc d\n///", 5, ["/// note\na b\n\n///", "/// note\n\nc d\n///"]),
        ("- One two. Three four.", 3, ["- One two.", "- \n\n    Three four."]),
        ("> One two.\n> Three four.", 4, ["> One two.", "> Three four."]),
        ("<div>\n<p>a b</p>\n<p>c d</p>\n</div>", 4, ["<div>\n<p>a b</p></div>", "<div><p>c d</p>\n</div>"]),
    ],
)
def test_each_page_cut_between_blocks_is_valid_markdown(source, size, expected):
    assert pages_of(parse(source).select_one("root"), max_words=size, boundary="block") == expected


@given(pages, st.integers(24, 60))
def test_block_pages_lose_nothing_and_keep_code_as_code(source, size):
    def counts(doc):
        code = "".join(node.text for node in doc.select("block:code"))
        return [text.count(word) for word in ("tide", "帆") for text in (doc.select_one("document").text, code)]

    doc = parse(source, extensions=EXTENSIONS)
    parts = pages_of(doc.select_one("document"), max_words=size, boundary="block")
    assert [
        sum(column) for column in zip(*(counts(parse(part, extensions=EXTENSIONS)) for part in parts), strict=True)
    ] == counts(doc)


@given(soup)
@example("[^n]: foot\n    ===\n    a b c d e")
def test_block_pages_of_any_text_keep_its_words_in_order(source):
    node = parse(f"Start.\n\n{source}").select_one("document")
    returned = iter(re.findall(r"\w+", " ".join(pages_of(node, max_words=3, boundary="block"))))
    assert all(word in returned for word in re.findall(r"\w+", node.markdown))


@given(pages, st.integers(5, 40))
def test_html_pages_are_well_formed_and_lose_nothing(source, size):
    node = parse(source.replace("&copy;", "c").replace("&#60`", "c`")).select_one("document")
    parts = pages_of(node, max_words=size, format="html")
    texts = ["".join(ElementTree.fromstring(f"<div>{part}</div>").itertext()) for part in parts]
    assert sum(text.count("tide") for text in texts) == node.text.count("tide")


@pytest.mark.parametrize(
    ("source", "starts"),
    [
        ("1. a\n2. b c\n3. d", ["", "2", "2", "3"]),
        ("<ol start=7><li>a</li><li value='20'>b</li><li>c</li></ol>", ["7", "20", "21"]),
        ("<ol reversed><li>a</li><li>b</li><li>c</li></ol>", ["", "2", "1"]),
    ],
)
def test_an_html_page_continues_the_numbers_of_its_list(source, starts):
    parts = pages_of(parse(source).select_one("block"), format="html", max_words=1)
    assert ["".join(re.findall(r'start="?(\d+)', part)) for part in parts] == starts


def test_html_and_text_excerpts_and_the_marker_after_a_fence():
    doc = parse("# A\n\n*b* c\n\n| h |\n|---|\n| 1 |\n| 2 |")
    assert doc.excerpt("block", format="html").content == "<p><em>b</em> c</p>"
    assert pages_of(doc.select_one("#a"), format="text", boundary="block", max_words=3) == ["A\n\nb c", "h\n1\n2"]
    assert [
        part.count("<th>h</th>") for part in pages_of(doc.select_one("block:table"), format="html", max_words=2)
    ] == [1, 1]
    assert (
        parse("```\na\nb\nc\n```").excerpt("block?boundary=block&max_words=4").content
        == "```\na\nb\n```\n\n [truncated]"
    )
