"""Snapshots on a loopback server."""

import os
from pathlib import Path

import pytest

from mdsel_ext.excerpts.outline import SEARCH_VIEW
from mdsel_ext.mcp.answers import Answers, Paging, ToolFailure
from mdsel_ext.sources.files.options import ReadOptions
from mdsel_ext.sources.opening import open_source

VIEW = SEARCH_VIEW._asdict()


@pytest.fixture
def serve(web_host):
    """Return a function that starts a host, and returns the site's URL and the requests with their statuses."""

    def serve(answers=None):
        host = web_host(answers)
        return host.url, host.answered

    return serve


@pytest.fixture
def deploy(write, mdsel):
    times = iter(range(1_000_000, 2_000_000, 10))

    def deploy(text="one"):
        write({"docs/a.md": f"# A\n\n{text} [b](b.md)", "docs/b.md": f"# B\n\n{text}"})
        mdsel("export", "docs", "--out", "site")
        os.utime("site/mdsel.json", (next(times),) * 2)

    deploy()
    return deploy


def test_a_select_fetches_one_page_and_nothing_twice(serve, deploy, mdsel):
    url, seen = serve()
    for named in (url, url.rstrip("/"), f"{url}mdsel.json", f"{url}llms.txt"):
        assert mdsel("select", "a.md#a/block", named, "--portable", "-f", "markdown").out == f"one [b]({url}b.html)\n"
    assert [(path.split("/")[2], status) for path, status in seen] == [
        ("mdsel.json", 200),
        ("mdsel-pages", 200),
        *[("mdsel.json", 304)] * 3,
    ]


def test_a_deployment_that_is_rolled_back_is_followed(serve, deploy, mdsel):
    url, _ = serve()
    assert "one" in mdsel("select", "b.md", url).out
    deploy("older")
    os.utime("site/mdsel.json", (1_000, 1_000))
    assert "older" in mdsel("select", "b.md", url).out


def test_two_deployments_are_never_mixed(serve, deploy):
    source = open_source([serve()[0]], ReadOptions(), use_cache=True)
    assert "one" in source.get("a").text
    deploy("two")
    assert [page.namespace for page in source.stream()] == ["a"] and "redeployed" in source.errors[0].message
    assert [page.text.split()[1] for page in source.refreshed().stream()] == ["two", "two"]


def test_a_server_follows_a_deployment_and_opens_no_other_url(serve, deploy):
    (url, _), (other, seen) = serve(), serve()
    answers = Answers(open_source([url], ReadOptions(), use_cache=True))
    assert "one" in answers.select([], Paging(), selectors=["b.md"]).window.content
    deploy("two")
    assert "two" in answers.select([], Paging(), selectors=["b.md"]).window.content
    with pytest.raises(ToolFailure, match="NAMESPACE"):
        answers.index([other], Paging())
    assert seen == []


@pytest.mark.parametrize(
    ("answer", "code", "cause"),
    [
        ((404, {}, b""), "FILE_NOT_FOUND", "404"),
        ((503, {}, b""), "FETCH_FAILED", "503"),
        (None, "FETCH_FAILED", "within 1 s"),
        ((200, {}, b"<!DOCTYPE html><p>Hello"), "FILE_NOT_FOUND", "an HTML page"),
        ((200, {}, b'{"format": 1, "docu'), "BAD_SNAPSHOT", "not valid JSON"),
        ((200, {}, b'{"format": 2}'), "BAD_SNAPSHOT", "Upgrade"),
        ((200, {"Content-Length": str(1 << 30)}, b""), "FILE_TOO_LARGE", "100 MB"),
        ((302, {"Location": "mdsel.json"}, b""), "FETCH_FAILED", "more than 5 times"),
    ],
)
def test_the_error_for_a_bad_response_names_the_cause(serve, mdsel, monkeypatch, answer, code, cause):
    monkeypatch.setenv("MDSEL_TIMEOUT", "1")
    ran = mdsel("index", serve({"/site/mdsel.json": answer})[0])
    assert ran.codes == [code] and cause in ran.json["errors"][0]["message"]


def test_a_body_without_a_length_is_limited_too(serve, mdsel, monkeypatch):
    monkeypatch.setattr("mdsel_ext.limits.SNAPSHOT_BYTES", 1_000)
    assert mdsel("index", serve({"/site/mdsel.json": (200, {}, b" " * 2_000)})[0]).codes == ["FILE_TOO_LARGE"]


def test_a_redirect_is_followed_only_within_its_origin(serve, deploy, mdsel):
    other, seen = serve()
    ran = mdsel("index", serve({"/site/mdsel.json": (302, {"Location": f"{other}mdsel.json"}, b"")})[0])
    assert ran.codes == ["FETCH_FAILED"] and "another origin" in ran.out and seen == []
    Path("site/mdsel.json").rename("site/moved.json")
    assert mdsel("index", serve({"/site/mdsel.json": (302, {"Location": "moved.json"}, b"")})[0]).status == 0


@pytest.mark.parametrize(
    "damaged",
    [(200, {"ETag": '"same"'}, b'{"format": 1, "docu'), (200, {"ETag": '"same"', "Content-Length": "999"}, b"{")],
)
def test_a_damaged_index_is_not_cached(web_host, deploy, mdsel, damaged):
    host = web_host({"/site/mdsel.json": damaged})
    assert mdsel("index", host.url).status == 1
    host.answers["/site/mdsel.json"] = lambda request: (304, {}, b"") if request.headers["If-None-Match"] else ()
    assert mdsel("index", host.url).status == 0


def test_a_damaged_page_is_not_cached(web_host, deploy, mdsel):
    host = web_host({f"/{path}": (200, {}, b"{}") for path in Path("site/mdsel-pages").glob("*.json")})
    assert mdsel("select", "a.md", host.url).codes == ["BAD_SNAPSHOT"]
    host.answers.clear()
    assert mdsel("select", "a.md", host.url).status == 0


def test_the_pages_are_fetched_a_few_at_a_time_and_only_once(web_host, write, mdsel):
    write({f"docs/p{number}.md": f"# Cone {number}" for number in range(30)})
    mdsel("export", "docs", "--out", "site")
    host = web_host()
    host.delay = 0.05
    for _ in range(2):
        assert len(mdsel("search", "cone", host.url).data["results"]) == 30
    assert len(host.requests) == 32 and 2 <= host.most_running <= 6


def test_an_outage_is_answered_from_the_cache_until_the_host_is_back(web_host, deploy):
    host = web_host()
    answers = Answers(open_source([host.url], ReadOptions(), use_cache=True))
    assert answers.search([], Paging(), query="one", max_results=None, **VIEW).cited
    host.answers["*"] = (503, {}, b"")
    during = answers.search([], Paging(), query="one", max_results=None, **VIEW)
    assert len(during.cited) == 2 and "503" in during.notes[0] and "cached copy" in during.notes[0]
    host.requests.clear()
    assert "cached copy" in answers.search([], Paging(), query="one", max_results=None, **VIEW).notes[0]
    assert len(host.requests) == 1
    host.answers.clear()
    deploy("two")
    after = answers.search([], Paging(), query="two", max_results=None, **VIEW)
    assert len(after.cited) == 2 and after.notes == []
