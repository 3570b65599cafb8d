"""Tests of the search for an old path, URL or anchor in a project's other files."""

import pytest

from mdsel_ext import mv, rename

SITE = {
    "mkdocs.yml": "site_url: https://example.org/d/\nrepo_url: https://example.com/me/kiln\ntheme: {custom_dir: theme}",
    "docs/guide/table.md": "# Table\n\n## Use",
    "docs/other/table.md": "# Another",
}


def places(outcome):
    return [message.partition(": ")[0] for message in outcome.unmended]


@pytest.mark.parametrize(
    ("file", "line", "is_listed"),
    [
        ("hook.py", "PAGE = 'guide/table.md'", True),
        ("src/api.py", '"""See [it](../../guide/table.md#use)."""', True),
        ("theme/main.html", "<a href=\"{{ 'guide/table/' | url }}\">", True),
        ("pyproject.toml", 'Docs = "https://example.org/d/guide/table/"', True),
        ("CONTRIBUTING.md", "https://example.com/me/kiln/blob/main/docs/guide/table.md", True),
        ("locale/fr.po", "#: docs/guide/table.md:12", True),
        ("docs/guide/next.md", "`[x](table.md)`", True),
        ("docs/other/next.md", "[x](table.md) </table>", False),
        ("hook.py", "PAGE = 'other/table.md'  # The table", False),
        ("theme/main.html", "</table> https://example.net/guide/table/", False),
        ("ignored/a.txt", "guide/table.md", False),
        ("site/a.txt", "guide/table.md", False),
        ("a.bin", "\0 guide/table.md", False),
    ],
)
@pytest.mark.parametrize("has_git", [True, False])
def test_a_move_lists_a_mention_by_file_and_line(write, shell, has_git, file, line, is_listed):
    write({**SITE, ".gitignore": "ignored/", file: f"\r\n{line}\r\n"})
    shell("git init -q" if has_git else "true")
    assert places(mv("guide/table.md", "grid.md")) == is_listed * [f"{file}:2"]


def test_a_rename_lists_the_mentions_of_its_anchor_only(write):
    lines = ["guide/table.md#use", "other/table.md#use", "https://example.org/d/guide/table/#use", "table.md#user"]
    write({**SITE, "hook.py": "\n".join(lines)})
    assert places(rename("guide/table#use", "New")) == ["hook.py:1", "hook.py:3"]


def test_a_moved_page_lists_the_relative_urls_that_are_not_links(write):
    lines = ['<p style="background: url(../a.png)">', '<meta content="0; url=../other/table/">', '<img src="../a.png">']
    write({**SITE, "docs/a.md": "\n\n".join(lines), "docs/a.png": ""})
    assert places(mv("a.md", "g/a.md")) == ["docs/g/a.md:1", "docs/g/a.md:3"]


def test_a_rename_lists_a_docstring_s_reference_by_title(write):
    write({**SITE, "mkdocs.yml": "plugins: [autorefs]", "api.py": "# [Use][]\n# [it][use]\n# [Table][]"})
    assert places(rename("guide/table#use", "New")) == ["api.py:1", "api.py:2"]


@pytest.mark.parametrize("name", ["kiln.gas.Burner", "kiln.Burner", "kiln"])
def test_a_docstring_s_links_are_followed_from_the_page_that_shows_it(write, name):
    write({**SITE, "mkdocs.yml": "plugins: [mkdocstrings]", "docs/other/api.md": f"::: {name}"})
    write({"src/kiln/gas.py": '"""[Beside](table.md#another)\n[Guide](../guide/table.md)"""'})
    assert places(mv("guide/table.md", "grid.md", dry_run=True)) == ["src/kiln/gas.py:2"]
    assert places(mv("other/api.md", "guide/api.md", dry_run=True)) == ["docs/guide/api.md:1", "src/kiln/gas.py:1"]


@pytest.mark.parametrize(
    ("file", "line", "old", "new", "listed"),
    [
        ("css/a.css", 'a { background: url("../g/my pic.png") }', "g", "h", "css/a.css"),
        ("css/a.css", "a { background: url(../g/my pic.png) }", "css/a.css", "a.css", "a.css"),
        ("g/index.md", '<p style="background:url(bg.png)">', "g/index.md", "h/index.md", "h/index.md"),
        ("g/index.md", '<img src="my pic.png" title="bg.png"> bg.png', "g/index.md", "h/index.md", None),
    ],
)
def test_a_path_in_quotes_may_have_spaces_and_needs_no_dot(write, file, line, old, new, listed):
    write({**SITE, f"docs/{file}": line, "docs/g/my pic.png": "", "docs/g/bg.png": ""})
    assert places(mv(old, new)) == ([f"docs/{listed}:1"] if listed else [])


def test_a_moved_style_sheet_lists_its_own_relative_paths(write):
    write({**SITE, "docs/a.css": "a { background: url(img/a.png) }", "docs/img/a.png": ""})
    assert places(mv("a.css", "css/a.css")) == ["docs/css/a.css:1"]
