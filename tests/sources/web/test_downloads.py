"""When a site without a snapshot is fetched again, and what happens while its host is down."""

import gzip
import os
import time

import pytest

from mdsel_ext.sources.files.options import ReadOptions
from mdsel_ext.sources.opening import open_source
from tests.web_host import html_page, sitemap


@pytest.fixture(params=["sitemap.xml", "llms.txt", "links"])
def host(web_host, request):
    host, dates = web_host(), set()

    def publish(word, date="2026-01-01"):
        lists = {"sitemap.xml": sitemap(host.url, "", "a/", date=date), "llms.txt": f"{date}\n- [H](./)\n- [A](a/)\n"}
        host.deploy({"": html_page("Home", links=["a/"]), "a/": html_page("A", f"<p>{word}</p>")})
        if request.param in lists and date not in dates:
            dates.add(date)
            host.deploy({request.param: lists[request.param]})
            # The host's clock may be hours ahead of the file system's.
            os.utime(f"site/{request.param}", (time.time() - 10,) * 2)

    host.publish, host.has_list = publish, request.param != "links"
    publish("one")
    return host


@pytest.fixture
def wait(monkeypatch):
    def wait(seconds):
        now = time.time
        monkeypatch.setattr(time, "time", lambda: now() + seconds)

    return wait


def test_pages_are_fetched_again_when_their_list_changes_or_after_an_hour(host, mdsel, wait):
    def read():
        return mdsel("select", "block", host.url, "-f", "text").out.strip(), host.take_pages()

    assert read() == ("one", ["", "a/"])
    host.publish("two")
    wait(3_500)
    assert read() == ("one", [])
    wait(200)
    assert read() == ("two", ["", "a/"])
    host.publish("three", date="2026-01-02")
    assert read() == (("three", ["", "a/"]) if host.has_list else ("two", []))


def test_a_running_server_follows_the_same_rules(host, wait):
    source = open_source([host.url], ReadOptions(), use_cache=True)
    assert "one" in source.get("a").text and source.refreshed() is source
    host.publish("two")
    wait(3_700)
    assert "two" in (source := source.refreshed()).get("a").text
    host.publish("three", date="2026-01-02")
    assert ("three" if host.has_list else "two") in source.refreshed().get("a").text


def test_an_unchanged_page_is_not_downloaded_again(host, mdsel, wait):
    page = (200, {"ETag": '"1"', "Content-Type": "text/html"}, html_page("A", "<p>one</p>"))
    host.answers["/site/a/"] = lambda request: (304, {}, b"") if request.headers["If-None-Match"] == '"1"' else page
    for _ in range(2):
        assert mdsel("select", "a::block", host.url, "-f", "text").out == "one\n"
        wait(3_700)
    assert [status for path, status in host.answered if path == "/site/a/"] == [200, 304]


@pytest.mark.parametrize("is_closed", [True, False])
def test_an_outage_is_answered_from_the_cache_with_one_warning(host, mdsel, wait, is_closed):
    mdsel("index", host.url)
    wait(100_000)
    host.requests.clear()
    host.close() if is_closed else host.answers.update({"*": (500, {}, b"")})
    ran = mdsel("search", "one", host.url)
    assert (ran.status, ran.data["results"][0]["selector"]) == (0, "a::#a") and len(host.requests) <= 1
    assert sum("The cached copy from" in warning for warning in ran.json["warnings"]) == 1


def test_a_page_that_is_not_cached_is_an_error_in_an_outage(host, mdsel):
    mdsel("select", "index::document", host.url)
    host.answers["*"] = (500, {}, b"")
    assert mdsel("select", "a::block", host.url).codes == ["FETCH_FAILED"]


@pytest.mark.parametrize(
    "damaged",
    [
        (200, {"Content-Type": "text/html", "Content-Length": "999"}, "<h1>A</h1><p>on"),
        (200, {"Content-Type": "text/html", "Content-Encoding": "gzip"}, gzip.compress(b"<h1>A</h1><p>one")[:-9]),
        (403, {}, b""),
    ],
)
def test_a_page_that_was_cut_off_or_refused_is_fetched_again(host, mdsel, damaged):
    host.answers["/site/a/"] = damaged
    assert mdsel("index", host.url).codes == ["FETCH_FAILED"]
    host.answers.clear()
    assert mdsel("select", "block", host.url, "-f", "text").out == "one\n"


@pytest.mark.parametrize("body", ["<html><h1>A</h1><p>on", ""])
def test_a_page_that_may_be_cut_off_gets_a_warning_and_is_not_cached(host, mdsel, body):
    host.answers["/site/a/"] = (200, {"Content-Type": "text/html"}, body)
    assert "may have been cut off" in mdsel("index", host.url).out
    host.answers["/site/a/"] = (200, {"Content-Encoding": "gzip"}, gzip.compress(html_page("A", "<p>one").encode()))
    ran = mdsel("select", "block", host.url, "-f", "text")
    assert ran.out == "one\n" and "cut off" not in ran.err


def test_a_running_server_asks_again_for_a_page_that_was_refused(host):
    host.answers["/site/a/"] = (403, {}, b"")
    source = open_source([host.url], ReadOptions(), use_cache=True)
    assert len(list(source.stream())) == 1 and source.refreshed() is source
    host.answers.clear()
    assert len(list(source.refreshed().stream())) == 2


def test_a_list_with_the_same_content_and_a_later_time_means_a_new_deployment(web_host, mdsel):
    host = web_host()
    host.deploy_pages(1)
    source = None
    for modified, pages in ((2_000, ["", "p0/"]), (1_000, []), (3_000, ["", "p0/"]), (3_000, [])):
        os.utime("site/sitemap.xml", (modified, modified))
        source = source.refreshed() if source else open_source([host.url], ReadOptions(), use_cache=True)
        assert len(list(source.stream())) == 2 and host.take_pages() == pages


def test_a_list_that_is_made_for_each_request_is_not_a_new_deployment(web_host, mdsel, wait):
    host = web_host()
    host.deploy_pages(1)
    listed = sitemap(host.url, "", "p0/")

    def made_now(request):
        now = request.date_time_string()
        request.date_time_string = lambda: now  # The header `Date` must not be a second later.
        return 200, {"Last-Modified": now}, listed

    host.answers["/site/sitemap.xml"] = made_now
    for pages in (["", "p0/"], []):
        assert mdsel("index", host.url).status == 0 and host.take_pages() == pages
        wait(100)
