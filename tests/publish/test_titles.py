"""The titles and the pages that llms.txt lists."""

import json
import re

import markdown
import pytest
from bs4 import BeautifulSoup

from mdsel_ext.publish.llms_txt import as_heading
from mdsel_ext.text.titles import title_text

SYMBOL = '<code class="doc-symbol doc-symbol-nav doc-symbol-module"></code>'


@pytest.mark.parametrize(
    ("title", "text"),
    [
        (f"{SYMBOL} kiln", "kiln"),
        ("<B>Q</b>&amp;A&nbsp;&#169;", "Q&A ©"),
        ("<code>List&lt;T&gt;</code>", "List<T>"),
        ("<code>Vec<u8></code>", "Vec<u8>"),
        ("&lt;b&gt;x&lt;/b&gt; &amp;amp;", "<b>x</b> &amp;"),
        ('<img src="a>b.png"> One<br/>two <span class=new>three', "One two three"),
        ("<svg><title>icon</title></svg> Home <!-- soon -->", "Home"),
        (2020, "2020"),
    ],
)
def test_markup_becomes_the_text_that_it_shows(title, text):
    assert title_text(title) == text


@pytest.mark.parametrize(
    "title",
    [
        *("List<T>", "Box<A> or Box<B>", "Map<K, V=int>", "List<?>", "a < b > c", "a<b", "R&D", "?a&copy=1"),
        *("The <table> element", "The <script> tag", "<img>", "The </p> tag", "*a* [b](c) `d` _e_"),
        *("__main__", "C#", "GET {id}"),
    ],
)
def test_text_stays_as_it_is_even_in_markdown(title):
    assert title_text(title) == title
    html = markdown.markdown(as_heading(title), extensions=["attr_list"])
    assert BeautifulSoup(html, "html.parser").get_text() == title


def test_every_published_title_is_text(built, mdsel):
    nav = [{"<i>Q</i>&amp;A": [{f"{SYMBOL} kiln": "a.md"}, {"List<T>": "b.md"}, "c.md", {SYMBOL: "d.md"}]}]
    pages = {"a": "Text.", "b": "Text.", "c": "---\ntitle: <b>C</b> &amp; D\n---\nText.", "d": "# `<b>D</b>`"}
    config = f"site_name: <b>Pots</b> &amp; pans\nplugins: [mdsel]\nnav: {json.dumps(nav)}"
    site = built("", {"mkdocs.yml": config, **{f"docs/{name}.md": text for name, text in pages.items()}})
    assert re.findall(r"(?m)^#+ (.*)|^- \[(.*)\]", site["llms.txt"]) == [
        *(("Pots & pans", ""), ("Q&A", "")),
        *(("", "kiln"), ("", "List&lt;T>"), ("", "C & D"), ("", "&lt;b>D&lt;/b>")),
    ]
    assert [site[f"{name}/index.md"].split("\n")[0] for name in "abc"] == ["# kiln", "# List&lt;T>", "# C & D"]
    titles = ["kiln", "List<T>", "C & D", "<b>D</b>"]
    assert [document["title"] for document in json.loads(site["mdsel.json"])["documents"]] == titles
    for path in (".", "site/mdsel.json"):
        assert [document["title"] for document in mdsel("index", path).data["documents"]] == titles


@pytest.mark.parametrize("host", ["mkdocs", "zensical"])
def test_a_blog_s_generated_lists_are_not_published(write, shell, host):
    post = (
        "---\ndate: 2020-01-0{}\ncategories: [Clay, Glaze]\nauthors: [ann]\n---\n# Post\n\n[All](../../notes/index.md)"
    )
    blog = "{blog_dir: news, pagination_per_page: 1, authors_profiles: true, archive_url_format: 'years/{date}'}"
    root = write(
        {
            "mkdocs.yml": f"site_name: s\ntheme: material\nplugins: [{{blog: {blog}}}, {{blog: {{blog_dir: notes}}}}]",
            "docs/news/.authors.yml": "authors: {ann: {name: Ann, description: Potter, avatar: a.png}}",
            **{f"docs/news/{name}.md": "# Only a title" for name in ("index", "category/clay")},
            **{f"docs/news/posts/{day}.md": post.format(day) for day in (1, 2)},
            "docs/notes/index.md": "# Notes",
        }
    )
    assert shell(f"mdsel build --host {host}").status == 0
    for view in ("years/2020", "category/glaze", "author/ann", "page/2"):
        assert (root / "site/news" / view / "index.html").is_file()
    assert sorted(re.findall(r"\((.*)/index.md\)", (root / "site/llms.txt").read_text())) == [
        *("news", "news/2020/01/01/post", "news/2020/01/02/post", "news/category/clay", "notes")
    ]
