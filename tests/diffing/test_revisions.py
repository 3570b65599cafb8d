"""Tests of `diff --git`, and of following a renamed heading with or without git's history."""

from pathlib import Path

import pytest

from mdsel_ext import MdselError, check, diff, load, rename

COMMIT = "git add -A && git -c user.name=t -c user.email=t@example.org commit -qm t"


@pytest.fixture
def history(write, shell):
    config = "docs_dir: {}\nmarkdown_extensions: [pymdownx.snippets]"
    page = '# A\n\n--8<-- "part.txt"\n'
    write({"s/mkdocs.yml": config.format("old"), "s/old/a.md": page, "s/part.txt": "one tide"})
    write({".gitattributes": "s export-ignore"})
    shell(f"git init -q && {COMMIT} && git tag v1 && git mv s/old s/new")
    write({"s/mkdocs.yml": config.format("new"), "s/part.txt": "two tide"})
    shell(COMMIT)
    write({"s/part.txt": "three tide", "s/new/b.md": "# B"})


def test_each_revision_has_its_own_config_and_snippets(history, mdsel, shell):
    state = shell("git status --porcelain; cat .git/index | cksum").out
    assert "[-one-]{+two+} tide" in mdsel("diff", "--git", "v1..HEAD", "s", "-f", "text").out
    assert diff("s", git="v1...") == diff("s", git="v1..HEAD")
    changes = diff("s/mkdocs.yml", git="v1")
    assert [len(changes[kind]) for kind in ("added", "changed", "removed")] == [1, 1, 0]
    assert shell("git status --porcelain; cat .git/index | cksum").out == state


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(["--git=--help"], "no revision --help"), (["--git", "v1", "s/new/b.md"], "v1:s/new/b.md: there is no such")],
)
def test_the_error_names_a_missing_revision_or_file(history, mdsel, arguments, words):
    assert words in mdsel("diff", *arguments).json["errors"][0]["message"]


def test_diff_needs_a_repository_or_two_paths(write, mdsel, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(write({"a.md": ""}).parent))
    assert mdsel("diff", "--git", "HEAD").codes == ["GIT_FAILED"] and mdsel("diff", "a.md").status == 2


@pytest.mark.parametrize(
    ("heading", "known_from"),
    [
        ("## Getting Started", "the selector"),
        ("The `site_url` API\n---", "the selector"),
        ("## What's new, in *short*", "git"),
    ],
)
def test_a_pinned_section_is_followed_to_its_new_heading(write, shell, heading, known_from):
    page = "## Other\n\nText.\n\n{}\n\nBody.\n"
    write({"a.md": page.format(heading)})
    section = load().select_one("heading[1]")
    pinned = f"{section.selector}?pin={section.pin}"
    write({"list.txt": pinned + "\n"})
    shell(f"git init -q && {COMMIT}" if known_from == "git" else "true")
    write({"a.md": page.format("Zebra\n---" if "---" in heading else "## Zebra")})
    write({"b.md": f'--mdsel-- "{pinned}"'})
    errors = check(selectors="list.txt").errors
    assert [error.code for error in errors] == ["STALE_PIN"] * 2
    assert known_from == "git" or errors[1].suggestions[0] == "a::#zebra"
    assert check(selectors="list.txt", update=True).updated == 2 and not check(selectors="list.txt").errors
    assert Path("list.txt").read_text().startswith("a::#zebra?pin=")


def test_a_section_whose_text_changed_too_is_not_followed(write):
    write({"a.md": "## Old\n\nBody."})
    write({"b.md": f'--mdsel-- "a::#old?pin={load().select_one("#old").pin}"', "a.md": "## New\n\nOther."})
    assert [error.code for error in check(update=True).errors] == ["STALE_PIN"]


def test_a_miss_after_a_rename_suggests_the_new_name_first(write):
    write({"a.md": "## Glazes\n\nOne.\n\n## Glaze\n\nTwo."})
    rename("#glaze", "Firing")
    with pytest.raises(MdselError) as caught:
        load().select_one("a::#glaze/block[0]")
    assert caught.value.suggestions[0] == "a::#firing/block:paragraph[0]"
