import hashlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mdsel_ext import SelectorNotFound, load, parse
from mdsel_ext.selectors import pins


def pin(source):
    return parse(source).select_one("document").children[0].pin


def pinned(node):
    return f"{node.selector}?pin={node.pin}"


# Users store pins. These values never change.
@pytest.mark.parametrize(
    ("source", "selector", "hashed", "value"),
    [
        ("Take  5 ml\nof `a  b`.", "block", "block:paragraph\nTake 5 ml of `a  b`.", "b2600bd934be"),
        ("```py\n\tx  = 1\n\n```", "block", "block:code\n```py\n\tx  = 1\n\n```", "4d6486af3c15"),
        ("## A\n\n- b\n  c\n\t- d\n\n[r]: /u", "#a", "heading:h2\n## A\n- b c\n    - d", "a75c7bc61b1e"),
        ("> 地図\n> です", "block", "block:blockquote\n> 地図です", "af30cd4be01d"),
        ("# A\n\n[Gone]\n\n[r]: /u", "#a", "heading:h1\n# A\n[Gone]\n[gone]", "4c03bb3a4a33"),
    ],
)
def test_pin_values_never_change(source, selector, hashed, value):
    assert parse(source).select_one(selector).pin == hashlib.sha256(hashed.encode()).hexdigest()[:12] == value


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("a b\nc", "a\nb  c "),
        ("> a b\n> c", "> a\n> b c"),
        ("- > a b", "- > a\n    > b"),
        ("- a b\n- c", "- a\n  b\n\n- c"),
        ("# A\n[x][r]\n\n[r]: /1", "# A\n[x][r]\n# B\n[r]: /2"),
    ],
)
def test_a_pin_ignores_wrapping_and_definitions(one, other):
    assert pin(one) == pin(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("[a](/1)", "[a](/2)"),
        ("```\na b\n```", "```\na  b\n```"),
        ("a b", "a\n\nb"),
        ("> - a\n> - b", "> - a\n>     - b"),
        ("x is\n    > 5", "x is 5"),
        ("<div><pre>a\n b</pre></div>", "<div><pre>a\nb</pre></div>"),
        ("- a\n- b", "- a\n    - b"),
        ("`a b`", "`a  b`"),
        ("<pre>a\n b</pre>", "<pre>a\nb</pre>"),
        ("# A\n[r]\n\n[r]: /1", "# A\n[r]\n\n[s]: /1"),
    ],
)
def test_a_pin_changes_with_the_content(one, other):
    assert pin(one) != pin(other)


def test_a_pin_follows_content_to_another_page_even_if_the_old_page_is_gone(write, caplog):
    selector = pinned(parse("# Use\n\nKeep this.", "old").select_one("block"))
    write({"a.md": "# Other\n\nNo.", "b.md": "# Moved\n\nKeep\nthis."})
    assert load(".").select_one(selector).selector == "b::#moved/block:paragraph[0]"
    assert "has moved to b::#moved" in caplog.text


@pytest.mark.parametrize(
    ("edited", "expected"),
    [
        ("# A\n\nsame\n\n# Setup\n\nnew\n\nnew\n\nsame\n\n# C\n\nsame", "#setup/block:paragraph[2]"),
        ("# A\n\nsame\n\n# Setting up\n\nsame\n\n# C\n\nsame", "#setting-up/block:paragraph[0]"),
    ],
)
def test_a_pin_matches_the_nearest_of_identical_blocks(edited, expected):
    selector = pinned(parse("# A\n\nsame\n\n# Setup\n\nsame").select_one("#setup/block"))
    assert parse(edited).select_one(selector).selector == f"doc::{expected}"


def test_a_pin_prefers_the_original_to_an_embedded_copy(write):
    write({"host.md": '# Use\n\n--mdsel-- "z.md#z/block"', "z.md": "# Z\n\nKeep this."})
    selector = pinned(parse("# Use\n\nKeep this.", "old").select_one("block"))
    assert load().select_one(selector).selector == "z::#z/block:paragraph[0]"


def test_a_stale_pin_is_an_error_that_suggests_the_changed_block():
    selector = pinned(parse("# A\n\nTake 5 ml.").select_one("block"))
    with pytest.raises(SelectorNotFound) as caught:
        parse("# A\n\nTake 50 ml.\n\nMore.").select_one(selector)
    assert (caught.value.code, caught.value.suggestions[0]) == ("STALE_PIN", "doc::#a/block:paragraph[0]")


BLOCKS = [
    "## One",
    "## Two",
    "### One",
    "a b c",
    "a b",
    "d e f",
    "```\na b\n```",
    "```\na  b\n```",
    "!!! note\n    a b c",
]
edits = st.tuples(st.sampled_from(["insert", "delete", "move", "rewrap", "rename"]), st.integers(0), st.integers(0))


@given(st.lists(st.sampled_from(BLOCKS), min_size=1, max_size=10), st.lists(edits, min_size=1, max_size=4))
def test_after_any_edits_a_pin_matches_its_content_or_nothing(blocks, changes):
    old = parse("\n\n".join(blocks))
    for edit, here, there in changes:
        at = here % max(len(blocks), 1)
        if edit == "insert" or not blocks:
            blocks.insert(at, BLOCKS[there % len(BLOCKS)])
        elif edit in ("delete", "move"):
            block = blocks.pop(at)
            blocks[there % (len(blocks) + 1) : 0] = [block] * (edit == "move")
        elif edit == "rewrap" and blocks[at][0].isalpha():
            blocks[at] = blocks[at].replace(" ", "\n", 1)
        elif edit == "rename" and blocks[at][0] == "#":
            blocks[at] += " again"
    new = parse("\n\n".join(blocks))

    def content(node):
        return (
            node.type,
            node.markdown.split(),
            [code.text for code in [node, *node.select("block")] if code.type == "block:code"],
        )

    for node in old.walk():
        survives = content(node) in map(content, new.walk())
        assert [content(found) for found in new.select(pinned(node))] == [content(node)] * survives


@pytest.mark.parametrize("margin", ["", "> "])
def test_a_lone_greater_than_sign_in_maths_is_part_of_the_pin(margin):
    def pins_of(*lines):
        doc = parse("\n".join(margin + line for line in lines), extensions=["pymdownx.arithmatex"])
        return doc.select_one("block:math").pin, doc.select_one("root").pin

    with_sign, without = pins_of("$$", "a", ">", "b", "$$"), pins_of("$$", "a", "b", "$$")
    assert with_sign[0] == hashlib.sha256(b"block:math\n$$\na\n>\nb\n$$").hexdigest()[:12]
    assert with_sign[1] != without[1]


def test_blocks_that_share_a_line_are_hashed_once(monkeypatch):
    doc, hashed = parse("<p>a</p>" * 200), []
    monkeypatch.setattr(pins, "digest", lambda text, length: hashed.append(text) or "pin")
    assert len([node.pin for node in doc.select("block")]) == 200 and len(hashed) == 1
