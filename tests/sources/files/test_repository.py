"""Which files are pages with the option `github`, and in which dialect."""

import sys

import pytest

from mdsel_ext import MdselError, diff, load

LIST = "- a\n  - b\n"
SITE = {"mkdocs.yml": "site_name: s", "docs/index.md": LIST, "README.md": LIST}
COMMIT = "git add -A && git -c user.name=n -c user.email=n@example.org commit -qm x"


def dialects(*paths, **options):
    """Return each page's namespace, and whether GitHub's rules nested its list."""
    return {name: len(page.select("block:list")) == 2 for name, page in load(*paths, github=True, **options).items()}


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (".", {"index": False, "README": True}),
        ("mkdocs.yml", {"index": False, "README": True}),
        ("docs", {"index": False}),
        ("docs/index.md", {"index": False}),
        ("README.md", {"README": True}),
    ],
)
def test_a_site_s_pages_keep_its_rules(write, path, expected):
    write(SITE)
    assert dialects(path) == expected


def test_sites_in_subfolders_and_no_config(write):
    write({f"web/{name}": text for name, text in SITE.items()} | {"NEWS.md": LIST})
    assert dialects() == {"index": False, "NEWS": True, "web/README": True}
    assert dialects(config=False) == {"NEWS": True, "web/README": True, "web/docs/index": True}


@pytest.mark.parametrize("has_git", [True, False])
def test_what_is_left_out(write, shell, has_git):
    names = [".github/A.md", "sub/keep.md", ".cache/a.md", "site/a.md", "out/a.md", "sub/a.md", "node_modules/a/a.md"]
    write({**SITE, **dict.fromkeys(names, ""), ".gitignore": "/out\n", "sub/.gitignore": "*.md\n!keep.md\n"})
    shell("git init -q" if has_git else "true")
    assert set(dialects()) == {"index", "README", ".github/A", "sub/keep"}
    assert set(dialects("out")) == {"a"}
    with pytest.raises(MdselError, match="no page"):
        load(github=True).select_one("out/a.md")


def test_a_page_keeps_its_name_beside_a_file_of_that_name(write):
    write({**SITE, "docs/README.md": LIST})
    assert dialects() == {"index": False, "README": False, "../README": True}
    assert load(github=True).select_one("../README.md").file == "README.md"


def test_a_broken_config_stops_only_its_own_pages(write, mdsel):
    write({"mkdocs.yml": "docs_dir: pages\nnav: [", "pages/index.md": LIST, "README.md": LIST})
    pages = load(github=True)
    assert list(pages) == ["README"] and ["--no-config" in error.message for error in pages.errors] == [True]
    for options in ([], ["--github"]):
        alone, page = (mdsel("select", "root", path, *options) for path in ("README.md", "pages/index.md"))
        assert alone.status == 0 and "--no-config" in alone.json["warnings"][0]
        assert page.codes == ["BAD_CONFIG"] and "--no-config" in page.json["errors"][0]["message"]


def test_a_changed_gitignore_is_noticed(write, shell):
    write({"a.md": "a", "b.md": "b", ".gitignore": "b.md"})
    shell("git init -q")
    source = load(github=True)._pages
    assert list(source.entries()) == ["a"] and source.refreshed() is source
    write({".gitignore": "a.md"})
    assert list(source.refreshed().entries()) == ["b"]


def test_a_diff_has_a_tracked_file_that_matches_gitignore(write, shell):
    write({**SITE, "old/a.md": "a"})
    shell(f"git init -q && {COMMIT} && echo old > .gitignore && {COMMIT}")
    write({"README.md": LIST.replace("b", "c"), "old/new.md": "Ignored."})
    changes = diff(git="HEAD", github=True)
    assert [change["new"] for change in changes["changed"]] == [
        "README::root/block:list[0]/block:item[0]/block:list[0]/block:item[0]"
    ]
    assert changes["added"] == changes["removed"] == []


def test_search_and_chunks_cover_the_whole_project(write):
    write({**SITE, "NEWS.md": "## 1.1\n\nZircon is gone."})
    assert load().search("zircon") == []
    assert [hit.node.selector for hit in load(github=True).search("zircon")] == ["NEWS::#1.1"]
    assert len(list(load(github=True).chunks(include="/NEWS.md"))) == 1


def test_export_publishes_only_a_site(write, mdsel):
    project = write(SITE)
    assert mdsel("export", "--out", "../out", "--github").status == 0
    assert sorted(path.name for path in (project.parent / "out").glob("*.md")) == ["index.md"]
    assert mdsel("export", "--out", "../out", "--github", "--no-config").status == 2


@pytest.mark.parametrize(
    ("command", "cold"),
    [
        ("select index::root", "markdown"),
        ("select root README.md --github", "markdown_it"),
        ("select root README.md", "markdown markdown_it"),
    ],
)
def test_a_parser_is_imported_only_when_it_is_used(write, shell, command, cold):
    write(SITE)
    for expected in (cold, ""):
        log = shell(f"{sys.executable} -X importtime -m mdsel_ext {command}").err
        imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
        assert imported & {"markdown", "markdown_it"} == set(expected.split())


def test_a_diff_leaves_out_the_site_whose_config_is_broken(write, shell, mdsel):
    write(SITE)
    shell(f"git init -q && {COMMIT}")
    write({"mkdocs.yml": "nav: [", "README.md": LIST + "\nNew."})
    ran = mdsel("diff", "--git", "HEAD", "--github")
    assert (ran.codes, len(ran.data["added"]), ran.data["removed"]) == (["BAD_CONFIG"], 1, [])


def test_a_path_that_two_files_have_gets_a_warning(write, mdsel):
    write({**SITE, "docs/README.md": LIST})
    assert "write ../README.md" in mdsel("select", "README.md", "--github").json["warnings"][0]
    assert "warnings" not in mdsel("select", "../README.md", "--github").json
