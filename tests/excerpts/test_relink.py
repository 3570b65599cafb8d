from pathlib import Path

import pytest

from mdsel_ext import load, parse


def test_an_excerpt_gets_the_definitions_it_uses_and_no_others():
    doc = parse(
        "# A\n\n[a][One] [two] HTML[^n] `[three]`\n\n[two]: /2\n\n# B\n\n"
        "  [one]: /1\n[three]: /3\n[four]: /4\n\n[^n]: See [four].\n\n    More.\n\n*[HTML]: Markup\n*[CSS]: Style"
    )
    assert doc.excerpt("#a?portable=true").content.split("\n\n")[2:] == [
        *("[two]: /2", "[one]: /1", "[four]: /4", "[^n]: See [four].", "    More.", "*[HTML]: Markup")
    ]
    assert doc.excerpt("#a/page[0]?portable=true&max_words=3").content == "# A\n\n[a][One] \n\n[one]: /1"


def test_unused_definitions_inside_an_excerpt_are_left_out():
    doc = parse(
        "# A\n\n[a][^m]\n[b]: /b\nmore\n\n[a]: /a\n[c]: /c\n\n[^n]: No.\n\n[^m]: See [c].\n\n*[X]: y\n\n- [d]: /d"
    )
    assert (
        doc.excerpt("#a?portable=true").content == "# A\n\n[a][^m]\n\nmore\n\n[a]: /a\n[c]: /c\n\n[^m]: See [c].\n\n-"
    )
    assert doc.excerpt("block:footnote[0]?portable=true").content == "[^n]: No."


def test_code_that_looks_like_a_definition_does_not_count_as_one():
    assert (
        parse("# A\n\n[a]\n\n```\n[a]: u\n```\n\n# B\n\n[a]: u")
        .excerpt("#a?portable=true")
        .content.endswith("```\n\n[a]: u")
    )


def test_a_long_footnote_is_paged_too():
    part = parse("x[^1]\n\n[^1]: " + "word " * 9000).excerpt("block[0]?portable=true")
    assert part.truncated and part.content.startswith("x[^1]\n\n[^1]: word") and len(part.content) < 25_000


def test_link_syntax_in_maths_is_not_rewritten(write):
    write(
        {
            "mkdocs.yml": "site_url: https://example.org/\nmarkdown_extensions: [pymdownx.arithmatex]",
            "docs/a.md": "$f[x](y)$",
        }
    )
    assert load().excerpt("block?portable=true").content == "$f[x](y)$"


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("[a](../b.md#x 'T')", "[a](SITE/b/#x 'T')"),
        ("[![i](i.png)](<README.md>)", "[![i](SITE/guide/i.png)](<SITE/guide/>)"),
        ("[a](#x) [b](../other/)", "[a](SITE/guide/a/#x) [b](SITE/guide/other/)"),
        ("[a](my page.md)", "[a](SITE/guide/my%20page/)"),
        ("[a][r]\n\n[r]: ../b.md", "[a][r]\n\n[r]: SITE/b/"),
        (
            '<img src="../i.png" srcset="1.png 1x, 2.png 2x">',
            '<img src="SITE/guide/i.png" srcset="SITE/guide/a/1.png 1x, SITE/guide/a/2.png 2x">',
        ),
        ("[a](/top) [b](mailto:x@example.org)", "[a](https://example.org/top) [b](mailto:x@example.org)"),
        ("`[a](b.md)` \\[a](b.md)\n\n```\n[a](b.md)\n```\n\n    <a href='x'>\n\n<div>[a](b.md)</div>", None),
    ],
)
def test_links_become_absolute(write, written, expected):
    write(
        {
            "mkdocs.yml": "site_url: https://example.org/docs",
            "docs/guide/a.md": f"# T\n\n{written}",
            "docs/guide/i.png": "",
        }
    )
    content = load(".").excerpt("guide/a.md?portable=true").content
    assert content == "# T\n\n" + (expected or written).replace("SITE", "https://example.org/docs")


def test_portable_html_respects_flat_urls(write):
    write({"mkdocs.yml": "site_url: https://example.org/\nuse_directory_urls: false", "docs/a.md": "[b](b.md)"})
    assert (
        load(".").excerpt("block", portable=True, format="html").content
        == '<p><a href="https://example.org/b.html">b</a></p>'
    )


def test_a_comment_that_ends_on_a_line_of_text_is_not_published(write, mdsel):
    write({"docs/a.md": "# A\n\n<!-- secret\n\nsecret --> Shown."})
    mdsel("export", "docs", "--out", "out")
    assert "Shown." in Path("out/a.md").read_text()
    assert not any("secret" in path.read_text() for path in Path("out").rglob("*.*"))
