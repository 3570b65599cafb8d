"""Fixtures that build sites, serve them on loopback, and open them in Chromium. Each site is built once."""

import os
import shutil
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
THEMES = {
    "material": "{name: material, font: false, features: [navigation.instant]}",
    "mkdocs": "{name: mkdocs, highlightjs: false}",
}
GUIDE = """# Install

Go [home](index.md) first. <!-- private -->

- See [the first][home] item.
- The last item.

Term
:   Its description.

=== "one"

    ```
    first code
    ```

=== "two"

    ```
    second code
    ```

## Odd {{id='"><img/src=x/onerror=document.title=1'}}

{filler}## Tools

| name | use |
|---|---|
| rope | ties |

??? note

{tabs}    === "uv"

        ```
        uv add x
        ```

{text}

[home]: index.md
"""
FILLER = "".join(f"Filler {number}.\n\n" for number in range(40))
BEFORE = GUIDE.format(filler=FILLER, tabs="", text="Will change.\n\nWill leave.\n\nWill go.")
AFTER = GUIDE.format(filler=FILLER, tabs='    === "pip"\n\n        ```\n        pip\n        ```\n\n', text="Changed.")


# Two versions of a site without `site_url`. The blocks that are named "twin" have the same content as another block.
NEWS = """# Café

Go [home](index.md), [up](../other/) or to [the root](/top).

```
[home](index.md) https://site.invalid/
```
"""
RELEASES = {
    "first": {
        "index.md": "# Home\n\nFar twin, edited.\n\nFar twin, deleted.",
        "news.md": f"{NEWS}\nOld news.",
        "tasks.md": (
            "# Tasks\n\n## Edit\n\n```\nnear twin, edited\n```\n\nFar twin, edited.\n\n"
            "## Delete\n\n```\nnear twin, deleted\n```\n\nFar twin, deleted.\n\n"
            "## Move\n\nGoes near.\n\nGoes far.\n\nStays.\n\nStays too.\n\n"
            "## Rest\n\n```\nnear twin, edited\n```\n\n```\nnear twin, deleted\n```"
        ),
    },
    "second": {
        "index.md": "# Home\n\nFar twin, edited.\n\nFar twin, deleted.\n\nGoes far.",
        "news.md": f"{NEWS}\nFresh news.\n\nOld news.",
        "tasks.md": (
            "# Tasks\n\n## Edit\n\n```\nnew code\n```\n\nNew text.\n\n## Delete\n\n"
            "## Move\n\nStays.\n\nStays too.\n\n"
            "## Rest\n\n```\nnear twin, edited\n```\n\n```\nnear twin, deleted\n```\n\nGoes near."
        ),
    },
}


class _Handler(SimpleHTTPRequestHandler):
    """A server that sends no charset, and lets browsers cache JSON files."""

    def send_head(self):
        del self.headers["If-Modified-Since"]  # Two builds may have the same time, to the second.
        return super().send_head()

    def end_headers(self):
        self.send_header("Cache-Control", "max-age=600" if ".json" in self.path else "no-cache")
        super().end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def _serving(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def _build(folder, theme, pages, settings=""):
    (folder / "docs").mkdir(parents=True)
    for name, text in pages.items():
        (folder / "docs" / name).write_text(text, "utf-8")
    (folder / "mkdocs.yml").write_text(
        f"site_name: s\ntheme: {THEMES[theme]}\n{settings}\n"
        "plugins: [search, {mdsel: {inspector: true, copy_button: true}}]\n"
        "markdown_extensions: [attr_list, def_list, pymdownx.details, "
        "pymdownx.superfences, {pymdownx.tabbed: {alternate_style: true}}]"
    )
    subprocess.run([sys.executable, "-m", "mkdocs", "build", "--strict"], cwd=folder, check=True, capture_output=True)


@pytest.fixture(scope="module")
def earlier_guide():
    return BEFORE


@pytest.fixture(scope="session")
def site_in(tmp_path_factory):
    """Return a function that returns the URL of the guide's site in a theme."""
    pages = {
        "index.md": "# Home\n\nRead [the guide](guide.md) or [notes](notes.md).\n\nWill leave.",
        "notes.md": "---\nmdsel: false\n---\n# Notes\n\nUnpublished.",
        "wide.md": '# Wide\n\n--mdsel-- "index::block[-1]"\n\n<div style="width: 600px">x</div>',
        "guide.md": AFTER,
    }

    @cache
    def site_in(theme):
        folder = tmp_path_factory.mktemp(theme)
        url = servers.enter_context(_serving(folder / "site"))
        _build(folder, theme, pages, f"site_url: {url}")
        return url

    with ExitStack() as servers:
        yield site_in


@pytest.fixture(params=THEMES)
def site(request, site_in):
    """Return the URL of the guide's site. If the theme does not matter to a test, parametrize this with one."""
    return site_in(request.param)


@pytest.fixture(scope="session")
def releases(tmp_path_factory):
    """Yield the folder of the built RELEASES, and the URL that serves it."""
    folder = tmp_path_factory.mktemp("releases")
    for name, pages in RELEASES.items():
        _build(folder / name, "mkdocs", pages, "validation: {unrecognized_links: ignore}")
    with _serving(folder) as url:
        yield folder, url


@pytest.fixture
def deploy(releases):
    """Return a function that puts one of the RELEASES at /manual/. The first is there to begin with."""
    folder, _ = releases

    def deploy(name):
        shutil.rmtree(folder / "manual", ignore_errors=True)
        shutil.copytree(folder / name / "site", folder / "manual", copy_function=os.link)

    deploy("first")
    return deploy


@pytest.fixture
def visitor(browser, tmp_path):
    """Yield a page, and the URL that serves the folder `site` of the project that `write` makes."""
    with _serving(tmp_path / "project" / "site") as url:
        for page in _page(browser, url):
            yield page, url


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("these tests need Chromium on the PATH")
    expect.set_options(timeout=15_000)
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM)


def _page(browser, site, **device):
    with browser.new_context(base_url=site, permissions=["clipboard-read", "clipboard-write"], **device) as context:
        context.route(lambda url: not url.startswith(site), lambda route: route.abort())
        context.set_default_timeout(15_000)
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error.stack))
        yield page
        assert not [error for error in errors if "assets/mdsel" in error]


@pytest.fixture
def page(browser, site):
    yield from _page(browser, site)


@pytest.fixture
def reader(browser, releases, deploy):
    """Yield a page whose URLs are relative to the deployed release."""
    yield from _page(browser, f"{releases[1]}manual/")


@pytest.fixture
def phone(browser, site):
    yield from _page(browser, site, viewport={"width": 375, "height": 700}, has_touch=True, is_mobile=True)
