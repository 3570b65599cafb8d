import pytest
from playwright.sync_api import expect

CLIPBOARD = "navigator.clipboard.readText()"


def test_the_buttons_follow_the_reader_from_page_to_page(page, site):
    page.goto("")
    page.get_by_text("the guide").click()
    expect(page.get_by_role("link", name="View as Markdown")).to_have_attribute("href", f"{site}guide/index.md")
    page.get_by_role("button", name="Copy page").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate(CLIPBOARD) == page.request.get("guide/index.md").text()
    page.get_by_role("link", name="home", exact=True).click()
    page.get_by_role("link", name="notes", exact=True).click()
    expect(page.get_by_text("Unpublished")).to_be_visible()
    expect(page.locator(".mdsel-page, link[type='text/markdown']")).to_have_count(0)


def test_a_slow_or_failed_copy_is_shown_and_can_be_retried(reader):
    requests = []
    reader.route("**/*.mdsel.json*", lambda route: requests.append(route))
    reader.goto("news/")
    reader.get_by_role("button", name="Copy page").click()
    expect(reader.get_by_role("button", name="Loading…")).to_be_visible()
    requests[0].fulfill(status=404)
    expect(reader.locator(".mdsel-page")).to_contain_text("could not be loaded")
    reader.unroute("**/*.mdsel.json*")
    reader.get_by_role("button", name="Copy page").click()
    expect(reader.locator(".mdsel-page")).to_have_text("CopiedView as Markdown")
    reader.evaluate("Object.defineProperty(navigator, 'clipboard', {value: undefined})")  # Plain HTTP has no clipboard.
    reader.locator(".mdsel-page button").click()
    expect(reader.locator(".mdsel-page")).to_contain_text("did not allow it")


def test_the_view_is_decoded_correctly_though_the_server_sends_no_charset(reader):
    reader.goto("news/")
    reader.get_by_role("link", name="View as Markdown").click()
    expect(reader.locator("body")).to_contain_text("# Café")
    published = reader.request.get("news/index.md").body()
    assert published.startswith("# Café".encode()) and reader.locator("pre").text_content() == published.decode()


def test_without_a_site_url_the_copy_links_to_the_server_and_keeps_its_code(reader, releases):
    _, host = releases
    reader.goto("news/")
    reader.get_by_role("button", name="Copy page").click()
    expect(reader.get_by_role("button", name="Copied")).to_be_visible()
    assert reader.evaluate(CLIPBOARD) == (
        f"# Café\n\nGo [home]({host}manual/index.md), [up]({host}manual/other/) or to [the root]({host}top).\n\n"
        "```\n[home](index.md) https://site.invalid/\n```\n\nOld news.\n"
    )


def test_a_page_that_was_rebuilt_after_it_loaded_is_not_copied(reader, deploy):
    reader.goto("news/")
    reader.evaluate("navigator.clipboard.writeText('mine')")
    deploy("second")
    reader.get_by_role("button", name="Copy page").click()
    expect(reader.locator(".mdsel-page")).to_contain_text("Reload the page")
    assert reader.evaluate(CLIPBOARD) == "mine"


@pytest.mark.parametrize("site", ["material"], indirect=True)
def test_material_requests_no_sitemap_beside_the_markdown(page, site):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto("", wait_until="networkidle")
    page.evaluate("window.isFirstLoad = true")
    page.get_by_text("the guide").click()
    expect(page.get_by_role("link", name="View as Markdown")).to_have_attribute("href", f"{site}guide/index.md")
    assert page.evaluate("window.isFirstLoad")
    alternates = "[...document.head.querySelectorAll('link')].filter(e => e.relList.contains('alternate'))"
    assert page.evaluate(f"{alternates}.map(e => [e.type, e.href])") == [["text/markdown", f"{site}guide/index.md"]]
    assert [url for url in requests if "sitemap" in url] == [f"{site}sitemap.xml"]
