"""Several sources as one."""

import json
from pathlib import Path

import pytest

import mdsel_ext
from mdsel_ext.sources.names import name_from_url
from tests.web_host import html_page, sitemap

REPO = {
    "repo/mkdocs.yml": "site_name: Ours\nsite_url: https://example.org/ours/\nplugins: [mdsel]",
    "repo/docs/index.md": "# Notes\n\nOrder zircon. See [more](guide/more.md#more) and [none](gone.md).\n",
    "repo/docs/guide/more.md": '# More\n\n--mdsel-- "index::#notes/block[0]"\n',
    "repo/CHANGELOG.md": "# Changes\n",
}


@pytest.fixture
def host(web_host, write, mdsel):
    """Return the host of a site called Kiln. A project is in `repo`, and the snapshot of Tides is in `snap`."""
    write({**REPO, "tides/mkdocs.yml": "site_name: Tides", "tides/docs/index.md": "# Sea\n\nNo zircon [here](#gone)."})
    mdsel("export", "tides", "--out", "snap")
    host = web_host(folder="www")
    host.deploy(
        {"": html_page("Home", '<p><a href="glaze/">Glaze</a></p>'), "sitemap.xml": sitemap(host.url, "", "glaze/")}
    )
    host.deploy({"glaze/": html_page("Zircon", "<p>It makes a glaze white.</p>")})
    host.all = ["ours=repo", f"kiln={host.url}", "sea=snap/mdsel.json"]
    return host


def selectors(ran):
    return [result["selector"] for result in ran.data.get("results") or ran.data["matches"]]


def test_search_ranks_all_sources_in_one_list(host, mdsel):
    ran = mdsel("search", "zircon", *host.all)
    assert selectors(ran)[0] == "kiln/glaze::#zircon" and ran.status == 0
    cited = {result["site"]: (result["file"], result.get("url")) for result in ran.data["results"]}
    assert cited["kiln"] == ("kiln/glaze.md", f"{host.url}glaze/#zircon") and cited["sea"] == ("sea/index.md", None)
    assert cited["ours"][0].startswith("repo/docs/")
    for result in ran.data["results"]:
        assert selectors(mdsel("select", result["selector"], *host.all)) == [result["selector"]]
    assert selectors(mdsel("search", "zircon", *host.all, "--include", "kiln/")) == ["kiln/glaze::#zircon"]
    assert selectors(mdsel("search", "zircon", *host.all, "--include", "guide/more.md")) == ["ours/guide/more::#more"]


def test_every_reading_command_accepts_the_mix(host, mdsel):
    sites = ["ours", "ours", "kiln", "kiln", "sea"]
    assert [document["site"] for document in mdsel("index", *host.all).data["documents"]] == sites
    assert [json.loads(line)["site"] for line in mdsel("chunks", *host.all).out.splitlines()] == sites
    assert [match["site"] for match in mdsel("read", "heading", *host.all).data["matches"]] == sites
    assert mdsel("select", "heading", *host.all, "-f", "html").out.count("<h1") == 5
    links = [(link["from"], link["status"], link.get("to")) for link in mdsel("links", *host.all).data["links"]]
    assert links == [
        ("kiln/index::#home/block:paragraph[0]", "ok", "kiln/glaze::document"),
        ("ours/guide/more::#more", "ok", "ours/index::#notes/block:paragraph[0]"),
        ("ours/index::#notes/block:paragraph[0]", "ok", "ours/guide/more::#more"),
        ("ours/index::#notes/block:paragraph[0]", "broken", None),
        ("sea/index::#sea/block:paragraph[0]", "broken", None),
    ]
    assert [link["url"] for link in mdsel("links", *host.all, "--to", "ours/guide/more").data["links"]] == [
        "guide/more.md#more"
    ]
    assert [link["site"] for link in mdsel("links", *host.all, "--from", "kiln/index").data["links"]] == ["kiln"]


def test_check_follows_links_in_each_source_and_selectors_in_all(host, mdsel, write):
    pin = mdsel("select", "kiln/glaze::block", *host.all).data["matches"][0]["pin"]
    write({"list.txt": f"ours/index.md#notes\nkiln/index::block?pin={pin}\nsea/index::#nothing\n"})
    ran = mdsel("check", "--links", "--selectors", "list.txt", "--update", *host.all)
    assert [(error["code"], error["file"]) for error in ran.json["errors"]] == [
        ("BROKEN_LINK", "repo/docs/index.md"),
        ("BROKEN_LINK", "sea/index.md"),
        ("NO_MATCH", "list.txt"),
    ]
    assert f"kiln/glaze::#zircon/block:paragraph[0]?pin={pin}" in Path("list.txt").read_text()


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("OURS/guide/more.md#more", "ours/guide/more::#more"),
        ("ours/guide/more#more", "ours/guide/more::#more"),
        ("guide/more.md", "ours/guide/more::document"),
        ("glaze::heading", "kiln/glaze::#zircon"),
        ("ours/CHANGELOG.md", "ours/CHANGELOG::document"),
        ("CHANGELOG.md", "ours/CHANGELOG::document"),
        ("https://example.org/ours/guide/more/#more", "ours/guide/more::#more"),
        ("{url}glaze/#zircon", "kiln/glaze::#zircon"),
    ],
)
def test_the_ways_to_name_a_page(host, mdsel, given, expected):
    assert selectors(mdsel("select", given.format(url=host.url), *host.all)) == [expected]


def test_a_page_that_several_sources_have_needs_its_source_s_name(host, mdsel, write):
    write({"tides/docs/guide/more.md": b"\xff"})
    for name in ("index::document", "guide/more.md"):
        (error,) = mdsel("select", name, "ours=repo", "sea=tides").json["errors"]
        assert error["code"] == "AMBIGUOUS_NAMESPACE" and len(error["suggestions"]) == 2


def test_a_selector_opens_only_the_source_that_it_names(host, mdsel, web_host):
    other = web_host()
    assert mdsel("select", "ours/index::block", *host.all).status == 0 and host.requests == []
    assert mdsel("select", "kiln/glaze::block", f"other={other.url}", *host.all).status == 0
    assert (host.take_pages(), other.requests) == (["glaze/"], [])


def test_a_snapshot_or_a_url_takes_its_site_s_name(host, mdsel, write):
    def names(*paths):
        return sorted(mdsel_ext.load(*paths))

    assert names("repo", host.url, "snap/mdsel.json") == [
        "Kiln/glaze",
        "Kiln/index",
        "Tides/index",
        "guide/more",
        "index",
    ]
    assert selectors(mdsel("select", "tides/index::heading", "repo", "snap/mdsel.json")) == ["Tides/index::#sea"]
    write({"local/tides/a.md": "# A"})
    assert names("local", "snap/mdsel.json") == ["Tides-2/index", "tides/a"]
    index = json.loads(Path("snap/mdsel.json").read_text())
    del index["site_name"]  # An earlier release did not write it.
    write({"snap/mdsel.json": json.dumps(index)})
    assert names("snap/mdsel.json", "./snap/mdsel.json") == ["Tides-2/index", "Tides/index"]
    Path("snap/llms.txt").unlink()
    assert "snap/index" in names("repo", "snap/mdsel.json")


@pytest.mark.host
@pytest.mark.parametrize("theme", ["material", "mkdocs", "readthedocs"])
def test_the_name_of_a_built_site(web_host, write, shell, theme):
    config = f"site_name: Kiln - a guide\ntheme: {{name: {theme}, font: false}}"
    write({"mkdocs.yml": config, "docs/index.md": "---\ntitle: Start\n---\n# Hi", "docs/a.md": "# A", "b.md": ""})
    assert shell("mkdocs build -q").status == 0
    assert sorted(mdsel_ext.load("b.md", web_host().url)) == ["Kiln - a guide/a", "Kiln - a guide/index", "b"]


@pytest.mark.parametrize("broken", ["x=gone", "x=gone.json", "x={url}gone/", "http://127.0.0.1:{port}/"])
def test_a_source_that_fails_does_not_stop_the_others(host, mdsel, unused_port, broken):
    ran = mdsel("search", "zircon", broken.format(url=host.url, port=unused_port), *host.all)
    assert (ran.status, len(ran.codes), len(selectors(ran))) == (4, 1, 4)


def test_sources_that_all_fail(write, mdsel):
    assert mdsel("search", "x", "a=gone", "b=gone.json").status == 1
    with pytest.raises(mdsel_ext.MdselError, match="gone"):
        mdsel_ext.load("a=gone", "b=gone.json")


def test_what_is_a_name(write, mdsel, monkeypatch):
    monkeypatch.setenv("HOME", str(write({"a=b/c.md": "# C", "one/d.md": "# D", "two/e.md": "# E", "x/n/f.md": "# F"})))
    assert list(mdsel_ext.load("a=b")) == ["c"] and list(mdsel_ext.load("my docs=a=b")) == ["my docs/c"]
    assert list(mdsel_ext.load("n=~/one", "n=two")) == ["n/d", "n/e"]
    for paths in (["=one"], ["n="], ["a:b=one"], ["n=one", "n=x.json"]):
        assert mdsel("index", *paths).status == 2
    ran = mdsel("index", "x", "n=one")
    assert (ran.status, ran.codes) == (4, ["AMBIGUOUS_NAMESPACE"]) and "x/n/f.md" in ran.out


def test_a_collection_of_several_sources(host):
    site = mdsel_ext.load(host.all)
    assert site["kiln/glaze"].select_one("heading") == site.select_one("#zircon") and "glaze" not in site
    assert site.search("white")[0].result["site"] == "kiln" and site.errors == []


def test_only_local_files_can_be_changed(host, mdsel):
    for selector in ("kiln/glaze::block", "sea/index::block"):
        assert mdsel("edit", selector, *host.all, "--delete").codes == ["NOT_EDITABLE"]
    assert mdsel("edit", "block", *host.all[1:], "--delete").codes == ["NOT_EDITABLE"]
    host.requests.clear()
    edited = mdsel("edit", "ours/index.md#notes/block", *host.all, "--replace", "See [it](guide/more.md#more).")
    assert edited.data["selector"] == "ours/index::#notes/block:paragraph[0]"
    assert mdsel("rename", "#more", "Most", *host.all).data["selector"] == "ours/guide/more::#most"
    assert mdsel("mv", "ours/guide/more.md", "ours/most.md", *host.all, "tides").status == 0
    assert mdsel("mv", "most.md", "all.md", *host.all).status == 0
    assert Path("repo/docs/index.md").read_text() == "# Notes\n\nSee [it](all.md#most).\n" and host.requests == []


def test_a_change_is_made_in_one_source(host, mdsel):
    paths = ["ours=repo", "sea=tides"]
    assert mdsel("edit", "block", *paths, "--old", "zircon", "--new", "x", "--all").codes == ["NOT_ONE_MATCH"]
    assert mdsel("mv", "index.md", "a.md", *paths).codes == ["NOT_ONE_MATCH"]
    assert mdsel("mv", "ours/index.md", "sea/a.md", *paths).codes == ["NOT_EDITABLE"]
    assert mdsel("export", paths[0], "--out", "out").status == mdsel("diff", "--git", "HEAD", paths[0]).status == 2


def test_a_project_s_file_that_two_sites_have_gets_a_warning(host, mdsel, write):
    write({"tides/CHANGELOG.md": "# Others"})
    ran = mdsel("select", "CHANGELOG.md", "repo", "tides", "-f", "text")
    assert ran.out == "Changes\n" and "not tides/CHANGELOG.md" in ran.err


def test_a_site_whose_name_cannot_be_read_is_reported(host, web_host, mdsel):
    first = web_host({"/site/": (500, {}, b"")}, folder="first")
    first.deploy_pages(1)
    ran = mdsel("select", "Kiln/index::document", first.url, host.url)
    assert (ran.status, [error["file"] for error in ran.json["errors"]]) == (4, [first.url])


def test_many_urls_that_fail_get_a_name_and_an_error_each(host, mdsel):
    ran = mdsel("index", *(f"{host.url}{number}/gone/" for number in range(30)))
    assert ran.codes == ["FILE_NOT_FOUND"] * 30


def test_a_list_of_local_selectors_is_checked_without_a_request(host, mdsel, write):
    write({"list.txt": "ours/index::#notes"})
    assert mdsel("check", "--selectors", "list.txt", *host.all).status == 0 and host.requests == []


@pytest.mark.parametrize(
    ("path", "name"), [("/kiln/", "kiln"), ("/kiln/en/latest/", "kiln"), ("/2.1/", "example.org"), ("/", "example.org")]
)
def test_the_name_of_a_site_that_states_none(path, name):
    assert name_from_url(f"https://example.org{path}") == name


def test_a_named_source_gets_the_warning_about_github_s_links(write, mdsel):
    write({"notes/README.md": "# A & b\n\n[a](#a--b)\n"})
    assert "--github" in mdsel("links", "n=notes", "--from", "n/README.md").out
