import re

import pytest
from playwright.sync_api import expect

CLIPBOARD = "navigator.clipboard.readText()"
one_theme = pytest.mark.parametrize("site", ["material"], indirect=True)
# Returns the readable or clickable elements that the handle covers.
COVERED = """() => {
    const box = document.querySelector('.mdsel-handle').getBoundingClientRect();
    return document.elementsFromPoint(box.right - 1, box.top + 5).filter(e => e.closest('[data-mdsel], a, header'));
}"""


def inspect(page, text):
    """Open the toolbar for a text's block, moving the pointer across the margins as a reader would."""
    page.get_by_text(text).first.hover()
    box = page.locator(".mdsel-handle").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 10, steps=20)
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + 10)
    return page.locator(".mdsel-selector")


def copied(page, name):
    page.get_by_role("button", name=f"Copy {name}", exact=True).click()
    expect(page.locator(".mdsel-words")).to_have_text("Copied")
    return page.evaluate(CLIPBOARD)


def test_the_bar_copies_and_shifts_nothing(page, site):
    page.goto("")
    page.get_by_text("the guide").click()
    expect(page.get_by_text("first.")).to_be_visible()
    page.wait_for_load_state("networkidle")
    boxes = "[...document.querySelectorAll('[data-mdsel], body')].map(e => JSON.stringify(e.getBoundingClientRect()))"
    before = page.evaluate(boxes)
    expect(inspect(page, "See")).to_have_text("guide::#install/block:list[0]/block:item[0]")
    assert page.evaluate(boxes) == before
    pin = page.get_by_text("See").get_attribute("data-mdsel-pin")
    assert [copied(page, name) for name in ("selector", "embed", "link", "markdown")] == [
        "guide::#install/block:list[0]/block:item[0]",
        '--mdsel-- "guide::#install/block:list[0]/block:item[0]"',
        f"{site}guide/?mdsel-unique={pin}#mdsel=%23install%2Fblock%3Alist%5B0%5D%2Fblock%3Aitem%5B0%5D%3Fpin%3D{pin}",
        f"- See [the first][home] item.\n\n[home]: {site}",
    ]
    page.get_by_role("button", name="Go to the block around").click()
    expect(page.locator(".mdsel-selector")).to_have_text("guide::#install/block:list[0]")
    expect(inspect(page, "first.")).to_have_text("guide::#install/block:paragraph[0]")
    assert copied(page, "markdown").strip() == f"Go [home]({site}) first."
    page.get_by_role("button", name="Close the inspector").click()
    expect(page.locator(".mdsel-bar")).to_be_hidden()


def test_the_frame_surrounds_all_of_a_definition_and_of_a_section(page):
    page.goto("guide/")
    for pointed, selector, last in (
        ("Its description", "definition[0]", "Its description"),
        ("rope", "#tools", "Changed"),
    ):
        inspect(page, pointed)
        if selector == "#tools":
            page.get_by_role("button", name="Go to the block around").click()
        assert page.locator(".mdsel-selector").text_content().endswith(selector)
        frame, end = page.locator(".mdsel-frame").bounding_box(), page.get_by_text(last).bounding_box()
        assert frame["y"] < end["y"] and end["y"] + end["height"] < frame["y"] + frame["height"] < end["y"] + 60


def test_the_closed_inspector_intercepts_no_click(page, site):
    page.goto("guide/")
    page.get_by_text("first code").hover()
    assert page.evaluate(COVERED) == []
    page.get_by_text("two", exact=True).click()
    expect(page.get_by_text("second code")).to_be_visible()
    page.get_by_text("The last item").hover()
    expect(page.locator(".mdsel-bar")).to_be_hidden()
    page.get_by_text("the first").click()
    expect(page).to_have_url(site)


@pytest.mark.parametrize("is_open", [False, True])
def test_a_selection_that_is_dragged_upwards_has_only_its_text(page, is_open):
    page.goto("guide/")
    if is_open:
        inspect(page, "The last item")
    start, end = (page.get_by_text(text).bounding_box() for text in ("Its description", "The last item"))
    page.mouse.move(start["x"] + 200, start["y"] + 10)
    page.mouse.down()
    page.mouse.move(end["x"] - 30, end["y"] + 10, steps=10)
    page.mouse.up()
    assert page.evaluate("getSelection().toString()").split() == ["The", "last", "item.", "Term", "Its", "description."]


def test_the_keyboard_keeps_its_place_and_stays_clear_of_the_header(page):
    page.goto("guide/")
    page.get_by_role("link", name="the first").focus()
    page.keyboard.press("Alt+Enter")
    expect(page.locator(".mdsel-selector")).to_have_text("guide::#install/block:list[0]/block:item[0]")
    page.keyboard.press("Escape")
    page.get_by_text("Filler 30.").click()
    page.keyboard.press("Alt+Enter")
    expect(page.get_by_role("button", name="Copy selector")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator(".mdsel-bar")).to_be_hidden()
    expect(page.get_by_text("Filler 30.")).to_be_focused()
    header = page.locator(".md-header, .navbar").bounding_box()
    for number in range(29, -1, -1):
        page.keyboard.press("Alt+ArrowUp")
        block = page.get_by_text(f"Filler {number}.")
        expect(block).to_be_focused()
        assert block.bounding_box()["y"] >= header["height"]
    page.keyboard.press("Alt+ArrowUp")
    expect(page.locator(".mdsel-selector")).to_contain_text('guide::#"><img%2Fsrc=x')
    assert page.locator(".mdsel-bar img").count() == 0


def test_a_table_keeps_its_style(page):
    style = "e => [e.className, getComputedStyle(e.querySelector('th')).padding]"
    page.goto("guide/")
    plain = page.locator("table[data-mdsel]").evaluate(style)
    page.goto("")
    page.goto("guide/#mdsel=%23tools/block:table[0]")
    table = page.locator("table[data-mdsel-target]")
    assert table.evaluate(style) == plain
    inspect(page, "Filler 39.")
    for key in ("Alt+ArrowDown", "Alt+ArrowDown"):
        page.keyboard.press(key)
    expect(page.locator(".mdsel-selector")).to_have_text("guide::#tools/block:table[0]")
    assert table.evaluate(style) == plain


def test_on_a_phone_a_tap_opens_a_bar_that_fits_and_blocks_nothing(phone):
    phone.goto("guide/")
    phone.evaluate("navigator.clipboard.writeText('mine')")
    phone.get_by_text("The last item").tap()
    assert phone.evaluate(COVERED) == []
    phone.locator(".mdsel-handle").tap()
    expect(phone.locator(".mdsel-selector")).to_have_text("guide::#install/block:list[0]/block:item[1]")
    boxes = [button.bounding_box() for button in phone.locator(".mdsel-bar button").all()]
    assert all(box["height"] >= 44 and box["x"] + box["width"] <= 375 for box in boxes)
    phone.locator(".md-header [for=__search].md-header__button, .navbar-toggler").first.tap()
    expect(phone.locator(".md-search__input, .navbar-collapse").first).to_be_visible()
    assert phone.evaluate(CLIPBOARD) == "mine"


def test_on_a_phone_the_bar_is_in_view_though_the_page_is_too_wide(phone):
    phone.goto("wide/")
    phone.get_by_text("Will leave.").tap()
    phone.locator(".mdsel-handle").tap()
    box, seen = (
        phone.locator(".mdsel-bar").bounding_box(),
        phone.evaluate("[visualViewport.width, visualViewport.height]"),
    )
    assert box["x"] + box["width"] <= seen[0] and box["y"] + box["height"] <= seen[1]


@one_theme
def test_the_inspector_stays_off_until_it_is_turned_on(page):
    page.goto("guide/")
    inspect(page, "first.")
    page.get_by_role("button", name="Turn off").click()
    page.reload()
    page.get_by_text("The last item").hover()
    page.keyboard.press("Alt+ArrowDown")
    expect(page.locator(".mdsel-handle:visible, .mdsel-bar:visible")).to_have_count(0)
    page.keyboard.press("Alt+Shift+I")
    expect(inspect(page, "first.")).to_be_visible()


def test_a_page_that_is_not_published_has_its_name_and_no_markdown(page):
    page.goto("")
    page.get_by_role("link", name="notes", exact=True).click()
    expect(page.get_by_text("Unpublished")).to_be_visible()
    page.wait_for_load_state("networkidle")
    expect(inspect(page, "Unpublished")).to_have_text("notes::#notes/block:paragraph[0]")
    expect(page.get_by_role("button", name="Copy markdown")).to_be_hidden()


@one_theme
def test_an_embed_follows_edits_and_its_pin_is_an_explained_choice(phone):
    phone.goto("guide/")
    block = phone.get_by_text("The last item")
    block.tap()
    phone.locator(".mdsel-handle").tap()
    selector = "guide::#install/block:list[0]/block:item[1]"
    assert copied(phone, "embed") == f'--mdsel-- "{selector}"'
    expect(phone.locator(".mdsel-notice")).to_contain_text("fails once it is edited")
    boxes = [button.bounding_box() for button in phone.locator(".mdsel-dock button").all()]
    assert all(box["height"] >= 44 and 0 <= box["x"] <= 375 - box["width"] for box in boxes)
    phone.get_by_role("button", name="Close the inspector").focus()
    phone.keyboard.press("Tab")
    expect(phone.get_by_role("button", name="Copy pinned embed")).to_be_focused()
    phone.keyboard.press("Enter")
    expect(phone.locator(".mdsel-words")).to_have_text("Copied")
    assert phone.evaluate(CLIPBOARD) == f'--mdsel-- "{selector}?pin={block.get_attribute("data-mdsel-pin")}"'
    expect(phone.locator(".mdsel-bar :focus")).to_have_count(1)


def test_markdown_of_another_build_is_not_copied(reader, deploy):
    reader.goto("news/")
    reader.evaluate("navigator.clipboard.writeText('mine')")
    deploy("second")
    inspect(reader, "Old news.")
    reader.get_by_role("button", name="Copy markdown").click()
    expect(reader.locator(".mdsel-notice")).to_contain_text("a different version of this page")
    assert reader.evaluate(CLIPBOARD) == "mine"
    with reader.expect_event("load"):
        reader.get_by_role("button", name="Reload").click()
    inspect(reader, "Old news.")
    assert copied(reader, "markdown") == "Old news."


def test_cached_markdown_of_an_earlier_build_is_not_copied(reader, deploy):
    reader.context.unroute_all()  # Playwright turns the cache off while it routes requests.
    for release, text in (("first", "Old news."), ("second", "Fresh news.")):
        deploy(release)
        reader.goto("")
        reader.goto("news/")
        inspect(reader, text)
        assert copied(reader, "markdown") == text


def test_slow_or_failed_markdown_is_shown_and_can_be_retried(reader):
    requests = []
    reader.route("**/*.mdsel.json*", lambda route: requests.append(route))
    reader.goto("news/")
    inspect(reader, "Old news.")
    reader.get_by_role("button", name="Copy markdown").click()
    expect(reader.locator(".mdsel-words")).to_have_text("Loading…")
    requests[0].abort()
    expect(reader.locator(".mdsel-notice")).to_contain_text("could not be loaded")
    reader.unroute("**/*.mdsel.json*")
    reader.get_by_role("button", name="Try again").click()
    expect(reader.locator(".mdsel-words")).to_have_text("Copied")
    assert reader.evaluate(CLIPBOARD) == "Old news."


def test_copied_clears(reader):
    reader.goto("news/")
    inspect(reader, "Old news.")
    copied(reader, "selector")
    expect(reader.locator(".mdsel-words")).to_have_text("2 words")


@one_theme
def test_stepping_starts_from_what_is_in_view(page):
    page.goto("guide/")
    inspect(page, "first.")
    for is_open, number in ((True, 25), (False, 2)):
        if not is_open:
            page.keyboard.press("Escape")
        # Put the block just below the header.
        page.get_by_text(f"Filler {number}.").evaluate("e => scrollBy(0, e.getBoundingClientRect().top - 55)")
        page.keyboard.press("Alt+ArrowDown")
        expect(page.get_by_text(f"Filler {number}.")).to_be_focused()


def test_the_parent_button_keeps_the_focus_when_it_is_disabled(reader):
    reader.goto("news/")
    inspect(reader, "Old news.")
    button = reader.get_by_role("button", name="Go to the block around")
    button.press("Enter")
    expect(button).to_be_disabled()
    reader.keyboard.press("Enter")
    expect(button).to_be_focused()
    reader.keyboard.press("Escape")
    expect(reader.get_by_role("heading", name="Café")).to_be_focused()


def test_on_a_phone_the_search_and_the_menu_cover_the_bar(phone):
    phone.set_viewport_size({"width": 375, "height": 320})  # The keyboard leaves about this much.
    phone.goto("guide/")
    phone.get_by_text("first.").tap()
    phone.locator(".mdsel-handle").tap()
    is_covered_by = """selector => {
        const box = document.querySelector('.mdsel-bar').getBoundingClientRect();
        return document.elementFromPoint(100, box.top + 10).closest(selector);
    }"""
    phone.locator(".md-header__button[for=__drawer], .navbar.fixed-top .navbar-toggler").tap()
    phone.wait_for_function(is_covered_by, arg=".md-sidebar, .navbar")
    if phone.locator(".md-overlay").count():
        phone.locator(".md-overlay").tap(position={"x": 360, "y": 100})
    phone.locator(".md-header__button[for=__search], [data-bs-target='#mkdocs_search_modal']").tap()
    phone.wait_for_function(is_covered_by, arg=".md-search, .modal")


@one_theme
def test_the_bar_leaves_a_block_that_becomes_hidden(page):
    page.goto("guide/")
    expect(inspect(page, "first code")).to_have_text("guide::#install/block:tab[0]/block:code[0]")
    page.get_by_text("two", exact=True).click()
    expect(page.locator(".mdsel-selector")).to_have_text("guide::#install/block:tab[1]")
    page.locator("summary").click()
    expect(inspect(page, re.compile(r"^pip\n"))).to_contain_text("admonition[0]/block:tab[0]/block:code[0]")
    page.locator("summary").click()
    expect(page.locator(".mdsel-selector")).to_have_text("guide::#tools/block:admonition[0]")
