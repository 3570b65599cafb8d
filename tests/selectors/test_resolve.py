import pickle
from xml.etree import ElementTree

import pytest
from hypothesis import example, given

from mdsel_ext import MdselError, SelectorNotFound, load, parse, select_elements
from tests.generate import pages, soup

DOC = parse(
    """---
aliases: {older: use, lost: nowhere}
---
intro

# Guide

<a id="old"></a>
## Set up {#install}

=== "pip"

    ```sh
    pip install x
    ```

=== "A ] b"

    ```PowerShell
    two
    ```

## Use <a name="usage"></a>

first
{#tip}

second

## Install
"""
)


@pytest.mark.parametrize(
    ("selector", "starts"),
    [
        ("#install", ["Set up"]),
        ("#install[1]", ["Install"]),
        ("#install[-1]", ["Install"]),
        ("#install[:]", ["Set up", "Install"]),
        ("#set-up", ["Set up"]),
        ("#old", ["Set up"]),
        ("#usage", ["Use"]),
        ("#older", ["Use"]),
        ("#tip", ["first"]),
        ("#%75se/block[1:]", ["second"]),
        ("section/block:code[0]", ["pip install x"]),
        ("block:tab/block:code[0]", ["pip install x", "two"]),
        ("block:code[lang=powershell]", ["two"]),
        ('block:tab[title="a \\] B"]/block', ["two"]),
        ("block[text*=INSTALL][lang=sh][0]", ["pip install x"]),
        ("doc.md/root/page[0]", ["intro"]),
        ("root/page[1]", []),
        ("other::root", []),
        ("heading:h2[3]", []),
    ],
)
def test_select(selector, starts):
    assert [node.text.partition("\n")[0] for node in DOC.select(selector)] == starts


def test_aliases():
    assert DOC.select_one("#use").aliases == ["usage", "older"]
    assert DOC.warnings == [
        "doc.md: the alias lost points to #nowhere, which the page does not have. "
        "Correct or remove the alias in the front matter."
    ]
    assert parse("---\naliases: [was]\n---\n# A").select_one("#was").type == "document"


@given(pages | soup)
def test_both_selectors_of_every_node_resolve_to_it_alone(source):
    doc = parse(f"Start.\n\n{source}", namespace="a#b/c d:")
    for node in doc.walk():
        assert doc.select(node.selector) == doc.select(node.ordinal) == [node]


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("Hello, *World*!", "hello-world"),
        ("v1.2 -- out.", "v1.2-out"),
        ("Cafe\u0301 a_b", "café-a_b"),
        ("準備する", "準備する"),
        ("हिन्दी", "हिन्दी"),
        ("❤️ Love", "love"),
    ],
)
def test_slugs(title, name):
    assert parse(f"# {title}").select_one("heading").selector == f"doc::#{name}"


def test_repeated_and_empty_names():
    doc = parse("# Log\n## 2.0\n### Fixed\n## 1.0\n### Fixed\n### Fixed\n### ?\n## " + "x" * 5000)
    assert [node.selector.removeprefix("doc::") for node in doc.walk()] == [
        *(
            "#log",
            "#2.0",
            "#2.0/#fixed",
            "#1.0",
            "#1.0/#fixed",
            "#1.0/#fixed[1]",
            "#1.0/heading:h3[2]",
            "#log/heading:h2[2]",
        )
    ]


@pytest.mark.parametrize(
    ("selector", "code", "reason", "suggestion"),
    [
        (
            "#install/block:code[5]",
            "NO_MATCH",
            "'doc' has 2 code blocks under #install",
            "doc::#install/block:tab[1]/block:code[0]",
        ),
        ("#instal/block:tab[1]", "NO_MATCH", "no section or block named #instal", "doc::#install/block:tab[1]"),
        ("block:tab[title=pipx]", "NO_MATCH", "no tab with title='pipx'", "doc::#install/block:tab[0]"),
        ("#use/block:table", "NO_MATCH", "no table under #use", "doc::#use/block:paragraph[0]"),
        ("dog::#use", "UNKNOWN_NAMESPACE", "no page dog", "doc::#use"),
        ("#use/page[3]?max_words=4", "PAGE_OUT_OF_RANGE", "has 2 pages", "doc::#use/page[1]?max_words=4"),
    ],
)
def test_a_failed_match_has_a_reason_and_suggestions(selector, code, reason, suggestion):
    with pytest.raises(SelectorNotFound, match=reason) as caught:
        DOC.select_one(selector)
    assert (caught.value.code, caught.value.suggestions[0]) == (code, suggestion)
    assert len(caught.value.suggestions) <= 5 and all(map(DOC.select, caught.value.suggestions))


def test_a_stem_works_only_if_one_page_has_it(write):
    write({"a/x.md": "# A", "b/x.md": "# B", "b/y.md": "# Tide", "z.md": "# Z", "b/z.md": "# Other"})
    site = load(".")
    assert [site.select_one(f"{name}::heading").title for name in ("y", "z")] == ["Tide", "Z"]
    for selector, code, suggestions in [
        ("x::heading", "AMBIGUOUS_NAMESPACE", ["a/x::#a", "b/x::#b"]),
        ("#tides", "NO_MATCH", ["b/y::#tide"]),
    ]:
        with pytest.raises(SelectorNotFound) as caught:
            site.select_one(selector)
        assert (caught.value.code, caught.value.suggestions[: len(suggestions)]) == (code, suggestions)


@given(pages | soup)
@example("[TOC]\n:   d\n\nafter\n\n- x")
@example("```\nx\n```\nT\n: d")
def test_selecting_on_a_copied_tree_returns_the_same_elements(source):
    doc = parse(f"Start.\n\n{source}")
    tree = pickle.loads(pickle.dumps(doc.tree))
    assert "\x02" not in ElementTree.tostring(tree, encoding="unicode")
    for node in list(doc.walk())[:12]:
        found = select_elements(tree, f"{node.ordinal}?pin={node.pin}")
        assert [*map(ElementTree.tostring, found)] == [*map(ElementTree.tostring, node.elements)] != []


def test_the_tree_has_real_elements_for_stashed_code_and_html():
    doc = parse('# A\n\nx <b>y</b>\n```py\n1 < 2\n```\n\n<p class="r">raw<br>&amp;</p>\n\nT\n: d\n\n# B')
    assert [element.tag for element in select_elements(ElementTree.ElementTree(doc.tree), "#a")] == [
        "h1",
        "p",
        "pre",
        "p",
        "dl",
    ]
    assert (doc.tree.findtext("pre/code"), doc.tree.findtext("p/b")) == ("1 < 2", "y")
    assert "".join(doc.tree.find("p[@class='r'][@data-mdsel]").itertext()) == "raw&"
    assert [element.tag for element in select_elements(doc.tree, "block:definition[text*=d]")] == ["dt", "dd"]
    with pytest.raises(MdselError, match="no selectors"):
        select_elements(doc.tree[0], "block")


@pytest.mark.parametrize(
    ("selector", "texts"),
    [
        ("block:item[text~=1.2.1]", ["[ ] 1.2.1.", "[X] (1.2.1)"]),
        ("block:item[text^=v][text$=1]", ["v1.2.1"]),
        ("block:item[kind=done]", ["[X] (1.2.1)"]),
        ("block:item[kind!=done][text*=1.2.1]", ["[ ] 1.2.1.", "1.2.10", "1.2.1-rc1", "v1.2.1", "[x]1.2.1_"]),
    ],
)
def test_filters_and_tasks(selector, texts):
    document = parse("> - [ ] 1.2.1.\n> - [X] (1.2.1)\n> - 1.2.10\n> - 1.2.1-rc1\n> - v1.2.1\n> - [x]1.2.1_")
    assert [node.text for node in document.select(selector)] == texts


def test_a_section_without_its_heading():
    document = parse("A b\n===\n\none two\n\n## C\n\nthree\n\n## Empty")
    node = document.select_one("#a-b?heading=omit")
    assert (node.markdown, node.lines, node.word_count) == ("one two\n\n## C\n\nthree\n\n## Empty", (4, 10), 5)
    assert node.text.startswith("one two") and node.excerpt(format="html").content.startswith("<p>one two</p>")
    assert node.pin == document.select_one("#a-b").pin and node.elements[0].tag == "p"
    assert document.excerpt("document/page[1]?heading=omit&max_words=2").content == "## C\n\n"
    assert document.excerpt("#empty?heading=omit").content == ""
