import pytest
from mkdocs.utils.meta import get_data

from mdsel_ext import parse


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("*a* `<b>` &amp; \\* &copy;\n[x](/u?a=1&copy=2)", "a <b> & * © x"),
        ("a<br>b  \nc <span>d</span><!-- e -->", "a\nb\nc d"),
        ("a[^n] ?x=1&copy=2\n\n[^n]: note", "a ?x=1&copy=2"),
        ("<div><p>a</p><p>b</p><script>c</script><style>d</style></div>", "a b"),
        ("- a\n- b\n    - c", "a\nb\nc"),
        ("| a | b |\n|---|---|\n| *c* | d |", "a\tb\nc\td"),
        ('```py title="t.py" linenums="1"\n\tx = "<"\n```', '\tx = "<"'),
        ('=== "T"\n\n    body', "T\n\nbody"),
        ("<pre><code>a &lt; b\n  c</code></pre>", "a < b\n  c"),
    ],
)
def test_text_is_what_a_reader_sees(source, text):
    assert parse(source).select_one("block").text == text


def test_permalinks_are_not_text_and_emoji_are():
    doc = parse("# A :smile:", extensions=["toc", "pymdownx.emoji"], extension_configs={"toc": {"permalink": True}})
    assert (doc.select_one("#a").title, doc.select_one("#a").word_count) == ("A 😄", 2)


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("", (None, None, None)),
        (" c++", ("c++", None, None)),
        (' title="a.py"', (None, "a.py", None)),
        (' { .yaml .copy #cfg title="a #b" }', ("yaml", "a #b", "cfg")),
    ],
)
def test_a_fence_header_sets_language_title_and_id(header, expected):
    code = parse(f"```{header}\nx\n```").select_one("block:code")
    assert (code.lang, code.title, code.id) == expected


def test_kinds_titles_and_rows():
    doc = parse('!!! danger ""\n    a\n\n??? tip "*T*"\n    b\n\n/// note | N\nc\n///\n\n| a |\n|---|\n| 1 |')
    assert [(n.kind, n.title) for n in doc.select("block:admonition")] == [
        ("danger", None),
        ("tip", "T"),
        ("note", "N"),
    ]
    assert doc.select_one("block:table").rows == [["a"], ["1"]]


def test_a_section_ends_with_its_container():
    doc = parse("# A\n\n!!! note\n\n    # B\n\n    in\n\nout")
    assert doc.select_one("#b").markdown == "# B\n\nin"
    assert [node.text for node in doc.select_one("#a").children][-1] == "out"


def test_definitions_are_in_a_section_s_markdown_only():
    section = parse("# A\n\nx[^n]\n\n[^n]: note\n\n[r]: /u").select_one("#a")
    assert section.markdown.endswith("[r]: /u") and section.text == "A\n\nx"


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff{}",
        "{}\n\n\n",
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        str.rstrip,
    ],
)
def test_byte_order_marks_and_line_endings_do_not_change_the_result(saved):
    clean = "---\ntitle: T\n---\n# A\n\n```\nx\n```\n"
    doc = parse(saved(clean) if callable(saved) else saved.format(clean))
    assert (doc.meta, doc.select_one("#a").lines, doc.select_one("#a").markdown) == (
        {"title": "T"},
        (4, 8),
        "# A\n\n```\nx\n```",
    )


def test_front_matter():
    assert parse("---\n---\n# A").select_one("#a").lines == (3, 3)
    assert parse("---\nJust text\n---\n").select_one("heading").title == "Just text"
    assert parse("Note: this is prose").select_one("block").text == "Note: this is prose"


@pytest.mark.parametrize(
    ("header", "problem"),
    [("a: b\nc: d: e", "at line 3"), ("draft: !!bool maybe", "cannot be read"), ("when: 2024-13-45", "month")],
)
def test_broken_front_matter_is_part_of_the_page_as_in_mkdocs(header, problem):
    text = f"---\n{header}\n---\n\n# A\n"
    doc = parse(text)
    assert (doc.select_one("document").markdown + "\n", doc.meta) == get_data(text)
    (warning,) = doc.warnings
    assert warning.startswith("doc.md: the front matter is not valid YAML") and problem in warning
