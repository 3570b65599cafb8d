"""A server with several sources, some of which are slow or down."""

import asyncio
import subprocess
import threading
import time

import pytest

from mdsel_ext.background import finished, in_background
from mdsel_ext.cancellation import Cancelled
from mdsel_ext.excerpts.outline import SEARCH_VIEW
from mdsel_ext.mcp.answers import Answers, Paging
from mdsel_ext.sources.files.options import ReadOptions
from mdsel_ext.sources.opening import open_source
from tests.mcp.talking import talk

OURS = {"repo/mkdocs.yml": "site_name: Notes", "repo/docs/a.md": "# A\n\nCone ten.\n", "repo/CHANGELOG.md": "# Changes"}


@pytest.fixture
def host(web_host, write):
    write(OURS)
    host = web_host(folder="www")
    host.deploy_pages(3)
    return host


async def until(condition):
    for _ in range(600):
        if condition():
            return
        await asyncio.sleep(0.05)
    raise TimeoutError


def test_each_source_is_named_and_can_be_chosen(host, mdsel):
    mdsel("export", "repo", "--out", "snap")
    url = host.url.replace("://", "://me:sesame@")

    async def conversation(client, call):
        assert f'"ours" (1 page), "kiln" ({host.url}), "Notes" (1 page)' in client.instructions
        await until(lambda: len([path for path in host.requests if path.endswith("/")]) == 4)  # No call has asked yet.
        found = await call("search", query="cone")
        assert sorted(hit["site"] for hit in found["results"]) == ["Notes", "kiln", "kiln", "kiln", "ours"]
        assert "lines and pins" in found["text"] and "sesame" not in str(found)
        for paths, count in (("kiln", 3), (host.url, 3), ("kiln/p1", 1), (["OURS", "notes"], 2)):
            assert len((await call("search", query="cone", paths=paths))["results"]) == count
        assert "The sites are ours, kiln, Notes" in await call("search", query="cone", paths="nothing")
        assert (await call("select", selector="p1::block", paths="kiln"))["matches"][0]["url"] == f"{host.url}p1/#p1"
        assert "kiln/p2::document  p2  (3 words)  [kiln]" in (await call("index"))["content"]
        assert (await call("links"))["content"] == "No link matches."
        assert "NOT_EDITABLE" in await call("edit", selector="kiln/p1::block", old="six", new="two")
        edited = await call("edit", selector="ours/a::block", old="ten", new="two")
        assert edited["files"] == ["repo/docs/a.md"]
        assert (await call("search", query="two"))["results"][0]["selector"] == "ours/a::#a"
        assert len(host.take_pages()) == 4

    talk(conversation, "ours=repo", f"kiln={url}", "snap/mdsel.json", "--allow-edits")


def test_a_snapshot_that_is_served_alone_has_its_site_s_name(host, mdsel):
    mdsel("export", "repo", "--out", "snap")

    async def conversation(client, call):
        assert 'documentation: "Notes" (1 page).' in client.instructions
        assert (await call("search", query="cone", paths="Notes"))["results"][0]["selector"] == "a::#a"

    talk(conversation, "snap/mdsel.json")


def test_a_url_without_a_name_is_announced_by_its_site_s_name_or_else_by_its_url(host, web_host):
    silent = web_host({"*": None})
    answers = Answers(open_source([host.url, silent.url], ReadOptions(), use_cache=True))
    answers.select(
        [], Paging(), selectors=["kiln/p1::block"]
    )  # The first is now quick to open, even on a busy machine.
    assert answers.site_descriptions() == [f'"Kiln" ({host.url})', f'"{silent.url}"']


def test_a_project_s_file_can_be_selected_with_two_sites(host, write):
    write({"other/mkdocs.yml": "site_name: Other", "other/docs/b.md": "# B"})

    async def conversation(client, call):
        (match,) = (await call("select", selector="CHANGELOG.md"))["matches"]
        assert (match["site"], match["file"]) == ("Notes", "repo/CHANGELOG.md")
        assert "not one of the served pages" in await call("search", query="x", paths="CHANGELOG.md")

    talk(conversation, "other", "repo")


def test_a_silent_host_delays_neither_the_start_nor_the_other_sources(host, monkeypatch):
    monkeypatch.setenv("MDSEL_TIMEOUT", "600")
    host.answers["*"] = None

    async def conversation(client, call):
        assert host.url in client.instructions
        waiting = asyncio.ensure_future(call("select", selector="block", paths="kiln"))
        await asyncio.sleep(0.5)
        assert (await call("select", selector="a::block"))["content"] == "Cone ten."
        assert (await call("search", query="cone", paths="Notes"))["results"][0]["site"] == "Notes"
        assert not waiting.done()
        waiting.cancel()

    talk(conversation, "repo", f"kiln={host.url}")


def test_the_server_ends_with_its_client_while_a_host_is_silent(host, monkeypatch):
    monkeypatch.setenv("MDSEL_TIMEOUT", "600")
    host.answers["/site/p1/"] = None
    with subprocess.Popen(["mdsel", "serve", host.url], stdin=subprocess.PIPE, stderr=subprocess.PIPE) as server:
        asyncio.run(until(lambda: "/site/p1/" in host.requests))
        assert (server.communicate(timeout=60)[1], server.returncode) == (b"", 0)


def test_a_source_that_is_down_is_reported_and_not_taken_for_a_miss(host):
    host.answers["*"] = (500, {}, b"")

    async def alone(client, call):
        for tool, arguments in (("search", {"query": "cone"}), ("index", {}), ("links", {})):
            assert "FETCH_FAILED" in await call(tool, **arguments)

    async def in_a_mix(client, call):
        found = await call("search", query="cone")
        assert len(found["results"]) == 1 and "kiln: It could not be read" in found["notes"][0]
        host.answers.clear()
        assert len((await call("search", query="cone"))["results"]) == 4

    talk(alone, host.url)
    talk(in_a_mix, "repo", f"kiln={host.url}")


def test_a_search_says_that_pages_were_skipped(host):
    host.deploy({"../robots.txt": "User-agent: *\nDisallow: /site/p1/"})
    answers = Answers(open_source([host.url], ReadOptions(), use_cache=True))
    found = answers.search([], Paging(), query="cone", max_results=None, **SEARCH_VIEW._asdict())
    assert len(found.cited) == 2 and "robots.txt does not allow reading 1 of" in found.notes[0]


def test_a_search_does_not_wait_long_for_a_slow_source(host, monkeypatch):
    monkeypatch.setattr("mdsel_ext.mcp.reading.PATIENCE_SECONDS", 0.2)
    released = threading.Event()
    host.answers["/site/p1/"] = lambda request: released.wait() and ()
    answers = Answers(open_source(["repo", f"kiln={host.url}"], ReadOptions(), use_cache=True))

    def search(*paths):
        return answers.search(list(paths), Paging(), query="cone", max_results=None, **SEARCH_VIEW._asdict())

    early = search()
    assert len(early.cited) == 1 and early.notes[0].startswith("kiln is still being read")
    released.set()
    assert len(search("kiln").cited) == 3 and len(search("Notes").cited) == 1


def test_cancelled_work_makes_no_more_requests(web_host):
    host, cancelled = web_host(), threading.Event()
    host.deploy_pages(300)
    host.answers["/site/p8/"], host.delay = lambda request: cancelled.set() or (), 0.02
    source = open_source([host.url], ReadOptions(), use_cache=True)
    with pytest.raises(Cancelled):
        finished(in_background(lambda: list(source.stream()), cancelled)).result()
    time.sleep(0.5)
    assert len(host.requests) < 40 and source.errors == [] and len(list(source.stream())) == 301


def test_a_call_that_the_client_cancels_stops(host):
    host.deploy_pages(60)
    host.answers |= {"/site/": None}  # The background reading waits for this first page, and so never gets to the last.
    released = threading.Event()
    host.answers["/site/p59/"] = lambda request: released.wait() and ()

    async def conversation(client, call):
        waiting = asyncio.ensure_future(call("select", selectors=["p59::block", "p58::block"]))
        await until(lambda: "/site/p59/" in host.requests)
        waiting.cancel()
        assert (await call("select", selector="p57::block"))["content"] == "Cone six."
        released.set()
        assert (await call("select", selector="p59::block"))["content"] == "Cone six."
        await asyncio.sleep(0.5)
        assert "/site/p58/" not in host.requests

    talk(conversation, host.url)


def test_the_server_follows_redirects_only_within_the_pages_that_are_asked_for(write):
    redirects = "{mdsel: {anchor_redirects: {'guide.md#glaze': 'glaze.md#glaze'}}}"
    write({"mkdocs.yml": f"plugins: [{redirects}]", "docs/guide.md": "# Guide", "docs/glaze.md": "# Glaze\n\nmix"})

    async def conversation(client, call):
        found = await call("select", selector="guide::#glaze")
        assert found["matches"][0]["selector"] == "glaze::#glaze" and "has moved to" in found["text"]
        assert "NO_MATCH" in await call("select", selector="guide::#glaze", paths="guide")
        assert "has moved to" in await call("edit", selector="guide::#glaze", old="mix", new="stir")

    talk(conversation, ".", "--allow-edits")
