"""Keeping the lost URLs with --update."""

import re
from pathlib import Path

import pytest

from tests.since.texts import CLAY, FIRING, GLAZE, GUIDE, TOOLS, redirects

SPLIT = {"a.md": f"# Clay\n\n{CLAY}\n## Baking\n\n{FIRING}", "b.md": f"# Glaze\n\n{GLAZE}"}
RENAMED = {"guide.md": GUIDE.replace("Glaze", "Coat")}


@pytest.mark.parametrize("host", ["mkdocs", "zensical"])
@pytest.mark.parametrize(
    ("new", "config", "new_config"),
    [
        (RENAMED, "", None),
        (SPLIT, "", None),
        ({"index.md": f"# Home\n\n{GUIDE.replace('# ', '## ')}"}, "", None),
        ({"b.md": RENAMED["guide.md"]}, redirects("first.md: guide.md"), None),
        ({"guide.md": GUIDE}, redirects("first.md: guide.md"), "use_directory_urls: false"),
        ({"guide/index.md": GUIDE.replace(f"## Glaze\n\n{GLAZE}", ""), "b.md": SPLIT["b.md"]}, "", None),
    ],
    ids=["renamed", "split", "merged", "chain", "flat URLs", "index page"],
)
def test_a_second_check_passes(change, mdsel, lost, host, new, config, new_config):
    change({"guide.md": GUIDE}, new, config, new_config)
    errors, _ = lost("--host", host)
    ran = mdsel("check", "--since", "HEAD", "--update", "--links", "--host", host)
    assert errors and (ran.status, ran.data["updated"]) == (0, len(errors)), ran.out
    assert lost("--host", host) == ({}, [])


def test_the_built_site_has_the_old_urls(change, lost, shell):
    change({"guide.md": GUIDE}, {"b.md": RENAMED["guide.md"]})
    lost("--update")
    assert shell("mkdocs build --strict").status == 0
    assert "../b/" in Path("site/guide/index.html").read_text()
    assert 'id="glaze"' in Path("site/b/index.html").read_text()


def test_nothing_is_written_for_a_doubtful_place(change, lost):
    change({"guide.md": GUIDE}, {"b.md": GUIDE, "c.md": GUIDE})
    assert lost("--update")[0]["/guide/"] == ["/b/", "/c/"]
    assert Path("mkdocs.yml").read_text() == "site_name: s\n"


def test_a_url_that_cannot_be_kept_stays_an_error(change, lost):
    change({"guide.md": GUIDE}, {"b.md": GUIDE}, "plugins: [{redirects: {enabled: false}}]")
    errors, warnings = lost("--update")
    assert errors == {"/guide/": ["/b/"]} and "disabled" in warnings[0]


def test_selectors_and_links_are_checked_after_the_urls_are_kept(change, mdsel, write):
    home = {"index.md": "# Home\n\n[a](guide.md#glaze)\n"}
    change({"guide.md": GUIDE}, {"guide.md": GUIDE, **home})
    pins = [mdsel("select", f"guide#{id}").data["matches"][0]["pin"] for id in ("glaze", "firing")]
    write({"list.txt": "guide::#glaze?pin={}\nguide::#firing?pin={}\n".format(*pins)})
    write({"docs/guide.md": f"# Guide\n\n{CLAY}\n## Coat\n\n{GLAZE}", "docs/b.md": f"# B\n\n## Firing\n\n{FIRING}"})
    options = "--since", "HEAD", "--links", "--selectors", "list.txt"
    ran = mdsel("check", *options, "--update")
    assert ran.status == 0, ran.out
    assert re.findall(r"(?m)^[^?\n]+", Path("list.txt").read_text()) == ["guide::#coat", "b::#firing"]
    assert "warnings" not in mdsel("check", *options).json


def test_a_repository_keeps_renamed_anchors(change, lost):
    tools, readme = f"# Tools\n\n{TOOLS}", "\ufeff" + RENAMED["guide.md"].replace("\n", "\r\n")
    change({"/README.md": GUIDE, "/A.md": tools}, {"/README.md": readme, "/B.md": tools})
    assert lost("--github", "--update")[0] == lost("--github")[0] == {}
    assert Path("README.md").read_bytes().decode() == readme.replace("Coat", 'Coat<span id="glaze"></span>')


@pytest.mark.parametrize("options", [[], ["--github"]])
def test_several_sites_in_one_folder(write, git, lost, options):
    write({"one/mkdocs.yml": "site_name: s\n", "two/zensical.toml": '[project]\nsite_name = "s"\n'})
    write({"one/docs/a.md": GUIDE, "two/docs/a.md": f"# Tools\n\n{TOOLS}", "README.md": "# Both\n"})
    git("git init -q . && save && mv one/docs/a.md one/docs/b.md && mv two/docs/a.md two/docs/c.md")
    assert lost("--update", *options)[0] == {} and lost(*options) == ({}, [])
    assert "a.md: b.md" in Path("one/mkdocs.yml").read_text() and "c.md" in Path("two/zensical.toml").read_text()


def test_a_heading_that_an_embed_shows_gets_no_redirect(change, lost, mdsel):
    embedding = {"e.md": '# E\n\n--mdsel-- "guide::#glaze"\n'}
    change({"guide.md": GUIDE, **embedding}, {"b.md": GUIDE, **embedding}, "markdown_extensions: [mdsel]\n")
    assert lost("--update")[0] == {}
    assert "e.md#" not in Path("mkdocs.yml").read_text()


@pytest.mark.parametrize("host", ["mkdocs", "zensical"])
def test_a_move_that_is_undone_by_hand_reverses_its_redirect(change, lost, host):
    change({"b.md": GUIDE}, {"a.md": GUIDE}, redirects("a.md: b.md"))
    assert lost("--host", host)[0]["/b/"] == ["/a/"]
    assert lost("--update", "--host", host)[0] == {}
    assert re.findall(r"\w.md: \w.md", Path("mkdocs.yml").read_text()) == ["b.md: a.md"]


def test_a_comment_after_the_dash_of_a_plugin_is_no_obstacle(change, lost):
    change({"guide.md": GUIDE}, {"b.md": GUIDE}, "plugins:\n  - # built-in\n    search\n")
    assert lost("--update")[0] == {}
    assert "    search\n  - redirects:\n" in Path("mkdocs.yml").read_text()


@pytest.mark.host
def test_a_plugin_that_was_added_for_redirects_publishes_only_on_request(change, lost, shell):
    change({"guide.md": GUIDE}, SPLIT)
    lost("--update")
    assert shell("mkdocs build --strict && mdsel build --out ../built && mdsel export --out ../exported").status == 0
    assert not [path for path in Path("site").rglob("*") if path.suffix in (".md", ".txt") or "mdsel" in path.name]
    assert all(
        Path("..", folder, name).exists() for folder in ("built", "exported") for name in ("llms.txt", "a/index.md")
    )
