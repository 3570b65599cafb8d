from playwright.sync_api import expect


def test_the_buttons_follow_the_reader_from_page_to_page(page, site):
    page.goto("")
    page.get_by_text("the guide").click()
    expect(page.get_by_role("link", name="View as Markdown")).to_have_attribute("href", f"{site}guide/index.md")
    page.get_by_role("button", name="Copy page").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == page.request.get("guide/index.md").text()
    page.get_by_role("link", name="home", exact=True).click()
    page.get_by_role("link", name="notes", exact=True).click()
    expect(page.get_by_text("Unpublished")).to_be_visible()
    expect(page.locator(".mdsel-page, link[type='text/markdown']")).to_have_count(0)


def test_the_button_reports_a_failed_copy(page):
    page.route("**/index.md", lambda route: route.fulfill(status=404))
    page.goto("guide/")
    page.get_by_role("button", name="Copy page").click()
    expect(page.locator(".mdsel-page")).to_contain_text("could not be loaded")
    page.unroute("**/index.md")
    page.evaluate("Object.defineProperty(navigator, 'clipboard', {value: undefined})")  # Plain HTTP has no clipboard.
    page.get_by_role("button", name="Copy page").click()
    expect(page.locator(".mdsel-page")).to_contain_text("did not allow it")
