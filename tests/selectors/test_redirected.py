"""Tests of selectors that follow redirects and kept anchors, in each of the ways to read a site."""

import json
from pathlib import Path

import pytest

import mdsel_ext

MOVED = {
    "old.md": "new.md",
    "older.md": "old.md",
    "b.md": "a.md#b",
    "install.md": "new.md",
    "g/deep.md": "new.md",
    "away.md": "https://other.test/",
    "quiet.md": "private.md",
}
ANCHORS = {
    "guide.md#glaze": "glaze.md",
    "guide.md#dipping": "glaze.md#dipping",
    "guide.md#12-notes": "new.md#12-notes",
    "guide.md#13-plans": "new.md#future",
    "guide.md#_1": "new.md#_1",
    "guide.md#30": "new.md#30",
    "guide.md#fixed": "new.md#fixed",
    "guide.md#ladle": "new.md#ladle",
    "b.md#usage": "a.md#usage_1",
    "new.md#left": "glaze.md#left",
}
CODE = "```\n{}\n```".format
PAGES = {
    "docs/guide.md": '# Guide\n\n## 2.0\n\nText.\n\n<a id="14-firing"></a>\n## Baking\n\nHot.',
    "docs/glaze.md": f"# Glaze\n\n{CODE('mix')}\n\n## Dipping\n\n{CODE('dip')}\n\n### Deep\n\n## Left",
    "docs/new.md": "# New\n\n## X\n\nEx.\n\n## 1.2 Notes\n\n## Future\n\n## 安装\n\n## 3.0\n\n### Fixed\n\n## Ladle",
    "docs/a.md": f"# A\n\n{CODE('a')}\n\n## Usage\n\n## Own\n\n## B\n\n{CODE('b')}\n\n### Usage\n\n### Other",
    "docs/tools/install.md": "# Tools\n\n## X",
    "docs/private.md": "---\nmdsel: false\n---\n# Private",
}
FOLLOWED = {
    "guide::#glaze/block:code[0]": "glaze::#glaze/block:code[0]",
    "guide.md#glaze": "glaze::#glaze",
    "guide#glaze": "glaze::#glaze",
    "guide::#guide/#glaze/#dipping": "glaze::#dipping",
    "guide::#2.0/#ladle": "new::#ladle",
    "guide::#3.0/#fixed": "new::#fixed",
    "guide::#1.2-notes": "new::#1.2-notes",
    "guide::#1.3-plans": "new::#future",
    "guide::#安装": "new::#安装",
    "guide::#1.4-firing": "guide::#baking",
    "https://kiln.test/docs/guide/#12-notes": "new::#1.2-notes",
    "https://kiln.test/docs/b/#usage": "a::#b/#usage",
    "older::#x": "new::#x",
    "old.md": "new::document",
    "old::#left": "glaze::#left",
    "install::#x": "new::#x",
    "install/#x": "new::#x",
    "deep::#x": "new::#x",
    "b": "a::#b",
    "b::#b": "a::#b",
    "b::heading:h1": "a::#b",
    "b::#usage": "a::#b/#usage",
    "b::#other": "a::#other",
    "b::block:code[0]": "a::#b/block:code[0]",
    "b::root/block:code[0]": "a::#b/block:code[0]",
}
MISSED = [
    *("b::#own", "b::block:code[1]", "b::heading[0]", "b::heading:h2", "guide::#glaze/heading:h3[0]"),
    *("guide::#2.0/#fixed", "guide::#12.-notes", "guide::#glaze/#ladle/#x", "away::#x"),
    *("b::root", "b::root/block:code", "b::root/block:code[-1]", "https://other.test/docs/b/"),
]


def config(anchors=ANCHORS):
    plugins = [{"mdsel": {"anchor_redirects": anchors}}, {"redirects": {"redirect_maps": MOVED}}]
    return f"site_name: s\nsite_url: https://kiln.test/docs/\nplugins: {json.dumps(plugins)}"


@pytest.fixture
def site(write):
    return write({"mkdocs.yml": config(), **PAGES})


def check_selectors(mdsel, path, name=""):
    for old, new in FOLLOWED.items():
        old = old if "://" in old else name + old
        reply = mdsel("select", old, path).json
        assert [match["selector"] for match in reply["data"]["matches"]] == [name + new], old
        assert reply["warnings"] == [f"The content of {old} has moved to {name}{new}."]
    for old in MISSED:
        assert mdsel("select", old if "://" in old else name + old, path).codes[0] in ("NO_MATCH", "UNKNOWN_NAMESPACE")


def test_selectors_follow_redirects_in_files_and_in_a_named_source(site, mdsel):
    check_selectors(mdsel, ".")
    check_selectors(mdsel, "kiln=.", "kiln/")


def test_selectors_follow_zensicals_redirects(write, mdsel):
    entries = "".join(f'"{old}" = "{new}"\n' for old, new in {**MOVED, **ANCHORS}.items())
    head = (
        '[project]\nsite_name = "s"\nsite_url = "https://kiln.test/docs/"\n[project.plugins.redirects.redirect_maps]\n'
    )
    write({"zensical.toml": head + entries, **PAGES})
    check_selectors(mdsel, ".")


def test_a_snapshot_has_the_redirects_of_its_public_pages(site, mdsel):
    assert mdsel("export", "--out", "out").status == 0
    check_selectors(mdsel, "out/mdsel.json")
    assert "private" not in Path("out/mdsel.json").read_text("utf-8")


def test_a_pin_is_verified_at_the_new_place(site, mdsel, caplog):
    pages = mdsel_ext.load(".")
    pin = pages.select_one("glaze::block:code[0]").pin
    assert pages.select_one(f"guide::#glaze/block:code[0]?pin={pin}").text == "mix" and "has moved" in caplog.text
    stale = mdsel("select", "guide::#glaze/block:code[0]?pin=abcdef").json["errors"][0]
    assert stale["code"] == "STALE_PIN" and f"now has the pin {pin}" in stale["message"]


def test_update_rewrites_lists_and_embeds_without_narrowing_them(site, write, mdsel):
    listed = "guide::#glaze/block:code[text!='a]'][0:2]\nb.md#usage?max_words=9\n"
    write({"list.txt": listed, "docs/g/e.md": '# E\n\n--mdsel-- "../guide.md#glaze/block:code"\n'})
    assert mdsel("check", "--selectors", "list.txt", "--update").status == 0
    assert Path("list.txt").read_text() == "glaze::#glaze/block:code[text!='a]'][0:2]\na.md#b/#usage?max_words=9\n"
    assert '"../glaze.md#glaze/block:code"' in Path("docs/g/e.md").read_text()


def test_an_embed_follows_a_changed_redirect_and_works_in_a_build(site, write, mdsel, built):
    write({"docs/e.md": '# E\n\n--mdsel-- "guide::#glaze/block:code[0]"\n\n--mdsel-- "b::block:code"'})
    assert mdsel("select", "e::block:code", "-f", "text").out.split() == ["mix", "b"]
    changed = config({"guide.md#glaze": "glaze.md#dipping"})
    write({"mkdocs.yml": changed})
    assert mdsel("select", "e::block:code", "-f", "text").out.split() == ["dip", "b"]
    html = built(changed.removeprefix("site_name: s\n"), {}, "")["e/index.html"]
    assert "<code>dip" in html and "<code>b\n" in html


@pytest.mark.parametrize("path", [".", "kiln=."])
@pytest.mark.parametrize("old", ["guide::#glaze", "b::#usage", "guide::#1.4-firing", "install::#x"])
def test_a_change_is_not_made_through_a_redirect(site, mdsel, path, old):
    name = path.replace("=.", "/").strip(".")
    for command in (["rename", name + old, "Title"], ["edit", name + old, "--delete"]):
        error = mdsel(*command, path).json["errors"][0]
        assert error["code"] == "NO_MATCH" and error["suggestions"][0].startswith(name) and "moved" in error["message"]
    assert all(Path(file).read_text("utf-8") == text for file, text in PAGES.items())
