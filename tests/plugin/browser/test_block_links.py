"""Links that were copied from an earlier version of the page."""

from urllib.parse import quote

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
        ("uv add x", "has moved", "uv add x", True),
        ("Will leave.", "has moved", "Will leave.", False),
        ("Will change.", "has changed or is gone", "Changed.", False),
        ("Will go.", "is gone", None, True),
    ],
)
def test_a_pinned_link_says_what_became_of_its_block(page, site, earlier_guide, text, notice, marked, by_click):
    node = parse(earlier_guide).select(f"block[text={text}]")[-1]
    go(page, f"{site}guide/#mdsel=" + quote(f"{node.selector.removeprefix('doc::')}?pin={node.pin}"), by_click)
    expect(page.locator(".mdsel-notice")).to_contain_text(notice)
    expect(page.locator("[data-mdsel-target]")).to_have_text([marked] if marked else [])


@pytest.mark.parametrize(
    ("written", "notice"),
    [("#tools/block:table[1]", "is gone"), ("block:code[lang=sh]", "not understood"), ("index::#home", "another page")],
)
def test_a_link_that_leads_to_no_block(page, written, notice):
    page.goto(f"guide/#mdsel={written}")
    expect(page.locator(".mdsel-notice")).to_contain_text(notice)
