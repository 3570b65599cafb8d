"""Tests that plugins' navigation and a post's links survive a change, judged by real builds."""

from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from mdsel_ext import mv, rename

pytestmark = pytest.mark.host
PAGES = {"docs/index.md": "# Home", "docs/g/a.md": "# A", "docs/g/b.md": "# B", "docs/k/c.md": "# C"}
AWESOME_NAV = {"docs/.nav.yml": "nav: [index.md, g, k/*.md]\n", "docs/g/.nav.yml": "nav:\n  - Own: a.md\n  - b.md\n"}
AWESOME_PAGES = {"docs/.pages": "nav: [index.md, g, k]\n", "docs/g/.pages": "nav:\n  - Own: a.md\n  - b.md\n"}
LITERATE_NAV = {
    "docs/SUMMARY.md": "- [Home](index.md)\n- [G](g/)\n- k/*.md\n",
    "docs/g/SUMMARY.md": "- [Own](a.md)\n- [B](b.md)",
}
FILES = {"awesome-nav": AWESOME_NAV, "awesome-pages": AWESOME_PAGES, "literate-nav": LITERATE_NAV}


def titles(site):
    links = BeautifulSoup(site["index.html"], "html.parser").select("#navbar-collapse > ul:first-child a")
    return sorted(link.text.strip() for link in links if link["href"] != "#")


@pytest.mark.parametrize("plugin", FILES)
@pytest.mark.parametrize(
    ("old", "new"), [("g/a.md", "g/n.md"), ("g/a.md", "g/é a (1).md"), ("g/a.md", "n.md"), ("g", "x/y"), ("k", "m")]
)
def test_the_navigation_keeps_its_pages_and_titles(write, built, plugin, old, new):
    write({"mkdocs.yml": f"plugins: [{plugin}]", **PAGES, **FILES[plugin]})
    assert mv(old, new).unmended == []
    assert titles(built(f"plugins: [{plugin}]", {})) == ["B", "C", "Home", "Own"]


def test_a_page_that_leaves_a_pattern_is_listed(write):
    write({"mkdocs.yml": "plugins: [literate-nav]", **PAGES, **LITERATE_NAV})
    pattern, page = mv("k/c.md", "d.md").unmended
    assert pattern.startswith("docs/SUMMARY.md:3: ") and page.startswith("docs/d.md: The navigation no longer lists")


def test_a_pattern_that_now_matches_only_named_pages_is_listed(write):
    write(
        {
            "mkdocs.yml": "plugins: [awesome-nav]",
            **PAGES,
            "docs/top.md": "",
            "docs/.nav.yml": "nav: [index.md, g, '*.md']",
        }
    )
    (pattern,) = mv("top.md", "g/").unmended
    assert pattern.startswith("docs/.nav.yml:1: ")


def test_the_links_of_a_post_are_updated(built):
    config, post = (
        "theme: material\nplugins: [blog]",
        "---\ndate: 2024-01-01\nlinks:\n  - g/a.md#a\n  - B: g/b.md\n---\n# Post",
    )
    built(config, {**PAGES, "docs/blog/index.md": "# Blog", "docs/blog/posts/p.md": post})
    assert not rename("g/a#a", "New").unmended and not mv("g", "h").unmended
    assert Path("docs/blog/posts/p.md").read_text() == post.replace("g/", "h/").replace("#a", "#new")
    assert 'h/a/#new"' in built(config, {})["blog/2024/01/01/post/index.html"]
