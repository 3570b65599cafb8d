"""Sites on a loopback server."""

import functools
import http.server
import os
import threading
from pathlib import Path

import pytest

from mdsel_ext.mcp.answers import Answers, Paging, ToolFailure
from mdsel_ext.sources.files.options import ReadOptions
from mdsel_ext.sources.opening import open_source


@pytest.fixture
def serve(write):
    """Return a function that serves the working directory, and returns the site's URL and a list of the requests.

    `answers` overrides some paths, each with a status, headers and a body, or with None to never answer.
    """
    servers, ended = [], threading.Event()

    def serve(answers=()):
        seen = []

        class Handler(http.server.SimpleHTTPRequestHandler):
            def do_GET(self):
                if self.path not in answers:
                    super().do_GET()
                elif answers[self.path] is None:
                    ended.wait()
                else:
                    status, headers, body = answers[self.path]
                    self.send_response(status)
                    for header in headers.items():
                        self.send_header(*header)
                    self.end_headers()
                    self.wfile.write(body)

            def log_request(self, code="-", size="-"):
                if self.command == "GET":
                    seen.append((self.path.split("/")[2], int(code)))

            def log_error(self, *_):
                pass

        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=write({})))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return f"http://127.0.0.1:{server.server_port}/site/", seen

    yield serve
    ended.set()
    for server in servers:
        server.shutdown()
        server.server_close()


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
    assert seen == [("mdsel.json", 200), ("mdsel-pages", 200), *[("mdsel.json", 304)] * 3]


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


def test_a_site_with_only_llms_txt_is_read_from_the_pages_in_its_folder(serve, write, mdsel):
    (url, _), (other, seen) = serve(), serve()
    listed = f"# S\n\n## Docs\n\n- [A]({url}g/a/index.md): one\n- [B](b.html.md)\n- [C]({other}c.md)\n- [D](../d.md)"
    write(
        {"site/llms.txt": listed, "site/g/a/index.md": '# A\n\n--mdsel-- "b.md"', "site/b.html.md": "# B\r\n\r\ntide"}
    )
    ran = mdsel("index", url)
    assert [document["namespace"] for document in ran.data["documents"]] == ["g/a", "b"] and seen == []
    assert "a guess" in ran.json["warnings"][0] and "2 of its links" in ran.json["warnings"][1]
    assert mdsel("search", "tide", url).data["results"][0]["selector"] == "b::#b"
