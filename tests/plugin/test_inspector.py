import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="the inspector's tests need Chromium on the PATH")
playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

THEMES = {
    "material": "{name: material, font: false, features: [navigation.instant]}",
    "mkdocs": "{name: mkdocs, highlightjs: false}",
}
PAGE = (
    "# Install\n\nGo [home](index.md) first.\n\n## Odd {id='\"><img/src=x/onerror=document.title=1'}\n\n"
    + "Filler.\n\n" * 40
    + '## Tools\n\n??? note\n\n    === "pip"\n\n        Use pip.\n\n'
    '    === "uv"\n\n        ```\n        uv add x\n        ```\n'
)
CODE = "#tools/block:admonition[0]/block:tab[1]/block:code[0]"


@pytest.fixture(scope="module", params=THEMES)
def site(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("inspector")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder / "site")) as server:
        url = f"http://127.0.0.1:{server.server_port}/"
        (folder / "docs").mkdir()
        (folder / "docs/index.md").write_text("# Home\n\nRead [the guide](guide.md).")
        (folder / "docs/guide.md").write_text(PAGE)
        (folder / "mkdocs.yml").write_text(
            f"site_name: s\nsite_url: {url}\ntheme: {THEMES[request.param]}\n"
            f"plugins: [search, {{mdsel: {{inspector: true}}}}]\n"
            "markdown_extensions: [attr_list, pymdownx.details, "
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
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser, site):
    with browser.new_context(base_url=site, permissions=["clipboard-read", "clipboard-write"]) as context:
        context.route(lambda url: not url.startswith(site), lambda route: route.abort())
        yield context.new_page()


def copied(page, name):
    page.get_by_role("button", name=f"Copy {name}").click()
    expect(page.locator(".mdsel-words")).to_have_text("Copied")
    return page.evaluate("navigator.clipboard.readText()")


def test_pointing_shows_the_selector_and_shifts_nothing(page, site):
    page.goto("")
    page.get_by_text("Read").hover()
    expect(page.locator(".mdsel-selector")).to_have_text("index::#home/block:paragraph[0]")
    page.get_by_text("the guide").click()
    expect(page.get_by_text("first.")).to_be_visible()
    boxes = "[...document.querySelectorAll('[data-mdsel], body')].map(e => JSON.stringify(e.getBoundingClientRect()))"
    before = page.evaluate(boxes)
    page.get_by_text("first.").hover()
    expect(page.locator(".mdsel-selector")).to_have_text("guide::#install/block:paragraph[0]")
    expect(page.locator(".mdsel-words")).to_have_text("3 words")
    assert page.evaluate(boxes) == before
    assert [copied(page, name) for name in ("selector", "embed", "link", "markdown")] == [
        "guide::#install/block:paragraph[0]",
        '--mdsel-- "guide::#install/block:paragraph[0]"',
        f"{site}guide/#mdsel=%23install%2Fblock%3Aparagraph%5B0%5D",
        "Go [home](index.md) first.",
    ]


def test_the_keyboard_reaches_blocks_and_the_bar(page):
    page.goto("guide/")
    page.get_by_role("link", name="home", exact=True).focus()
    expect(page.locator(".mdsel-selector")).to_have_text("guide::#install/block:paragraph[0]")
    page.keyboard.press("Alt+ArrowDown")
    expect(page.locator(".mdsel-selector")).to_contain_text('guide::#"><img%2Fsrc=x')
    assert page.locator(".mdsel-bar img").count() == 0
    page.keyboard.press("Alt+Enter")
    expect(page.get_by_role("button", name="Copy selector")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator(".mdsel-bar")).to_be_hidden()


@pytest.mark.parametrize("by_click", [False, True])
def test_a_link_opens_the_tab_and_details_around_its_block(page, site, by_click):
    link = f"{site}guide/#mdsel={CODE}"
    if by_click:
        page.goto("")
        page.get_by_text("the guide").evaluate("(element, link) => element.href = link", link)
        page.get_by_text("the guide").click()
    else:
        page.goto(link)
    expect(page.locator(".mdsel-target")).to_have_attribute("data-mdsel", CODE)
    expect(page.locator(".mdsel-target")).to_be_in_viewport()
