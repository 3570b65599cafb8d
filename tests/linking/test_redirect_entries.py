"""Tests of what `check --links` reports about redirects, and about links that rely on them."""

import pytest

PAGES = {"docs/index.md": "# Home", "docs/a.md": "# A\n\n## Fire", "docs/g/c.md": "# C\n\n## Cool"}
GOOD = ["b.md: a.md#fire"], ["b.md#cool: g/c.md#cool", "a.md#cool: b.md#cool"]


def config(maps, anchors, head=""):
    """Return a config whose entries of `redirect_maps` start at line 5, if `head` is empty."""
    maps, anchors = ("".join(f"\n        {entry}" for entry in entries) for entries in (maps, anchors))
    plugins = f"  - redirects:\n      redirect_maps:{maps}\n  - mdsel:\n      anchor_redirects:{anchors}"
    return f"site_name: s\n{head}plugins:\n{plugins}\n"


@pytest.mark.parametrize(
    ("host", "maps", "anchors", "line", "text"),
    [
        ("mkdocs", [], ["a.md#x: gone.md#x"], 7, "there is no file gone.md"),
        ("mkdocs", [], ["a.md#x: g/c.md#x"], 7, "has no id x"),
        ("mkdocs", [], ["a.md#x: a.md#x"], 7, "form a loop"),
        ("mkdocs", [], ["gone.md#x: a.md"], 7, "gone.md is not a page"),
        ("mkdocs", [], ["a.md: g/c.md"], 7, "is malformed"),
        ("mkdocs", ["a.md#x: g/c.md"], [], 5, "mkdocs-redirects does not support"),
        ("mkdocs", ["a/index.md: g/c.md"], [], 5, "the page a.md, which no reader"),
        ("mkdocs", ["x.md: y.md", "y.md: a.md"], [], 5, "Change its target to a.md."),
        ("zensical", [], ["a.md#x: g/c.md"], 7, "does not run the mdsel plugin"),
        ("zensical", ["a.md: g/c.md"], [], 5, "which fails the build"),
        ("mkdocs", ["x.md: ./a.md"], [], 5, "needs the exact path. Change its target to a.md."),
        ("zensical", ["x.md: x.md"], [], 5, "form a loop"),
        ("zensical", ["a.md#x: g/c.md#x"], [], 5, "has no id x"),
        ("zensical", ["x.md: y.md", "y.md: a.md", "a.md#x: y.md#fire"], [], 7, "Change its target to a.md#fire."),
    ],
)
def test_a_bad_redirect_is_an_error_at_its_line(write, mdsel, host, maps, anchors, line, text):
    write({"mkdocs.yml": config(maps, anchors), **PAGES})
    (error,) = mdsel("check", "--links", "--host", host).json["errors"]
    assert (error["file"], error["line"]) == ("mkdocs.yml", line) and text in error["message"]


def test_an_entry_for_an_id_that_exists_is_a_warning(write, mdsel):
    write({"mkdocs.yml": config(GOOD[0], [*GOOD[1], "a.md#fire: g/c.md"]), **PAGES})
    ran = mdsel("check", "--links")
    assert ran.status == 0 and [text[:36] for text in ran.json["warnings"]] == ["mkdocs.yml:10: The redirect a.md#fir"]


def test_a_link_to_an_old_anchor_is_as_serious_as_for_the_build(write, mdsel, shell):
    write({**PAGES, "docs/index.md": '[c](a.md#cool) <a href="a/#cool">c</a>'})
    for head, status in (("", 0), ("validation: {anchors: warn}\n", 1)):
        write({"mkdocs.yml": config(*GOOD, head)})
        ran = mdsel("check", "--links")
        assert ran.status == shell("mkdocs build --strict").status == status
        assert ran.out.count("Change it to g/c.md#cool.") == 1


def test_a_link_to_a_merged_page_gets_its_new_address(write, mdsel):
    write({**PAGES, "mkdocs.yml": config(*GOOD), "docs/index.md": "[b](b.md) [c](b.md#cool)"})
    errors = mdsel("check", "--links").json["errors"]
    assert [error["suggestions"][0] for error in errors] == ["a.md#fire", "g/c.md#cool"]


def test_a_rename_updates_an_entry_and_not_the_links_that_use_it(write, mdsel):
    root = write({**PAGES, "mkdocs.yml": config(*GOOD), "docs/index.md": "[c](a.md#cool)"})
    assert mdsel("rename", "g/c.md#cool", "Rest").status == 0
    assert (root / "docs/index.md").read_text() == "[c](a.md#cool)"
    assert "b.md#cool: g/c.md#rest\n        a.md#cool: g/c.md#rest" in (root / "mkdocs.yml").read_text()
