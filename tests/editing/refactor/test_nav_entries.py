"""Tests of how a page that is split off or merged gets or loses its entry in the navigation."""

from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from mdsel_ext import MdselError
from mdsel_ext.editing.change import PendingChange
from mdsel_ext.editing.refactor.nav_entries import list_new_page, unlist_page
from mdsel_ext.sources.opening import ReadOptions, open_source

PAGES = {"docs/index.md": "# Home", "docs/a.md": "# A", "docs/b.md": "# B", "docs/g/c.md": "# C", "docs/g/d.md": "# D"}
YAML, TOML, SUMMARY = "mkdocs.yml", "zensical.toml", "docs/SUMMARY.md"
PLUGINS = {".nav.yml": "awesome-nav", ".pages": "awesome-pages", "SUMMARY.md": "literate-nav"}
ODD_TITLE = """*a* _b_ [c](d) `e` <i>&amp; "f": 'g' \\ #h"""
LANGUAGES = (
    "plugins:\n- i18n:\n    languages:\n    - {locale: en, name: E, default: true}\n    - locale: fr\n      name: F\n"
)


def reorganize(old, new=None, title="New"):
    """Split the page `new` off the page `old`, or else merge `old` into another page. Return the outcome.

    Only the step that changes the navigation is run.
    """
    source = open_source(["."], ReadOptions(), use_cache=False)
    site = source.roots[0].site
    change = PendingChange(source, site.root)
    if new:
        change.create(f"{site.docs_dir}/{new}", b"# New\n")
        change.end_step()
        list_new_page(change, site, new, old, title)
    else:
        change.delete(change.file(f"{site.docs_dir}/{old}"))
        change.end_step()
        unlist_page(change, site, old)
    change.end_step()
    return change.finish("test", dry_run=False)


def read(name):
    return Path(name).read_bytes().decode()


def site_with(name, text):
    plugin = PLUGINS.get(Path(name).name)
    return {**PAGES, **({YAML: f"plugins: [{plugin}]"} if plugin else {}), name: text}


def versions(marked):
    """Return a text without and with its parts that are between « and »."""
    parts = marked.replace("»", "«").split("«")
    return "".join(parts[::2]), "".join(parts)


@pytest.mark.parametrize(
    ("name", "marked"),
    [
        (YAML, "nav:\n- a.md  # Old\n«- n.md\n»# Next\n- b.md\n"),
        (YAML, "nav:\n    - S:\n        -   'A': \"a.md\"\n«        -   'New': \"n.md\"\n»    - a.md\n"),
        (YAML, "\ufeffnav:\r\n  - ./a.md«\r\n  - ./n.md»"),
        (YAML, "nav:\n  - # A - b\n    A: >-\n      a.md\n«  - New: n.md\n»\nextra: {}\n"),
        (YAML, "nav: [A: a.md«, New: n.md», b.md]"),
        (YAML, "nav: [S: [{ A: a.md }«, { New: n.md }»]]"),
        (YAML, "nav: [\n  a.md«,»  # Old\n«  n.md\n»]"),
        (YAML, "extra: {x: &a a.md}\nnav:\n- A: *a\n«- New: n.md\n»- b.md"),
        (YAML, "extra: {x: &a {A: a.md}}\nnav: [*a«, New: n.md»]"),
        (YAML, "extra: {x: &s [a.md«, n.md»]}\nnav: [S: *s, T: *s]"),
        (YAML, "extra: &base\n  nav:\n  - &a a.md\n«  - n.md\n»<<: *base\n"),
        (YAML, "validation: {absolute_links: relative_to_docs}\nnav: [/a.md«, /n.md»]"),
        (YAML, "nav: [a.md: b.md, a/#x]"),
        (YAML, "nav: [n.md, a.md]"),
        (YAML, "site_name: s"),
        (YAML, "plugins: [awesome-nav]\nnav: [a.md]"),
        (YAML, "plugins: [awesome-pages]\nnav: [a.md, ...]"),
        (YAML, "plugins: [literate-nav]\nnav: [a.md«, n.md», G: g/]"),
        (YAML, f"nav: [a.md«, n.md»]\n{LANGUAGES}      nav: [Un: a.md«, New: n.md»]"),
        (TOML, "[project]\nnav = ['a.md'«, 'n.md'», 'b.md']\nx = [[1], {a = []}]"),
        (TOML, '[project]\nnav = [\n  { "S]" = [\n    { "A" = "a.md" }, # ]\n«    { "New" = "n.md" },\n»  ] },\n]'),
        (TOML, 'nav = [{A="""a.md"""}«, {New="n.md"}»]'),
        (TOML, '[project]\n\n[[project.nav]] # One\nA = "a.md"\n«\n[[project.nav]]\nNew = "n.md"\n»\n[project.extra]'),
        (TOML, "[[project.nav]]\n  [[project.nav.S]]\n  'A' = 'a.md'«\n  [[project.nav.S]]\n  'New' = 'n.md'»"),
        ("docs/.nav.yml", "nav:\n  - A: a.md\n«  - New: n.md\n»  - g\n"),
        ("docs/.nav.yml", "nav: [a.md, '*.md']"),
        ("docs/.pages", "nav: [a.md«, n.md», g]"),
        ("docs/.pages", "arrange: [a.md]"),
        (SUMMARY, "* S\r\n    * [A](a.md)«\r\n    * [New](n.md)»"),
        (SUMMARY, "- [A](a.md)\n«    1. [New](n.md)\n»    1. [B](b.md)\n"),
        (SUMMARY, "- [Prose](a.md)\n\nText\n\n- [A][a]\n«- [New](n.md)\n»\n[a]: a.md\n"),
        (SUMMARY, "<!--nav-->\n- [A](<a.md>)\n«- [New](<n.md>)\n»\nText\n\n- [Prose](a.md)\n"),
        (SUMMARY, "- [A](a.md)\n- *.md\n"),
    ],
)
def test_a_new_page_follows_the_old_one_in_its_style(write, name, marked):
    before, after = versions(marked)
    write(site_with(name, before))
    assert reorganize("a.md", "n.md").unmended == [] and read(name) == after


@pytest.mark.parametrize(
    ("name", "marked"),
    [
        (YAML, "nav:\n# One\n«- a.md  # Old\n»- b.md\n«- S:\n  - T:\n»    # Two\n«    - A: ./a.md\n»- E: []\n- a/#x\n"),
        (YAML, "\ufeffnav:\r\n  - S:\r\n«    - a.md\r\n»    - b.md«\r\n  - a.md»"),
        (YAML, "nav: [«a.md, »b.md, «S: [a.md], »index.md«, {A: a.md}, a.md»]"),
        (YAML, "nav: [\n  b.md«,»  # B\n  # Own\n«  a.md  # A\n»]"),
        (YAML, "extra: {x: &a a.md, y: &s [a.md]}\nnav:\n«- *a\n- A: *a\n- S: *s\n»- b.md"),
        (YAML, "nav:\n«- &a a.md\n»- S: &s [«*a, »b.md]\n- T: *s"),
        (YAML, f"nav: [«a.md, »b.md]\n{LANGUAGES}      nav: [b.md«, Un: a.md»]"),
        (TOML, '[project]\nnav = [\n«  { "S" = [\n»    # Own\n«    "a.md",\n  ] },\n»  "b.md",\n«  "a.md", # A\n»]'),
        (TOML, "nav = [«{A = 'a.md'}, »'b.md'«, 'a.md'»]"),
        (TOML, '[project]\n«\n[[project.nav]]\n\n[[project.nav.S]]\nA = "a.md"\n»\n[[project.nav]]\nB = "b.md"\n'),
        ("docs/.nav.yml", "nav:\n«  - S:\n    - a.md\n»  - '*'\n"),
        ("docs/.pages", "nav: [«A: a.md, »...]"),
        (SUMMARY, "«- S\n    - [A](a.md)\n»- [B](b.md)\n«    - [A](a.md)\n»- [X](a.md#x)\n"),
        (SUMMARY, "«- [A\n  a](a.md)\n»- [B](b.md)\n"),
        (SUMMARY, "- «[*»S«*](a.md)»\n    - [B](b.md)\n"),
    ],
)
def test_a_merged_page_loses_its_entries_and_its_empty_sections(write, name, marked):
    after, before = versions(marked)
    write(site_with(name, before))
    outcome = reorganize("a.md")
    assert (read(name), outcome.unmended, outcome.warnings) == (after, [], [])


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        (YAML, "nav: &n # All\n  # Own\n  - S: [a.md]\nextra: {}", "nav: &n [] # All\n  # Own\nextra: {}"),
        (TOML, "[project]\nnav = ['a.md']", "[project]\nnav = []"),
        (TOML, "[project]\n[[project.nav]]\nA = 'a.md'\n", "[project]\n"),
        (SUMMARY, "# Pages\n\n- [A](a.md)\n", "# Pages\n\n"),
    ],
)
def test_an_emptied_navigation_gets_a_warning(write, name, before, after):
    write(site_with(name, before))
    assert "has no entries left" in reorganize("a.md").warnings[0] and read(name) == after


@pytest.mark.parametrize(("own", "inherited"), [("", "[a.md, n.md]"), ("nav: [b.md, a.md]", "[a.md]")])
def test_only_the_config_whose_navigation_is_used_gets_an_entry(write, own, inherited):
    write({**PAGES, YAML: f"INHERIT: base/b.yml\n{own}", "base/b.yml": "nav: [a.md]"})
    reorganize("a.md", "n.md")
    assert read("base/b.yml") == f"nav: {inherited}" and read(YAML).endswith(own.replace("a.md", "a.md, n.md"))


def test_a_translation_is_listed_by_its_common_name_and_keeps_a_shared_entry(write):
    before, after = versions(f"nav: [a.md]\n{LANGUAGES}      nav: [a.md«, n.md»]")
    write({**PAGES, "docs/a.fr.md": "# Un", YAML: before})
    assert not reorganize("a.fr.md", "n.fr.md").unmended and read(YAML) == after
    reorganize("a.fr.md")
    assert read(YAML) == after


def test_a_page_follows_an_implicit_index(write):
    write({**PAGES, YAML: "plugins: [literate-nav: {implicit_index: true}]", SUMMARY: "- [A](a.md)"})
    reorganize("index.md", "n.md")
    assert read(SUMMARY) == "- [New](n.md)\n- [A](a.md)"


@pytest.mark.parametrize(
    ("files", "old", "new"),
    [
        ({**site_with("docs/.nav.yml", "nav: [g]"), "docs/g/.nav.yml": "nav: [c.md]"}, "g/c.md", "n.md"),
        (site_with("docs/.pages", "nav: [a.md]"), "a.md", "g/n.md"),
        (site_with(SUMMARY, "- g/*.md"), "g/c.md", "n.md"),
        (site_with(YAML, "nav: [!ENV [UNSET, a.md]]"), "a.md", "n.md"),
        ({**site_with(YAML, f"nav: [a.md]\n{LANGUAGES}"), "docs/a.fr.md": ""}, "a.fr.md", "n.fr.md"),
    ],
)
def test_a_page_that_cannot_be_listed_is_reported(write, files, old, new):
    write(files)
    outcome = reorganize(old, new)
    assert outcome.files == [f"docs/{new}"] and "could not be listed" in outcome.unmended[0]


@pytest.mark.parametrize(
    ("name", "text"), [(YAML, "nav: [&a a.md, b.md]\nextra: {x: *a}"), (SUMMARY, "- [B](b.md)\n- [A](\n  a.md)")]
)
def test_an_edit_that_would_change_more_is_refused(write, name, text):
    write(site_with(name, text))
    with pytest.raises(MdselError, match="would change more than that entry"):
        reorganize("a.md")
    assert read(name) == text and Path("docs/a.md").exists()


def test_an_entry_that_cannot_be_removed_is_reported(write):
    write(site_with(YAML, "nav: [b.md, !ENV [UNSET, a.md]]"))
    assert "could not be removed" in reorganize("a.md").unmended[0]


LISTS = "nav:\n- Home: index.md\n- A: a.md\n- S:\n  - B: b.md\n"
FOLDERS = {
    ".nav.yml": (f"{LISTS}- k\n", "nav: [E: e.md]"),
    ".pages": (f"{LISTS}- k\n", "nav: [E: e.md]"),
    "SUMMARY.md": ("- [Home](index.md)\n- [A](a.md)\n- S\n    - [B](b.md)\n- [K](k/)\n", "- [E](e.md)"),
}
IN_TOML = "nav = [{Home = 'index.md'}, {A = 'a.md'}, {S = [{B = 'b.md'}]}, {K = ['k/e.md']}]"


@pytest.mark.host
@pytest.mark.parametrize(
    ("host", "name"),
    [
        *(("mkdocs", name) for name in (YAML, *FOLDERS)),
        *(("zensical", name) for name in (TOML, ".nav.yml", "SUMMARY.md")),
    ],
)
def test_a_build_has_the_new_navigation(write, shell, host, name):
    if name in FOLDERS:
        files = {YAML: f"site_name: s\nplugins: [{PLUGINS[name]}]"}
        files |= {f"docs/{name}": FOLDERS[name][0], f"docs/k/{name}": FOLDERS[name][1]}
    else:
        files = {
            name: f"[project]\nsite_name = 's'\n{IN_TOML}" if name == TOML else f"site_name: s\n{LISTS}- K: [k/e.md]"
        }
    write({**PAGES, "docs/k/e.md": "# E", **files})
    assert not any(
        step.unmended for step in (reorganize("a.md", "n (1).md", ODD_TITLE), reorganize("b.md"), reorganize("k/e.md"))
    )
    ran = shell(f"{host} build --strict")
    assert ran.status == 0, ran.err
    selector = "#navbar-collapse > ul:first-child a" if host == "mkdocs" else ".md-nav--primary a.md-nav__link"
    links = BeautifulSoup(read("site/a/index.html"), "html.parser").select(selector)
    assert [link.text.strip() for link in links] == ["Home", "A", ODD_TITLE]
