"""Tests of the check of navigation entries, redirects and the links in a blog post's front matter."""

import re

import pytest

from mdsel_ext import check

PAGES = {"docs/index.md": "# Home", "docs/guide/a.md": "# A\n\n## Use", "docs/guide/p.pdf": ""}
NAV = """\
nav:
  - index.md
  - Guide:
      - guide/a.md
      - Gone: guide/gone.md
      - Case: 'guide/A.md'
      - Anchor: guide/a.md#use
      - File: guide/p.pdf
  - Again: guide/gone.md
  - Other: https://example.com/
"""


def failures(**options):
    return [(error.file, error.line) for error in check(links=True, **options).errors]


@pytest.mark.host
def test_the_dead_entries_are_those_that_mkdocs_reports(built):
    log = built(NAV, PAGES, options="")["log"]
    errors = check(links=True).errors
    assert [error.message.split()[3] for error in errors] == re.findall(r"A reference to '(.*?)' is included", log)
    assert [error.line for error in errors] == [6, 7, 8, 10] and errors[1].suggestions == ["guide/a.md"]


def test_an_entry_is_reported_in_the_config_that_has_it(write):
    write({"mkdocs.yml": "INHERIT: base.yml\nsite_name: s", "base.yml": "\ufeff\r\nnav:\r\n  - gone.md\r\n", **PAGES})
    assert failures() == [("base.yml", 3)]
    assert not check("docs/index.md", links=True).errors


def test_zensical_allows_an_anchor(write):
    nav = 'nav = [\n  "guide/a.md#use",\n  {"B" = "guide/a.md#gone"},\n]'
    write({"zensical.toml": f'[project]\nsite_name = "s"\n{nav}', **PAGES})
    assert failures() == [("zensical.toml", 5)]


def test_an_entry_may_be_a_url_of_the_site(write):
    write({"mkdocs.yml": "site_name: s\nnav:\n  - A: guide/a/#use\n  - B: guide/b/\n  - C: /elsewhere/", **PAGES})
    assert failures() == [("mkdocs.yml", 4)]


@pytest.mark.host
def test_literate_nav_may_name_folders(built, shell):
    summary = "- [A](a.md)\n- [More](more/)\n- [Gone](gone/)\n- *.md"
    config = "plugins: [literate-nav]\nnav:\n  - Guide: guide/\n  - '*.md'\n  - No: nowhere/"
    log = built(config, {**PAGES, "docs/guide/SUMMARY.md": summary, "docs/guide/more/b.md": ""}, options="")["log"]
    assert re.findall(r"A reference to '(.*?)' is included", log) == ["guide/gone", "nowhere"]
    assert failures() == [("docs/guide/SUMMARY.md", 3), ("mkdocs.yml", 6)]
    assert shell("mdsel build").status == 0
    assert [(error.file, error.line) for error in check("site/mdsel.json", links=True).errors] == [
        ("guide/SUMMARY.md", 3)
    ]


@pytest.mark.host
def test_the_files_of_awesome_nav_are_checked(built):
    nav = "title: G\nnav:\n  - a.md\n  - More: more\n  - gone.md\n  - '*.md'\n  - glob: 'x*'\n    sort: {by: title}\n"
    nav += "  - '[ab].md'\n"
    files = {**PAGES, "docs/guide/.nav.yml": nav, "docs/guide/more/b.md": ""}
    log = built("plugins: [awesome-nav]\nnav: [ignored.md]", files, options="")["log"]
    assert "'gone.md' doesn't match" in log and failures() == [("docs/guide/.nav.yml", 5)]


@pytest.mark.parametrize(("structure", "name"), [("suffix", "{name}.{locale}.md"), ("folder", "{locale}/{name}.md")])
def test_each_language_has_its_own_navigation(write, structure, name):
    config = f"""\
site_name: s
nav: [index.md, french.md]
plugins:
  - i18n:
      docs_structure: {structure}
      languages:
        - locale: en
        - locale: fr
          nav: [index.md, french.md, gone.md]
"""
    files = [name.format(name="index", locale="en"), name.format(name="french", locale="fr")]
    write({"mkdocs.yml": config, **{f"docs/{file}": "" for file in files}})
    assert [(error.line, error.message.split()[3]) for error in check(links=True).errors] == [
        (2, "french.md"),
        (9, "gone.md"),
    ]


def test_a_navigation_file_has_the_language_of_its_folder(write):
    config = "plugins: [awesome-nav, {i18n: {docs_structure: folder, languages: [{locale: en}, {locale: fr}]}}]"
    write({"mkdocs.yml": config, "docs/en/a.md": "", "docs/fr/b.md": "", "docs/fr/.nav.yml": "nav:\n- b.md\n- c.md"})
    assert failures() == [("docs/fr/.nav.yml", 3)]


def test_redirects_and_the_links_of_a_post_are_checked(write):
    redirects = "  - redirects:\n      redirect_maps:\n        a.md: guide/a.md#use\n        b.md: gone.md"
    post = "---\nlinks:\n  - guide/a.md#use\n  - Gone: guide/a.md#gone\n---\n# Post"
    write({"mkdocs.yml": f"site_name: s\nplugins:\n  - blog\n{redirects}", "docs/blog/posts/p.md": post, **PAGES})
    assert failures() == [("docs/blog/posts/p.md", 4), ("mkdocs.yml", 7)]
