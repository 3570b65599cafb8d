"""Tests of using git from a hook, and with git's environment variables."""

from pathlib import Path

import pytest

from mdsel_ext import diff, load


@pytest.fixture
def hook(write, git):
    """Make a repository with a site in a subfolder, and return a function that installs a hook."""
    write({"s/mkdocs.yml": "site_name: s", "s/docs/a.md": "## What's new, in *short*\n\nHigh at noon.\n"})
    write({"README.md": "This file is not part of the site."})
    git("git init -q; save")

    def hook(script, name="pre-commit"):
        (write({f".git/hooks/{name}": f"#!/bin/sh\n{script}\n"}) / ".git/hooks" / name).chmod(0o755)

    return hook


@pytest.mark.parametrize("place", ["true", "git worktree add -q ../linked; cd ../linked"])
@pytest.mark.parametrize(
    "commit", ["save", "git commit -qam t", "git --git-dir=$(git rev-parse --git-dir) --work-tree=. commit -qam t"]
)
@pytest.mark.parametrize("script", ["mdsel diff --git HEAD s -f text", "cd s && mdsel diff --git HEAD -f text"])
def test_diff_works_in_a_pre_commit_hook(hook, git, place, commit, script):
    hook(script)
    output = git(f"{place}; sed -i s/noon/dusk/ s/docs/a.md; {commit}")
    assert "[-noon.-]{+dusk.+}" in output and "0 added, 0 removed, 1 changed" in output
    assert git(f"{place.rpartition(';')[2]}; git status --porcelain") == ""


def test_check_finds_a_former_heading_from_a_hook_in_a_linked_worktree(hook, git, write):
    section = load("s").select_one("heading[0]")
    write({"list.txt": f"{section.selector}?pin={section.pin}\n"})
    git("save; git worktree add -q ../linked")
    hook("mdsel check s --selectors list.txt --update")
    git("cd ../linked; sed -i '1s/.*/## Zebra/' s/docs/a.md; save")
    assert Path("../linked/list.txt").read_text().startswith("a::#zebra?pin=")


def test_a_hook_can_compare_another_repository_but_not_a_plain_folder(hook, git, write):
    write({"../other/b.md": "One tide.", "../plain/c.md": "Text."})
    git("git worktree add -q ../linked; cd ../other; git init -q; save; sed -i s/One/Two/ b.md")
    hook("mdsel diff --git HEAD ../other -f text; cd ../plain; mdsel diff --git HEAD -f text; true")
    output = git("cd ../linked; git commit -q --allow-empty -m t")
    assert "[-One-]{+Two+}" in output and "not a git repository" in output


def test_a_pre_receive_hook_sees_the_pushed_commits(hook, git):
    hook("read old new name; cd .. && mdsel diff --git HEAD..$new s -f text", "pre-receive")
    push = "git clone -q . ../clone; cd ../clone; sed -i s/noon/dusk/ s/docs/a.md; save; git push -q origin HEAD:topic"
    assert "[-noon.-]{+dusk.+}" in git(push)


@pytest.mark.parametrize("outer", ["true", "git init -q .."])
def test_a_repository_that_only_the_environment_names_is_used(hook, git, monkeypatch, outer):
    git(f"mv .git ../store.git; {outer}; sed -i s/noon/dusk/ s/docs/a.md")
    monkeypatch.setenv("GIT_DIR", "../store.git")
    monkeypatch.setenv("GIT_WORK_TREE", str(Path.cwd()))
    assert len(diff("s", git="HEAD")["changed"]) == 1
