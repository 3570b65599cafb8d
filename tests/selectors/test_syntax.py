import pytest
from hypothesis import given
from hypothesis import strategies as st

from mdsel_ext import SelectorSyntaxError, compile, parse

PARTS = [
    *"#/?&=[]:-0*\"'\\% é",
    "::",
    "a.md",
    "block",
    "heading",
    ":code",
    "page[1]",
    "[title=",
    "full=true",
    "root",
    "%2F",
]
DOC = parse("# é\n\n```\nx\n```")


@pytest.mark.parametrize(
    ("text", "position", "expected"),
    [
        ("", 0, "'#name'"),
        ("heading:h7", 8, "h1, h2"),
        ("block:code[", 11, "an index"),
        ("block[size=1]", 6, "title, lang"),
        ('block[title="a]', 15, "'\"'"),
        ("root/document", 5, "root, section"),
        ("page[0]/root", 7, "comes last"),
        ("root/page[-1]", 10, "a page number"),
        ("#a?colour=red", 3, "an option"),
        ("#a?heading=keep", 11, "omit"),
        ("#a?max_words=0", 13, "1 or more"),
        ("#a?full=true&full=true", 13, "an option"),
        ("::root", 0, "a namespace"),
        ("a.md#", 5, "a name"),
    ],
)
def test_a_syntax_error_reports_the_position_and_what_was_expected(text, position, expected):
    with pytest.raises(SelectorSyntaxError) as caught:
        compile(text)
    assert caught.value.position == position and expected in caught.value.message


@pytest.mark.parametrize(
    ("text", "namespace"),
    [
        ("a b/c::root", "a b/c"),
        ("x/A.MD", "x/A"),
        ("a.markdown/block", "a"),
        ("#a::b", None),
        ("block[text=a::b.md]", None),
        ("a%23::root", "a#"),
    ],
)
def test_namespace(text, namespace):
    assert compile(text).namespace == namespace


def test_length_limit():
    assert DOC.select("#" + "a" * 4095) == []
    with pytest.raises(SelectorSyntaxError, match="4,096"):
        compile("#" + "a" * 4096)


def test_a_compiled_selector_is_immutable_and_usable():
    selector = compile("block:code")
    assert DOC.select(selector) == DOC.select(str(selector)) != []
    with pytest.raises(AttributeError):
        selector.page = 1


@given(st.lists(st.sampled_from(PARTS), max_size=8).map("".join) | st.text())
def test_any_text_is_a_selector_or_a_syntax_error(text):
    try:
        assert set(DOC.select(text)) <= {*DOC.walk(), DOC.select_one("document")}
    except SelectorSyntaxError as error:
        assert 0 <= error.position <= len(text)
