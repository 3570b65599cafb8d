"""Links that were copied from an earlier version of the page."""

import subprocess
import sys
from urllib.parse import quote, urlsplit

import pytest
from playwright.sync_api import expect

from mdsel_ext import parse

CODE = "#tools/block:admonition[0]/block:tab[1]/block:code[0]"


def go(page, link, by_click):
    if by_click:
        page.goto("")
        page.get_by_text("the guide").evaluate("(element, link) => element.href = link", link)
        page.get_by_text("the guide").click()
    else:
        page.goto(link)


@pytest.mark.parametrize("written", [CODE, quote(CODE, safe=""), f"guide::{CODE}"])
def test_a_link_opens_the_tab_and_details_around_its_block(page, site, written):
    go(page, f"{site}guide/#mdsel={written}", by_click=written == CODE)
    expect(page.locator("[data-mdsel-target]")).to_have_attribute("data-mdsel", CODE)
    expect(page.locator("[data-mdsel-target]")).to_be_in_viewport()
    expect(page.locator("[data-mdsel-target]")).to_be_focused()
    expect(page.locator(".mdsel-notice")).to_be_hidden()


@pytest.mark.parametrize(
    ("text", "notice", "marked", "by_click"),
    [
        ("uv add x", "has the same content", "uv add x", True),
        ("Will leave.", "has the same content", "Will leave.", False),
        ("Will change.", "has been edited or replaced", "Changed.", False),
        ("Will go.", "edited or deleted", None, True),
    ],
)
def test_a_pinned_link_says_what_became_of_its_block(page, site, earlier_guide, text, notice, marked, by_click):
    node = parse(earlier_guide).select(f"block[text={text}]")[-1]
    go(page, f"{site}guide/#mdsel=" + quote(f"{node.selector.removeprefix('doc::')}?pin={node.pin}"), by_click)
    expect(page.locator(".mdsel-notice")).to_contain_text(notice)
    expect(page.locator("[data-mdsel-target]")).to_have_text([marked] if marked else [])


@pytest.mark.parametrize(
    ("written", "notice"),
    [
        ("#tools/block:table[1]", "edited or deleted"),
        ("block:code[lang=sh]", "not understood"),
        ("index::#home", "another page"),
    ],
)
@pytest.mark.parametrize("site", ["material"], indirect=True)
def test_a_link_that_leads_to_no_block(page, written, notice):
    page.goto(f"guide/#mdsel={written}")
    expect(page.locator(".mdsel-notice")).to_contain_text(notice)


def link_to(page, text):
    """Return the link that the inspector copies for the first block of the tasks page with this text."""
    page.goto("tasks/")
    page.get_by_role("main").get_by_text(text, exact=True).first.hover()
    page.locator(".mdsel-handle").click()
    page.get_by_role("button", name="Copy link").click()
    expect(page.locator(".mdsel-words")).to_have_text("Copied")
    link = page.evaluate("navigator.clipboard.readText()")
    page.goto("about:blank")
    return link


def without_query(link):
    """Return a link that does not record whether its block had a twin, like one that is written by hand."""
    return urlsplit(link)._replace(query="").geturl()


@pytest.mark.parametrize(
    ("text", "form", "in_its_place", "offer"),
    [
        ("near twin, edited", str, ["new code"], "Show that block"),
        ("near twin, edited", without_query, ["new code"], "Show that block"),
        ("near twin, deleted", str, [], "Show that block"),
        ("Far twin, edited.", str, ["New text."], "Go to the home page"),
        ("Far twin, edited.", without_query, ["New text."], "Go to the home page"),
        ("Far twin, deleted.", str, [], "Go to the home page"),
    ],
)
def test_a_link_offers_a_twin_but_stays_at_its_own_place(reader, deploy, text, form, in_its_place, offer):
    link = form(link_to(reader, text))
    deploy("second")
    reader.goto(link)
    expect(reader.locator(".mdsel-notice")).to_contain_text("It may be the same block or a copy.")
    expect(reader.locator("[data-mdsel-target]")).to_have_text(in_its_place)
    reader.get_by_role("button", name=offer).click()
    expect(reader.locator("[data-mdsel-target]")).to_have_text([text])
    expect(reader.locator(".mdsel-notice")).to_contain_text("may be a copy")


@pytest.mark.parametrize("text", ["Goes near.", "Goes far."])
def test_a_link_follows_a_block_without_a_twin_though_its_place_is_taken(reader, deploy, text):
    link = link_to(reader, text)
    deploy("second")
    reader.goto(link)
    expect(reader.locator("[data-mdsel-target]")).to_have_text([text])
    expect(reader.locator(".mdsel-notice")).to_contain_text("seems to have moved")


def test_the_command_line_reads_a_copied_link(reader, releases):
    link = link_to(reader, "Goes far.").replace("/manual/", "/")  # The config does not name this folder.
    command = [sys.executable, "-m", "mdsel_ext", "select", link, "-f", "text"]
    assert subprocess.check_output(command, cwd=releases[0] / "first", text=True) == "Goes far.\n"


def test_a_link_to_a_heading_ignores_edits_below_it(reader, deploy):
    link = link_to(reader, "Edit")
    deploy("second")
    reader.goto(link)
    expect(reader.locator("[data-mdsel-target]")).to_have_text(["Edit"])
    expect(reader.locator(".mdsel-notice")).to_be_hidden()


def test_a_slow_or_failed_search_of_other_pages_is_shown_and_can_be_retried(reader, deploy):
    link = link_to(reader, "Goes far.")
    deploy("second")
    requests = []
    reader.route("**/mdsel-pins.json", lambda route: requests.append(route), times=1)
    with reader.expect_request("**/mdsel-pins.json"):
        reader.goto(link)
    expect(reader.locator(".mdsel-notice")).to_contain_text("Looking for the linked block")
    requests[0].fulfill(status=503)
    expect(reader.locator(".mdsel-notice")).to_contain_text("The search of the other pages failed")
    reader.get_by_role("button", name="Try again").click()
    expect(reader.locator("[data-mdsel-target]")).to_have_text(["Goes far."])


def test_a_guess_within_a_section_has_a_way_back(reader):
    link = without_query(link_to(reader, "Stays.")).replace("%5B2%5D", "%5B1%5D")
    reader.goto(link)
    expect(reader.locator("[data-mdsel-target]")).to_have_text(["Stays."])
    reader.get_by_role("button", name="Show the old place").click()
    expect(reader.locator("[data-mdsel-target]")).to_have_text(["Goes far."])
