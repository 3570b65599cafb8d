"""Tests of `rename` and `mv` that are judged by a real MkDocs build, and not by the package's own link scanner."""

import contextlib
import posixpath
import tempfile
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from mkdocs.commands.build import build
from mkdocs.config import load_config

from mdsel_ext import mv, rename

pytestmark = pytest.mark.host

SITE_URL = "https://example.org/d/"  # It is only compared, and never fetched.
CONFIG = f"site_name: s\nsite_url: {SITE_URL}\nplugins: []\ntheme: {{name: null, custom_dir: theme}}\n"
PAGES = ["index.md", "a.md", "g/index.md", "g/b.md", "g/h/c.md"]
IMAGES = ["p.png", "g/q.png"]
TITLES = ["Use", "Use", "End"]
ANCHORS = ["", "#use", "#use_1", "#end"]

PAGE_LINKS = [
    "[x]({file})",
    "[x][{label}]\n\n[{label}]: {file}",
    "[x]({url})",
    '<a href="{url}">x</a>',
    "[x]({from_root})",
    "<{with_host}>",
]
IMAGE_LINKS = ["![x]({file})", '<img src="{url}">']

# Each page has one link of every form, so that every example tests them all.
page_targets = st.tuples(st.sampled_from(PAGES), st.sampled_from(ANCHORS))
image_targets = st.tuples(st.sampled_from(IMAGES), st.just(""))
targets_of_page = st.tuples(*[page_targets] * len(PAGE_LINKS), *[image_targets] * len(IMAGE_LINKS))
moves = st.one_of(
    st.tuples(st.sampled_from(PAGES), st.sampled_from(["n.md", "x/index.md", "x/y/n.md", "g/n.md", "n w/é.md"])),
    st.tuples(st.sampled_from(IMAGES), st.sampled_from(["n.png", "x/y/n.png"])),
    st.tuples(st.sampled_from(["g", "g/h"]), st.sampled_from(["x", "x/y/z"])),
)
renames = st.tuples(st.sampled_from(PAGES), st.integers(0, len(TITLES) - 1), st.sampled_from(["Use", "End", "New"]))


def write_site(targets, directory_urls):
    """Write a site in which each page and each image contains its original path, which identifies it after a move.

    The path has `_` for its dot, or a move would list it as a mention.
    """

    def url_of(file):
        if directory_urls:
            return file.replace("index.md", "").replace(".md", "/")
        return file.replace(".md", ".html")

    def relative(path, start):
        return posixpath.relpath(f"/{path}", posixpath.dirname(f"/{start}")) + ("/" if path[-1:] in ("", "/") else "")

    files = {"mkdocs.yml": f"{CONFIG}use_directory_urls: {directory_urls}", "theme/main.html": "{{ page.content }}"}
    files |= {f"docs/{image}": image.replace(".", "_") for image in IMAGES}
    for page, page_targets in zip(PAGES, targets, strict=True):
        links = [
            form.format(
                label="label",
                file=relative(target, page) + anchor,
                url=relative(url_of(target), url_of(page)) + anchor,
                from_root=urlsplit(SITE_URL).path + url_of(target) + anchor,
                with_host=SITE_URL + url_of(target) + anchor,
            )
            for form, (target, anchor) in zip(PAGE_LINKS + IMAGE_LINKS, page_targets, strict=True)
        ]
        files[f"docs/{page}"] = "\n\n".join([page.replace(".", "_"), *(f"## {title}" for title in TITLES), *links])
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def built_targets():
    """Build the site, and follow each link in its HTML as a browser would.

    Return the targets of each page's links. A target is a file's original path and the number of a heading in it.
    """
    build(load_config())
    files = {
        path.relative_to("site").as_posix(): BeautifulSoup(path.read_bytes(), "html.parser")
        for path in Path("site").rglob("*")
        if path.suffix in (".html", ".png")
    }

    def original_path(file):
        return files[file].text.split()[0].replace("_", ".")

    def follow(file, link):
        url, _, anchor = unquote(urljoin(SITE_URL + file, link)).partition("#")
        path = url.removeprefix(SITE_URL)
        target = path if path in files else posixpath.join(path, "index.html")
        assert target in files, f"The link {link} in {file} leads to no file."
        ids = [heading["id"] for heading in files[target].select("h2")]
        assert not anchor or anchor in ids, f"The link {link} in {file} leads to no heading."
        return original_path(target), ids.index(anchor) if anchor else None

    return {
        original_path(file): [follow(file, tag.get("href", tag.get("src"))) for tag in html.select("a, img")]
        for file, html in files.items()
        if file.endswith(".html")
    }


@given(st.tuples(*[targets_of_page] * len(PAGES)), st.booleans(), moves | renames)
def test_a_change_and_its_reverse_restore_every_link(targets, directory_urls, change):
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        write_site(targets, directory_urls)
        before = built_targets()
        # This shows that the judge itself finds every link and follows it correctly.
        assert before == {
            page: [(target, ANCHORS.index(anchor) - 1 if anchor else None) for target, anchor in page_targets]
            for page, page_targets in zip(PAGES, targets, strict=True)
        }
        match change:
            case old, new:
                command, steps = mv, [(old, new), (new, old)]
            case page, number, title:
                command, steps = rename, [(f"{page}/heading[{number}]", text) for text in (title, TITLES[number])]
        for arguments in steps:
            assert not command(*arguments).unmended
            assert built_targets() == before


def test_a_rename_updates_autorefs_references(built):
    files = {
        "docs/a.md": "# A\n\n## Old\n\n## Other",
        "docs/b.md": "[one][old] [two][other] `[three][old]` [Old][] [`old`][]",
        "docs/c.md": "[four][old]\n\n[old]: b.md",
    }
    assert 'href="../a/#old"' in built("plugins: [autorefs]", files)["b/index.html"]
    rename("a#old", "New")
    site = built("plugins: [autorefs]", {})
    links = BeautifulSoup(site["b/index.html"] + site["c/index.html"], "html.parser").select("[role=main] a")
    assert {link.text: link["href"] for link in links} == {
        **dict.fromkeys(["one", "Old", "old"], "../a/#new"),
        "two": "../a/#other",
        "four": "../b/",
    }
    assert Path("docs/b.md").read_text() == "[one][new] [two][other] `[three][old]` [Old][new] [`old`][new]"
