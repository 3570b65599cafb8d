"""Tests of what `check --links` reports, accepts and suggests."""

import gc
import os

import pytest

from mdsel_ext import check, load
from mdsel_ext.linking.check import LinkCheck
from mdsel_ext.model.page import Page
from mdsel_ext.sources.files.options import ReadOptions
from mdsel_ext.sources.opening import open_source

CONFIG = "site_name: s\nsite_url: https://example.org/\n"
PAGES = {"docs/index.md": "# Home", "docs/guide/fire.md": "# Fire\n\n## Add tags\n\n## Cool down\n\n## Version 1.2"}


def checked(write, text, config="", files=None, **options):
    write({"mkdocs.yml": CONFIG + config, **PAGES, "docs/a.md": text, **(files or {})})
    return check(links=True, **options)


@pytest.mark.parametrize(
    ("url", "config", "files", "cause"),
    [
        ("Guide/Fire.md", "plugins: [gen-files]", {}, "differs from guide/fire.md in letter case"),
        ("/guide/Fire/", "", {}, "differs from guide/fire.md in letter case"),
        ("b.MD", "", {"docs/b.MD": ""}, "MkDocs does not build a file with the suffix .MD"),
        ("b.markdown", "markdown_extensions: [zensical.extensions.glightbox]", {"docs/b.markdown": ""}, "Zensical"),
        ("README.md", "", {"docs/README.md": ""}, "same URL as index.md"),
        ("blog/posts/p.md", "plugins: [blog]", {"docs/blog/posts/p.md": "---\ndraft: true\n---\n"}, "draft"),
        ("a.fr.md", "plugins: [{i18n: {languages: [{locale: en}, {locale: fr}]}}]", {"docs/a.fr.md": ""}, "language"),
        ("https://example.org/gone/", "", {}, "no page or file exists at /gone/"),
        ("http://EXAMPLE.org#gone", "", {}, "has no id gone"),
        ("https://example.org/ui/gone/", "", {}, "no page or file"),
        ("https://example.org/guide/v2/", "extra: {version: {provider: mike}}", {}, "no page or file"),
        ("/old/#gone", "plugins: [{redirects: {redirect_maps: {old.md: guide/fire.md}}}]", {}, "has no id gone"),
        ("#__codelineno-0-1", "", {}, "has no id"),
    ],
)
def test_a_dead_link_is_reported_with_its_cause(write, url, config, files, cause):
    (error,) = checked(write, f"[x]({url})", config, files).errors
    assert (error.file, error.line) == ("docs/a.md", 1) and cause in error.message


def test_letter_case_matters_even_if_the_file_system_ignores_it(write, monkeypatch):
    write({"mkdocs.yml": CONFIG, "docs/a.md": "![x](P.png)", "docs/p.png": ""})
    for name in ("isfile", "exists"):
        real = getattr(os.path, name)
        monkeypatch.setattr(os.path, name, lambda path, real=real: real(str(path).replace("P.png", "p.png")))
    assert [error.suggestions for error in check(links=True).errors] == [["p.png"]]


@pytest.mark.parametrize(
    ("url", "config"),
    [
        ("#top", ""),
        ("guide/fire.md#TOP", ""),
        ("#fnref2:n", "markdown_extensions: [footnotes]"),
        ("../../../guide/fire/", ""),
        ("/old/#cool-down", "plugins: [{redirects: {redirect_maps: {old.md: guide/fire.md}}}]"),
        ("https://example.org/latest/guide/fire/", ""),
        ("https://example.org/v1.2/anything/", ""),
        ("https://example.org/ja/guide/fire/", ""),
        ("https://example.org/em/anything/", "extra: {alternate: [{link: /em/}]}"),
        ("https://example.org/nightly/guide/fire/", "extra: {version: {provider: mike}}"),
        ("https://example.org.uk/gone/", ""),
        ("ftp://example.org/gone/", ""),
    ],
)
def test_a_link_that_works_is_accepted(write, url, config):
    report = checked(write, f"[x]({url})[^n][^n]\n\n[^n]: A note.", config)
    assert not report.errors and not report.warnings


def test_a_link_to_the_latest_version_is_unverified_if_it_would_be_broken_in_this_one(write):
    report = checked(write, "[x](https://example.org/latest/guide/fire/#gone)", unverified=True)
    assert not report.errors and "would be broken in this version" in report.warnings[0]


def test_the_names_of_files_outside_the_project_are_not_revealed(write):
    (error,) = checked(write, "[x](../../secret.MD)", files={"../Secret.md": ""}).errors
    assert "leads out of the docs folder" in error.message and "Secret" not in str(error)


def test_an_untranslated_page_is_checked_in_the_other_languages_too(write):
    config = "plugins: [{i18n: {languages: [{locale: en}, {locale: fr}]}}]"
    files = {"docs/guide/fire.fr.md": "# Fire\n\n## Refroidir"}
    report = checked(write, "[x](guide/fire.md#cool-down) [y](guide/fire.md#fire)", config, files)
    (warning,) = report.warnings
    assert not report.errors and "The fr site" in warning and "guide/fire.fr.md has no id cool-down" in warning


@pytest.mark.parametrize(
    "config",
    [
        "plugins: [{tags: {tags_extra_files: 3}}]",
        "plugins: [{mkdocstrings: {handlers: true}}]",
        "plugins: [{redirects: {redirect_maps: {b.md: null}}}]",
        "plugins: [{i18n: {languages: 3}}]",
        "extra: {alternate: 3, version: 3}",
    ],
)
def test_an_option_of_the_wrong_type_is_ignored(write, config):
    assert [error.line for error in checked(write, "::: a\n\n[x](index.md#gone)", config).errors] == [3]


def test_a_malformed_site_url_is_a_bad_config(write, mdsel):
    write({"mkdocs.yml": "site_url: 'http://[x'", "docs/a.md": "<https://example.org/>"})
    assert mdsel("check", "--links").codes == ["BAD_CONFIG"]


def test_other_projects_may_share_a_github_pages_domain(write):
    text = "[a](https://user.github.io/project/) [b](https://user.github.io/guide/gone/)"
    write({"mkdocs.yml": "site_name: s\nsite_url: https://user.github.io/", **PAGES, "docs/a.md": text})
    assert [link["status"] for link in load().links()] == ["external", "broken"]


@pytest.mark.host
def test_links_to_lines_of_code_agree_with_the_build(built):
    anchors = ["0-1", "0-2", "0-1:2", "0-3", "1-1", "1-1:2"]
    text = "```py\na\nb\n```\n\n" + "\n".join(f"[x](#__codelineno-{anchor})" for anchor in anchors)
    config = (
        "theme: material\nmarkdown_extensions: [pymdownx.superfences, {pymdownx.highlight: {anchor_linenums: true}}]"
    )
    html = built(config, {"docs/index.md": text})["index.html"]
    works = [f'id="__codelineno-{anchor.partition(":")[0]}"' in html for anchor in anchors]
    assert [link["status"] == "ok" and "unverified" not in link for link in load().links()] == works
    assert works.count(True) == 3


@pytest.mark.parametrize(
    ("url", "suggestions"),
    [
        ("#gone", []),
        ("guide/fire.md#nothing-like-it", []),
        ("guide/fire.md#add-pages", []),
        ("guide/fire.md#version-13", []),
        ("guide/fire.md#add-tag", ["guide/fire.md#add-tags"]),
        ("guide/fire.md#Cool_Down", ["guide/fire.md#cool-down"]),
        ("guide/fire.md#cool", ["guide/fire.md#cool-down"]),
        ("#cool-down", ["guide/fire.md#cool-down"]),
        ("https://example.org/#cool-down", ["https://example.org/guide/fire/#cool-down"]),
        ("fire.md#cool-down", ["guide/fire.md#cool-down"]),
        ("guide/fir.md", ["guide/fire.md", "guide/firm.md"]),
        ("guide/glaze.md", []),
        ("gone/index.md", []),
        ("other/fire.md#nothing-like-it", []),
        ("other/fir.md", []),
        ("guide/fire.md#cooling-down", ["guide/fire.md#cool-down"]),
        ("old.md", ["guide/fire.md"]),
    ],
)
def test_only_likely_targets_are_suggested(write, url, suggestions):
    config = "plugins: [{redirects: {redirect_maps: {old.md: guide/fire.md}}}]"
    (error,) = checked(write, f"[x]({url})", config, {"docs/guide/firm.md": ""}).errors
    assert sorted(error.suggestions) == suggestions


def test_an_undefined_reference_gets_a_warning(write):
    text = "[a][giude] [b][guide] [c][] `[d][e]` table[0][i] [1][2] [f] [g]\n\n[guide]: index.md"
    report = checked(write, text)
    assert not report.errors
    assert [warning.partition(" is not defined")[0] for warning in report.warnings] == [
        "docs/a.md:1: The reference [c]",
        "docs/a.md:1: The reference [giude]",
    ]


def test_a_reference_that_autorefs_may_resolve_is_only_unverified(write):
    report = checked(write, "[a][cool-down] [Add tags][]\n[b][pkg.Kiln]", "plugins: [autorefs]", unverified=True)
    (warning,) = report.warnings
    assert warning.startswith("docs/a.md:2: The reference [pkg.Kiln] was not verified")
    assert "is not defined" in checked(write, "[a][Cool off]", "plugins: [autorefs]").warnings[0]


@pytest.mark.parametrize(
    ("config", "host", "advice"),
    [
        ("", None, "`plugins`"),
        ("plugins: [{mdsel: {enabled: false}}]", None, "`plugins`"),
        ("plugins: [mdsel]", "zensical", "Zensical does not run the plugin"),
        ("plugins: [mdsel]", None, None),
        ("markdown_extensions: [mdsel]", "zensical", None),
    ],
)
def test_an_embed_that_the_host_would_not_expand_gets_a_warning(write, config, host, advice):
    report = checked(write, '--mdsel-- "index.md#home"', config, host=host)
    assert [advice in warning and "raw text" in warning for warning in report.warnings] == [True] * bool(advice)


def test_a_check_does_not_keep_the_pages_in_memory(write):
    pages = {f"docs/chain{number}.md": f"[x](chain{(number + 1) % 5}.md#gone)" for number in range(5)}
    write({"mkdocs.yml": CONFIG, **pages})
    link_check = LinkCheck(open_source(["."], ReadOptions(), use_cache=True))
    assert len(link_check.run(list_unverified=False).errors) == 5
    gc.collect()
    assert not [page.file for page in gc.get_objects() if type(page) is Page and page.file.startswith("chain")]


@pytest.mark.parametrize(
    ("working", "dead"), [("mdsel=block:code[0]", "mdsel=block:code[1]"), ("__codelineno-0-1", "__codelineno-0-2")]
)
def test_a_block_link_and_a_link_to_a_line_of_code_are_looked_up_in_their_page(write, working, dead):
    config = "markdown_extensions: [pymdownx.superfences, {pymdownx.highlight: {anchor_linenums: true}}]"
    files = {"docs/b.md": '```python linenums="1"\nfire()\n```'}
    report = checked(write, f"[x](b.md#{working})\n\n[y](b.md#{dead})", config, files)
    assert [error.line for error in report.errors] == [3] and not report.warnings
