"""Tests of what `diff` reports about the `nav` setting."""

import pytest

from mdsel_ext import diff, load

NOTHING = {"added": [], "removed": [], "changed": [], "moved": []}


@pytest.fixture
def sites(write):
    def sites(old, new):
        for side, nav in (("old", old), ("new", new)):
            write({f"{side}/mkdocs.yml": f"site_name: s\nnav: {nav}"})
            write({f"{side}/docs/{name}.md": f"# {name}" for name in ("a", "b", "c", "sub/d")})

    return sites


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("[a.md, b.md]", "[./a.md, b.md]", []),
        ("[a.md, c.md]", "[a.md, b.md, c.md]", ["added page b.md"]),
        ("[a.md, B: b.md]", "[a.md]", ["removed page B  (b.md)"]),
        ("", "[a.md]", ["added page a.md"]),
        ("[A: a.md]", "[Start: a.md]", ["retitled page A -> Start  (a.md)"]),
        ("[A: a.md]", "[a.md]", ["retitled page A -> a.md"]),
        ("[a.md, b.md, c.md]", "[b.md, c.md, a.md]", ["reordered page a.md"]),
        ("[S: [a.md, b.md], T: [c.md]]", "[S: [a.md], T: [b.md, c.md]]", ["moved page S > b.md -> T > b.md"]),
        ("[S: [a.md, T: [b.md]]]", "[U: [a.md, T: [b.md]]]", ["retitled section S -> U"]),
        ("[S: [T: [a.md]]]", "[U: [V: [a.md]]]", ["retitled section S -> U", "retitled section S > T -> U > V"]),
        ("[S: [a.md], b.md, c.md]", "[b.md, c.md, S: [a.md]]", ["reordered section S"]),
        ("[S: [a.md, b.md]]", "[T: [S: [a.md, b.md]]]", ["added section T", "moved section S -> T > S"]),
        ("[S: [a.md], c.md]", "[c.md]", ["removed section S", "removed page S > a.md"]),
        ("[S: [a.md], T: [a.md]]", "[S: [], T: [a.md]]", ["removed page S > a.md"]),
        ("[S: [a.md], S: [b.md]]", "[S: [b.md]]", ["removed section S", "removed page S > a.md"]),
        ("[S: [a.md, T: ]]", "[U: [a.md, T: ]]", ["retitled section S -> U"]),
        ("[L: /one]", "[L: /two]", ["added link L  (/two)", "removed link L  (/one)"]),
        ("[1: 2, L: !include x]", "[1: 2]", ["removed link L  (!include x)"]),
    ],
)
def test_each_kind_of_change_is_reported(sites, mdsel, old, new, expected):
    sites(old, new)
    text = mdsel("diff", "old", "new", "-f", "text").out
    assert [line[4:] for line in text.split("\n") if line.startswith("    ")] == expected
    assert (text == "No differences.\n") == (not expected)


def test_the_data_has_both_versions_of_an_entry(sites, mdsel):
    sites("[S: [A: a.md]]", "[S: [B: a.md]]")
    before, after = ({"title": title, "target": "a.md", "sections": ["S"]} for title in "AB")
    expected = {**NOTHING, "nav": [{"change": "retitled", "type": "page", "before": before, "after": after}]}
    assert mdsel("diff", "old", "new").data == expected
    assert diff(load("old/mkdocs.yml"), "new/docs") == expected


def test_an_entry_that_follows_its_renamed_page_has_not_changed(sites, shell):
    sites("[A: a.md, b.md]", "[A: z.md, b.md]")
    shell("mv new/docs/a.md new/docs/z.md")
    changes = diff("old", "new")
    assert len(changes["moved"]) == 1 and "nav" not in changes


def test_only_whole_sites_have_a_navigation_to_compare(sites, mdsel, shell):
    sites("[a.md, b.md, sub/d.md]", "[b.md, A: a.md]")
    mdsel("export", "old", "--out", "out")
    shell("cp -r old/docs plain")
    pairs = [("out/mdsel.json", "new"), ("plain", "new"), ("old/docs/sub", "new/docs/sub")]
    for old, new in [*pairs, ("old/docs/a.md", "new/docs/a.md")]:
        assert diff(old, new) == diff(new, old) == NOTHING
    assert diff("old/docs", "new/docs", config=False) == NOTHING
