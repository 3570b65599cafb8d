"""The forms that OLD can have."""

import pytest

import mdsel_ext
from tests.since.texts import GUIDE

MOVED = {"/topics/guide/": ["/b/"]}


@pytest.fixture
def moved(change):
    change({"topics/guide.md": GUIDE, "topics/a.md": "# A\n"}, {"b.md": GUIDE, "topics/a.md": "# A\n"})


@pytest.mark.parametrize("old", ["../old", "../old/mkdocs.yml", "../old/docs", "copy", "../out/mdsel.json"])
def test_a_path(moved, git, mdsel, lost, old):
    git("git clone -q . ../old && cp -r ../old/docs copy")
    assert mdsel("export", "../old", "--out", "../out").status == 0
    assert lost(since=old) == (MOVED, [])


def test_a_deployed_site(moved, git, web_host, lost):
    git("git clone -q . ../old && cd ../old && mkdocs build -q -d ../project/site")
    assert lost(since=web_host().url)[0] == MOVED


@pytest.mark.parametrize("path", ["docs/topics", "docs/b.md", "mkdocs.yml"])
def test_the_whole_site_is_compared(moved, lost, path):
    assert lost(path) == (MOVED, [])


def test_a_config_that_had_another_name(moved, git, write, lost):
    git("rm mkdocs.yml")
    write({"zensical.toml": '[project]\nsite_name = "s"\n'})
    assert lost() == (MOVED, [])


def test_a_revision_from_before_the_site(write, git, lost):
    write({"README.md": "# A\n"})
    git("git init -q . && save")
    write({"mkdocs.yml": "site_name: s\n", "docs/index.md": "# A\n"})
    errors, [warning] = lost()
    assert not errors and "not checked" in warning


def test_the_python_interface(moved):
    report = mdsel_ext.check(since="main")
    assert [(error.code, error.file, error.suggestions) for error in report.errors] == [
        ("LOST_URL", "docs/b.md", ["/b/"])
    ]


@pytest.mark.parametrize(
    ("setup", "arguments", "message"),
    [
        ("true", ["nothing"], "neither a path nor a git revision. Check its name"),
        ("true", ["main..HEAD"], "cannot be a range"),
        ("true", [""], "cannot be empty"),
        ("mkdir main", ["main"], "Write ./main for the path, or main~0 for git"),
        ("mkdir empty", ["empty"], "has no pages to compare with"),
        ("rm -rf .git", ["main"], "is not a path, and cannot be a revision"),
        ("git update-ref refs/remotes/origin/dev HEAD", ["dev"], "try origin/dev"),
        ("save && git clone -q --depth 1 file://$PWD ../ci", ["HEAD~1", "../ci"], "fetch-depth: 0"),
        ("mdsel export --out ../out", ["HEAD", "../out/mdsel.json"], "Only OLD can be a snapshot"),
    ],
)
def test_an_old_version_that_cannot_be_used(moved, git, mdsel, setup, arguments, message):
    git(setup)
    ran = mdsel("check", "--since", *arguments)
    assert ran.status and message in ran.out + ran.err


def test_a_redirect_that_a_snapshot_records_is_a_public_url(write, shell, mdsel):
    config = "site_name: s\nplugins: [redirects: {redirect_maps: {old.md: a.md}}]\n"
    write({"mkdocs.yml": config, "docs/a.md": "# A\n\nThe kiln is fired twice, and then it cools slowly.\n"})
    assert shell("mdsel export --out ../out").status == 0
    assert mdsel("check", "--since", "../out/mdsel.json").status == 0
    write({"mkdocs.yml": "site_name: s\n"})
    (error,) = mdsel("check", "--since", "../out/mdsel.json").json["errors"]
    assert (error["code"], error["suggestions"]) == ("LOST_URL", ["/a/"])


def test_redirects_that_only_zensical_follows_get_advice(write, mdsel):
    config = "site_name: s\nplugins: [redirects: {redirect_maps: {'a.md#x': b.md}}]\n"
    write(
        {
            f"{top}{name}": text
            for top in ("", "../old/")
            for name, text in {"mkdocs.yml": config, "docs/a.md": "# A"}.items()
        }
    )
    assert "pass --host zensical" in mdsel("check", "--since", "../old").out
    assert "pass --host zensical" not in mdsel("check", "--since", "../old", "--host", "zensical").out
