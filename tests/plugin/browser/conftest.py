"""Fixtures that build a site in each theme, serve it on loopback, and open it in Chromium."""

import shutil
import subprocess
import sys
import threading
from functools import partial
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


class _Handler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def earlier_guide():
    return BEFORE


@pytest.fixture(scope="module", params=THEMES)
def site(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("browser")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, directory=folder / "site")) as server:
        url = f"http://127.0.0.1:{server.server_port}/"
        (folder / "docs").mkdir()
        (folder / "docs/index.md").write_text(
            "# Home\n\nRead [the guide](guide.md) or [notes](notes.md).\n\nWill leave."
        )
        (folder / "docs/notes.md").write_text("---\nmdsel: false\n---\n# Notes\n\nUnpublished.")
        (folder / "docs/wide.md").write_text(
            '# Wide\n\n--mdsel-- "index::block[-1]"\n\n<div style="width: 600px">x</div>'
        )
        (folder / "docs/guide.md").write_text(AFTER)
        (folder / "mkdocs.yml").write_text(
            f"site_name: s\nsite_url: {url}\ntheme: {THEMES[request.param]}\n"
            "plugins: [search, {mdsel: {inspector: true, copy_button: true}}]\n"
            "markdown_extensions: [attr_list, def_list, pymdownx.details, "
            "pymdownx.superfences, {pymdownx.tabbed: {alternate_style: true}}]"
        )
        subprocess.run(
            [sys.executable, "-m", "mkdocs", "build", "--strict"], cwd=folder, check=True, capture_output=True
        )
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield url
        server.shutdown()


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
def phone(browser, site):
    yield from _page(browser, site, viewport={"width": 375, "height": 700}, has_touch=True, is_mobile=True)
