"""Tests that snippets, include tags and symlinks show the same content after a move, judged by real builds."""

import os
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from mdsel_ext import MdselError, edit, mv, rename

pytestmark = pytest.mark.host
SNIPPETS = "markdown_extensions: [pymdownx.snippets: {check_paths: true, %s}]"
TAGS = "plugins: [include-markdown]\nvalidation: {anchors: warn}"


@pytest.fixture
def shown(shell):
    """Return a function that builds the site strictly, and returns the text of its first page."""

    def shown():
        ran = shell("mkdocs build --strict")
        assert ran.status == 0, ran.err
        return BeautifulSoup(Path("site/index.html").read_bytes(), "html.parser").select_one("[role=main]").text.split()

    return shown


@pytest.mark.parametrize(
    ("config", "index", "old", "new"),
    [
        (SNIPPETS % "", '--8<-- "outer.txt"\n\n--8<--\ndocs/g/a.md:1:1\n--8<--', "g", "x/y"),
        (SNIPPETS % "base_path: [docs/g, .]", '--8<-- "a.md"\n\n--8<-- "outer.txt"', "g", "x/y"),
        (SNIPPETS % "base_path: [docs/g, .]", '--8<-- "a.md"', "g/a.md", "b.md"),
        (SNIPPETS % "auto_append: [docs/g/a.md]", "Text", "g/a.md", "b.md"),
        (TAGS, '{% include-markdown "g/a.md" %}\n\n{%\n  include "./g/*.md"\n%}', "g", "x/y"),
        (TAGS, '{% include-markdown "../tag.txt" %}', "g/a.md", "it's.md"),
    ],
)
def test_an_include_follows_its_file(write, shown, config, index, old, new):
    write({"mkdocs.yml": f"site_name: s\n{config}", "docs/index.md": index, "docs/g/a.md": "SHARED\n"})
    write({"outer.txt": '--8<-- "docs/g/a.md"', "tag.txt": "{% include-markdown './docs/g/a.md' %}"})
    before = shown()
    mv(old, new)
    assert "SHARED" in before and shown() == before


def test_a_snippet_line_in_a_quote_is_updated(write):
    write({"mkdocs.yml": SNIPPETS % "", "docs/index.md": '> --8<-- "docs/a.md"\n', "docs/a.md": "A"})
    assert not mv("a.md", "b.md").unmended and Path("docs/index.md").read_text() == '> --8<-- "docs/b.md"\n'


@pytest.mark.parametrize("name", ["part.md", "part.txt"])
def test_the_links_in_an_included_file_are_updated(write, shown, name):
    write({"mkdocs.yml": f"site_name: s\n{TAGS}", "docs/index.md": f'{{% include-markdown "../{name}" %}}'})
    write({name: "[a](docs/a.md#use)", "docs/a.md": "## Use"})
    assert not mv("a.md", "g/a.md").unmended and not rename("g/a#use", "New").unmended
    assert shown() == ["a"] and Path(name).read_text() == "[a](docs/g/a.md#new)"


@pytest.mark.parametrize(
    ("config", "index", "old", "new", "words"),
    [
        (SNIPPETS % "base_path: docs/g", '--8<-- "a.md"', "g/a.md", "c.md", "base_path"),
        (SNIPPETS % "base_path: [docs, docs/g]", '--8<-- "a.md"', "b.md", "a.md", None),
        (TAGS, '{% include "./g/*.md" %}', "g/a.md", "c.md", "no longer match"),
        (TAGS, '{% include "./g/*.md" %}', "b.md", "g/b.md", "also match"),
    ],
)
def test_a_move_never_changes_what_is_included(write, shown, config, index, old, new, words):
    write({"mkdocs.yml": f"site_name: s\n{config}", "docs/index.md": index, "docs/g/a.md": "A", "docs/b.md": "B"})
    if words:
        with pytest.raises(MdselError, match=words):
            mv(old, new)
    else:
        mv(old, new)
    assert shown() == ["A"]


@pytest.mark.parametrize(
    ("own_title", "change", "listed"),
    [
        ("One", lambda: rename("part#one", "Uno"), ["docs/b.md:1", "docs/b.md:2", "docs/index.md:3"]),
        ("One", lambda: rename("index#one", "Own"), ["docs/b.md:1", "docs/b.md:2", "docs/index.md:3"]),
        ("Use", lambda: rename("index#use", "One"), ["docs/b.md:1", "docs/index.md:3"]),
        ("Use", lambda: edit("part.md", old="One", new="Uno"), ["docs/b.md:1", "docs/index.md:3"]),
        ("Use", lambda: rename("index#use", "Other"), []),
    ],
)
def test_a_link_is_listed_if_an_included_heading_may_take_its_id(write, own_title, change, listed):
    links = "[a](index.md#one)\n[b](index.md#one_1)"
    write({"mkdocs.yml": TAGS, "docs/part.md": "## One", "docs/b.md": links})
    write({"docs/index.md": f'{{% include-markdown "./part.md" %}}\n\n[own](#one)\n\n## {own_title}'})
    assert [message.partition(": ")[0] for message in change().unmended] == listed
    assert Path("docs/b.md").read_text() == links


def test_a_link_to_an_included_heading_follows_its_rename(write, shown):
    write({"mkdocs.yml": f"site_name: s\n{TAGS}", "docs/part.md": "## One", "docs/b.md": "[a](index.md#one)"})
    write({"docs/index.md": '{% include-markdown "./part.md" %}\n\n[own](#one)'})
    assert not rename("part#one", "Uno").unmended
    assert shown() == ["Uno", "own"] and Path("docs/b.md").read_text() == "[a](index.md#uno)"


def test_a_move_does_not_remove_the_folder_that_a_symlink_leads_to(write):
    write({"mkdocs.yml": "", "assets/x.png": "", "docs/index.md": "![](im/x.png)"})
    os.symlink("../assets", "docs/im")
    with pytest.raises(MdselError, match="symlink docs/im"):
        mv("im/x.png", "x.png")


def test_symlinks_keep_their_targets(write):
    write({"mkdocs.yml": "", "CHANGES.md": "Changes", "docs/g/a.md": "A"})
    links = {
        "docs/g/changes.md": "../../CHANGES.md",
        "docs/g/twin.md": "a.md",
        "docs/b.md": "g/a.md",
        "A.md": "docs/g/a.md",
    }
    for link, target in links.items():
        os.symlink(target, link)
    mv("g", "x/y")
    new = [link.replace("/g/", "/x/y/") for link in links]
    assert [Path(link).read_text() for link in new] == ["Changes", "A", "A", "A"] and all(map(os.path.islink, new))
