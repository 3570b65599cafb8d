"""Tests of `diff --git` on sites that have submodules."""

import pytest

from mdsel_ext import MdselError, diff

NOTHING = {"added": [], "removed": [], "changed": [], "moved": []}
# For each use of a submodule: its path, a command that completes the site, and the page that shows its text.
LAYOUTS = {
    "in the docs folder": ("docs/lib", "true", "lib/guide/tide"),
    "the docs folder": ("content", "echo 'docs_dir: content' >> mkdocs.yml", "guide/tide"),
    "around the docs folder": ("lib", "echo 'docs_dir: lib/guide' >> mkdocs.yml", "tide"),
    "snippets": ("lib", "echo '--8<-- \"lib/guide/tide.md\"' > docs/uses.md", "uses"),
    "behind a symlink": ("lib", "ln -s ../lib/guide docs/linked", "linked/tide"),
}
each_layout = pytest.mark.parametrize(("path", "setup", "page"), LAYOUTS.values(), ids=LAYOUTS)


@pytest.fixture
def site(write, git):
    """Return a function that makes a site whose last commit updates a submodule and edits a page of its own."""

    def site(path="docs/lib", setup="true"):
        write({"../lib/guide/tide.md": "# Tide\n\nHigh at noon.", "docs/own.md": "Own at noon."})
        write({"mkdocs.yml": "markdown_extensions: [pymdownx.snippets]\n"})
        git("cd ../lib; git init -q; save")
        git(f"git init -q; git submodule -q add --name library $PWD/../lib {path}; {setup}; save; git tag v1")
        git("cd ../lib; sed -i s/noon/dusk/ guide/tide.md; save")
        git(f"git -C {path} pull -q; sed -i s/noon/dusk/ docs/own.md; save")

    return site


def changed_pages(data):
    assert not (data["added"] or data["removed"] or data["moved"])
    return {change["new"].partition("::")[0] for change in data["changed"]} - {"own"}


@each_layout
def test_a_submodule_is_read_at_the_recorded_commit(site, path, setup, page):
    site(path, setup)
    assert diff(git="HEAD") == NOTHING
    assert changed_pages(diff(git="v1")) == changed_pages(diff(git="v1..HEAD", trust=True)) == {page}


@each_layout
def test_a_commit_that_is_not_available_is_reported_and_adds_no_pages(site, git, mdsel, path, setup, page):
    site(path, setup)
    git(f"git clone -q . ../clone; git clone -q --depth 1 file://$PWD/../lib ../clone/{path}")
    ran = mdsel("diff", "--git", "v1", "../clone")
    assert ran.codes == ["GIT_FAILED"] and not changed_pages(ran.data or NOTHING)
    assert ran.status == (1 if "docs_dir" in setup else 4)
    with pytest.raises(MdselError, match=f"v1:{path}: this submodule is recorded at the commit .* not available"):
        diff("../clone", git="v1")


@each_layout
def test_a_submodule_that_is_not_checked_out_loses_no_pages(site, git, mdsel, path, setup, page):
    site(path, setup)
    git("git submodule -q deinit --all")
    ran = mdsel("diff", "--git", "v1")
    assert ran.json["errors"][0]["message"].startswith(f"{path}: this submodule is not checked out")
    assert not changed_pages(ran.data or NOTHING)
    assert changed_pages(diff(git="v1..HEAD")) == {page}


def test_a_submodule_that_cannot_differ_is_only_a_warning(site, git, mdsel):
    site()
    git("git clone -q . ../clone")
    ran = mdsel("diff", "--git", "HEAD", "../clone")
    assert (ran.status, ran.data) == (0, NOTHING) and "both versions record the same commit" in ran.json["warnings"][0]


@pytest.mark.parametrize(
    ("path", "setup"), [("vendor", "true"), ("docs/lib", "echo 'exclude_docs: lib/' >> mkdocs.yml")]
)
def test_a_submodule_that_the_site_does_not_use_is_ignored(site, git, mdsel, path, setup):
    site(path, setup)
    git("git clone -q . ../clone")
    ran = mdsel("diff", "--git", "v1", "../clone")
    assert (ran.status, len(ran.data["changed"]), ran.json.get("warnings")) == (0, 1, None)


def test_a_submodule_that_was_moved_or_removed_is_still_read(site, git):
    site()
    git("git mv docs/lib docs/other; save")
    assert [change["new"] for change in diff(git="HEAD~")["moved"]] == ["other/guide/tide::document"]
    git("git rm -q docs/other; save")
    assert [change["old"] for change in diff(git="HEAD~")["removed"]] == ["other/guide/tide::document"]


def test_a_nested_submodule_is_read_too(site, git, write):
    site()
    write({"../inner/deep.md": "Deep at noon."})
    git("cd ../inner; git init -q; save")
    git("inner=$PWD/../inner; (cd docs/lib; git submodule -q add $inner inner; save); save")
    git("sed -i s/noon/dusk/ docs/lib/inner/deep.md")
    assert changed_pages(diff(git="HEAD")) == {"lib/inner/deep"}


def test_a_linked_worktree_uses_the_submodules_of_the_main_one(site, git):
    site()
    git("git worktree add -q ../linked")
    assert changed_pages(diff("../linked", git="v1..HEAD")) == {"lib/guide/tide"}


def test_a_path_in_a_submodule_uses_the_revisions_of_the_site(site, git, monkeypatch):
    site()
    git("git commit -q --allow-empty -m t; git -C docs/lib tag own HEAD~")
    assert diff("docs/lib", git="HEAD~") == NOTHING
    assert changed_pages(diff("docs/lib/guide/tide.md", git="v1")) == {"lib/guide/tide"}
    assert changed_pages(diff("docs/lib", git="own..HEAD")) == {"guide/tide"}
    monkeypatch.chdir("docs/lib")
    assert changed_pages(diff(git="HEAD~..HEAD")) == {"guide/tide"}


def test_a_submodule_is_read_from_a_hook(site, git, write):
    site()
    (write({".git/hooks/pre-commit": "#!/bin/sh\nmdsel diff --git v1 -f text"}) / ".git/hooks/pre-commit").chmod(0o755)
    output = git("git worktree add -q ../linked; cd ../linked; git submodule -q update --init; touch new; save")
    assert "High at [-noon.-]{+dusk.+}" in output
