import pytest

import mdsel_ext
from mdsel_ext import MdselError


def parse(text):
    return mdsel_ext.parse(text, github=True)


def types(text):
    return " ".join(node.type.partition(":")[2] for node in parse(text).walk() if node.type != "root")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("> [!note]\n>\n> a", "admonition paragraph"),
        ("> [!TIP]\n> - a", "admonition list item"),
        ("> [!TIP]", "blockquote paragraph"),
        ("> [!TIP] a", "blockquote paragraph"),
        ("> [!HINT]\n> a", "blockquote paragraph"),
        ("- a\n\n  > [!TIP]\n  > b", "list item paragraph blockquote paragraph"),
        ("$$\nx\n$$\n\n$$a$$ and $$b$$", "math paragraph"),
        ("a[^N]\n\n[^n]: b\n\n    c\n\nd", "paragraph paragraph footnote paragraph paragraph"),
        ("---\ntitle: T\n---\n# a", "h1"),
        ("Note: not front matter", "paragraph"),
        ('!!! note\n--8<-- "a.md"\n--mdsel-- "a.md"', "paragraph"),
        ("<pre><code>a</code></pre>", "code"),
    ],
)
def test_the_types_of_nodes(source, expected):
    assert types(source) == expected


def test_an_alert():
    alert = parse("> [!WARNING]\n> It is *hot*.").select_one("block:admonition")
    assert (alert.kind, alert.title, alert.text) == ("warning", "Warning", "Warning\n\nIt is hot.")
    assert (alert.children[0].markdown, alert.children[0].lines) == ("It is *hot*.", (2, 2))
    assert alert.excerpt(format="html").content.split("\n") == [
        '<div class="markdown-alert markdown-alert-warning">',
        '<p class="markdown-alert-title">Warning</p>',
        "<p>It is <em>hot</em>.</p>",
        "</div>",
    ]


def test_a_checkbox_is_neither_text_nor_a_link():
    document = parse("- [x] Dig\n- [ ] Sow\n- [y] Wait\n\n[x]: a.md")
    assert [(item.kind, item.text) for item in document.select("block:item")] == [
        *(("done", "Dig"), ("todo", "Sow"), (None, "[y] Wait"))
    ]
    assert document.select("link") == []


@pytest.mark.parametrize(
    ("source", "selector", "markdown"),
    [
        ("- a\n\t- b\n\t\t- c", "block:item[1]", "- b\n\t- c"),
        ("- a\n    - b\n        - c", "block:item[1]", "- b\n    - c"),
        ("10. a\n    - b\n      lazy\nline", "block:item[1]", "- b\n  lazy\nline"),
        ("- ```\n  a\n  \tb\n  ```", "block:code", "```\na\n\tb\n```"),
        ("> ```\n>> a\n> ```", "block:code", "```\n> a\n```"),
        (">\ta", "block:paragraph", "a"),
        ("a\nb\n===\nc", "heading?heading=omit", "c"),
        (" # a\n---", "heading?heading=omit", "---"),
        ("[^n]: a\n    b", "block:footnote/block:paragraph", "a\nb"),
    ],
)
def test_margins_are_as_wide_as_their_markers(source, selector, markdown):
    assert parse(source).select_one(selector).markdown == markdown


def test_an_unclosed_fence_keeps_its_last_line_and_has_a_warning():
    document = parse('```py title="a.py"\none two\nthree four')
    code = document.select_one("block:code")
    assert (code.code, code.lang, code.attributes) == ("one two\nthree four", "py", {"title": "a.py"})
    assert code.excerpt(max_words=5, page=1, boundary="block").content == '```py title="a.py"\nthree four'
    assert ["doc.md:1: " in warning and "never closed" in warning for warning in document.warnings] == [True]


def test_anchors():
    source = "# ![i](i.png) A & B\n\n<h2>Go</h2>\n\n## Go\n\n## Go-1\n\n## `a.b()` Größe_2\n\n## ?!"
    assert [node.id for node in parse(source).select("heading")] == ["-a--b", "go-1", "go-1-1", "ab-größe_2", None]


def test_cells_are_divided_inside_code_spans_too():
    document = parse("a | b\n-|-\n`x|y`\n| `x\\|y` | z | [no](a.md) |")
    assert [cell.text for cell in document.select("cell")] == ["`x", "y`", "x|y", "z"]
    assert [cell.markdown for cell in document.select("cell")] == ["`x", "y`", "`x\\|y`", "z"]
    assert document.select("link") == []


def test_text_is_what_github_shows():
    source = "~a~ ~~b~~ ~~~c~~~ \\* &amp; x<br>y <script>z</script> <!-- no -->"
    assert parse(source).select_one("block").text == "a b ~~~c~~~ * & x\ny <script>z</script>"


def test_a_portable_excerpt_has_the_definitions_that_github_uses():
    document = parse("# A\n\n[`x`] and b[^N]\n\n# B\n\n[`x`]: first.md\n[`x`]: second.md\n\n[^n]: A note.")
    assert document.excerpt("#a/block", portable=True).content.split("\n\n")[1:] == ["[`x`]: first.md", "[^n]: A note."]


def test_a_selector_and_its_pin_work_in_both_dialects():
    source = "# Smoke & veil\n\nSome\ntext.\n\n- a\n    - b\n\n```sh\nx\n```\n\n| a |\n|---|\n| b |"
    ours, theirs = ([(n.selector, n.pin) for n in mdsel_ext.parse(source, github=on).walk()] for on in (True, False))
    assert ours == theirs


NESTINGS = {
    "quotes": lambda depth: "> " * depth + "x",
    "lists": lambda depth: "\n".join("  " * level + "- x" for level in range(depth)),
    "lists on one line": lambda depth: "- " * depth + "x",
}


def code_of(source):
    with pytest.raises(MdselError) as caught:
        parse(source)
    return caught.value.code


@pytest.mark.parametrize("nest", NESTINGS.values(), ids=NESTINGS)
def test_the_nesting_limit(nest):
    deepest = list(parse(nest(100)).walk())[-1]
    assert deepest.text == "x" and deepest.elements
    assert code_of(nest(101)) == code_of(nest(500)) == "TOO_DEEP"


@pytest.mark.parametrize("link", ["[a](b) ", "[r], ", "https://a.example "])
def test_the_limit_on_links(link):
    assert len(parse(link * 1000 + "\n\n[r]: /u").select("link")) == 1000
    assert code_of(link * 1001 + "\n\n[r]: /u") == "TOO_MANY_LINKS"


def test_the_limit_on_size_and_text_that_is_not_utf8(write):
    assert code_of("a" * (20 * 2**20 + 1)) == "FILE_TOO_LARGE"
    write({"a.md": "é".encode("latin-1"), "b.md": "> " * 101 + "x", "c.md": "c"})
    assert [(error.file, error.code) for error in mdsel_ext.load(github=True).errors] == [
        *(("a.md", "NOT_UTF8"), ("b.md", "TOO_DEEP"))
    ]


def test_the_environment_variable_is_only_a_default(monkeypatch):
    monkeypatch.setenv("MDSEL_GITHUB", "1")
    found = [
        mdsel_ext.parse("1) a", **options).select("block:list")
        for options in ({}, {"github": False}, {"extensions": []})
    ]
    assert list(map(len, found)) == [1, 0, 0]
    with pytest.raises(MdselError, match="no extensions"):
        mdsel_ext.parse("a", extensions=["toc"], github=True)
    monkeypatch.setenv("MDSEL_GITHUB", "perhaps")
    with pytest.raises(MdselError, match="MDSEL_GITHUB must be"):
        mdsel_ext.parse("a")


@pytest.mark.parametrize(
    "source", ["> one\n    > - two", "[^a]: [^b]: - x", "[^1]: > \t>\t10.\t", "> [^a]: x\n>     - y"]
)
def test_items_under_unusual_margins(source):
    (item,) = parse(source).select("block:item")
    assert item.markdown.lstrip()[0] in "-1"


@pytest.mark.parametrize("form", ["[a{}]: /u 'c'", "[a{}]:\n/u", '[a{}]: /u\n"two\nlines"'])
def test_a_run_of_definitions(form):
    document = parse("[a0] [a2]\n\n" + "\n".join(map(form.format, range(3))))
    assert [node.type for node in document.walk()] == ["root", "block:paragraph"] and len(document.select("link")) == 2
