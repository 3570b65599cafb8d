"""Tests that `diff --git` reads only what a site needs, and says so if git lacks some of that."""

import pytest

from mdsel_ext import MdselError, diff

CONFIG = """
INHERIT: base.yml
exclude_docs: drafts/
markdown_extensions:
  - mdsel
  - pymdownx.snippets: {auto_append: [parts/all.txt], check_paths: true}
"""
FILES = {
    "mkdocs.yml": CONFIG,
    "base.yml": "site_name: s",
    "docs/a.md": '# A\n\n--8<-- "parts/outer.txt:one"\n\n--8<-- "parts/next.txt:one"\n\n![Map](map.png)',
    "docs/b.md": "# B\n\nLow at noon.",
    "docs/c.md": '# C\n\n--mdsel-- "b::block:paragraph[0]"',
    "docs/map.png": "an image",
    "docs/drafts/d.md": "# Excluded",
    "parts/all.txt": "*[TLA]: Short",
    "parts/outer.txt": '--8<-- [start:one]\n--8<-- "parts/inner.txt"\n--8<-- [end:one]',
    "parts/next.txt": "--8<-- [start:one]\nNext.\n--8<-- [end:one]",
    "parts/inner.txt": "High at noon.",
    "src/big.bin": "unrelated",
}
UNRELATED = ["docs/map.png", "docs/drafts/d.md", "src/big.bin", "src/link"]


@pytest.fixture
def lose(write, git):
    """Make a repository with two commits, and return a function that deletes blobs of the first."""
    write(FILES)
    git("ln -s big.bin src/link; git init -q; save; git tag v1; sed -i s/noon/dusk/ parts/inner.txt docs/b.md")
    git(f"git rm -q {' '.join(UNRELATED)}; save")

    def lose(*paths):
        for path in paths:
            blob = git(f"git rev-parse v1:{path}").strip()
            git(f"rm -f .git/objects/{blob[:2]}/{blob[2:]}")

    return lose


def changed_pages(data):
    assert not (data["added"] or data["removed"] or data["moved"])
    return [change["new"].partition("::")[0] for change in data["changed"]]


@pytest.mark.parametrize("trust", [False, True])
def test_a_missing_blob_that_the_site_does_not_need_is_ignored(lose, trust):
    lose(*UNRELATED)
    assert changed_pages(diff(git="v1", trust=trust)) == changed_pages(diff(git="v1..HEAD")) == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("path", "compared"), [("parts/inner.txt", ["b", "c"]), ("docs/b.md", ["a"]), ("parts/all.txt", [])]
)
def test_the_pages_that_need_a_missing_blob_are_left_out(lose, mdsel, path, compared):
    lose(path)
    ran = mdsel("diff", "--git", "v1")
    assert (ran.status, ran.codes, changed_pages(ran.data)) == (4 if compared else 1, ["GIT_FAILED"], compared)
    assert ran.json.get("partial_results", []) == compared
    with pytest.raises(MdselError, match=f"v1:{path}: git does not have this file's content"):
        diff(git="v1")


@pytest.mark.parametrize("path", ["mkdocs.yml", "base.yml"])
def test_nothing_is_compared_without_the_config(lose, mdsel, path):
    lose(path)
    ran = mdsel("diff", "--git", "v1")
    assert (ran.status, ran.data, ran.json["errors"][0]["file"]) == (1, None, f"v1:{path}")


def test_a_single_page_needs_only_its_own_files(lose, mdsel):
    lose("parts/inner.txt")
    assert changed_pages(diff("docs/c.md", git="v1")) == ["c"]
    ran = mdsel("diff", "--git", "v1", "docs/a.md")
    assert (ran.codes, changed_pages(ran.data)) == (["GIT_FAILED"], [])


@pytest.mark.parametrize("kind", ["blob:none", "tree:0"])
def test_a_partial_clone_fetches_only_what_is_needed(lose, git, kind):
    git(f"git config uploadpack.allowFilter true; git clone -q --filter={kind} file://$PWD ../clone")
    assert changed_pages(diff("../clone", git="v1")) == ["a", "b", "c"]
    missing = git("git -C ../clone rev-list --objects --quiet --missing=print v1").replace("?", "").split()
    assert sorted(missing) == sorted(git(f"git rev-parse {' '.join(f'v1:{path}' for path in UNRELATED)}").split())


def test_a_partial_clone_whose_remote_is_gone_names_what_it_lacks(lose, git, mdsel):
    git("git config uploadpack.allowFilter true; git clone -q --filter=blob:none file://$PWD ../clone; rm -rf .git")
    errors = mdsel("diff", "--git", "v1", "../clone").json["errors"]
    assert sorted(error["file"] for error in errors) == ["v1:docs/b.md", "v1:parts/inner.txt"]


def test_symlinks_and_attributes_are_those_of_the_revision(write, git):
    write({"s/mkdocs.yml": "site_name: s", "s/real/a.md": "$Id$", ".gitattributes": "*.md ident"})
    git("ln -s real s/docs; git init -q; save; rm s/real/a.md; git checkout -q .; rm .gitattributes; git add -u")
    assert "$Id: " in git("cat s/docs/a.md") and changed_pages(diff("s", git="HEAD")) == []


def test_a_trusted_site_can_read_its_files_from_another_process(write, git, mdsel):
    extension = (
        "import subprocess, markdown\n"
        "class Reader(markdown.preprocessors.Preprocessor):\n"
        "    def run(self, lines): return [*lines, '', subprocess.getoutput('cat data.txt')]\n"
        "class Adder(markdown.Extension):\n"
        "    def extendMarkdown(self, md): md.preprocessors.register(Reader(md), 'reader', 40)\n"
    )
    write({"mkdocs.yml": "markdown_extensions: ['adder:Adder']", "adder.py": extension})
    write({"docs/a.md": "# A", "data.txt": "High at noon."})
    git("git init -q; save; sed -i s/noon/dusk/ data.txt; save")
    assert changed_pages(diff(git="HEAD~..HEAD", trust=True)) == ["a"]
    git("rm -f .git/objects/$(git rev-parse HEAD~:data.txt | sed 's,..,&/,')")
    assert "it sees an empty file" in mdsel("diff", "--git", "HEAD~..HEAD", "--trust").json["warnings"][0]
