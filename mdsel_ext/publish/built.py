"""Pages read outside a build, with what only a build can make taken from its HTML."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from mdsel_ext.model.page import Page
from mdsel_ext.publish.publisher import markdown_path


def with_built_content(page: Page, url: str, site_dir: str, parse_again: Callable[[str], Page]) -> Page:
    """If the page has mkdocstrings' directives and has been built, parse it again with that HTML at hand."""
    html = Path(site_dir, markdown_path(url)).with_suffix(".html")
    paragraphs = (*page.blocks_of("block:paragraph"), *page.blocks_of("heading"))
    if any(page.text_of(block).startswith(":::") for block in paragraphs) and html.is_file():
        return parse_again(html.read_text("utf-8", "replace"))
    return page
