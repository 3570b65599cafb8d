"""Benchmarks of reading a deployed site by its URL, from a server on the loopback address.

usage: python -m benchmarks.deployed [MKDOCS_CONFIG]

The site has 500 generated pages, and is built with Material for MkDocs. With a config, that site is measured too.
"""

import compileall
import http.server
import multiprocessing
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import httpx

import mdsel_ext
from benchmarks.github import cold
from benchmarks.measure import best, call, process, program, report, table_header
from benchmarks.scale import VOCABULARY, write_site

DELAY = 0.05  # The seconds that the server takes to answer a request.
PAGE_COUNT = 500


class SlowHandler(http.server.SimpleHTTPRequestHandler):
    """A handler that answers after a delay. It keeps connections open, as a real host does."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        time.sleep(DELAY)
        super().do_GET()

    def log_message(self, *_):
        pass


def fetch_one_by_one(urls):
    with httpx.Client() as client:
        for url in urls:
            client.get(url).raise_for_status()


def measure(config, query, scratch, wanted=""):
    """Build a site, and compare a search of it with fetching its pages one after another."""
    site, cache = scratch / "site", scratch / "cache"
    shutil.rmtree(site, ignore_errors=True)
    subprocess.run([program("mkdocs"), "build", "-q", "-f", config, "-d", site], check=True, cwd=config.parent)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), partial(SlowHandler, directory=site)) as server:
        # The server has a process of its own, so that it does not compete with the baseline for Python's lock.
        serving = multiprocessing.get_context("fork").Process(target=server.serve_forever, daemon=True)
        serving.start()
        url = f"http://127.0.0.1:{server.server_port}/"
        pages = sorted(site.rglob("index.html"))
        urls = [url + page.relative_to(site).as_posix().removesuffix("index.html") for page in pages]
        size = sum(page.stat().st_size for page in pages) / len(pages) / 1000
        first, again, baseline = best(
            3,
            cold(cache, "search", query, url),
            process(program("mdsel"), "search", query, url, cache=cache),
            call(fetch_one_by_one, urls),
        )
        read = mdsel_ext.load(url, cache=False).select("document")
        serving.terminate()
    assert len(read) >= len(urls) - 1, "Pages were skipped."
    what = f"{len(urls)} pages of {size:.0f} kB"
    report(f"first search of {what} / fetching them one by one", first.wall, baseline.wall, wanted)
    report("the same in CPU time", first.cpu, baseline.wall)
    report("a later search / fetching them one by one", again.wall, baseline.wall)


if __name__ == "__main__":
    compileall.compile_dir(Path(mdsel_ext.__file__).parent, quiet=1)
    table_header()
    with tempfile.TemporaryDirectory() as temporary:
        project = Path(temporary, "project")
        write_site(project, PAGE_COUNT - 1)
        (project / "docs/index.md").write_text("# Generated\n")
        with open(project / "mkdocs.yml", "a") as file:
            file.write("site_url: https://example.org/\ntheme: {name: material, font: false}\nplugins: []\n")
        measure(project / "mkdocs.yml", VOCABULARY[200], Path(temporary), "at most 0.33")
        for path in sys.argv[1:]:
            measure(Path(path).resolve(), "install", Path(temporary))
